"""A folder of pictures with masks that label their parts. docs/drawings.md gives its layouts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from emile.loaders.formats import PICTURE_SUFFIXES, TABLE_SUFFIXES
from emile.ontology.errors import InputError, UsageError
from emile.ontology.tables import column_key, read_rows

UNKNOWN = 255  # in a mask as it is read: left out of training and of scores
MOST_PARTS = 200
MAX_MASK_PIXELS = 80_000_000
_BACKGROUND, _IGNORED = {"bg", "background"}, {"dont_care", "don_t_care", "ignore", "void"}
_SPLITS = {"": False, "train": False, "training": False} | dict.fromkeys(
    ("test", "testing", "val", "valid", "validation"), True
)


@dataclass(frozen=True)
class Category:
    key: str
    label: str
    group: str  # the categories of a group share an expert
    parts: Mapping[str, str]  # labels by key
    numbers: Mapping[int | str, int]  # for a mask's value or `#rrggbb`: 0, a part's place from 1, or UNKNOWN


class Labelled(NamedTuple):
    path: Path
    mask: Path
    category: Category
    is_test: bool


def read_part_set(folder: Path, names: Path | None = None) -> list[Labelled]:
    """`names` is a table to use in place of the folder's `parts.csv`."""
    if not folder.is_dir():
        raise UsageError(f"{folder}: no such folder; give the one that holds parts.csv, images and masks")
    if not (table := names or _named(folder, "parts", TABLE_SUFFIXES)):
        raise InputError(folder, "has no parts.csv, which names the masks' values in the columns `value` and `part`")
    rows = list(read_rows(table, {"category", "value", "part", "group"}, ("value", "part")))
    listing = _named(folder, "labels", TABLE_SUFFIXES)
    named = {column_key(cells["category"]): cells["category"] for _, cells in rows if cells["category"]}
    only = next(iter(named.values())) if len(named) == 1 else "" if named else folder.resolve().name
    masks = _masks(folder)
    categories: dict[str, Category] = {}
    found = []
    for place, path, mask, label, is_test in _listed(listing) if listing else _walked(folder):
        if not (key := column_key(label or only)):
            raise InputError(place, f"has no category, and {table.name} names several")
        if key not in categories:
            categories[key] = _category(key, named.get(key, label or only), rows, table)
        inside = path.relative_to(folder).parts[1:] if path.is_relative_to(folder) else (path.name,)
        usual = Path(*inside).with_suffix(".png") if inside else Path(f"{path.stem}.png")
        mask = mask or masks.get(_stem(usual), folder / "masks" / usual)
        found.append(Labelled(path, mask, categories[key], is_test))
    if not any(not one.is_test for one in found):
        raise InputError(listing or folder, "has no pictures to train on")
    if sum(len(category.parts) for category in categories.values()) > MOST_PARTS:
        raise InputError(table, f"names over {MOST_PARTS} parts; split the categories between several models")
    return found


def read_mask(labelled: Labelled, size_wh: tuple[int, int]) -> np.ndarray:
    """The parts' numbers, at the size of the decoded picture."""
    path, numbers = labelled.mask, labelled.category.numbers
    try:
        with Image.open(path, formats=("PNG", "TIFF", "BMP", "GIF")) as file:
            if file.width * file.height > MAX_MASK_PIXELS:
                raise InputError(path, f"a mask may have at most {MAX_MASK_PIXELS // 10**6} megapixels")
            image = ImageOps.exif_transpose(file)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", "") or "a mask must be a sound PNG, TIFF, BMP or GIF file"
        raise InputError(path, cause) from error
    if abs(np.log(image.width * size_wh[1] / (image.height * size_wh[0]))) > 0.03:
        raise InputError(path, f"at {image.width} x {image.height} it has not the shape of {labelled.path.name}")
    image = image.resize(size_wh, Image.Resampling.NEAREST)
    by_colour = any(isinstance(value, str) for value in numbers)
    if by_colour or len(image.getbands()) > 1:
        rgba = np.asarray(image.convert("RGBA")).astype(np.int32)
        pixels = (rgba[..., :3] @ np.array([1 << 16, 1 << 8, 1], np.int32)) * (rgba[..., 3] > 127)
        values, places = np.unique(pixels, return_inverse=True)
        keys = [v & 255 if not by_colour and v == (v & 255) * 0x010101 else f"#{v:06x}" for v in values.tolist()]
    else:
        values, places = np.unique(np.asarray(image).astype(np.int32), return_inverse=True)
        keys = values.tolist()
    known: dict[int | str, int] = {0: 0, 255: UNKNOWN, "#000000": 0, "#ffffff": 0, **numbers}
    if strange := [key for key in keys if key not in known]:
        raise InputError(path, f"holds the value {strange[0]}, which is no part of {labelled.category.label}")
    return np.array([known[key] for key in keys], np.uint8)[places].reshape(size_wh[::-1])


