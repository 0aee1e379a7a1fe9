"""Work on pixels that only some ingests ask for."""

from typing import Protocol

from PIL import Image

from emile.ontology.values import Reading


class Addition(Protocol):
    """Making one is cheap; it loads its model when it is first used."""

    extractor: str  # with `model`, what its observations are marked with, and so how a picture is known to have them
    model: str

    def add(self, image: Image.Image, reading: Reading) -> Reading:
        """The reading with this one's observations, in place of those of an earlier version of it."""
        ...
