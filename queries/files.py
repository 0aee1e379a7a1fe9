"""The texts of the built-in queries."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent


@cache
def query_text(name: str) -> str:
    return (FOLDER / name).read_text("utf-8")
