"""CSV that a spreadsheet shows as it is."""

import codecs
import csv
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, BinaryIO

# Spreadsheets pass over leading white space, and some take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|[\s\0\ufeff]*+[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def spreadsheet_safe(value: Any) -> Any:
    """Text that would run as a formula gets a leading apostrophe. Anything else, numbers included, is unchanged."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def write_csv(out: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(out))
    writer.writerow(header)
    text = lru_cache(maxsize=4096)(spreadsheet_safe)  # most cells repeat an id or a kind
    writer.writerows(
        [text(c) if isinstance(c, str) else "true" if c is True else "false" if c is False else c for c in row]
        for row in rows
    )
