"""Makes the two files that make an encoder quick, from the pictures of a table."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import torch
from PIL import Image, ImageOps

from emile.extractors.encoding.checkpoint import Checkpoint
from emile.extractors.encoding.encoder import Encoder
from emile.extractors.encoding.tuning import Tensors, tensors_of, tuned_tower
from emile.extractors.training.cache import TrainingCache
from emile.extractors.training.tuning import Batch, distil, measure_channels, overshared
from emile.extractors.weight_files import DEFAULT_ENCODER, WeightFile, WeightFolders
from emile.loaders.labels import label_rows
from emile.progress import Progress
from emile.training.pictures import with_images

MEASURED, COMPARED = 96, 256  # pictures
PICTURES_A_STEP = 3


def channels(encoder: str, table: Path, without: Sequence[str], progress: Progress) -> WeightFile:
    return measure_channels(Checkpoint(encoder), _some(_views(table, without), MEASURED, progress))


def student(table: Path, without: Sequence[str], progress: Progress) -> WeightFile:
    views, cache = _views(table, without), TrainingCache(Encoder(DEFAULT_ENCODER))

    def batches() -> Iterator[Batch]:
        seen = with_images(views, "Distilling", progress)
        images = (ImageOps.mirror(image) if mirrored else image for image, mirrored in seen)
        while batch := [(image, cache.encoding(image)) for image in islice(images, PICTURES_A_STEP)]:
            yield batch

    sizes = tensors_of(WeightFolders(DEFAULT_ENCODER).find("channels"))
    taught = distil(cache.encoder, sizes, batches(), len(views) // PICTURES_A_STEP + 1)
    return _spread_out(taught, sizes, cache, _some(views, COMPARED, progress))


def _spread_out(student: WeightFile, sizes: Tensors, cache: TrainingCache, images: Iterator[Image.Image]) -> WeightFile:
    tower = tuned_tower(Checkpoint(DEFAULT_ENCODER), sizes, tensors_of(student))
    pairs = [(cache.encoder.pool(tower([image])[1])[0], cache.encoding(image).embedding) for image in images]
    share = overshared(*map(torch.stack, zip(*pairs, strict=True)))
    return WeightFile({**student.arrays, "overshared": share.cpu().numpy()}, student.notes)


def _some(views: list[tuple[Path, bool]], count: int, progress: Progress) -> Iterator[Image.Image]:
    unmirrored = [(path, None) for path, mirrored in views if not mirrored]
    return (image for image, _ in with_images(unmirrored[:count], "Measuring", progress))


def _views(table: Path, without: Sequence[str]) -> list[tuple[Path, bool]]:
    """Each picture as it is and mirrored, shuffled."""
    views = [(row.path, mirrored) for row in label_rows(table, set(), without=without) for mirrored in (False, True)]
    random.Random(0).shuffle(views)
    return views
