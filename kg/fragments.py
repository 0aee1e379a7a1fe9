"""Boxes as media fragments."""

import re
from decimal import Context, Decimal

from emile.ontology.values import Box

_EXACT = Context(prec=400)  # enough for the difference of any two floats' shortest forms


def percent_fragment(box: Box) -> str:
    """In decimal arithmetic, so that `fragment_box` gives the very same floats back."""
    x0, y0, x1, y1 = (Decimal(repr(edge)).scaleb(2) for edge in box.xyxy)
    return f"xywh=percent:{x0:f},{y0:f},{_EXACT.subtract(x1, x0):f},{_EXACT.subtract(y1, y0):f}"


def fragment_box(fragment: str) -> Box:
    match = re.fullmatch("xywh=percent:" + ",".join([r"(-?\d+(?:\.\d+)?)"] * 4), fragment)
    if not match:
        raise ValueError(f"{fragment[:80]!r} is not a box")
    x, y, width, height = map(Decimal, match.groups())
    return Box(*(float(edge.scaleb(-2)) for edge in (x, y, _EXACT.add(x, width), _EXACT.add(y, height))))
