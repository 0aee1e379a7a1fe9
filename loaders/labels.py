"""Label files for training: tables with a `file` column, and data sets in YOLO's format."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import yaml

from emile.loaders.formats import PICTURE_SUFFIXES
from emile.ontology.errors import InputError
from emile.ontology.tables import read_rows, read_text
from emile.ontology.values import Box

_TRUTHS = {"1": True, "true": True, "yes": True, "y": True, "0": False, "false": False, "no": False, "n": False}


class LabelRow(NamedTuple):
    place: str  # the file and row, for messages
    path: Path
    cells: Mapping[str, str]

    def flag(self, column: str, default: bool | None = None) -> bool:
        value = _TRUTHS.get(self.cells[column].casefold(), None if self.cells[column] else default)
        if value is None:
            raise InputError(self.place, f"{column} must be yes or no, not {self.cells[column]!r}")
        return value

    def fraction(self, column: str) -> float:
        return _fraction(self.cells[column].replace(",", "."), self.place)


def label_rows(
    path: Path,
    columns: set[str],
    required: Sequence[str] = (),
    without: Sequence[str] = (),
    pictures: Path | None = None,
) -> list[LabelRow]:
    """Files are relative to `pictures`, or to the table. A row is left out if any cell holds a text of `without`."""
    return [
        LabelRow(place, (pictures or path.parent) / cells["file"].replace("\\", "/"), cells)
        for place, cells in read_rows(path, {"file", *columns}, ("file", *required))
        if not any(text.casefold() in cell.casefold() for text in without for cell in cells.values())
    ]


class Boxed(NamedTuple):
    path: Path
    boxes: list[tuple[str, Box]]


class YoloSet(NamedTuple):
    train: list[Boxed | InputError]
    val: list[Boxed | InputError]


def read_yolo(path: Path) -> YoloSet:
    """A `data.yaml` with `names`, `train` and perhaps `val`. Labels lie in `labels/`, beside `images/`."""
    try:
        settings = yaml.safe_load(read_text(path))
        names = settings["names"]
        names = {int(n): str(name) for n, name in (enumerate(names) if isinstance(names, list) else names.items())}
        root, splits = path.parent / (settings.get("path") or ""), (settings["train"], settings.get("val") or [])
    except (yaml.YAMLError, KeyError, TypeError, AttributeError, ValueError) as error:
        raise InputError(path, f"a YOLO data set needs `train` and a list of `names` ({error})") from error
    train, val = (
        [p for part in ([s] if isinstance(s, str) else s) for p in _pictures(root, part, path)] for s in splits
    )
    return YoloSet(*([_boxed(picture, names) for picture in pictures] for pictures in (train, val)))


def _pictures(root: Path, part: str, settings: Path) -> Iterator[Path]:
    # Roboflow's exports say ../train/images for a folder beside the file, and Ultralytics accepts that.
    place = next((p for p in (root / part, root / part.removeprefix("../")) if p.exists()), None)
    if place is None:
        raise InputError(settings, f"{root / part} does not exist")
    if place.is_dir():
        yield from sorted(p for p in place.rglob("[!.]*") if p.suffix.lower() in PICTURE_SUFFIXES)
    else:
        yield from (place.parent / line.strip() for line in read_text(place).splitlines() if line.strip())


def _boxed(picture: Path, names: Mapping[int, str]) -> Boxed | InputError:
    """A picture with no label file shows none of the classes."""
    before, images, after = picture.absolute().as_posix().rpartition("/images/")
    labels = Path(f"{before}/labels/{after}" if images else after).with_suffix(".txt")
    boxes = []
    try:
        for number, line in enumerate(read_text(labels).splitlines() if labels.exists() else (), 1):
            if line.strip():
                boxes.append(_box(line.split(), names, f"{labels}, line {number}"))
    except InputError as error:
        return error
    return Boxed(picture, boxes)


def _box(cells: list[str], names: Mapping[int, str], place: str) -> tuple[str, Box]:
    """A class with a centre and a size, or with the corners of a polygon."""
    label, numbers = cells[0].removesuffix(".0"), [_fraction(cell, place) for cell in cells[1:]]
    if not label.isdecimal() or int(label) not in names:
        raise InputError(place, f"{cells[0]!r} is not the number of a class")
    if len(numbers) < 4 or len(numbers) % 2:
        raise InputError(place, "expected a class, then the centre's x and y, the width and the height")
    xs, ys = numbers[::2], numbers[1::2]
    if len(numbers) == 4:
        xs, ys = ([middle - size / 2, middle + size / 2] for middle, size in (xs, ys))
    return names[int(label)], Box.clipped(min(xs), min(ys), max(xs), max(ys))


def _fraction(text: str, place: str) -> float:
    try:
        if -0.01 <= float(text) <= 1.01:
            return float(text)
    except ValueError:
        pass
    raise InputError(place, f"{text!r} is not a fraction of the picture, between 0 and 1")
