"""A pack's `pack.toml`: what it stands on, and the choices that are not rows of a table."""

import re
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from typing import Any

from emile.ontology.errors import InputError, UsageError
from emile.ontology.tables import read_text

BUILT_IN = Path(__file__).parent / "packs"
DEFAULT_PACK = "christian"
FILE_NAME = "pack.toml"
_TEXTS, _LISTS, _TABLES = ("namespace", "extends", "order"), ("weights",), ("prompts", "families", "facets")


class Order(StrEnum):
    """How the figures of a page are read.

    A boustrophedon turns back at the end of each row, or of each column where the page is ruled in columns.
    """

    ROWS = "rows"
    ROWS_FROM_RIGHT = "rows-from-right"
    BOUSTROPHEDON = "boustrophedon"
    BOUSTROPHEDON_FROM_RIGHT = "boustrophedon-from-right"
    BOUSTROPHEDON_FROM_BOTTOM = "boustrophedon-from-bottom"
    BOUSTROPHEDON_FROM_BOTTOM_RIGHT = "boustrophedon-from-bottom-right"
    COLUMNS = "columns"
    COLUMNS_FROM_RIGHT = "columns-from-right"
    WINDING_COLUMNS = "winding-columns"
    WINDING_COLUMNS_FROM_RIGHT = "winding-columns-from-right"
    WINDING_COLUMNS_FROM_BOTTOM = "winding-columns-from-bottom"
    WINDING_COLUMNS_FROM_BOTTOM_RIGHT = "winding-columns-from-bottom-right"


@dataclass(frozen=True)
class Families:
    """The families of symbols that are not things in their own right."""

    worn: tuple[str, ...] = ()
    bodily: tuple[str, ...] = ()
    scenery: tuple[str, ...] = ()

    @property
    def backdrop(self) -> tuple[str, ...]:
        return *self.worn, *self.bodily, *self.scenery


def built_in(name: str) -> Path:
    """The folder of a pack that ships with Emile."""
    folders = {path.parent.name: path.parent for path in sorted(BUILT_IN.glob(f"*/{FILE_NAME}"))}
    if (key := name.strip().casefold()) not in folders:
        raise UsageError(f"no built-in pack is called {name!r}; choose one of {', '.join(folders)}")
    return folders[key]


def read_settings(folder: Path) -> dict[str, Any]:
    """Empty if the folder has no `pack.toml`."""
    path = folder / FILE_NAME
    try:
        written = tomllib.loads(read_text(path)) if path.exists() else {}
        return {key.casefold(): _checked(key.casefold(), value) for key, value in written.items()}
    except (ValueError, UsageError) as error:
        raise InputError(path, str(error)) from error


def merged(earlier: dict[str, Any], later: dict[str, Any]) -> dict[str, Any]:
    """A later text or list replaces an earlier one of its name, also within a table."""
    return earlier | later | {name: earlier.get(name, {}) | later.get(name, {}) for name in _TABLES}


def write_base(folder: Path, pack: str) -> None:
    """Say which built-in pack a vocabulary folder stands on, and keep what else its `pack.toml` says."""
    path = folder / FILE_NAME
    rest = read_text(path) if path.exists() else ""
    folder.mkdir(parents=True, exist_ok=True)
    path.write_text(f'extends = "{pack}"\n{rest}', "utf-8")


def order_called(name: str) -> Order:
    try:
        return Order(re.sub(r"[\s_]+", "-", name.strip().casefold()))
    except ValueError:
        raise UsageError(f"the order is one of {', '.join(Order)}, not {name!r}") from None


def _checked(key: str, value: Any) -> Any:
    if key in _TEXTS:
        if not isinstance(value, str):
            raise ValueError(f"{key} must be a text in quotes")
        return built_in(value).name if key == "extends" else order_called(value) if key == "order" else value
    if key in _LISTS:
        return [item.lower() for item in _texts(key, value)]
    if key in _TABLES:
        return _table(key, value)
    if close := get_close_matches(key, (*_TEXTS, *_LISTS, *_TABLES), n=1, cutoff=0.75):
        raise ValueError(f"there is no setting {key}; did you mean {close[0]}?")
    return value


def _table(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be a table, headed [{key}]")
    if misplaced := value.keys() & {*_TEXTS, *_LISTS}:
        raise ValueError(f"{min(misplaced)} must stand above [{key}]")
    if key == "facets":  # extractors/concept_prompts.py reads each
        return value
    table = {name: _texts(name, texts) for name, texts in value.items()}
    if key != "families":
        return table
    if unknown := table.keys() - vars(Families()).keys():
        raise ValueError(f"[families] has the lists {', '.join(vars(Families()))}, not {min(unknown)}")
    return {name: [family.lower() for family in families] for name, families in table.items()}


def _texts(name: str, value: Any) -> list[str]:
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f'{name} must be a list of texts, like ["one", "two"]')
    return texts
