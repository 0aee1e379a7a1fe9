"""The errors that Emile raises on purpose. Each message names the thing at fault and the cause."""


class EmileError(Exception):
    """Anything that a user can put right."""


class UsageError(EmileError):
    """A wrong call: an unknown name, a missing path, options that contradict each other."""


class InputError(EmileError):
    """A file or address that cannot be read."""

    def __init__(self, source: object, cause: str) -> None:
        super().__init__(str(source), cause)
        self.source, self.cause = str(source), cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class LibraryError(EmileError):
    """A library that cannot be opened or written."""


class QueryError(EmileError):
    """A query that is wrong, refused or over its limits."""
