"""Picture files in, readings out: in this process, or on the workers of a Dask cluster."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from PIL import Image

from emile.extractors.weight_files import WeightFolders
from emile.loaders.captions import embedded_caption
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError
from emile.ontology.values import Effort, Picture, Reading
from emile.ontology.vocabulary import Vocabulary

if TYPE_CHECKING:
    from emile.extractors.looking import Looker

PICTURES_A_TRANSACTION = 32

Decoded = tuple[Picture, Image.Image]


@dataclass(frozen=True)
class Settings:
    """All that decides what is seen in a picture."""

    vocabulary: Vocabulary
    folders: WeightFolders
    effort: Effort
    detector: Path | None
    version: str


class Task(NamedTuple):
    picture: str
    path: Path


class Reader:
    """Loads the models when the first picture has been decoded, so that an ingest with nothing to read loads none."""

    pictures_a_transaction = PICTURES_A_TRANSACTION

    def __init__(self, settings: Settings, scheduler: str | None = None) -> None:
        self._settings = settings
        self._looker: Looker | None = None
        self._decoder = ThreadPoolExecutor(1)  # one at a time, since a huge scan takes most of the memory allowed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._decoder.shutdown(cancel_futures=True)

    def read(self, tasks: Sequence[Task]) -> Iterator[Reading | InputError]:
        """In the order of the tasks. Decoding runs ahead of the models."""
        return self.look(self._decoder.map(self.decoded, tasks))

    def decoded(self, task: Task) -> Decoded | InputError:
        settings = self._settings
        try:
            found = decode(task.path)
        except InputError as error:
            return error
        how = settings.folders.encoder, settings.effort, settings.version
        return Picture(task.picture, *found.size_wh, *how, embedded_caption(task.path)), found.image

    def look(self, decoded: Iterator[Decoded | InputError]) -> Iterator[Reading | InputError]:
        waiting: list[Decoded] = []
        for item in decoded:
            if isinstance(item, InputError):
                yield from self._looked(waiting)
                yield item
            else:
                waiting.append(item)
                if len(waiting) >= self._models().batch:
                    yield from self._looked(waiting)
        yield from self._looked(waiting)

    def _looked(self, waiting: list[Decoded]) -> list[Reading]:
        readings = self._models().read(*zip(*waiting, strict=True)) if waiting else []
        waiting.clear()
        return readings

    def _models(self) -> "Looker":
        if self._looker is None:
            from emile.extractors.looking import Looker

            settings = self._settings
            self._looker = Looker(settings.vocabulary, settings.folders, settings.effort, settings.detector)
        return self._looker
