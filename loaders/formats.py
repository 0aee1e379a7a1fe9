"""Tells what a file is: by its name when choosing files, and by its first bytes when reading one."""

import re
from pathlib import Path

from emile.ontology.errors import InputError

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".ptif", ".webp", ".gif", ".bmp"),
    *(".jp2", ".j2k", ".jpx", ".jpf", ".heic", ".heif", ".avif"),
)
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
CATALOGUE_SUFFIXES = (*TABLE_SUFFIXES, *JSON_LINES_SUFFIXES, ".json", ".jsonld", ".xml", ".lido")

_PICTURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM....\0\0\0\0",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "AVIF": rb"....ftyp(?:.{4}){0,6}avi[fs]",
    "HEIC": rb"....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)",
}
_OTHERS = {
    "empty": rb"\Z",
    "web page": rb"(?i)\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*<(?:!doctype html|html|head|body)\b",
    "Git LFS pointer": rb"version https://git-lfs",
    "PDF": rb"%PDF",
    "workbook": rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(?:\[Content_Types]|_rels/|docProps/|xl/|mimetype)",
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "XML": rb"\s*<",
    "JSON": rb'\s*(?:\{|\[\s*[\[\]{"])',
}
PICTURE_FORMATS = frozenset(_PICTURES)


def format_of(path: Path) -> str:
    """The name of a file's format, or "" if its first bytes don't tell."""
    try:
        with path.open("rb") as file:
            head = file.read(1024)
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        head = head.decode("utf-16", "ignore").encode()
    head = head.removeprefix(b"\xef\xbb\xbf")
    return next((name for name, signature in (_PICTURES | _OTHERS).items() if re.match(signature, head, re.S)), "")


def not_a_picture(found: str) -> str:
    """Why a file of this format can't be used as a picture."""
    if found == "empty":
        return "the file is empty"
    if found:
        return f"not a picture: its content is of another kind ({found})"
    return f"not a picture in a format that Emile reads ({', '.join(_PICTURES)})"
