"""Reads pictures on the workers of a Dask cluster. They are sent decoded, and only the client writes."""

import hashlib
import json
import pickle
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cached_property, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from emile.extractors.versions import extractors_version
from emile.ontology.errors import EmileError, InputError, UsageError
from emile.ontology.values import Reading
from emile.progress import Progress
from emile.reading import PICTURES_A_TRANSACTION, Decoded, Reader, Settings, Task, in_place, sound

try:
    import dask
    import distributed
except ImportError as error:
    raise UsageError("--scheduler needs Dask; install Emile with its `cluster` extra") from error

if TYPE_CHECKING:
    from emile.extractors.looking import Looker

PICTURES_A_TASK = 4
MOST_WORKERS = 32  # that one client keeps busy; each has two tasks in flight, of up to 12 MB
CONNECT_S = 10
PATIENCE_S = 10  # before saying that the cluster has no workers

_Sent = tuple[list[InputError | None], distributed.Future | None]
_ONE_AT_A_TIME = threading.Lock()  # a worker's threads share its models, which are not made for that


class ClusterReader(Reader):
    """The scheduler keeps each task's pictures until it is done, so a lost worker's tasks go to another."""

    def __init__(self, settings: Settings, address: str, progress: Progress) -> None:
        super().__init__(settings)
        self._address, self._progress = address, progress
        try:
            self._client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from error

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        self._client.close()

    def prepare(self) -> None:
        with self._explaining():
            self._wait(self._submit([]))

    def read(self, tasks: Sequence[Task]) -> Iterator[Reading | InputError]:
        with self._explaining():
            workers = min(max(len(self._client.nthreads()), 1), MOST_WORKERS)
            self.at_once = PICTURES_A_TRANSACTION * workers
            sent: deque[_Sent] = deque()
            for start in range(0, len(tasks), PICTURES_A_TASK):
                group = [self._decoded(task) for task in tasks[start : start + PICTURES_A_TASK]]
                errors = [item if isinstance(item, InputError) else None for item in group]
                sent.append((errors, self._submit(sound(group)) if None in errors else None))
                if len(sent) > 2 * workers:
                    yield from self._received(*sent.popleft())
            while sent:
                yield from self._received(*sent.popleft())

    def _submit(self, decoded: list[Decoded]) -> distributed.Future:
        # As bytes, which Dask passes on without looking inside.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
            return self._client.submit(read_on_worker, *self._orders, pickle.dumps(decoded), pure=False)

    def _received(
        self, errors: list[InputError | None], future: distributed.Future | None
    ) -> Iterator[Reading | InputError]:
        try:
            return in_place(errors, self._wait(future) if future else ())
        except distributed.KilledWorker:
            lost = InputError(self._address, "one worker after another died while reading it; give them more memory")
            return in_place(errors, [lost] * len(errors))

    def _wait(self, future: distributed.Future) -> list[Reading]:
        told = False
        while True:
            try:
                return list(future.result(PATIENCE_S))
            except TimeoutError:
                if future.status == "error":  # the task's own
                    raise
                if not told and (told := not self._client.nthreads()):
                    self._progress.note(f"Waiting for a worker to join {self._address}.")

    @cached_property
    def _orders(self) -> tuple[str, bytes]:
        return json.dumps(fingerprint(self.settings)), pickle.dumps(self.settings)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except EmileError:
            raise
        except (Exception, CancelledError) as error:  # Dask passes on whatever a worker raised
            raise EmileError(f"the cluster at {self._address} failed: {type(error).__name__}: {error}") from error


def fingerprint(settings: Settings) -> dict[str, str]:
    """What this machine would read the pictures with."""
    from emile.extractors.hub import model_folder

    folders, model = settings.folders, model_folder(settings.folders.encoder)
    return {
        "version of Emile": version("emile"),
        "encoder": " ".join(map(_digest, [model / "config.json", *sorted(model.glob("*.safetensors"))])),
        "classifier": folders.model_name(folders.find("classifier")),
        "extractors": extractors_version(settings.vocabulary, folders, settings.effort, settings.detector),
    }


def read_on_worker(expected: str, settings: bytes, pictures: bytes) -> list[Reading]:
    decoded = pickle.loads(pictures)
    with _ONE_AT_A_TIME:
        try:
            looker = _looker(expected, settings)
        except (EmileError, OSError) as error:
            raise EmileError(f"the worker {distributed.get_worker().address} refuses to read: {error}") from error
        return looker.read(*zip(*decoded, strict=True)) if decoded else []


@lru_cache(maxsize=1)
def _looker(expected: str, pickled: bytes) -> "Looker":
    settings = pickle.loads(pickled)
    own = fingerprint(settings)
    if differing := [part for part, value in json.loads(expected).items() if own.get(part) != value]:
        raise EmileError(f"it differs from this machine in its {' and '.join(differing)}; install the same on both")
    distributed.get_worker().log_event("emile", {"action": "loading the models"})
    return settings.looker()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
