"""The command that learns the parts of drawings."""

from pathlib import Path
from typing import Annotated

import typer

from emile.cli.options import HERE, Folder, Format, Rows, opened
from emile.cli.output import print_rows
from emile.cli.training import Seed

train = typer.Typer()


@train.command()
def parts(
    data: Annotated[Path, typer.Argument(help="A folder with images/, masks/ and parts.csv; perhaps labels.csv.")],
    name: Annotated[
        str, typer.Option(help="What `ingest --parts` calls the model; by default the folder's name.")
    ] = "",
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a .safetensors file, and leave the library alone.")
    ] = None,
    names: Annotated[Path | None, typer.Option(metavar="TABLE", help="A table to use in place of parts.csv.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the drawings; by default 6 to 40.")] = None,
    seed: Seed = 0,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Learn to label the parts of line drawings, from part-labelled sketches or photographs."""
    with opened(library) as works:
        print_rows(works.train.parts(data, name, output, epochs, seed, names), format)
