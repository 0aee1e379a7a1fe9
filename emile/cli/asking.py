"""The commands that read a library."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from emile.cli.options import HERE, Folder, Format, Limit, PackName, Rows, Work, opened, pairs
from emile.cli.output import print_rows, say
from emile.ontology.errors import InputError, UsageError

app = typer.Typer()

Query = Annotated[str, typer.Argument(help="The query's text, @FILE, or - for standard input.")]
Parameters = Annotated[
    list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="A parameter; numbers and lists as in JSON.")
]
Seconds = Annotated[float, typer.Option("--timeout", min=0.1, help="The most seconds that it may take.")]
Megabytes = Annotated[int, typer.Option("--memory", min=128, help="The most megabytes that it may take.")]


@app.command()
def show(
    artwork: Work,
    draw: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the boxes, heat maps and crops here.")] = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Say who and what a work shows, and why."""
    from emile.cli.showing import print_explanation

    with opened(library) as works:
        reading = works.show(artwork)
        if format == Format.TABLE:
            print_explanation(reading)
        else:
            print_rows(reading.claims, format)
        for path in reading.draw(draw) if draw else ():
            say(f"Wrote {path}")


@app.command()
def related(
    artwork: Work,
    by: Annotated[str, typer.Option(help="symbols, figure, scene, pose or look.")] = "symbols",
    limit: Limit = 10,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Rank the works that share a work's symbols, with the reasons."""
    with opened(library) as works:
        print_rows(works.related(artwork, limit, by), format)


@app.command()
def path(start: Work, end: Work, format: Rows = Format.TABLE, library: Folder = HERE) -> None:
    """Find a chain of shared symbols from one work to another."""
    with opened(library) as works:
        print_rows(works.path(start, end), format)


@app.command()
def search(
    text: Annotated[
        list[str] | None, typer.Argument(help="Names, an Iconclass code, free words, or a picture file.")
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Find works that look like this picture.")
    ] = None,
    sketch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Find the works with this drawing's composition or motif.")
    ] = None,
    artist: Annotated[str, typer.Option(help="Words of the artist's name.")] = "",
    date: Annotated[str, typer.Option(help="Such as 1480, 1450-1500 or '15th century'.")] = "",
    confidence: Annotated[float | None, typer.Option(help="The least score. It lets candidates match too.")] = None,
    limit: Limit = 20,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Find works by concept, by free words, by a picture or by a sketch."""
    from emile.loaders.formats import PICTURE_SUFFIXES

    words = " ".join(text or ())
    if not picture and Path(words).suffix.lower() in PICTURE_SUFFIXES:
        picture, words = Path(words), ""
    with opened(library) as works:
        found = works.search(
            words, picture=picture, sketch=sketch, artist=artist, date=date, confidence=confidence, limit=limit
        )
        print_rows(found, format)


@app.command()
def concept(
    name: Annotated[str, typer.Argument(metavar="ID", help="An id, a name in any language, or an Iconclass code.")],
    pack: PackName = "",
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """Describe a figure, scene or symbol: its looks, meanings, attributes and neighbours in texts."""
    with opened(library, pack=pack) as works:
        print_rows(works.concept(name), format)


@app.command()
def queries(
    name: Annotated[str | None, typer.Argument(help="The question to answer. Without one, list them.")] = None,
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    format: Rows = Format.TABLE,
    library: Folder = HERE,
) -> None:
    """List the named questions, or answer one."""
    with opened(library) as works:
        print_rows(works.ask(name, **pairs(arguments, "NAME=VALUE")) if name else works.questions(), format)


@app.command()
def sparql(
    query: Query, param: Parameters = None, timeout: Seconds = 30, memory: Megabytes = 2048,
    format: Rows = Format.TABLE, library: Folder = HERE,
) -> None:  # fmt: skip
    """Run a read-only SPARQL query."""
    from emile.kg.sandbox import Limits

    with opened(library) as works:
        print_rows(works.sparql(_text(query), _values(param), Limits(timeout, memory)), format)


@app.command()
def cypher(
    query: Query, param: Parameters = None, timeout: Seconds = 30, memory: Megabytes = 2048,
    format: Rows = Format.TABLE, library: Folder = HERE,
) -> None:  # fmt: skip
    """Run a read-only Cypher query, on Neo4j if EMILE_NEO4J_URI is set."""
    from emile.kg.sandbox import Limits

    with opened(library) as works:
        print_rows(works.cypher(_text(query), _values(param), Limits(timeout, memory)), format)


@app.command()
def export(
    format: Annotated[
        str, typer.Option(help="csv, works, turtle, nquads, jsonld, linked-art, annotations, iiif or graphml.")
    ] = "csv",
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of stdout.")] = None,
    library: Folder = HERE,
) -> None:
    """Write the library out."""
    with opened(library) as works:
        works.export(format.lower(), output or sys.stdout.buffer)


def _text(query: str) -> str:
    from emile.ontology.tables import read_text

    try:
        return sys.stdin.read() if query == "-" else read_text(Path(query[1:])) if query.startswith("@") else query
    except InputError as error:
        raise UsageError(str(error)) from error


def _values(given: list[str] | None) -> dict[str, object]:
    import json

    def value(text: str) -> object:
        try:
            return json.loads(text)
        except ValueError:
            return text

    return {name: value(text) for name, text in pairs(given, "--param NAME=VALUE").items()}
