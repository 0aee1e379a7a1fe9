"""Reads JSON-LD as it is published: one value where a list is due, a string for an object, a number as a string."""

from typing import Any

from emile.ontology.tables import without_controls

Node = dict[str, Any]


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def children(node: Node, *keys: str) -> list[Node]:
    """The objects under these keys. A bare string is taken as an object's id."""
    values = (value for key in keys for value in listed(node.get(key)))
    return [{"id": value} if isinstance(value, str) else value for value in values if isinstance(value, str | dict)]


def id_of(node: Node) -> str:
    return text_of(node.get("id") or node.get("@id"))


def type_of(node: Node) -> str:
    """The type without its prefix: `sc:Manifest` gives `Manifest`."""
    return text_of(next(iter(listed(node.get("type") or node.get("@type"))), "")).rpartition(":")[2]


def text_of(value: Any) -> str:
    """A single value as text that can be stored: JSON may hold half a surrogate pair."""
    if value is None or isinstance(value, dict | list):
        return ""
    return without_controls(str(value).encode(errors="replace").decode()).strip()


def whole_number(value: Any) -> int:
    """A size in pixels, or 0."""
    digits = text_of(value).partition(".")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 0
