"""What every loader yields."""

from dataclasses import dataclass

from emile.ontology.errors import InputError
from emile.ontology.values import Artwork


@dataclass(frozen=True, slots=True)
class PictureRef:
    """Where a picture's bytes can be had."""

    location: str  # an absolute path, `archive.zip!member`, or a URL; the same on every run
    name: str  # the file name that users know it by
    canvas: str = ""  # the IIIF canvas that it fills, if any
    canvas_wh: tuple[int, int] | None = None
    canvas_xywh: tuple[int, int, int, int] | None = None  # its place, where it covers only part of the canvas
    service: str = ""  # a IIIF image service that has it in other sizes
    # None for the user's own address. For one from a remote document: the origin that the user named, which is the
    # only private one that it may reach.
    named_origin: str | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """One artwork as a source gives it. `artwork.id` is empty where the source has none."""

    artwork: Artwork
    pictures: tuple[PictureRef, ...] = ()
    origin: str = ""  # the file and row, for messages
    catalogued: bool = True  # False for a loose picture, which comes with no statements
    catalogue: str = ""  # the file or address that holds the record


class NotACatalogueError(InputError):
    """A file that describes no artworks. It is reported if the user named it, and passed over in a folder."""
