"""The templates, which escape all that they are given."""

import json
from pathlib import Path
from typing import Any

import font_source_sans_pro
import font_source_serif_pro
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from emile.queries.explaining import percent
from emile.web.views.cards import address

STATIC = Path(__file__).with_name("static")
FONTS = {"serif": font_source_serif_pro.font_directory, "sans": font_source_sans_pro.font_directory}


def sentence(text: str) -> str:
    """With a capital, which `capitalize` would give only at the cost of the others."""
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def cell_text(cell: Any) -> str:
    """A cell of a query's answer."""
    if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
        return "; ".join(cell)
    return "" if cell is None else cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters |= {
    "percent": percent,
    "sentence": sentence,
    "counted": counted,
    "cell_text": cell_text,
    "number": "{:,}".format,
}
TEMPLATES.globals["address"] = address
