"""Pictures labelled with classes: as folders, or as a table with a column of files and a column of classes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from emile.loaders.columns import plain_name, role_of
from emile.loaders.folders import files_in
from emile.loaders.formats import PICTURE_SUFFIXES
from emile.loaders.labels import LabelRow
from emile.loaders.locating import Locator
from emile.ontology.errors import InputError, UsageError
from emile.ontology.tables import NotATableError, column_key, read_rows, read_table
from emile.ontology.values import Box

MAX_EXAMPLES = 100_000
CORNERS = ("x0", "y0", "x1", "y1")
NO_GROUP = "none"
_SPLITS = {"train", "training", "val", "valid", "validation", "test", "testing"}
_TABLE_IN_FOLDER, _SIDE_TABLE = ("labels.csv", "metadata.csv"), "descriptions.csv"
_CLASS_COLUMNS = ("label", "labels", "class", "classes", "category")
_GROUP_COLUMNS = ("group", "artist_group")
_BLANK = {"", "-", "?", "n/a", "#n/a", "nan", "null"}
_NOBODY = {"", "unknown", "anonymous", "anon", "unknown_artist", "n_a"}


class Example(NamedTuple):
    place: str  # for messages
    path: Path
    labels: tuple[str, ...]  # as written
    group: str = ""  # empty where it has none
    box: Box | None = None  # of the figure that is meant
    context: tuple[str, ...] = ()  # the row's other cells


@dataclass
class Labelled:
    source: str
    examples: list[Example] = field(default_factory=list)
    problems: list[InputError] = field(default_factory=list)
    unlabelled: int = 0
    grouped_by: str = ""
    descriptions: dict[str, str] = field(default_factory=dict)  # by class key
    names: dict[str, str] = field(default_factory=dict)  # by class key, where the labels are only ids


@dataclass(frozen=True)
class TableShape:
    """Where a table has what. What is not given is found by its name."""

    column: str = ""
    group: str = ""
    pictures: Path | None = None
    descriptions: Path | None = None


def read_labelled(
    path: Path, name: str, shape: TableShape, elsewhere: Callable[[str], Path | None] = lambda _: None
) -> Labelled:
    """`elsewhere` is asked for a file that is not under the table's folder, nor under `shape.pictures`."""
    for given in filter(None, (path, shape.pictures, shape.descriptions)):
        if not given.exists():
            raise UsageError(f"{given}: no such file or folder")
    if path.is_dir():
        path = next((path / table for table in _TABLE_IN_FOLDER if (path / table).is_file()), path)
    if path.is_dir() and (shape.column or shape.group not in {"", NO_GROUP} or shape.pictures):
        raise UsageError(f"{path} is a folder of classes; --column, --group and --pictures are for a table")
    labelled = _from_folders(path, name) if path.is_dir() else _from_table(path, name, shape, elsewhere)
    _check_count(path, len(labelled.examples))
    side = shape.descriptions or (path if path.is_dir() else path.parent) / _SIDE_TABLE
    if side.exists():
        names = [name, shape.column] if shape.column else [name]
        labelled.descriptions |= read_descriptions(side, names, required=bool(shape.descriptions))
    return labelled


def read_descriptions(path: Path, names: Sequence[str], required: bool) -> dict[str, str]:
    """By class key. A table that was not asked for may be another facet's, and is then passed over."""
    columns = [*map(column_key, names), *_CLASS_COLUMNS, "name", "id"]
    rows = [row for _, row in read_rows(path, {*columns, "description"}, ())]
    column = next((column for column in columns if any(row[column] for row in rows)), None)
    if column is None or not any(row["description"] for row in rows):
        if required:
            raise InputError(path, f"a table of descriptions needs the columns `{columns[0]}` and `description`")
        return {}
    return {column_key(row[column]): row["description"] for row in rows if row["description"]}


def _check_count(path: Path, count: int) -> None:
    if count > MAX_EXAMPLES:
        raise InputError(path, f"{count:,} labelled pictures are over the limit of {MAX_EXAMPLES:,}")


def _from_folders(folder: Path, name: str) -> Labelled:
    """A picture's class is its top folder, after any such as `train`; or the one under a folder named as the facet."""
    labelled = Labelled(str(folder))
    for found in files_in(str(folder)):
        if isinstance(found, InputError):
            labelled.problems.append(found)
        elif (path := Path(found)).suffix.lower() in PICTURE_SUFFIXES:
            above = [part for part in path.relative_to(folder).parent.parts if column_key(part) not in _SPLITS]
            after = [part for before, part in pairwise(above) if column_key(before) == name]
            if labels := after[:1] or above[:1]:
                labelled.examples.append(Example(found, path, tuple(labels)))
            else:
                labelled.unlabelled += 1
    if not labelled.examples:
        raise InputError(folder, "it has no folders of pictures; give a folder for each class, or a table")
    return labelled


