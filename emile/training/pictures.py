"""Walks over training pictures, passing over those that cannot be read."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from PIL import Image

from emile.loaders.pictures import decode
from emile.ontology.errors import InputError
from emile.progress import Progress

T = TypeVar("T")


def with_images(items: Sequence[tuple[Path, T]], task: str, progress: Progress) -> Iterator[tuple[Image.Image, T]]:
    for done, (path, item) in enumerate(items):
        progress.advance(task, done, len(items))
        try:
            image = decode(path).image
        except InputError as error:
            progress.skip(error)
        else:
            yield image, item
    progress.advance(task, len(items), len(items))
