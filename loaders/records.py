"""What every loader yields."""

from dataclasses import dataclass

from emile.ontology.values import Artwork


@dataclass(frozen=True, slots=True)
class PictureRef:
    """Where a picture's bytes can be had."""

    location: str  # an absolute path, `archive.zip!member`, or a URL; the same on every run
    name: str  # the file name that users know it by
    canvas: str = ""  # the IIIF canvas that it fills, if any
    canvas_wh: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """One artwork as a source gives it. `artwork.id` is empty where the source has none."""

    artwork: Artwork
    pictures: tuple[PictureRef, ...] = ()
    origin: str = ""  # the file and row, for messages
    catalogued: bool = True  # False for a loose picture, which comes with no statements
