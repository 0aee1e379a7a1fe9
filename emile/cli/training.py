"""The commands that learn."""

from pathlib import Path
from typing import Annotated

import typer

from emile.cli.options import HERE, EncoderName, Folder, Format, Rows, opened
from emile.cli.output import print_rows, say

app = typer.Typer(no_args_is_help=True, help="Learn from your own texts and labels. The result stays in the library.")

Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same result.")]
Without = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Leave out the rows that hold this text.")]
Points = Annotated[Path, typer.Argument(help="Columns: file, concept, x, y, right; perhaps artist.")]
Pictures = Annotated[Path | None, typer.Option(metavar="DIR", help="Where the files are; by default beside the table.")]
SHOWN_EDGES = 20


@app.command()
def text(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Text files, or folders of them.")],
    name: Annotated[str, typer.Option(help="The corpus's name. One of the same name is replaced.")] = "own",
    seed: Seed = 0,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Learn weighted edges between concepts from texts, with word2vec."""
    with opened(library) as works:
        edges = works.train.text(*paths, name=name, seed=seed)
        say(f"Edges learned: {len(edges):,}.")
        print_rows(edges.nlargest(SHOWN_EDGES, ["passages", "weight"]) if format == Format.TABLE else edges, format)


@app.command()
def detector(
    data: Annotated[Path, typer.Argument(help="A YOLO data.yaml; or unlabelled pictures, as a folder or a table.")],
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .safetensors file for `ingest --detector`.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the pictures.")] = 20,
    seed: Seed = 0,
    without: Without = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Train the YOLO detector. Unlabelled pictures are labelled by DETR and the region namer."""
    with opened(library) as works:
        print_rows(works.train.detector(data, output, epochs, seed, without or ()), format)


@app.command()
def head(
    labels: Annotated[Path, typer.Argument(help="Columns: file, figures, scene; perhaps religious, artist, title.")],
    encoder: EncoderName = None,
    without: Without = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Train the classifier of figures and scenes, and the weights of the scoring edges."""
    with opened(library) as works:
        print_rows(works.train.head(labels, encoder, without or ()), format)


@app.command()
def symbols(
    labels: Points,
    pictures: Pictures = None,
    encoder: EncoderName = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Calibrate the region namer on points marked right or wrong."""
    with opened(library) as works:
        print_rows(works.train.symbols(labels, pictures, encoder), format)


@app.command()
def poses(
    labels: Points,
    pictures: Pictures = None,
    encoder: EncoderName = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Calibrate the poses on people marked right or wrong."""
    with opened(library) as works:
        print_rows(works.train.poses(labels, pictures, encoder), format)
