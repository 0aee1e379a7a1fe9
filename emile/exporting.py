"""Puts an export or a report where it was asked for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from emile.kg.store import FILE_NAME, Store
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
    partial = given if in_place else path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        if not in_place:
            partial.replace(path)
    except OSError as error:
        raise InputError(output, f"cannot be written: {error.strerror or error}") from error
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)
