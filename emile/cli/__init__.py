"""The command line. Results go to stdout; progress and messages to stderr."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from emile.cli import asking, captions, drawings, facets, keeping, segmenting, serving, training
from emile.cli.output import say
from emile.ontology.errors import EmileError, UsageError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(keeping.app)
app.add_typer(asking.app)
app.add_typer(captions.app)
app.add_typer(serving.app)
app.add_typer(facets.app)
app.add_typer(segmenting.app)
app.add_typer(keeping.review, name="review")
app.add_typer(keeping.neo4j, name="neo4j")
training.app.add_typer(facets.train)
training.app.add_typer(drawings.train)
app.add_typer(training.app, name="train")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"emile {version('emile')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Read Christian art: who is depicted, by which symbols, in what scene, and which works share them."""


def _skip_last_collection() -> None:
    if "torch" not in sys.modules:  # left uncollected, the extensions that it loads would list their leaks
        gc.freeze()


def main() -> None:
    """Exits with 2 for a wrong call, and with 1 when something else went wrong or was skipped."""
    # Collecting garbage among freshly imported modules, and again at exit, is a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(_skip_last_collection)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that is not UTF-8
    try:
        app(prog_name="emile")
    except EmileError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error.filename or 'the disk'}: {error.strerror or error}")
        sys.exit(1)
