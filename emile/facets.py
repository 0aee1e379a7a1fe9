"""`Library.facets`: a library's facets, and the ways to measure them. Each method imports its models when called."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from emile.extractors.model_files import SUFFIX, ModelHeader, model_files
from emile.kg.artworks import id_batches
from emile.kg.pictures import get_reading, picture_path
from emile.ontology.drafts import drafted
from emile.ontology.errors import InputError, UsageError
from emile.ontology.tables import column_key
from emile.ontology.values import Kind
from emile.ontology.wording import DRAWING
from emile.progress import Progress
from emile.rescoring import Rescorer
from emile.shelf import Shelf

if TYPE_CHECKING:
    import pandas as pd

    from emile.extractors.facets.heads import Facet
    from emile.extractors.facets.pixels import PixelFacet

MAX_NAME = 60
_TAKEN = {*Kind, DRAWING}
_PICTURES_A_TRANSACTION = 32


def facet_name(written: str) -> str:
    name = column_key(written)
    if not 0 < len(name) <= MAX_NAME:
        raise UsageError(f"a facet's name needs a letter or digit, and at most {MAX_NAME} characters")
    if name in _TAKEN:
        raise UsageError(f"{name} is one of Emile's own kinds; choose another name, and add --column {name}")
    return name


class LibraryFacets:
    def __init__(self, shelf: Shelf, progress: Progress) -> None:
        self._shelf, self._progress = shelf, progress

    def table(self) -> "pd.DataFrame":
        """A row for each facet: the packs', then the trained."""
        import pandas as pd

        from emile.extractors.concept_prompts import pack_facets
        from emile.extractors.facets.heads import needs_pixels

        trained, rows = self._trained(), []
        for name, facet in pack_facets(self._shelf.knowledge.vocabulary).items():
            keys = [id_.rpartition(".")[2] for id_ in facet.prompts]
            if name in trained:
                path, header = trained[name]
                rows.append(
                    (name, "pixels" if needs_pixels(header) else "head", header.notes["figures"], keys, str(path))
                )
            elif name not in _TAKEN:
                rows.append((name, "prompts", facet.figures, keys, ""))
        return pd.DataFrame(rows, columns=["facet", "reads", "figures", "classes", "file"])

    def add(self, path: Path | str, encoder: str | None = None) -> str:
        """Take in a facet that was trained elsewhere, apply it to the works, and return its name."""
        name = self.install(Path(path), encoder)
        self.apply(name)
        return name

    def install(self, path: Path, encoder: str | None = None) -> str:
        """Copy the file into the library, which is made if there is none. `encoder` is by default the library's."""
        from emile.extractors.facets.heads import FINE_TUNED, Facet
        from emile.extractors.facets.pixels import PixelFacet

        if not path.is_file():
            raise UsageError(f"{path}: no such facet file")
        facet, encoder = Facet.read(path), self._shelf.weight_folders(encoder).encoder
        if facet.name != column_key(facet.name)[:MAX_NAME] or facet.name in {"", *_TAKEN}:
            raise InputError(path, f"a facet cannot be called {facet.name[:MAX_NAME]!r}")
        if facet.encoder != encoder:
            raise InputError(path, f"it was trained for the encoder {facet.encoder}, and this library uses {encoder}")
        header = ModelHeader.read(path)
        if (known := self._trained().get(facet.name)) and known[1].digest == header.digest:
            return facet.name
        if facet.extractor == FINE_TUNED:
            _ = PixelFacet(path).network  # a file that cannot run must not get in
        self._shelf.created()
        self._shelf.facets_folder.mkdir(exist_ok=True)
        kept = known[0] if known else self._shelf.facets_folder / f"{facet.name}{SUFFIX}"
        with drafted(kept) as draft:
            shutil.copyfile(path, draft)
        card, picture = self.papers(facet.name)
        card.write_text(str(header.notes.get("card", "")), "utf-8", "replace")
        picture.unlink(missing_ok=True)
        return facet.name

    def remove(self, name: str) -> None:
        """Delete a trained facet and its claims. A pack's facet of that name holds again."""
        if (key := column_key(name)) not in (trained := self._trained()):
            raise UsageError(f"{self._shelf.folder} has no trained facet {name!r}")
        for path in (trained[key][0], *self.papers(key)):
            path.unlink(missing_ok=True)
        Rescorer(self._shelf, self._shelf.knowledge).catch_up(self._progress)

    def evaluate(
        self, name: str, labels: Path | str, *, column: str = "", pictures: Path | str | None = None,
        closed: bool = False, confusion: Path | str | None = None,
    ) -> "pd.DataFrame":  # fmt: skip
        """Score a facet, or `figure` or `scene`, against labels, from pixels alone. The library is not changed.

        With `closed` only the classes that the labels use compete. `confusion` is a PNG file to write.
        """
        from emile.evaluating import evaluate
        from emile.loaders.class_labels import TableShape

        shape = TableShape(column, "", Path(pictures) if pictures else None)
        scores = evaluate(self._shelf, self, name, Path(labels), shape, closed, self._progress)
        if confusion:
            scores.draw(Path(confusion), column_key(name))
        return scores.table

    def probe(
        self, name: str, *pictures: Path | str, masks: Mapping[str, Sequence[float]] | None = None,
        regions: Path | str | None = None, output: Path | str | None = None,
    ) -> "pd.DataFrame":  # fmt: skip
        """How far a facet's class, a figure or a scene falls when regions of the pictures are hidden.

        `masks` are named boxes for every picture, and `regions` a table of them for each. Maps go to `output`.
        """
        from emile.probing import Prober, chosen_regions

        table = Path(regions) if regions else None
        chosen = chosen_regions(self._shelf, list(map(str, pictures)), masks or {}, table)
        return Prober(self._shelf, self, name, self._progress).table(chosen, Path(output) if output else None)

    def additions(self, encoder: str | None = None) -> list["PixelFacet"]:
        """The facets that an ingest with this encoder must show the pixels to. It tells of those that cannot apply."""
        from emile.extractors.facets.heads import needs_pixels
        from emile.extractors.facets.pixels import PixelFacet

        found, encoder = [], self._shelf.weight_folders(encoder).encoder
        for name, (path, header) in self._trained().items():
            if header.notes.get("encoder") != encoder:
                self._progress.note(f"The facet {name} is off: it is for the encoder {header.notes.get('encoder')}.")
            elif needs_pixels(header):
                found.append(PixelFacet(path))
        return found

    def find(self, name: str) -> tuple["Facet", Path | None] | None:
        """A facet, with its file if it was trained."""
        from emile.extractors.concept_prompts import pack_facets
        from emile.extractors.facets.heads import Facet

        if (key := column_key(name)) in (trained := self._trained()):
            return Facet.read(trained[key][0]), trained[key][0]
        described = None if key in _TAKEN else pack_facets(self._shelf.knowledge.vocabulary).get(key)
        return (Facet.of_prompts(key, described, self._shelf.encoder), None) if described else None

    def papers(self, name: str) -> tuple[Path, Path]:
        """Where a facet's model card and confusion picture lie."""
        return self._shelf.facets_folder / f"{name}.md", self._shelf.facets_folder / f"{name}.png"

    def apply(self, name: str) -> None:
        """Bring the stored works up to date with a new facet. Only one that needs pixels opens their files."""
        rescorer = Rescorer(self._shelf, self._shelf.knowledge)
        for addition in self.additions():
            if addition.facet.name == name:
                self._show_pictures(addition, rescorer)
        rescorer.catch_up(self._progress)

    def _show_pictures(self, addition: "PixelFacet", rescorer: Rescorer) -> None:
        from emile.loaders.pictures import decode

        store, done, absent = self._shelf.store, 0, 0
        total = store.value("SELECT count(*) FROM picture")
        for batch in id_batches(store, _PICTURES_A_TRANSACTION, "picture"):
            readings = []
            for id_ in batch:
                self._progress.advance("Classing", done, total)
                done, reading = done + 1, get_reading(store, id_)
                models = {o.model for o in reading.observations}
                if reading.picture.encoder == addition.facet.encoder and addition.model not in models:
                    if path := picture_path(store, id_):
                        readings.append(addition.add(decode(path).image, reading))
                    absent += not path
            with store.writing():
                for reading in readings:
                    rescorer.keep(reading)
        self._progress.advance("Classing", total, total)
        if absent:
            self._progress.note(f"Not classed, as their files have moved: {absent:,}. Ingest the folder that has them.")

    def _trained(self) -> dict[str, tuple[Path, ModelHeader]]:
        headers = {path: ModelHeader.read(path) for path in model_files(self._shelf.facets_folder)}
        return {header.notes["facet"]: (path, header) for path, header in headers.items() if "facet" in header.notes}
