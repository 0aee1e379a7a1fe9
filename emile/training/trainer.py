"""`Library.train`. Each method imports its models when it is called."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from emile.extractors.training.fine_tune_options import FineTune
from emile.extractors.weight_files import DEFAULT_ENCODER, SHIPPED, WeightFile
from emile.ontology.errors import InputError, UsageError
from emile.ontology.knowledge import SHIPPED_WEIGHTS
from emile.ontology.packs import CHRISTIAN
from emile.ontology.tables import column_key
from emile.progress import Progress
from emile.shelf import Shelf

if TYPE_CHECKING:
    import pandas as pd


class Trainer:
    """What is learned goes into the library's folder, and takes the place of the built-in there.

    With `builtin` it goes into the package itself, which is how the shipped weights are rebuilt.
    """

    def __init__(self, shelf: Shelf, progress: Progress, builtin: bool = False) -> None:
        self._shelf, self._progress, self._builtin = shelf, progress, builtin

    def text(self, *paths: Path | str, name: str = "own", seed: int = 0) -> "pd.DataFrame":
        """Learn `associated_with` edges from texts. A corpus of the same name is replaced."""
        import pandas as pd

        from emile.extractors.text.edges import learn_edges, write_edges

        if not (corpus := column_key(name)):
            raise UsageError("give the corpus a name with letters in it")
        texts = [Path(path) for path in paths]
        if missing := [path for path in texts if not path.exists()]:
            raise UsageError(f"{missing[0]}: no such file or folder")
        vocabulary = self._shelf.knowledge.vocabulary
        edges = learn_edges(texts, vocabulary, corpus, seed, quotes=not self._builtin, on_error=self._progress.skip)
        if not edges:
            raise InputError(", ".join(map(str, texts)), "no passage names a symbol together with another concept")
        self._make_library()
        write_edges(
            edges, (CHRISTIAN if self._builtin else self._shelf.vocabulary_folder) / "associations" / f"{corpus}.csv"
        )
        rows = [(edge.source, edge.target, edge.weight, edge.passages) for edge in edges]
        return pd.DataFrame(rows, columns=["source", "target", "weight", "passages"])

    def head(self, labels: Path | str, encoder: str | None = None, without: Sequence[str] = ()) -> "pd.DataFrame":
        """Fit the classifier and the scoring weights to a table of `file`, `figures` and `scene`."""
        from emile.training.head import train_head

        head, fit, summary = train_head(self._shelf, Path(labels), encoder, without, self._progress)
        self._keep(head, "classifier", encoder)
        weights = SHIPPED_WEIGHTS if self._builtin else self._shelf.vocabulary_folder / "weights.json"
        weights.parent.mkdir(exist_ok=True)
        # With no titles to learn from, the catalogue keeps the weight that it had.
        kept = {name: gain for name, gain in self._shelf.knowledge.weights.gains.items() if name.endswith("catalogue")}
        learned = replace(
            fit.weights, gains=kept | dict(fit.weights.gains), made_by=f"emile train head {Path(labels).name}"
        )
        learned.write(weights)
        return summary

    def classifier(
        self, name: str, labels: Path | str | None = None, *, column: str = "", group: str = "",
        pictures: Path | str | None = None, descriptions: Path | str | None = None, figures: bool | None = None,
        several: bool | None = None, strict: bool | None = None, five_crop: bool = False,
        fine_tune: FineTune | bool | None = None, encoder: str | None = None,
    ) -> "pd.DataFrame":  # fmt: skip
        """Learn a facet from class folders, a table or, with no `labels`, the reviewed claims. docs/facets.md has more.

        Returns its held-out scores. Its file, model card and confusion picture go to the library's `facets/`.
        """
        from emile.loaders.class_labels import TableShape
        from emile.training.facet import Teaching, train_facet

        table, folder, side = (Path(path) if path else None for path in (labels, pictures, descriptions))
        tuning = FineTune() if fine_tune is True else fine_tune or None
        how = Teaching(TableShape(column, group, folder, side), figures, several, strict, five_crop, tuning, encoder)
        return train_facet(self._shelf, name, table, how, self._progress)

    def detector(
        self,
        data: Path | str,
        output: Path | str | None = None,
        epochs: int = 20,
        seed: int = 0,
        without: Sequence[str] = (),
    ) -> "pd.DataFrame":
        """Train the YOLO head. Without `output` it becomes the library's detector; with it, pass it to `ingest`."""
        from emile.training.detector import train_detector

        if output and Path(output).suffix != ".safetensors":
            raise UsageError(f"{output}: a detector's name must end in .safetensors")
        file, summary = train_detector(self._shelf, Path(data), epochs, seed, without, self._progress)
        if output:
            file.write(Path(output))
        else:
            self._keep(file, "detector", None)
        return summary

    def parts(
        self, data: Path | str, name: str = "", output: Path | str | None = None, epochs: int | None = None,
        seed: int = 0, names: Path | str | None = None,
    ) -> "pd.DataFrame":  # fmt: skip
        """Train a model of drawings' parts, for `ingest(parts=name)`. With `output` it goes to that file instead."""
        from emile.training.parts import train_parts

        file, table = (Path(path) if path else None for path in (output, names))
        return train_parts(self._shelf, Path(data), name, file, epochs, seed, self._progress, table)

    def symbols(self, labels: Path | str, pictures: Path | None = None, encoder: str | None = None) -> "pd.DataFrame":
        """Calibrate the region namer on a table of `file`, `concept`, `x`, `y` and `right`."""
        from emile.training.calibration import train_symbols

        return self._calibrated(train_symbols, "regions", Path(labels), pictures, encoder)

    def poses(self, labels: Path | str, pictures: Path | None = None, encoder: str | None = None) -> "pd.DataFrame":
        """Calibrate the poses on a table like that of `symbols`, whose points are the centres of people."""
        from emile.training.calibration import train_poses

        return self._calibrated(train_poses, "poses", Path(labels), pictures, encoder)

    def _calibrated(
        self, train: Callable[..., WeightFile], name: str, labels: Path, pictures: Path | None, encoder: str | None
    ) -> "pd.DataFrame":
        import pandas as pd

        file = train(self._shelf, labels, pictures, encoder, self._progress)
        self._keep(file, name, encoder)
        return pd.DataFrame([{key: value for key, value in file.notes.items() if key != "ids"}])

    def _keep(self, file: WeightFile, name: str, encoder: str | None) -> None:
        folders = self._shelf.weight_folders(encoder)
        if self._builtin and folders.encoder != DEFAULT_ENCODER:
            raise UsageError(f"the built-in weights are for {DEFAULT_ENCODER}")
        self._make_library()
        file.write((not self._builtin and folders.own_path(name)) or SHIPPED / f"{name}.safetensors")

    def _make_library(self) -> None:
        if not self._builtin:
            self._shelf.created()
