"""What the JSON exports share."""

import json
import re
from collections.abc import Iterable
from typing import Any, BinaryIO
from urllib.parse import quote

from emile.kg.artworks import View

Node = dict[str, Any]


def write_array(out: BinaryIO, items: Iterable[Node]) -> None:
    """One item a line, none of them held after it is written."""
    out.write(b"[")
    for number, item in enumerate(items):
        out.write((b",\n" if number else b"\n") + json.dumps(item, ensure_ascii=False).encode())
    out.write(b"\n]\n")


def filled(**members: Any) -> Node:
    return {name: value for name, value in members.items() if value}


def web_address(view: View) -> str:
    """Empty for a picture on disk, whose path is of no use to those who get the export."""
    match = re.fullmatch(r"(https?://)(?:[^/?#]*@)?([^/?#]+)([^#]*).*", view.location, re.IGNORECASE | re.DOTALL)
    if not match:
        return ""
    scheme, host, rest = match.groups()  # without a user name or password
    return scheme + host + quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", rest), safe="/?:@!$&'()*+,;=%")