def _named(folder: Path, stem: str, suffixes: tuple[str, ...]) -> Path | None:
    return next((p for p in sorted(folder.iterdir()) if p.name.lower() in {stem + s for s in suffixes}), None)


def _pictures(folder: Path, name: str) -> Iterator[tuple[Path, Path]]:
    """Each with its path inside the folder of that name."""
    if root := _named(folder, name, ("",)):
        for path in sorted(root.rglob("*")):
            inside = path.relative_to(root)
            if path.suffix.lower() in PICTURE_SUFFIXES and not any(part.startswith(".") for part in inside.parts):
                yield path, inside


def _stem(inside: Path) -> str:
    return inside.with_suffix("").as_posix().casefold()


def _masks(folder: Path) -> dict[str, Path]:
    return {_stem(inside): path for path, inside in _pictures(folder, "masks")}


def _listed(table: Path) -> Iterator[tuple[str, Path, Path | None, str, bool]]:
    for place, cells in read_rows(table, {"file", "mask", "category", "split"}, ("file",)):
        if (is_test := _SPLITS.get(cells["split"].casefold())) is None:
            raise InputError(place, f"the split must be train, val or test, not {cells['split']!r}")
        path, mask = (table.parent / cells[column].replace("\\", "/") for column in ("file", "mask"))
        yield place, path, mask if cells["mask"] else None, cells["category"], is_test


def _walked(folder: Path) -> Iterator[tuple[str, Path, Path | None, str, bool]]:
    """The folders on the way to a picture name its split, its category, or both."""
    for path, inside in _pictures(folder, "images"):
        above = inside.parts[:-1]
        category = next((name for name in above if name.casefold() not in _SPLITS), "")
        yield str(path), path, None, category, any(_SPLITS.get(name.casefold()) for name in above)


def _category(key: str, label: str, rows: list[tuple[str, dict[str, str]]], table: Path) -> Category:
    """Rows with no category hold for all. Values with one name are one part."""
    parts: dict[str, str] = {}
    numbers: dict[int | str, int] = {}
    group = ""
    for place, cells in rows:
        if column_key(cells["category"]) not in {"", key}:
            continue
        if not (part := column_key(cells["part"])):
            raise InputError(place, f"the part {cells['part']!r} needs a name with letters in it")
        if part not in _BACKGROUND | _IGNORED:
            parts.setdefault(part, cells["part"].replace("_", " "))
        number = 0 if part in _BACKGROUND else UNKNOWN if part in _IGNORED else list(parts).index(part) + 1
        if numbers.setdefault(_value(cells["value"], place), number) != number:
            raise InputError(place, f"the value {cells['value']} already stands for another part of {label}")
        group = group or column_key(cells["group"])
    if not parts:
        raise InputError(table, f"names no parts of {label}")
    return Category(key, label.replace("_", " "), group or "+".join(sorted(parts)), parts, numbers)


def _value(text: str, place: str) -> int | str:
    if re.fullmatch(r"#[0-9a-f]{6}", text.lower()):
        return text.lower()
    if whole := re.fullmatch(r"([0-9]{1,5})(?:[.,]0+)?", text):
        return int(whole[1])
    raise InputError(place, f"the value must be a whole number or a colour such as #ff8800, not {text!r}")
