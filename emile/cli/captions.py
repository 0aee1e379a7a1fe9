"""`emile caption`."""

from typing import Annotated

import typer

from emile.cli.options import HERE, Folder, Format, Rows, opened
from emile.cli.output import print_rows, printable, say

app = typer.Typer()


@app.command()
def caption(
    artworks: Annotated[
        list[str] | None, typer.Argument(metavar="[ARTWORK]...", help="Ids, file names or paths; all works by default.")
    ] = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Write alt text and a short wall label for each work, from its claims."""
    with opened(library) as works:
        captions = works.caption(*artworks or ())
    if format != Format.TABLE:
        print_rows(captions, format)
    elif captions.empty:
        say("The library has no works.")
    else:
        rows = captions[["artwork", "file", "alt", "label"]].to_numpy().tolist()
        for number, (id_, file, alt, label) in enumerate(rows):
            print(printable("\n" * bool(number) + f"{file or id_}\n  Alt text: {alt}\n  Label: {label}"))
