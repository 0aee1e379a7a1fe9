"""Finds the pictures that a label table names, in folders that need not be laid out as the table has them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import islice
from os.path import isfile
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from emile.loaders.folders import files_in
from emile.loaders.formats import PICTURE_SUFFIXES
from emile.loaders.pictures import picture_id
from emile.ontology.errors import InputError
from emile.ontology.tables import column_key

MOST_FILES = 500_000

Context = tuple[str, ...]  # a row's other cells


class Locator:
    """A name that several rows share means the file in the folder that the row's other cells name.

    So `001.png` in a row with `codex_selden` is `codex_selden/cutouts/001.png`, and not the one in `codex_nuttall/`.
    """

    def __init__(self, root: Path, rows: Sequence[tuple[str, Context]]) -> None:
        self._root, distinct = root.absolute(), set(rows)
        shared = {name for name, count in Counter(name for name, _ in distinct).items() if count > 1}
        # The values of each column, as a folder might be called. Without shared names no folder need be told apart.
        self._values = [set(map(_key, cells)) - {""} for cells in zip(*(c for _, c in distinct if shared), strict=True)]

    def find(self, written: str, context: Context, place: str) -> Path | None:
        name = written.replace("\\", "/")
        if isfile(self._root / name):  # noqa: PTH113  # Path.is_file raises for a name that is too long
            if "/" in name:
                return self._root / name
            found = [self._root / name]
        else:
            found = self._by_stem.get(_stem(name), [])
            found = [path for path in found if _folded(path.as_posix()).endswith(_folded(f"/{name}"))] or found
            if above := _folders(Path(name).parent):  # a missing cats/1.jpg is not dogs/1.jpg
                found = [p for p in found if _folders(p.parent)[-1:] == above[-1:] or p.parent == self._root]
        found = [path for path in found if not self._contradicts(path, context)]
        agreement = {path: len({*map(_key, context)}.intersection(_folders(path.parent))) for path in found}
        found = [path for path in found if agreement[path] == max(agreement.values())]
        if len(found) > 1 and len(set(map(picture_id, found))) > 1:
            raise InputError(place, f"{written} could be {found[0]} or {found[1]}; give its folder too")
        return found[0] if found else None

    def _contradicts(self, path: Path, context: Context) -> bool:
        folders = _folders(path.parent)
        return any(
            _key(cell) not in folders and not values.isdisjoint(folders)
            for cell, values in zip(context, self._values, strict=False)
        )

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        paths = defaultdict(list)
        for found in islice(files_in(str(self._root)), MOST_FILES):
            if isinstance(found, str) and found.lower().endswith(PICTURE_SUFFIXES):
                paths[_stem(found)].append(Path(found))
        return paths


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()


def _stem(name: str) -> str:
    """A picture may have been converted to another format, or be named with no ending."""
    path = PurePosixPath(_folded(name))
    return path.stem if path.suffix in PICTURE_SUFFIXES else path.name


_key = cache(column_key)


@cache
def _folders(folder: Path) -> tuple[str, ...]:
    return tuple(filter(None, map(column_key, folder.parts)))
