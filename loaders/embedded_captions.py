"""The title that a picture file carries inside it."""

from collections.abc import Callable
from pathlib import Path

from PIL import ExifTags, Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile
from pillow_heif import HeifImageFile

from emile.loaders.formats import format_of

LONGEST = 1000  # characters
# `Image.open` would refuse a large scan, though only its header is wanted.
_READERS: dict[str, Callable[[Path], Image.Image]] = {
    "JPEG": JpegImageFile,
    "PNG": PngImageFile,
    "TIFF": TiffImageFile,
    "WebP": WebPImageFile,
    "HEIC": HeifImageFile,
}


def embedded_caption(path: Path) -> str:
    """The XMP title or description, or else the EXIF description. A file with none, or with damaged ones, gives ""."""
    try:
        with _READERS[format_of(path)](path) as image:
            xmp, exif = image.getxmp(), Image.Image.getexif(image)
    except Exception:  # Pillow's readers raise many kinds, and the pixels have been read by other means
        return ""
    found = [*_texts(xmp, "title"), *_texts(xmp, "description"), exif.get(ExifTags.Base.ImageDescription)]
    text = next((text for text in found if isinstance(text, str) and text.strip("\0 ")), "")
    return text.strip("\0 ")[:LONGEST].encode(errors="replace").decode()


def _texts(node: object, field: str, inside: bool = False) -> list[str]:
    if isinstance(node, dict):
        return [t for key, child in node.items() if key != "lang" for t in _texts(child, field, inside or key == field)]
    if isinstance(node, list):
        return [text for child in node for text in _texts(child, field, inside)]
    return [node] if inside and isinstance(node, str) else []
