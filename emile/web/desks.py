"""Lends each request a `Library` of its own, since one object serves one thread at a time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from queue import LifoQueue
from tempfile import TemporaryDirectory
from threading import Lock

from emile.kg.artworks import get_entry
from emile.kg.postings import Postings, postings
from emile.kg.store import FILE_NAME, Store
from emile.library import Library
from emile.ontology.errors import UsageError
from emile.ontology.knowledge import Knowledge
from emile.progress import Progress
from emile.shelf import Shelf
from emile.web.holdings import Holdings

QUICK, SLOW = 2, 4  # requests at work at once; more would only take turns on the interpreter


class NotFoundError(UsageError):
    """An address that names nothing in the library."""


class Desk(Library):
    """A library that shares its arrays with the other desks."""

    def __init__(self, folder: Path, desks: "Desks") -> None:
        super().__init__(folder, progress=desks.progress)
        self._desks = desks

    @property
    def shelf(self) -> Shelf:
        return self._shelf

    @property
    def store(self) -> Store:
        return self._shelf.store

    @property
    def knowledge(self) -> Knowledge:
        return self._current()

    @property
    def holdings(self) -> Holdings:
        return self._desks.holdings(self.store, self.knowledge)

    def postings(self) -> Postings:
        return self.holdings.postings

    def sparql_folder(self, query: str) -> Path:
        return self._indexes.sparql_folder(query)

    def artwork_id(self, name: str) -> str:
        """By its id or an earlier one. `Library` would also try the name as a path, which no visitor may make it do."""
        found = (
            name if get_entry(self.store, name) else self.store.value("SELECT artwork FROM alias WHERE id = ?", name)
        )
        if found is None:
            raise NotFoundError(f"no artwork has the id {name!r}")
        return found


class Desks:
    """Until the library is made, an empty one stands in for it, so that looking at it makes nothing."""

    def __init__(self, folder: Path, progress: Progress) -> None:
        self.folder, self.progress = folder.expanduser(), progress
        # Kept apart, so that the quick ones stay warm and the slow ones need not be.
        self._quick, self._slow = _free_places(QUICK), _free_places(SLOW)
        self._counting = Lock()
        self._holdings: Holdings | None = None
        self._empty = TemporaryDirectory(prefix="emile-")
        Store(Path(self._empty.name), create=True).close()

    def quick(self) -> AbstractContextManager[Desk]:
        return self._lent(self._quick)

    def slow(self) -> AbstractContextManager[Desk]:
        """For a query, a model or a write, behind which no page should wait."""
        return self._lent(self._slow)

    def store(self) -> AbstractContextManager[Store]:
        """The record alone, which costs next to nothing to open."""
        return closing(Store(self._place))

    def holdings(self, store: Store, knowledge: Knowledge) -> Holdings:
        with self._counting:
            known = self._holdings
            found = postings(store, known.postings if known else None)
            if not (known and known.postings is found and known.version == knowledge.version):
                known = self._holdings = Holdings(store, knowledge, found, known)
            return known

    def close(self) -> None:
        for desk in filter(None, (*self._quick.queue, *self._slow.queue)):
            desk.close()
        self._empty.cleanup()

    @property
    def _place(self) -> Path:
        return self.folder if (self.folder / FILE_NAME).exists() else Path(self._empty.name)

    @contextmanager
    def _lent(self, free: LifoQueue[Desk | None]) -> Iterator[Desk]:
        desk = free.get()
        try:
            if desk and desk.folder != self._place:
                desk.close()
                desk = None
            yield (desk := desk or Desk(self._place, self))
        finally:
            free.put(desk)


def _free_places(count: int) -> LifoQueue[Desk | None]:
    """A desk is opened when it is first needed."""
    free = LifoQueue[Desk | None]()
    for _ in range(count):
        free.put(None)
    return free
