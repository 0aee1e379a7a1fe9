from typer.main import get_command

from docs.cli_reference import PAGE, page
from emile.cli import app


def commands(command):
    yield command
    for child in getattr(command, "commands", {}).values():
        yield from commands(child)


def test_the_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == page(), "run `make docs`"


def test_every_command_says_what_it_does():
    assert [command.name for command in commands(get_command(app)) if not command.help] == []
