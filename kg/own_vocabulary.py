"""Carries a library's own vocabulary through an export and into another library."""

import csv
import hashlib
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from emile.kg.store import Store
from emile.ontology.errors import InputError
from emile.ontology.knowledge import Knowledge
from emile.ontology.packs import EDGE_COLUMNS, FILES, LANGUAGES
from emile.ontology.settings import DEFAULT_PACK
from emile.ontology.values import Concept, Kind
from emile.ontology.vocabulary import Vocabulary

FOLDER = "vocabulary"
_SUFFIXES = {".csv", ".tsv", ".toml", ".json", ".txt"}


def own_files(store: Store) -> dict[str, bytes]:
    """By path within the vocabulary folder."""
    folder = store.folder / FOLDER
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if _belongs(name)}


def adopt(store: Store, knowledge: Knowledge, files: Mapping[str, bytes], iris: Mapping[str, str], whole: bool) -> None:
    """Take over another library's vocabulary files; `iris` has its concepts' IRIs by id.

    A library with nothing in it (`whole`) takes the files as they are. Any other takes only the concepts that it
    lacks, as a pack of their own, so that no row or weight that it already goes by changes.
    """
    if not files:
        _same_base(DEFAULT_PACK, knowledge.vocabulary)
        return
    folder = store.folder / FOLDER
    with TemporaryDirectory(dir=store.folder, prefix=".import-") as scratch:
        theirs, merged = Path(scratch, "theirs"), Path(scratch, "merged")
        for name, content in files.items():
            if not _belongs(name):
                raise ValueError(f"{name[:100]!r} is not the name of a vocabulary file")
            (theirs / name).parent.mkdir(parents=True, exist_ok=True)
            (theirs / name).write_bytes(content)
        vocabulary = _load(theirs)
        if whole and not own_files(store):
            shutil.copytree(theirs, folder, dirs_exist_ok=True)
            return
        _same_base(vocabulary.base, knowledge.vocabulary)
        lacking: dict[str, list[Concept]] = defaultdict(list)
        facets = {concept.group for concept in knowledge.vocabulary.of_kind(Kind.FACET)}
        for id_ in sorted(vocabulary.concepts.keys() - knowledge.vocabulary.concepts.keys()):
            if vocabulary[id_].kind != Kind.FACET or vocabulary[id_].group not in facets:  # it would be a new rival
                lacking[iris.get(id_, "").removesuffix(id_)].append(vocabulary[id_])
        if folder.is_dir():
            shutil.copytree(folder, merged)
        packs = [_write_pack(merged, namespace, concepts, vocabulary) for namespace, concepts in lacking.items()]
        _load(merged)
        folder.mkdir(exist_ok=True)
        for pack in packs:
            if not (folder / pack.name).exists():
                pack.rename(folder / pack.name)


def _same_base(theirs: str, ours: Vocabulary) -> None:
    if ours.base not in {"", theirs}:
        raise ValueError(
            f"it stands on the pack {theirs} and this library on {ours.base}; import it into a new library"
        )


def is_plain(name: str) -> bool:
    """Whether a path stays below its folder on any system."""
    return name.isprintable() and not set(name) & set("\\:") and all(s and s[0] not in ".~" for s in name.split("/"))


def _belongs(name: str) -> bool:
    return is_plain(name) and Path(name).suffix.casefold() in _SUFFIXES


def _load(folder: Path) -> Vocabulary:
    try:
        knowledge = Knowledge.load(folder)
        _ = knowledge.supports  # fails now, not at every later command, if the weights are not numbers
    except (InputError, AttributeError, TypeError, ValueError) as error:
        cause = str(error).replace(f"{folder}{os.sep}", "")
        raise ValueError(f"its vocabulary does not fit this library ({cause})") from error
    return knowledge.vocabulary


def _write_pack(parent: Path, namespace: str, concepts: Sequence[Concept], vocabulary: Vocabulary) -> Path:
    ids = {concept.id for concept in concepts}
    name = "imported-" + hashlib.sha256(repr((namespace, sorted(ids))).encode()).hexdigest()[:8]
    pack = parent / name
    pack.mkdir(parents=True, exist_ok=True)
    setting = f"namespace = {json.dumps(namespace, ensure_ascii=False)}\n" if namespace else ""
    (pack / "pack.toml").write_text(setting, "utf-8")
    for table, kind in FILES.items():
        _write_table(pack / f"{table}.csv", [_row(c, vocabulary) for c in concepts if c.kind == kind])
    meanings = [
        {"symbol": m.symbol, "meaning": m.text, "context": m.context, "concept": m.concept}
        for m in vocabulary.meanings
        if ids & {m.symbol, m.concept}
    ]
    _write_table(pack / "meanings.csv", meanings)
    phrases = [
        {"id": id_, "phrase": p.words, "short": p.short, "plural": p.plural, "link": p.link, "use": p.use or ""}
        | {"covers": " | ".join(sorted(p.covers))}
        for id_, p in vocabulary.phrases.items()
        if id_ in ids
    ]
    _write_table(pack / "phrases.csv", phrases)
    associations = [
        {"source": e.source, "target": e.target, "similarity": e.weight, "passages": e.passages, "quote": e.quote}
        for e in vocabulary.edges
        if e.corpus and ids & {e.source, e.target}
    ]
    # Under a corpus name of its own, or it would replace this library's edges from a corpus of the same name.
    _write_table(pack / "associations" / f"{name}.csv", associations)
    return pack


def _row(c: Concept, vocabulary: Vocabulary) -> dict[str, str]:
    row = {"id": c.id, "label": c.label, "description": c.description, "iconclass": c.iconclass, "group": c.group}
    for column, relation in EDGE_COLUMNS.items():
        row[column] = " | ".join(f"{id_}={weight}" for id_, weight in vocabulary.targets(c.id, relation).items())
    return row | {language: " | ".join(c.names.get(language, ())) for language in LANGUAGES}


def _write_table(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    if rows:
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
