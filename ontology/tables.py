"""The one reader of tables that people save or type: catalogues, vocabularies and label files."""

import csv
import re
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO
from unicodedata import normalize

from emile.ontology.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = ",;\t|"
ENCODINGS = ("utf_8", "utf_16", "cp1252")
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
HEADER_SEARCH_ROWS = 30
CHUNK_ROWS = 2000
MAX_WORKBOOK_BYTES = 512 << 20  # unpacked; a workbook is read whole

_CONTROLS = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1f\x7f\ufeff\u200b\ufffe\uffff]")

Row = list[str] | str  # its cells, or why it has none


class NotATableError(InputError):
    """A file in which no header was found."""


@lru_cache(maxsize=4096)  # a vocabulary names the same few hundred ids again and again
def column_key(header: str) -> str:
    """A column's name without its case, spaces or punctuation: `Object Number` gives `object_number`."""
    return re.sub(r"[\W_]+", "_", normalize("NFC", header).casefold()).strip("_")


def without_controls(text: str) -> str:
    """Text with composed accents, and without the invisible characters that exports leave and XML can't hold."""
    if not text.isprintable():
        text = _CONTROLS.sub("", re.sub(r"\r\n?|[\v\f]", "\n", text))
    return normalize("NFC", text)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a text file of any size, with its line ends as they are."""
    from charset_normalizer import from_bytes

    try:
        with path.open("rb") as file:
            # Plain ASCII says nothing of the encoding. The sample ends at a line end, so as not to cut a character.
            sample = next((block for block in iter(lambda: file.read(1 << 20), b"") if not block.isascii()), b"")
            sample += file.readline() + b"\0" * file.peek().startswith(b"\0")
        matches = from_bytes(sample, cp_isolation=list(ENCODINGS), threshold=100, preemptive_behaviour=False)
        fits = [name for name in ENCODINGS if any(name in match.could_be_from_charset for match in matches)]
        if not fits:
            raise NotATableError(path, "not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
        with path.open(encoding=fits[0].replace("utf_8", "utf_8_sig"), newline="") as text:
            yield text
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    except UnicodeError as error:
        raise InputError(path, "its encoding changes part of the way through; save it as UTF-8") from error


def read_text(path: Path) -> str:
    with open_text(path) as text:
        return text.read()


def read_table(path: Path, is_known: Callable[[str], bool]) -> "pd.DataFrame":
    """Read every cell as trimmed text, indexed by row number in the file, with the headers as written.

    The header is the row near the top, under any separator, in which `is_known` accepts the most column keys.
    Of a workbook, the sheet with the best header is read.
    """
    import pandas as pd

    sheets: dict[str, list[pd.DataFrame]] = {}
    for chunk in read_chunks(path, is_known):
        if isinstance(chunk, InputError):
            raise chunk
        sheets.setdefault(chunk.attrs["sheet"], []).append(chunk)
    return pd.concat(max(sheets.values(), key=lambda chunks: _known(list(chunks[0].columns), is_known)))


def read_rows(path: Path, columns: set[str], required: tuple[str, ...]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, for messages, and its cells by column key. One of `columns` that is absent is blank."""
    table = read_table(path, columns.__contains__)
    keys = [column_key(header) for header in table.columns]
    blank = dict.fromkeys(columns, "")
    for number, cells in zip(table.index, table.to_numpy().tolist(), strict=True):
        place, row = f"{path}, row {number}", blank | dict(zip(keys, cells, strict=True))
        for column in required:
            if not row[column]:
                raise InputError(place, f"has no {column}")
        yield place, row


def read_chunks(path: Path, is_known: Callable[[str], bool]) -> Iterator["pd.DataFrame | InputError"]:
    """Stream a table as `read_table` reads it, with an error in place of each bad row.

    Every sheet that has a header gives at least one frame; `attrs["sheet"]` names it, if there are several.
    """
    found = False
    for sheet, rows in _sheets(path, is_known):
        top = list(islice(rows, HEADER_SEARCH_ROWS))
        known, above, _ = _best_header(top, is_known)
        if known:
            found = True
            yield from _frames(path, sheet, top[-above:], rows, 1 - above)
    if not found:
        cause = "no row near the top names a column that Emile knows" if path.stat().st_size else "the file is empty"
        raise NotATableError(path, cause)


