"""Rebuilds the two shipped files that make the default encoder quick, from the pictures of a table."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from PIL import ImageOps

from emile.extractors.checkpoint import Checkpoint
from emile.extractors.encoder import Encoder
from emile.extractors.training.cache import TrainingCache
from emile.extractors.training.tuning import Lesson, distil, measure_channels
from emile.extractors.tuning import tensors_of
from emile.extractors.versions import tuning_file
from emile.extractors.weight_files import DEFAULT_ENCODER, SHIPPED
from emile.loaders.labels import label_rows
from emile.progress import Progress
from emile.training.pictures import with_images

MEASURED = 96  # pictures
PICTURES_A_STEP = 3


def write_channels(table: Path, without: Sequence[str], progress: Progress) -> str:
    views = [(path, mirrored) for path, mirrored in _views(table, without) if not mirrored][:MEASURED]
    images = (image for image, _ in with_images(views, "Measuring", progress))
    measure_channels(Checkpoint(DEFAULT_ENCODER), images).write(SHIPPED / "channels.safetensors")
    return f"{len(views)} pictures"


def write_student(table: Path, without: Sequence[str], progress: Progress) -> str:
    views, cache = _views(table, without), TrainingCache(Encoder(DEFAULT_ENCODER))

    def lessons() -> Iterator[Lesson]:
        seen = with_images(views, "Distilling", progress)
        images = (ImageOps.mirror(image) if mirrored else image for image, mirrored in seen)
        while lesson := [(image, cache.encoding(image)) for image in islice(images, PICTURES_A_STEP)]:
            yield lesson

    sizes = tensors_of(tuning_file(DEFAULT_ENCODER, "channels"))
    distil(cache.encoder, sizes, lessons(), len(views) // PICTURES_A_STEP + 1).write(SHIPPED / "student.safetensors")
    return f"{len(views)} pictures and mirror images"


def _views(table: Path, without: Sequence[str]) -> list[tuple[Path, bool]]:
    """Each picture as it is and mirrored, shuffled."""
    views = [(row.path, mirrored) for row in label_rows(table, set(), without=without) for mirrored in (False, True)]
    random.Random(0).shuffle(views)
    return views
