"""Runs what an ingest was asked to add (cut-out figures, parts, fine-tuned facets), on new and on stored pictures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from PIL import Image

from emile.extractors.additions import Addition
from emile.facets import LibraryFacets
from emile.kg.pictures import get_reading
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError
from emile.ontology.regions import PARTS, SEGMENT
from emile.ontology.values import Reading
from emile.progress import Progress
from emile.reading import Task
from emile.shelf import Shelf


class Additions:
    def __init__(self, shelf: Shelf, asked: Sequence[Addition], progress: Progress, encoder: str | None = None) -> None:
        """The library's facets that need pixels are always wanted: last, since one may be of figures just cut out."""
        self._store, self._vocabulary = shelf.store, shelf.knowledge.vocabulary
        self._wanted = [*asked, *LibraryFacets(shelf, progress).additions(encoder)]

    def lacking(self, picture: str) -> bool:
        """Whether a stored picture still needs one of them."""
        return bool(self._wanted) and bool(self._missing(self._marks(picture)))

    def completed(self, task: Task, fresh: Reading | None) -> Reading | InputError:
        """The fresh reading, or else the stored one, with what is wanted and what earlier ingests added."""
        image = cache(lambda: decode(task.path).image)
        try:
            reading = self._with_earlier(fresh, image) if fresh else get_reading(self._store, task.picture)
            if missing := self._missing({(o.extractor, o.model) for o in reading.observations}):
                # Those after a new one run again, since they may speak of the people that it replaced.
                for addition in self._wanted[self._wanted.index(missing[0]) :]:
                    reading = addition.add(image(), reading)
        except InputError as error:
            return error
        return reading

    def _with_earlier(self, fresh: Reading, image: Callable[[], Image.Image]) -> Reading:
        extractors = {extractor for extractor, _ in self._marks(fresh.picture.id)}
        if extractors.isdisjoint({PARTS, SEGMENT}):
            return fresh
        earlier = get_reading(self._store, fresh.picture.id)
        if SEGMENT in extractors:
            from emile.extractors.segments.figures import keep_figures

            fresh = keep_figures(earlier, fresh, image(), self._vocabulary)
        parts = [o for o in earlier.observations if o.extractor == PARTS]
        return replace(fresh, observations=(*fresh.observations, *parts))

    def _missing(self, marks: set[tuple[str, str]]) -> list[Addition]:
        return [addition for addition in self._wanted if (addition.extractor, addition.model) not in marks]

    def _marks(self, picture: str) -> set[tuple[str, str]]:
        return set(self._store.rows("SELECT DISTINCT extractor, model FROM observation WHERE picture = ?", picture))