def _known(row: Row, is_known: Callable[[str], bool]) -> int:
    return sum(map(is_known, set(map(column_key, row)))) if isinstance(row, list) else 0


def _best_header(top: list[Row], is_known: Callable[[str], bool]) -> tuple[int, int, int]:
    """How many known columns it has, minus the number of rows above it, and its width."""
    return max(((_known(row, is_known), -above, len(row)) for above, row in enumerate(top)), default=(0, 0, 0))


def _sheets(path: Path, is_known: Callable[[str], bool]) -> Iterator[tuple[str, Iterator[Row]]]:
    try:
        with path.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise InputError(path, error.strerror or str(error)) from error
    if signature in WORKBOOK_SIGNATURES:
        yield from _workbook_sheets(path)
        return
    with open_text(path) as text:
        lines = list(islice(text, 10 * HEADER_SEARCH_ROWS))

    def header(separator: str) -> tuple[int, int, int]:
        return _best_header(list(islice(_split(iter(lines), separator), HEADER_SEARCH_ROWS)), is_known)

    def rows() -> Iterator[Row]:
        with open_text(path) as text:
            yield from _split(text, max(SEPARATORS, key=header))

    yield "", rows()


def _split(lines: Iterator[str], separator: str) -> Iterator[Row]:
    """Split lines into rows. `read_csv` would let a quote that is never closed swallow the next rows unnoticed."""
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    quoted = r' *"(?:[^"]|"")*+" *'
    cell = rf'(?:{quoted}|(?! *")[^{separator}\r\n]*+)'
    well_quoted = re.compile(rf"{cell}(?:[{separator}]{cell})*+[\r\n]*")
    while True:
        try:
            for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
                runs_on = len(taken) > 1 or (row and row[-1].endswith(("\n", "\r")))
                if runs_on and not well_quoted.fullmatch("".join(taken)):
                    break
                taken.clear()
                yield row
            else:
                return
        except csv.Error:
            if len(taken) == 1:
                taken.clear()
                yield f"has a cell of more than {csv.field_size_limit():,} characters"
                continue
        again.extendleft(reversed(taken[1:]))
        taken.clear()
        yield "opens a quotation mark that is never closed"


def _workbook_sheets(path: Path) -> Iterator[tuple[str, Iterator[Row]]]:
    import pandas as pd
    from python_calamine import CalamineError, PasswordError

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                    raise InputError(path, f"unpacks to more than {MAX_WORKBOOK_BYTES >> 20} MB; save it as CSV")
        with path.open("rb") as file:
            sheets = pd.read_excel(file, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine")
    except PasswordError as error:
        raise InputError(path, "the workbook is locked with a password") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(path, f"cannot be read as a workbook ({error})") from error
    for name, sheet in sheets.items():
        rows = ([_cell_text(cell) for cell in row] for row in sheet.itertuples(index=False, name=None))
        yield name if len(sheets) > 1 else "", rows


def _cell_text(cell: object) -> str:
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def _frames(
    path: Path, sheet: str, top: list[Row], rest: Iterator[Row], header_number: int
) -> Iterator["pd.DataFrame | InputError"]:
    import pandas as pd

    header = _trimmed(top[0])
    width, padding = len(header), [""] * len(header)
    cells: dict[int, list[str]] = {}

    def frame() -> pd.DataFrame:
        chunk = pd.DataFrame(list(cells.values()), index=list(cells), columns=header, dtype=object)
        chunk.attrs["sheet"] = sheet
        cells.clear()
        return chunk

    try:
        for number, row in enumerate(chain(top[1:], rest), header_number + 1):
            if isinstance(row, str):
                yield InputError(path, f"row {number} {row}")
            elif any((row := _trimmed(row))[width:]):
                yield InputError(
                    path, f"row {number} has more cells than the header; quote text that holds the separator"
                )
            elif any(row) and row != header and row != ["```"]:  # left by joining tables, or by pasting one
                if len(cells) == CHUNK_ROWS:
                    yield frame()
                cells[number] = (row + padding)[:width]
    except InputError as error:
        yield error
    yield frame()


def _trimmed(row: Row) -> list[str]:
    whole = " ".join(row)  # one look at the row is much quicker than one at each cell
    return list(map(str.strip, row if without_controls(whole) == whole else map(without_controls, row)))
