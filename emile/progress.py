"""How long jobs tell their caller what they are doing."""

from emile.ontology.errors import InputError


class Progress:
    """Says nothing. The command line's subclass draws a bar."""

    def advance(self, task: str, done: int, total: int | None) -> None:
        """`total` is None while it is unknown."""

    def skip(self, error: InputError) -> None:
        """An input was passed over, and the job goes on."""

    def note(self, message: str) -> None:
        """Something that the user should know once."""
