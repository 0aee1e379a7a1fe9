"""The commands that teach, list and test facets."""

from pathlib import Path
from typing import Annotated

import typer

from emile.cli.options import HERE, EncoderName, Folder, Format, PackName, Rows, opened, pairs
from emile.cli.output import print_rows, say
from emile.cli.training import Pictures, Seed
from emile.extractors.training.fine_tune_options import FineTune
from emile.ontology.errors import UsageError

app = typer.Typer()
train = typer.Typer()

Column = Annotated[str, typer.Option(metavar="NAME", help="The column of classes, if it is not called NAME.")]
_USUAL = FineTune()


@train.command()
def classifier(
    name: Annotated[str, typer.Argument(help="The facet's name, such as genre or place.")],
    labels: Annotated[
        Path | None,
        typer.Argument(help="A folder for each class, or a table of `file` and NAME. By default, the reviewed claims."),
    ] = None,
    column: Column = "",
    group: Annotated[
        str, typer.Option(metavar="COLUMN", help="The column to split by, or `none`; by default the artist's.")
    ] = "",
    pictures: Pictures = None,
    descriptions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of NAME and `description`, for captions.")
    ] = None,
    figures: Annotated[
        bool | None, typer.Option("--figures/--whole", help="Class each figure, or the picture. Found by itself.")
    ] = None,
    several: Annotated[
        bool | None, typer.Option("--several/--one", help="Several labels a picture, or one. Found by itself.")
    ] = None,
    strict: Annotated[
        bool | None, typer.Option("--strict/--lenient", help='How readily it answers "unknown". Found by itself.')
    ] = None,
    five_crop: Annotated[
        bool, typer.Option("--five-crop", help="Also class five crops, and join them in a second stage.")
    ] = False,
    fine_tune: Annotated[bool, typer.Option("--fine-tune", help="Train the last layers of a backbone.")] = False,
    backbone: Annotated[
        str, typer.Option(metavar="NAME", help="A torchvision or Hugging Face model, or a folder.")
    ] = _USUAL.backbone,
    layers: Annotated[int, typer.Option(min=1, help="How many of its last layers learn.")] = _USUAL.layers,
    epochs: Annotated[int, typer.Option(min=1, help="The most passes over the pictures.")] = _USUAL.epochs,
    learning_rate: Annotated[float, typer.Option(help="Of those layers.")] = _USUAL.learning_rate,
    flip: Annotated[bool, typer.Option(help="Fine-tune on mirror images too.")] = _USUAL.flip,
    seed: Seed = 0,
    encoder: EncoderName = None,
    pack: PackName = "",
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Learn a facet, measure it on held-out pictures, and apply it to the library's works."""
    tuning = FineTune(backbone, layers, epochs, learning_rate, flip, seed)
    if not fine_tune and tuning != FineTune(seed=seed):
        raise UsageError("--backbone, --layers, --epochs, --learning-rate and --no-flip go with --fine-tune")
    with opened(library, pack=pack) as works:
        scores = works.train.classifier(
            name, labels, column=column, group=group, pictures=pictures, descriptions=descriptions, figures=figures,
            several=several, strict=strict, five_crop=five_crop, fine_tune=tuning if fine_tune else None,
            encoder=encoder,
        )  # fmt: skip
        print_rows(scores, format)


@app.command()
def facets(
    add: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take in a facet that was trained elsewhere.")
    ] = None,
    remove: Annotated[str, typer.Option(metavar="NAME", help="Delete a trained facet and its claims.")] = "",
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """List the library's facets and their classes."""
    with opened(library) as works:
        if remove:
            works.facets.remove(remove)
        if add:
            works.facets.add(add)
        print_rows(works.facets.table(), format)


@app.command()
def evaluate(
    name: Annotated[str, typer.Argument(help="A facet; or `figure` or `scene`, for the built-in ones.")],
    labels: Annotated[Path, typer.Argument(help="A folder for each class, or a table of `file` and NAME.")],
    column: Column = "",
    pictures: Pictures = None,
    closed: Annotated[bool, typer.Option("--closed", help="Let only the classes that the labels use compete.")] = False,
    confusion: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the confusion matrix, as PNG.")] = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Score a facet, or the figures or scenes, against labels, from pixels alone."""
    with opened(library) as works:
        scores = works.facets.evaluate(
            name, labels, column=column, pictures=pictures, closed=closed, confusion=confusion
        )
        print_rows(scores, format)


@app.command()
def probe(
    name: Annotated[str, typer.Argument(help="A facet, `figure` or `scene`; or one class, figure or scene.")],
    pictures: Annotated[list[str] | None, typer.Argument(metavar="PICTURE...", help="Files or artworks.")] = None,
    mask: Annotated[
        list[str] | None, typer.Option(metavar="NAME=X0,Y0,X1,Y1", help="A region to hide, in fractions.")
    ] = None,
    regions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of file, region, x0, y0, x1 and y1.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Draw each picture's occlusion and attention maps here.")
    ] = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Hide regions of pictures, and see how far the model's answer falls and where it looks."""
    try:
        masks = {key: list(map(float, box.split(","))) for key, box in pairs(mask, "NAME=X0,Y0,X1,Y1").items()}
    except ValueError as error:
        raise UsageError(f"write a mask as skirt=0.2,0.5,0.8,1 ({error})") from None
    with opened(library) as works:
        print_rows(works.facets.probe(name, *pictures or (), masks=masks, regions=regions, output=output), format)
    if output:
        say(f"The maps are in {output}.")
    elif not (mask or regions):
        say("Hide a region with --mask, or draw the maps with --output DIR.")
