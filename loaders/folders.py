"""Lists the files of a folder or an archive that may be pictures or catalogues, in a stable order."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from emile.ontology.errors import InputError

LIBRARY_FILE = "library.sqlite"


def _is_clutter(name: str) -> bool:
    # `~$` starts the lock file of an open workbook; `@eaDir` holds a file server's thumbnails.
    return name.startswith((".", "~$")) or name.lower() in {"__macosx", "thumbs.db", "@eadir", "$recycle.bin"}


def files_in(folder: str) -> Iterator[str | InputError]:
    """Every file below a folder. Links are followed, and no folder is entered twice."""
    seen: set[str] = set()
    waiting = [folder]
    while waiting:
        current = waiting.pop()
        if (real := os.path.realpath(current)) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(current) as scan:
                entries = sorted((entry for entry in scan if not _is_clutter(entry.name)), key=lambda entry: entry.name)
        except OSError as error:
            yield InputError(current, error.strerror or str(error))
            continue
        if current != folder and any(entry.name == LIBRARY_FILE for entry in entries):
            continue
        inner = []
        for entry in entries:
            if entry.path.encode(errors="replace").decode() != entry.path:
                yield InputError(os.fsencode(entry.path).decode(errors="replace"), "its name is not UTF-8; rename it")
            elif os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
                inner.append(entry.path)
            else:
                yield entry.path.replace(os.sep, "/")
        waiting += reversed(inner)


def members_in(names: Iterable[str]) -> list[str]:
    """The members of an archive that a folder of the same files would give."""
    names = sorted(names, key=lambda name: (name.split("/")[:-1], name))
    libraries = tuple(name.removesuffix(LIBRARY_FILE) for name in names if name.endswith(f"/{LIBRARY_FILE}"))
    return [name for name in names if not name.startswith(libraries) and not any(map(_is_clutter, Path(name).parts))]
