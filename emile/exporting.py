"""Puts an export or a report where it was asked for."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from emile.kg.store import FILE_NAME, Store
from emile.ontology.drafts import drafted
from emile.ontology.errors import InputError, UsageError


@contextmanager
def whole_file(store: Store, output: Path | str | BinaryIO) -> Iterator[BinaryIO]:
    """A file that appears whole or not at all."""
    if not isinstance(output, Path | str):
        yield output
        return
    given = Path(output)
    path = given.resolve()
    if path.parent == store.folder and path.name.startswith(FILE_NAME):
        raise UsageError(f"{output} is the library's own record")
    in_place = given.exists() and not given.is_file()  # a pipe or a device
    try:
        with nullcontext(given) if in_place else drafted(path) as target, target.open("wb") as file:
            yield file
    except OSError as error:
        raise InputError(output, f"cannot be written: {error.strerror or error}") from error
