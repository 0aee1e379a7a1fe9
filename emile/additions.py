"""Runs what an ingest was asked to add (cut-out figures, parts, fine-tuned facets), on new and on stored pictures."""

from collections.abc import Sequence
from dataclasses import replace

from emile.extractors.additions import Addition
from emile.kg.pictures import get_reading
from emile.kg.store import Store
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError
from emile.ontology.regions import PARTS
from emile.ontology.values import Reading
from emile.reading import Task


class Additions:
    def __init__(self, store: Store, wanted: Sequence[Addition]) -> None:
        self._store, self._wanted = store, wanted

    def lacking(self, picture: str) -> bool:
        """Whether a stored picture still needs one of them."""
        return bool(self._wanted) and bool(self._missing(self._marks(picture)))

    def completed(self, task: Task, fresh: Reading | None) -> Reading | InputError:
        """The fresh reading, or else the stored one, with what is wanted and what earlier ingests added."""
        reading = fresh or get_reading(self._store, task.picture)
        if fresh and PARTS in {extractor for extractor, _ in self._marks(task.picture)}:
            parts = [o for o in get_reading(self._store, task.picture).observations if o.extractor == PARTS]
            reading = replace(fresh, observations=(*fresh.observations, *parts))
        if missing := self._missing({(o.extractor, o.model) for o in reading.observations}):
            try:
                image = decode(task.path).image
            except InputError as error:
                return error
            # Those after a new one run again, since they may speak of the people that it replaced.
            for addition in self._wanted[self._wanted.index(missing[0]) :]:
                reading = addition.add(image, reading)
        return reading

    def _missing(self, marks: set[tuple[str, str]]) -> list[Addition]:
        return [addition for addition in self._wanted if (addition.extractor, addition.model) not in marks]

    def _marks(self, picture: str) -> set[tuple[str, str]]:
        return set(self._store.rows("SELECT DISTINCT extractor, model FROM observation WHERE picture = ?", picture))
