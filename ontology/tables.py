"""The one reader of tables that people save or type: catalogues, vocabularies and label files."""

import csv
import io
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import pandas as pd

from emile.ontology.errors import InputError

SEPARATORS = ",;\t|"
HEADER_SEARCH_ROWS = 30


def column_key(header: str) -> str:
    """A column's name without its case, spaces or punctuation: `Object Number` gives `object_number`."""
    return re.sub(r"[\W_]+", "_", header.casefold()).strip("_")


def read_text(path: Path) -> str:
    from charset_normalizer import from_bytes

    try:
        text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    if text is None:
        raise InputError(path, "not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(text)


def read_table(path: Path, is_known: Callable[[str], bool]) -> pd.DataFrame:
    """Read every cell as trimmed text, indexed by row number in the file, with the headers as written.

    The header is the row near the top, under any separator, in which `is_known` accepts the most column keys.
    """
    text = read_text(path)

    def rows(separator: str) -> "csv._reader":  # type: ignore[name-defined]
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)

    try:
        known, above, separator = max(
            (
                (sum(is_known(column_key(cell)) for cell in row), -number, separator)
                for separator in SEPARATORS
                for number, row in enumerate(islice(rows(separator), HEADER_SEARCH_ROWS))
            ),
            key=lambda found: found[:2],
            default=(0, 0, ""),
        )
        if not known:
            raise InputError(path, "no row near the top names a column that Emile knows")
        header, *body = ([cell.strip() for cell in row] for row in islice(rows(separator), -above, None))
    except csv.Error as error:
        raise InputError(path, f"not a table: {error}") from error
    first = 2 - above
    for number, row in enumerate(body, first):
        if any(row[len(header) :]):
            raise InputError(path, f"row {number} has more cells than the header; quote text that holds {separator!r}")
    cells = {number: (row + [""] * len(header))[: len(header)] for number, row in enumerate(body, first) if any(row)}
    return pd.DataFrame(list(cells.values()), index=list(cells), columns=header, dtype=object)
