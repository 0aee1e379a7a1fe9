"""Puts an export where it was asked for."""

import os
from pathlib import Path
from typing import BinaryIO

from emile.kg.exports import export
from emile.kg.store import FILE_NAME, Store
from emile.ontology.errors import InputError, UsageError
from emile.ontology.knowledge import Knowledge


def export_to(store: Store, knowledge: Knowledge, format: str, output: Path | str | BinaryIO) -> None:
    if not isinstance(output, Path | str):
        export(store, knowledge, format, output)
        return
    given = Path(output)
    path = given.resolve()
    if path.parent == store.folder and path.name.startswith(FILE_NAME):
        raise UsageError(f"{output} is the library's own record")
    in_place = given.exists() and not given.is_file()  # a pipe or a device
    partial = given if in_place else path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            export(store, knowledge, format, file)
        if not in_place:
            partial.replace(path)
    except OSError as error:
        raise InputError(output, f"cannot be written: {error.strerror or error}") from error
    finally:
        if not in_place:
            partial.unlink(missing_ok=True)
