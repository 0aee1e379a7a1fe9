"""The options that commands share, and the library that they open."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from emile.ontology.errors import UsageError

if TYPE_CHECKING:
    from emile.library import Library


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Folder = Annotated[Path, typer.Option("--library", envvar="EMILE_LIBRARY", metavar="DIR", help="The library's folder.")]
Rows = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]
Work = Annotated[str, typer.Argument(metavar="ARTWORK", help="An id, a file name or a path.")]
Limit = Annotated[int, typer.Option(min=1, help="The most rows to print.")]
EncoderName = Annotated[
    str | None,
    typer.Option("--encoder", metavar="NAME", help="A SigLIP 2 model or its folder; by default the library's."),
]
PackName = Annotated[
    str, typer.Option("--pack", metavar="NAME", help="The vocabulary of a new library: christian, mixtec or none.")
]
HERE = Path("emile-library")


@contextmanager
def opened(folder: Path, base_iri: str = "", pack: str = "") -> Iterator["Library"]:
    """The library, with a progress bar. If an input was skipped meanwhile, the command ends with status 1."""
    from emile.cli.bar import Bar
    from emile.library import Library

    with Bar() as bar, Library(folder, base_iri=base_iri, pack=pack, progress=bar) as library:
        yield library
    if bar.skipped:
        raise typer.Exit(1)


def pairs(given: list[str] | None, shape: str) -> dict[str, str]:
    """Arguments of the form name=value."""
    if wrong := [text for text in given or () if "=" not in text]:
        raise UsageError(f"write {shape}, not {wrong[0]!r}")
    return {name.strip(): value for name, _, value in (text.partition("=") for text in given or ())}
