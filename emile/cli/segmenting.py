"""The command that cuts figures out."""

from pathlib import Path
from typing import Annotated

import typer

from emile.cli.options import HERE, Folder, Format, PackName, Rows, opened
from emile.cli.output import print_rows

app = typer.Typer()


@app.command()
def segment(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="SOURCE...", help="Pictures, folders, catalogues, or artworks of the library."),
    ],
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Write each figure here as a PNG file.")] = None,
    order: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The reading order; by default the pack's. rows, columns, boustrophedon or winding-columns, each "
            "also with -from-right, and the last two with -from-bottom or -from-bottom-right.",
        ),
    ] = None,
    pixels_only: Annotated[
        bool, typer.Option("--pixels-only", help="Ignore the titles, file names and captions of new pictures.")
    ] = False,
    pack: PackName = "",
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Cut the figures out of pictures, and record each with its place, its order and how whole it is."""
    with opened(library, pack=pack) as works:
        print_rows(works.segment(*sources, order=order, output=output, pixels_only=pixels_only), format)
