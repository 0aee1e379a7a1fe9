"""The commands that show a library to people."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from emile.cli.options import HERE, Folder, opened
from emile.cli.output import say
from emile.ontology.errors import UsageError

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs a token: EMILE_TOKEN, or else a new one.")
    ] = "127.0.0.1",
    library: Folder = HERE,
) -> None:
    """Open the library in a browser, with SPARQL at /sparql and JSON at /api."""
    from emile.cli.bar import Bar
    from emile.web.app import serve

    with Bar() as bar:
        serve(library, host, port, os.environ.get("EMILE_TOKEN", "").strip(), bar)


@app.command()
def report(
    artworks: Annotated[
        list[str] | None, typer.Argument(metavar="[ARTWORK]...", help="Ids, file names or paths, in their order.")
    ] = None,
    search: Annotated[str, typer.Option(metavar="TEXT", help="Add the works that `emile search` finds.")] = "",
    limit: Annotated[int, typer.Option(min=1, help="The most works to add by searching.")] = 20,
    title: Annotated[str, typer.Option(help="The report's heading.")] = "",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Where to write it; - is stdout.")
    ] = Path("emile-report.html"),
    library: Folder = HERE,
) -> None:
    """Write works and their readings as one HTML file, for a class or a colleague."""
    with opened(library) as works:
        chosen = [*(artworks or ()), *(works.search(search, limit=limit)["artwork"] if search else ())]
        if not chosen:
            raise UsageError(f"no work matches {search!r}" if search else "name the works, or give --search")
        if str(output) == "-":
            works.report(sys.stdout.buffer, *chosen, title=title)
        else:
            works.report(output, *chosen, title=title)
            say(f"Wrote {output}")
