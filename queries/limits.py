"""How many rows a caller may ask for."""

from emile.ontology.errors import UsageError

MOST_ROWS = 1_000_000


def checked_limit(limit: int) -> int:
    if not 1 <= limit <= MOST_ROWS:
        raise UsageError(f"the limit must be from 1 to {MOST_ROWS:,}, not {limit}")
    return limit
