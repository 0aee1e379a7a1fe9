"""Emile reads Christian art: who is depicted, by which symbols, in what scene, and which other works share them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from emile.explanation import Explanation
    from emile.kg.sandbox import Limits
    from emile.library import Library
    from emile.ontology.errors import EmileError
    from emile.progress import Progress

__all__ = ["EmileError", "Explanation", "Library", "Limits", "Progress"]
_HOMES = {
    "EmileError": "ontology.errors",
    "Explanation": "explanation",
    "Library": "library",
    "Limits": "kg.sandbox",
    "Progress": "progress",
}


def __getattr__(name: str) -> Any:
    """Every `emile.*` import passes through this file, so it loads nothing until a name is asked for."""
    if name not in _HOMES:
        raise AttributeError(f"module 'emile' has no attribute {name!r}")
    return getattr(import_module(f"emile.{_HOMES[name]}"), name)
