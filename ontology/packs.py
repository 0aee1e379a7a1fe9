"""Reads a vocabulary pack: a folder of tables that an art historian can edit. docs/vocabulary.md has the format."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from emile.ontology.errors import InputError
from emile.ontology.phrases import FILE_STEM as PHRASES
from emile.ontology.phrases import Phrase, read_phrases
from emile.ontology.settings import BUILT_IN, DEFAULT_PACK, FILE_NAME, built_in, read_settings
from emile.ontology.tables import column_key, read_rows
from emile.ontology.values import Concept, Edge, Kind, Meaning, Relation

CHRISTIAN = BUILT_IN / DEFAULT_PACK
LANGUAGES = ("en", "la", "it", "fr", "de", "es", "pt", "nl")
FILES = {
    "figures": Kind.FIGURE,
    "scenes": Kind.SCENE,
    "symbols": Kind.SYMBOL,
    "poses": Kind.POSE,
    "types": Kind.TYPE,
    "layouts": Kind.LAYOUT,
    "facets": Kind.FACET,
    "parts": Kind.PART,
}
GROUPED = {Kind.FACET, Kind.PART}  # their ids start with their group's
EDGE_COLUMNS = {
    "broader": Relation.BROADER,
    "type": Relation.HAS_TYPE,
    "attributes": Relation.HAS_ATTRIBUTE,
    "cues": Relation.HAS_CUE,
    "participants": Relation.HAS_PARTICIPANT,
}
CONCEPT_COLUMNS = {"id", "label", "description", "iconclass", "group", *EDGE_COLUMNS, *LANGUAGES}
MEANING_COLUMNS = {"symbol", "meaning", "context", "concept"}
ASSOCIATION_COLUMNS = {"source", "target", "similarity", "passages", "quote"}


@dataclass
class Pack:
    """What one folder says. Each concept, edge and meaning keeps its place, for messages."""

    settings: dict[str, Any] = field(default_factory=dict)
    concepts: dict[str, Concept] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)
    edges: list[tuple[Edge, str]] = field(default_factory=list)
    meanings: list[tuple[Meaning, str]] = field(default_factory=list)
    phrases: dict[str, Phrase] = field(default_factory=dict)
    folder: Path | None = None


def read_packs(own: Path | None, namespace: str, base: str) -> list[Pack]:
    """The built-in packs that `own` stands on, then those in its subfolders, then the tables in `own` itself.

    `base` names the built-in pack, unless the `pack.toml` of `own` does.
    """
    theirs = []
    if own and own.is_dir():
        folders = [path.parent for path in sorted(own.glob(f"*/{FILE_NAME}"))]
        theirs = [*(read_pack(folder, f"{namespace}{folder.name}/") for folder in folders), read_pack(own, namespace)]
        base = theirs[-1].settings.get("extends", base)
    packs = [read_pack(built_in(base), "")]
    while below := packs[0].settings.get("extends"):
        packs.insert(0, read_pack(built_in(below), ""))
    for pack in theirs:
        if (needed := pack.settings.get("extends", "none")) != "none" and needed != base:
            raise InputError(pack.folder, f"this pack extends {needed}, but the library stands on {base}")
    return packs + theirs


def read_pack(folder: Path, namespace: str) -> Pack:
    """`namespace` serves unless the folder's `pack.toml` gives one."""
    pack = Pack(read_settings(folder), folder=folder)
    namespace = pack.settings.get("namespace", namespace)
    for path in _tables(folder):
        name = path.stem.casefold()
        if name in FILES:
            _read_concepts(path, FILES[name], namespace, pack)
        elif name == "meanings":
            for place, row in read_rows(path, MEANING_COLUMNS, required=("symbol", "meaning")):
                meaning = Meaning(column_key(row["symbol"]), row["meaning"], row["context"], column_key(row["concept"]))
                pack.meanings.append((meaning, place))
        elif name == PHRASES:
            pack.phrases = read_phrases(path)
        else:
            raise InputError(path, f"a vocabulary table is named one of: {', '.join([*FILES, 'meanings', PHRASES])}")
    for path in _tables(folder / "associations"):
        for place, row in read_rows(path, ASSOCIATION_COLUMNS, required=("source", "target", "similarity")):
            weight, passages = _number(row["similarity"], place), int(_number(row["passages"] or "0", place))
            edge = Edge(
                row["source"], Relation.ASSOCIATED_WITH, row["target"], weight, path.stem, passages, row["quote"]
            )
            pack.edges.append((edge, place))
    return pack


def _tables(folder: Path) -> list[Path]:
    return sorted(p for p in folder.glob("[!.~]*") if p.suffix.casefold() in {".csv", ".tsv"})


def _read_concepts(path: Path, kind: Kind, namespace: str, pack: Pack) -> None:
    grouped = kind in GROUPED
    for place, row in read_rows(path, CONCEPT_COLUMNS, required=("id", "label", *["group"] * grouped)):
        id_, group = column_key(row["id"]), row["group"].lower()
        if grouped:
            group = column_key(group)
            id_ = f"{group}.{column_key(row['id'].removeprefix(f'{group}.'))}"
        elif not re.fullmatch(r"[a-z0-9_]+", id_):
            raise InputError(place, f"the id {row['id']!r} may hold only the letters a to z, digits and _")
        if id_ in pack.concepts:
            raise InputError(place, f"the id {id_} is already a {pack.concepts[id_].kind}")
        names = {language: _items(row[language]) for language in LANGUAGES if row[language]}
        pack.concepts[id_] = Concept(
            id_, kind, row["label"], namespace + id_, row["description"], row["iconclass"], group, names
        )
        pack.places[id_] = place
        for column, relation in EDGE_COLUMNS.items():
            for item in _items(row[column]):
                target, _, written = item.partition("=")
                weight = _number(written or "1", place)
                if not -1 <= weight <= 1:
                    raise InputError(place, f"the weight in {item!r} must be between -1 and 1")
                pack.edges.append((Edge(id_, relation, column_key(target), weight), place))


def _items(cell: str) -> tuple[str, ...]:
    return tuple(item for part in cell.split("|") if (item := part.strip()))


def _number(text: str, place: str) -> float:
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise InputError(place, f"{text!r} is not a number; write lists as keys=1 | book=0.3") from None
