"""`emile probe`: tests whether a model rests its answer on the regions that an expert would look at."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from os.path import isfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from emile.extractors.classifier import Classifier
from emile.extractors.encoding.encoder import Encoder, encoder_called
from emile.extractors.facets.backbones import Backbone
from emile.extractors.facets.heads import FINE_TUNED, UNKNOWN
from emile.extractors.facets.pixels import PixelFacet
from emile.extractors.facets.probe import attention_map, hidden, occlusion_map, share_within
from emile.facets import LibraryFacets
from emile.loaders.class_labels import CORNERS, row_box
from emile.loaders.labels import label_rows
from emile.ontology.errors import InputError, UsageError
from emile.ontology.values import Box, Kind
from emile.progress import Progress
from emile.shelf import Shelf
from emile.training.examples import library_file
from emile.training.pictures import with_images

NOTHING, EVERYTHING = "(nothing)", "(all)"
COLUMNS = ["file", "hidden", "class", "chance", "fall", "predicted", "area", "attention", "occlusion"]
SIDE_PX, MARKED = 900, "#4dd2ff"

Regions = dict[Path, dict[str, list[Box]]]  # by picture, then by name


def chosen_regions(
    shelf: Shelf, pictures: Sequence[str], masks: Mapping[str, Sequence[float]], table: Path | None
) -> Regions:
    """With no pictures named, those of the table."""
    boxes = {}
    for name, corners in masks.items():
        try:
            boxes[name] = [Box(*corners)]
        except (TypeError, ValueError):
            raise UsageError(f"the mask {name} must be x0,y0,x1,y1, in fractions from the top left") from None
    listed: Regions = defaultdict(lambda: defaultdict(list))
    if table and not table.is_file():
        raise UsageError(f"{table}: no such file")
    for row in label_rows(table, {"region", "label", *CORNERS}, CORNERS) if table else ():
        path = row.path if isfile(row.path) else library_file(shelf, row.cells["file"]) or row.path  # noqa: PTH113
        listed[path.resolve()][row.cells["region"] or row.cells["label"] or "region"] += filter(None, [row_box(row)])
    paths = [_file(shelf, picture) for picture in pictures] or list(listed)
    if not paths:
        raise UsageError("name a picture or an artwork to probe, or give --regions")
    return {path: dict(listed[path.resolve()]) | boxes for path in paths}


def _file(shelf: Shelf, picture: str) -> Path:
    if path := Path(picture) if isfile(picture) else library_file(shelf, picture):  # noqa: PTH113
        return path
    raise UsageError(f"{picture!r} is neither a file nor an artwork of {shelf.folder} whose picture is at hand")


class Prober:
    """`name` is a facet or a kind, whose likeliest class is followed; or one class, figure or scene."""

    def __init__(self, shelf: Shelf, facets: LibraryFacets, name: str, progress: Progress) -> None:
        self._progress, vocabulary = progress, shelf.knowledge.vocabulary
        found, self._target, self._pixels = facets.find(name), "", None
        kind = next((kind for kind in (Kind.FIGURE, Kind.SCENE) if kind == name.casefold().removesuffix("s")), None)
        if not found and not kind:
            concept = vocabulary.one(name)
            found = facets.find(concept.group) if concept.kind == Kind.FACET else None
            self._target, kind = concept.id, concept.kind
        if found:
            self._facet, path = found
            self._pixels = PixelFacet(path) if path and self._facet.extractor == FINE_TUNED else None
            self._ids, self._encoder_name = list(self._facet.ids), self._facet.encoder
            self._classifier = None
        elif kind in {Kind.FIGURE, Kind.SCENE} and self._target not in vocabulary.groupings:
            self._ids, self._encoder_name = [c.id for c in vocabulary.subjects(kind)], shelf.encoder
            self._classifier = Classifier(vocabulary, shelf.weight_folders())
        else:
            raise UsageError(f"{self._target} cannot be probed; name a facet, one of its classes, a figure or a scene")

    def table(self, regions: Regions, output: Path | None) -> pd.DataFrame:
        rows, stems = [], set[str]()
        for image, path in with_images([(path, path) for path in regions], "Probing", self._progress):
            stem = re.sub(r"[^\w.-]+", "_", path.stem)[:80]
            stems.add(stem := f"{stem}-{len(stems) + 1}" if stem in stems else stem)
            rows += [(path.name, *row) for row in self._probed(image, regions[path], output and output / stem)]
        return pd.DataFrame(rows, columns=COLUMNS).round(3)

    def _probed(
        self, image: Image.Image, regions: dict[str, list[Box]], stem: Path | None
    ) -> Iterator[tuple[object, ...]]:
        """The occlusion map takes 36 passes, so it is made only where it is also drawn."""
        every = [box for boxes in regions.values() for box in boxes]
        cases = {NOTHING: [], **regions} | ({EVERYTHING: every} if len(regions) > 1 else {})
        chances = np.concatenate([self._chances([hidden(image, boxes)]) for boxes in cases.values()])
        named = np.where([id_.endswith(f".{UNKNOWN}") for id_ in self._ids], -1, chances)
        target = self._ids.index(self._target) if self._target else int(named[0].argmax())
        direction = (
            self._facet.head.weights[target, :-1] - self._facet.head.weights[:, :-1].mean(0) if self._pixels else 0
        )
        maps = {"attention": attention_map(self._network, image, np.asarray(direction))}
        if stem:
            maps["occlusion"] = occlusion_map(image, lambda images: self._chances(images)[:, target])
            for name, heat in maps.items():
                _draw(image, heat, every, stem.with_name(f"{stem.name}.{name}.png"))
        keys = [id_.rpartition(".")[2] for id_ in self._ids]
        for (name, boxes), row in zip(cases.items(), named, strict=True):
            heats = np.ones((1, 1)), maps["attention"], maps.get("occlusion")
            shares = [share_within(heat, boxes) if boxes and heat is not None else np.nan for heat in heats]
            yield name, keys[target], row[target], named[0, target] - row[target], keys[row.argmax()], *shares

    def _chances(self, images: Sequence[Image.Image]) -> np.ndarray:
        """Of the classes against each other. That a masked picture is also less familiar is left out."""
        if self._pixels:
            return self._facet.chances(self._pixels.features(images))
        embeddings = self._network.embed(images).cpu().numpy()
        if not self._classifier:
            return self._facet.chances(embeddings[:, None])
        found = [{o.concept: o.confidence for o in self._classifier.whole(e)} for e in embeddings]
        return np.array([[its.get(id_, 0.0) for id_ in self._ids] for its in found])

    @cached_property
    def _network(self) -> Backbone | Encoder:
        return self._pixels.network if self._pixels else encoder_called(self._encoder_name)


def _draw(image: Image.Image, heat: np.ndarray, boxes: Sequence[Box], path: Path) -> None:
    from emile.evidence import with_heat

    scale = SIDE_PX / max(image.size)
    large = image.resize((max(round(image.width * scale), 1), max(round(image.height * scale), 1)))
    drawn = with_heat(large, heat.clip(0) / max(heat.max(), 1e-12))
    for box in boxes:
        ImageDraw.Draw(drawn).rectangle(box.pixels(drawn.size), outline=MARKED, width=3)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        drawn.save(path)
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
