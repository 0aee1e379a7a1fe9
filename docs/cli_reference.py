"""Writes docs/cli.md from `--help`: `make docs`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

from emile.cli import app

PAGE = Path(__file__).with_name("cli.md")
WIDTH = 110
OPENING = """# Command line

`make docs` writes this page from `--help`. Results go to stdout; progress and messages to stderr. A command exits with
0 when all went well, 2 for a wrong call, and 1 when something else went wrong or was skipped.
"""


def page() -> str:
    command = get_command(app)
    return "\n".join((OPENING, *_sections(command.context_class(command, info_name="emile", terminal_width=WIDTH))))


def _sections(context: Any) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n"
    for name, command in getattr(context.command, "commands", {}).items():
        yield from _sections(command.context_class(command, context, info_name=name))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
