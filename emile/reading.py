"""Picture files in, readings out."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from PIL import Image

from emile.extractors.weight_files import WeightFolders
from emile.loaders.embedded_captions import embedded_caption
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError
from emile.ontology.values import Effort, Picture, Reading
from emile.ontology.vocabulary import Vocabulary

if TYPE_CHECKING:
    from emile.extractors.looking import Looker

PICTURES_A_TRANSACTION = 32
FAST_SIDE_PX = 512  # it crops nothing, and a photograph decodes twice as fast at this size

Decoded = tuple[Picture, Image.Image]


@dataclass(frozen=True)
class Settings:
    """All that decides what is seen in a picture."""

    vocabulary: Vocabulary
    folders: WeightFolders
    effort: Effort
    detector: Path | None
    version: str

    def looker(self) -> "Looker":
        from emile.extractors.looking import Looker

        return Looker(self.vocabulary, self.folders, self.effort, self.detector)


class Task(NamedTuple):
    picture: str
    path: Path


class Reader:
    """Loads the models when the first picture has been decoded, so that an ingest with nothing to read loads none."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.at_once = PICTURES_A_TRANSACTION
        self._decoder = ThreadPoolExecutor(1)  # one at a time, since a huge scan takes most of the memory allowed
        self._started = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._decoder.shutdown(cancel_futures=True)
        self._started.close()

    def prepare(self) -> None:
        """Fail now if the models can't be had."""
        _ = self._looker

    def read(self, tasks: Sequence[Task]) -> Iterator[Reading | InputError]:
        """In the order of the tasks. Decoding runs ahead of the models, which look at several groups at once."""
        looking: deque[Future[Iterator[Reading | InputError]]] = deque()
        group: list[Decoded | InputError] = []
        for item in self._decoder.map(self._decoded, tasks):
            group.append(item)
            if not isinstance(item, InputError) and len(group) >= self._looker.batch:
                looking.append(self._streams.submit(self._looked, group))
                group = []
            while looking and looking[0].done():
                yield from looking.popleft().result()
        if sound(group):
            looking.append(self._streams.submit(self._looked, group))
            group = []
        for future in looking:
            yield from future.result()
        yield from in_place(group, ())

    def _looked(self, group: Sequence[Decoded | InputError]) -> Iterator[Reading | InputError]:
        return in_place(group, self._looker.read(*zip(*sound(group), strict=True)))

    def _decoded(self, task: Task) -> Decoded | InputError:
        try:
            found = decode(task.path, FAST_SIDE_PX) if self.settings.effort == Effort.FAST else decode(task.path)
        except InputError as error:
            return error
        how, caption = self.settings, embedded_caption(task.path)
        return Picture(task.picture, *found.size_wh, how.folders.encoder, how.effort, how.version, caption), found.image

    @cached_property
    def _looker(self) -> "Looker":
        return self.settings.looker()

    @cached_property
    def _streams(self) -> Executor:
        from emile.extractors.encoding.streams import streams

        return self._started.enter_context(streams())


def sound(group: Iterable[Decoded | InputError]) -> list[Decoded]:
    return [item for item in group if not isinstance(item, InputError)]


def in_place(group: Iterable[object], results: Iterable[Reading | InputError]) -> Iterator[Reading | InputError]:
    """The group's errors, with the results in the places of its sound pictures."""
    remaining = iter(results)
    return (item if isinstance(item, InputError) else next(remaining) for item in group)
