"""`emile segment`: cuts the figures out of new pictures and of the library's own, a transaction a picture."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

import pandas as pd

from emile.additions import Additions
from emile.exporting import whole_file
from emile.extractors.segments.figures import cut_out, figures_of
from emile.extractors.segments.segmenter import Segmenter
from emile.ingest import Options, ingest
from emile.kg import artworks
from emile.kg.artworks import View
from emile.kg.pictures import get_observations, get_picture, picture_path
from emile.loaders.pictures import decode, picture_id
from emile.ontology.errors import InputError, UsageError
from emile.ontology.regions import Region
from emile.ontology.settings import order_called
from emile.ontology.values import Kind, Observation
from emile.ontology.vocabulary import Vocabulary
from emile.progress import Progress
from emile.reading import Task
from emile.rescoring import Rescorer
from emile.shelf import Shelf

COLUMNS = ["artwork", "file", "order", "grade", "confidence", "x0", "y0", "x1", "y1"]
CUT_FROM_PX = 4096  # the longer side of the page from which the files are cut


class _Page(NamedTuple):
    artwork: str
    view: View
    path: Path | None = None  # where the user has the picture, if not where the library last found it


def segment(
    shelf: Shelf, sources: Sequence[str], order: str | None, output: Path | None, pixels_only: bool, progress: Progress
) -> pd.DataFrame:
    """A row a figure, with a column for each facet of figures, and with `cutout` if there is an `output`."""
    if not sources:
        raise UsageError("name at least one picture, folder or artwork to segment")
    if output and output.exists() and not output.is_dir():
        raise UsageError(f"{output} is a file; the cut-outs go into a folder")
    segmenter = Segmenter(shelf.knowledge.vocabulary, order_called(order) if order else None)
    known = {source: _known(shelf, source) for source in sources}
    pages = [page for its in known.values() for page in its or ()]
    if new := [source for source, its in known.items() if its is None]:
        ids = ingest(shelf, new, Options(pixels_only), progress).ids
        pages += [_Page(id_, view) for id_ in ids for view in artworks.get_views(shelf.store, id_)]
    pages = list({(page.artwork, page.view.picture): page for page in pages}.values())
    rescorer, additions = Rescorer(shelf, shelf.knowledge), Additions(shelf, [segmenter], progress)
    rescorer.catch_up(progress)
    rows: list[dict[str, object]] = []
    for done, page in enumerate(pages):
        progress.advance("Cutting", done, len(pages))
        try:
            if additions.lacking(page.view.picture):
                _cut(shelf, page, additions, rescorer)
            if not (found := list(_rows(shelf, page, output))):
                progress.note(f"No figure was found in {page.view.name}.")
            rows += found
        except InputError as error:
            progress.skip(error)
    progress.advance("Cutting", len(pages), len(pages))
    facets = sorted({name for row in rows for name in row} - {*COLUMNS, "cutout"})
    return pd.DataFrame(rows, columns=[*COLUMNS, *facets, *["cutout"] * bool(output)])


def _known(shelf: Shelf, source: str) -> list[_Page] | None:
    """The pages that the library has under this name, or None if it is a source to ingest."""
    if not shelf.exists or os.path.isdir(source):  # noqa: PTH112
        return None
    store = shelf.store
    if os.path.isfile(source):  # noqa: PTH113
        try:
            picture = picture_id(Path(source))
        except InputError:
            return None
        return [
            _Page(id_, view, Path(source))
            for id_ in artworks.holders(store, picture)
            for view in artworks.get_views(store, id_)
            if view.picture == picture
        ] or None
    try:
        id_ = artworks.resolve(store, source)
    except UsageError:
        if "://" in source:
            return None
        raise
    if not (views := artworks.get_views(store, id_)):
        raise UsageError(f"{id_} has no picture")
    return [_Page(id_, view) for view in views]


def _path(shelf: Shelf, page: _Page) -> Path:
    if path := page.path or picture_path(shelf.store, page.view.picture):
        return path
    raise InputError(page.view.location, "the picture is no longer there; give its new path")


def _cut(shelf: Shelf, page: _Page, additions: Additions, rescorer: Rescorer) -> None:
    reading, store = additions.completed(Task(page.view.picture, _path(shelf, page)), None), shelf.store
    if isinstance(reading, InputError):
        raise reading
    with store.writing():
        if get_picture(store, page.view.picture):  # it may have been removed meanwhile
            rescorer.keep(reading)
            rescorer.rescore(artworks.holders(store, page.view.picture))


def _rows(shelf: Shelf, page: _Page, output: Path | None) -> Iterator[dict[str, object]]:
    seen, vocabulary = get_observations(shelf.store, page.view.picture), shelf.knowledge.vocabulary
    figures = figures_of(seen)
    image = decode(_path(shelf, page), CUT_FROM_PX).image if output and figures else None
    for figure in figures:
        region = Region.from_json(figure.detail)
        assert figure.box
        cells = page.artwork, page.view.name, region.order, region.grade, figure.confidence, *figure.box.xyxy
        row = _facets([o for o in seen if o.person == figure.person], vocabulary) | dict(
            zip(COLUMNS, cells, strict=True)
        )
        if output and image:
            path = output / _file_name(page.view, figure, region)
            output.mkdir(parents=True, exist_ok=True)
            with whole_file(shelf.store, path) as file:
                cut_out(image, figure).save(file, "PNG")
            row["cutout"] = str(path)
        yield row


def _facets(seen: Sequence[Observation], vocabulary: Vocabulary) -> dict[str, object]:
    """Each facet's asserted classes, or else its likeliest with a question mark."""
    classes: dict[str, list[Observation]] = {}
    for o in sorted(seen, key=lambda o: -o.confidence):
        if o.concept in vocabulary and vocabulary[o.concept].kind == Kind.FACET:
            classes.setdefault(vocabulary[o.concept].group, []).append(o)
    return {
        facet: "; ".join(vocabulary[o.concept].key for o in its if o.asserted) or f"{vocabulary[its[0].concept].key}?"
        for facet, its in classes.items()
    }


def _file_name(view: View, figure: Observation, region: Region) -> str:
    """A name never comes to mean another figure, so a label that was given to it stays true."""
    stem = re.sub(r"[^\w-]+", "_", PurePath(view.name).stem).strip("_-")[:48] or "page"
    digest = hashlib.sha256(f"{view.picture} {figure.box}".encode()).hexdigest()[:6]
    return f"{stem}-{region.order:02}-{digest}.png"