def _from_table(path: Path, name: str, shape: TableShape, elsewhere: Callable[[str], Path | None]) -> Labelled:
    wanted = {plain_name(text) for text in (name, f"{name}s", shape.column, shape.group, *_CLASS_COLUMNS) if text}
    try:
        table = read_table(path, lambda key: plain_name(key) in wanted or role_of(key) is not None)
    except NotATableError as error:
        raise InputError(path, f"{error.cause}; labels need the columns `file` and `{name}`") from error
    _check_count(path, len(table))
    headers = [str(header) for header in table.columns]
    file, label, group = _columns(path, headers, name, shape)
    keys = [column_key(header) for header in headers]
    rows = dict(zip(table.index, table.to_numpy().tolist(), strict=True))
    others = [n for n, key in enumerate(keys) if n not in {file, label} and key not in CORNERS]
    contexts = {number: tuple(cells[n] for n in others) for number, cells in rows.items()}
    root = shape.pictures or path.parent
    locator = Locator(root, [(cells[file], contexts[number]) for number, cells in rows.items()])
    labelled = Labelled(str(path), grouped_by="" if group is None else headers[group])
    missing = []
    for number, cells in rows.items():
        place, labels = f"{path}, row {number}", tuple(_labels(cells[label]))
        if not labels:
            labelled.unlabelled += 1
            continue
        try:
            if not cells[file]:
                raise InputError(place, "names no file")
            if found := locator.find(cells[file], contexts[number], place) or elsewhere(cells[file]):
                maker = "" if group is None or column_key(cells[group]) in _NOBODY else column_key(cells[group])
                box = row_box(LabelRow(place, found, dict(zip(keys, cells, strict=True))))
                labelled.examples.append(Example(place, found, labels, maker, box, contexts[number]))
            else:
                missing.append((place, cells[file]))
        except InputError as error:
            labelled.problems.append(error)
    if missing:
        more = f", nor are those of {len(missing) - 1:,} more rows" * (len(missing) > 1)
        hint = "; say where the pictures are with --pictures" * (not shape.pictures)
        labelled.problems.append(
            InputError(missing[0][0], f"{missing[0][1]} is not under {root.absolute()}{more}{hint}")
        )
    if not labelled.examples:
        raise labelled.problems[-1] if labelled.problems else InputError(path, f"no row has a `{headers[label]}`")
    for key in ("description", f"{keys[label]}_description"):
        if key in keys:
            labelled.descriptions |= _described([(cells[label], cells[keys.index(key)]) for cells in rows.values()])
    return labelled


def _columns(path: Path, headers: Sequence[str], name: str, shape: TableShape) -> tuple[int, int, int | None]:
    """The positions of the files, the classes and the groups."""
    names = [plain_name(header) for header in headers]

    def named(*wanted: str) -> int | None:
        for text in wanted:
            if names.count(plain_name(text)) > 1:
                raise InputError(path, f"two columns are called `{text}`")
            if plain_name(text) in names:
                return names.index(plain_name(text))
        return None

    def playing(*roles: str) -> int | None:
        found = [(role, n) for n, header in enumerate(headers) if n != label and (role := role_of(header))]
        return min(((roles.index(r), rank, n) for (r, rank), n in found if r in roles), default=(0, 0, None))[2]

    listed = f"its columns are {', '.join(filter(None, headers))}"
    label = named(shape.column) if shape.column else named(name, f"{name}s", *_CLASS_COLUMNS)
    if (file := playing("image", "link")) is None:
        raise InputError(path, f"it has no column `file`; {listed}")
    if label is None and not shape.column and sum(map(bool, headers)) == 2:
        label = next(n for n, header in enumerate(headers) if header and n != file)
    if label is None:
        raise UsageError(f"{path} has no column `{shape.column or name}`; {listed}. Name one with --column")
    if shape.group.casefold() == NO_GROUP:
        return file, label, None
    if shape.group and named(shape.group) is None:
        raise UsageError(f"{path} has no column `{shape.group}` to split by; {listed}")
    group = named(shape.group) if shape.group else named(*_GROUP_COLUMNS)
    return file, label, playing("artist") if group in {None, label} else group


def _labels(cell: str) -> Iterator[str]:
    return (label for label in map(str.strip, re.split(r"[;|\n]", cell)) if label.casefold() not in _BLANK)


def row_box(row: LabelRow) -> Box | None:
    if not (filled := [corner for corner in CORNERS if row.cells.get(corner)]):
        return None
    if len(filled) < len(CORNERS):
        raise InputError(row.place, "a box needs all of x0, y0, x1 and y1")
    x0, y0, x1, y1 = map(row.fraction, CORNERS)
    if x0 >= x1 or y0 >= y1:
        raise InputError(row.place, "a box's x0 and y0 must be less than its x1 and y1")
    return Box.clipped(x0, y0, x1, y1)


def _described(rows: Sequence[tuple[str, str]]) -> Mapping[str, str]:
    """Nothing, if the texts vary within the classes: they then describe the pictures."""
    texts: dict[str, set[str]] = defaultdict(set)
    for cell, text in rows:
        if text and len(labels := list(_labels(cell))) == 1:
            texts[column_key(labels[0])].add(text)
    return {key: min(its) for key, its in texts.items()} if all(len(its) == 1 for its in texts.values()) else {}
