"""Prints rows. Users' text stays text: no escape code reaches a terminal, and no formula a spreadsheet."""

import json
import re
import sys
from typing import TYPE_CHECKING, Any

from emile.cli.options import Format

if TYPE_CHECKING:
    import pandas as pd

WRAPPED_UP_TO = 300  # rows; laying out more would take longer than the query
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_rows(table: "pd.DataFrame", format: Format) -> None:
    header = [str(column) for column in table.columns]
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    if format == Format.JSON:
        records = [dict(zip(header, row, strict=True)) for row in rows]
        sys.stdout.buffer.write(json.dumps(records, ensure_ascii=False, indent=1, default=_plain).encode() + b"\n")
    elif format == Format.CSV:
        from emile.kg.exports.cells import write_csv

        write_csv(sys.stdout.buffer, header, ([_cell(value) for value in row] for row in rows))
    elif rows:
        texts = [[f"{v:.3g}" if isinstance(v, float) and abs(v) < 100 else str(_cell(v)) for v in row] for row in rows]
        _print_table([[printable(re.sub(r"\s+", " ", text)) for text in row] for row in (header, *texts)])
    else:
        say("No rows.")


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=_plain)
    return "" if value is None else value


def _print_table(lines: list[list[str]]) -> None:
    """On a terminal long cells wrap. In a pipe a row stays one line, for `grep`."""
    if sys.stdout.isatty() and len(lines) <= WRAPPED_UP_TO:
        from rich.console import Console
        from rich.table import Column, Table

        table = Table(*(Column(name, overflow="fold") for name in lines[0]), box=None, pad_edge=False)
        for line in lines[1:]:
            table.add_row(*line)
        Console(markup=False, emoji=False, highlight=False).print(table)
        return
    widths = [min(max(map(len, column)), 60) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
