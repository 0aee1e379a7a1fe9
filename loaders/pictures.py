"""Any picture file to the plain picture: upright, sRGB, eight bits, on white, and small enough to work on."""

import hashlib
import logging
import os
import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyvips
from PIL import Image
from PIL.BmpImagePlugin import BmpImageFile
from PIL.TiffImagePlugin import TiffImageFile

from emile.loaders.formats import PICTURE_FORMATS, format_of, not_a_picture
from emile.loaders.jpeg_2000 import ReducedJpeg2000
from emile.ontology.errors import InputError

MAX_PIXELS = 1_000_000_000
# For the formats that can't be shrunk as they are read. With the models beside it, an ingest stays under 2 GB.
MAX_HELD_BYTES = 400_000_000
_SPACES = {"L": "b-w", "LA": "b-w", "I;16": "grey16", "RGB": "srgb", "RGBA": "srgb", "CMYK": "cmyk"}

pyvips.cache_set_max(0)  # each picture is read once, and a cached one would hold its file and its memory
logging.getLogger("pyvips").addHandler(logging.NullHandler())  # scanners' private tags would each print a warning


@dataclass(frozen=True, slots=True)
class Decoded:
    image: Image.Image
    size_wh: tuple[int, int]  # of the upright original


def picture_id(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error


def decode(path: Path, longest_side_px: int = 1024) -> Decoded:
    """Read a picture by its content, whatever its name says. It is never enlarged."""
    found = format_of(path)
    if found not in PICTURE_FORMATS:
        raise InputError(path, not_a_picture(found))
    try:
        small, size_wh = _read(found, path, longest_side_px)
        small = small.colourspace("srgb")
        if small.hasalpha():
            small = small.flatten(background=255)
        pixels = small[:3].cast("uchar").write_to_memory()
    except (pyvips.Error, OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        detail = str(getattr(error, "detail", "") or error).strip().partition("\n")[0]
        raise InputError(path, f"the {found} file is truncated or damaged ({detail})") from error
    return Decoded(Image.frombytes("RGB", (small.width, small.height), bytes(pixels)), size_wh)


def _read(found: str, path: Path, side: int) -> tuple[pyvips.Image, tuple[int, int]]:
    if found == "BMP":
        return _read_whole(BmpImageFile, path, side)
    return {"JPEG 2000": _read_jpeg_2000, "HEIC": _read_heic}.get(found, _read_streaming)(path, side)


def _check_size(path: Path, size_wh: tuple[int, int], held_bytes_per_pixel: float) -> None:
    width, height = size_wh
    if width * height > MAX_PIXELS:
        raise InputError(path, f"{width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6:,} megapixels")
    if width * height * held_bytes_per_pixel > MAX_HELD_BYTES:
        raise InputError(
            path,
            f"{width} x {height} pixels is too large for a format that must be decoded whole; "
            "save it as a TIFF or a baseline JPEG",
        )


def _thumbnail_options(image: pyvips.Image, side: int) -> dict[str, object]:
    profile = {"output_profile": "srgb"} if image.get_typeof("icc-profile-data") else {}
    return {"height": side, "size": "down", **profile}


def _shrunk(image: pyvips.Image, side: int) -> pyvips.Image:
    if image.interpretation == "cmyk" and not image.get_typeof("icc-profile-data"):
        # With no profile the inks are taken as ideal, as browsers take them; libvips would assume a press.
        paper = (image[:4] >> 8 if image.format == "ushort" else image[:4]).cast("uchar").invert()
        image = (paper[:3] * paper[3] / 255 + 0.5).cast("uchar").copy(interpretation="srgb")
    return image.thumbnail_image(side, **_thumbnail_options(image, side))


def _read_streaming(path: Path, side: int) -> tuple[pyvips.Image, tuple[int, int]]:
    """libvips picks a pyramid's level, shrinks JPEG and WebP while decoding, and holds only a band of the rest."""

    def source() -> pyvips.Source:
        # Given a file name instead, libvips would read `[...]` in it as options.
        return pyvips.Source.new_from_file(os.fsencode(path))

    try:
        image = pyvips.Image.new_from_source(source(), "", access="sequential", fail_on="error")
    except pyvips.Error as error:
        if "labq" not in error.detail:  # libvips 8.18 rejects every 8-bit Lab TIFF
            raise
        return _read_whole(TiffImageFile, path, side)
    size_wh = image.width, image.height
    _check_size(path, size_wh, _held_bytes_per_pixel(image))
    if image.get_typeof("orientation") and image.get("orientation") >= 5:
        size_wh = image.height, image.width
    if image.interpretation == "cmyk":
        return _shrunk(image, side), size_wh
    options = _thumbnail_options(image, side)
    return pyvips.Image.thumbnail_source(source(), side, option_string="fail_on=error", **options), size_wh


def _held_bytes_per_pixel(image: pyvips.Image) -> float:
    loader = image.get("vips-loader")
    if loader.startswith(("gif", "heif")):
        return 8
    if not image.get_typeof("interlaced"):
        return 0
    if loader.startswith("jpeg"):  # a progressive file keeps two bytes for every sample
        return 2 * (1.5 if image.get("jpeg-chroma-subsample") == "4:2:0" else image.bands)
    return image.bands * (2 if image.format == "ushort" else 1)


def _read_jpeg_2000(path: Path, side: int) -> tuple[pyvips.Image, tuple[int, int]]:
    with ReducedJpeg2000(path) as image:
        size_wh = image.size
        _check_size(path, size_wh, 16 / 4 ** image.reduce_towards(side))
        image.load()
        return _shrunk(_from_pillow(image), side), size_wh


def _read_whole(reader: Callable[[Path], Image.Image], path: Path, side: int) -> tuple[pyvips.Image, tuple[int, int]]:
    with reader(path) as image:
        _check_size(path, image.size, 12)
        return _shrunk(_from_pillow(image), side), image.size


def _read_heic(path: Path, side: int) -> tuple[pyvips.Image, tuple[int, int]]:
    from pillow_heif import open_heif

    image = open_heif(path)  # libheif turns it upright
    _check_size(path, image.size, 6)
    pixels = np.asarray(image)[:, : image.size[0]]  # libheif's own, since a copy through Pillow doubles the memory
    return _shrunk(_from_array(pixels, image.mode.upper(), image.info.get("icc_profile")), side), image.size


def _from_pillow(image: Image.Image) -> pyvips.Image:
    profile = image.info.get("icc_profile")
    if image.mode not in _SPACES:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    return _from_array(np.asarray(image), image.mode, profile)


def _from_array(pixels: np.ndarray, mode: str, profile: bytes | None) -> pyvips.Image:
    converted = pyvips.Image.new_from_array(pixels, interpretation=_SPACES[mode]).copy()
    if profile:
        converted.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return converted
