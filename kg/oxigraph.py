"""The SPARQL index: snapshots of an Oxigraph store that follow the record.

Oxigraph is not safe to read while another process writes, so a snapshot is never written once it has its name.
Catching up clones the latest one with hard links, alters the clone and renames it.
"""

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import pyoxigraph

from emile.kg.rdf import OWNS, Mapping
from emile.kg.staleness import Counting, stale, uncounted
from emile.kg.store import Store
from emile.ontology.errors import LibraryError
from emile.ontology.knowledge import Knowledge
from emile.ontology.triples import SCHEMA, term

LAYOUT = 1  # raise it when the mapping changes and the schema does not
KEPT_S = 3600  # since a snapshot was last handed out; its readers have finished by then
FEW = 20  # changes that are always caught up with
REBUILD_SHARE = 0.25  # beyond this share of changed works, loading all in bulk is quicker
_FILES = "files.json"
_DRAFT = "draft"


def snapshot(store: Store, knowledge: Knowledge, on_progress: Counting = uncounted, evidence: bool = True) -> Path:
    """The folder of an up-to-date store, for `pyoxigraph.Store.read_only`. It stays unchanged for `KEPT_S`.

    The one without the `evidence` is much smaller, and most queries need no more.
    """
    root = store.folder / "index" / ("oxigraph" if evidence else "oxigraph-brief")
    with store.reading():
        wanted = root / _name(store, knowledge)
    try:
        if not _claim(wanted):
            from filelock import FileLock

            root.mkdir(parents=True, exist_ok=True)
            with FileLock(root.with_suffix(".lock")), store.reading():
                wanted = root / _name(store, knowledge)
                if not _claim(wanted):
                    _make(wanted, Mapping(store, knowledge, evidence), on_progress)
        _sweep(root)
    except (OSError, RuntimeError) as error:
        raise LibraryError(f"cannot write the SPARQL index in {root}: {error}") from error
    return wanted


def _name(store: Store, knowledge: Knowledge) -> str:
    made_from = f"{LAYOUT} {pyoxigraph.__version__} {knowledge.version} {store.meta('base_iri')}"
    return f"{hashlib.sha256(made_from.encode() + SCHEMA.read_bytes()).hexdigest()[:12]}_{store.change}_{store.history}"


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _claim(folder: Path) -> bool:
    """Whether the snapshot is as it was made. If so, it is kept from the sweep."""
    try:
        files = json.loads((folder / _FILES).read_bytes())
        if not files or any(_stamp(folder / name) != stamp for name, stamp in dict(files).items()):
            return False
    except (OSError, ValueError, TypeError):
        return False
    with suppress(PermissionError):  # someone else's library, which this user can still query
        os.utime(folder)
    return True


def _sweep(root: Path) -> None:
    for folder in root.glob("*_*_*"):
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > KEPT_S:
                shutil.rmtree(folder, ignore_errors=True)


def _make(wanted: Path, mapping: Mapping, on_progress: Counting) -> None:
    draft = wanted.with_name(_DRAFT)
    shutil.rmtree(draft, ignore_errors=True)  # of a process that was killed
    try:
        caught_up = _catch_up(wanted, draft, mapping)
    except (OSError, RuntimeError):  # Oxigraph found the earlier snapshot corrupt
        caught_up = False
    if not caught_up:
        shutil.rmtree(draft, ignore_errors=True)
        _build(draft, mapping, on_progress)
    (draft / _FILES).write_text(json.dumps({path.name: _stamp(path) for path in draft.iterdir()}), "utf-8")
    shutil.rmtree(wanted, ignore_errors=True)
    draft.rename(wanted)


def _build(draft: Path, mapping: Mapping, on_progress: Counting) -> None:
    total = sum(mapping.store.value(f"SELECT count(*) FROM {name}") for name in ("artwork", "picture"))
    graph = pyoxigraph.Store(draft)
    graph.bulk_extend(mapping.graph(lambda done: on_progress(done, total)))
    graph.flush()
    on_progress(total, total)


def _latest(wanted: Path, store: Store) -> tuple[int, Path] | None:
    """The newest sound snapshot of an earlier state of this very library."""
    siblings = wanted.parent.glob(wanted.name.partition("_")[0] + "_*_*")
    states = [(int(parts[1]), parts[2], path) for path in siblings if (parts := path.name.split("_"))[1].isdecimal()]
    for change, history, path in sorted(states, reverse=True):
        if store.passed_through(change, history) and _claim(path):
            return change, path
    return None


def _catch_up(wanted: Path, draft: Path, mapping: Mapping) -> bool:
    store = mapping.store
    latest = _latest(wanted, store)
    if latest is None:
        return False
    changes = stale(store, latest[0])
    artworks = {*changes.artworks, *changes.removed_artworks}
    if len(artworks) > max(FEW, REBUILD_SHARE * store.value("SELECT count(*) FROM artwork")):
        return False
    pyoxigraph.Store.read_only(str(latest[1])).backup(draft)
    graph = pyoxigraph.Store(draft)
    for id_ in artworks:
        _replace(graph, _owned(graph, mapping.node("artwork", id_)), mapping.artwork_quads(id_))
    for id_ in {*changes.pictures, *changes.removed_pictures}:
        _replace(graph, _owned(graph, mapping.node("picture", id_)), mapping.picture_quads(id_))
    _replace(graph, set(graph.quads_for_pattern(None, term("rarity"), None)), mapping.rarity_quads())
    graph.extend(mapping.extractor_quads())
    for typed in list(graph.quads_for_pattern(None, term("rdf:type"), term("Extractor"))):
        if next(graph.quads_for_pattern(None, None, typed.subject), None) is None:
            _replace(graph, set(graph.quads_for_pattern(typed.subject, None, None)), [])
    graph.flush()
    return True


def _owned(graph: pyoxigraph.Store, owner: pyoxigraph.NamedNode) -> set[pyoxigraph.Quad]:
    quads = set(graph.quads_for_pattern(owner, None, None))
    owns = set(map(term, OWNS))
    for part in [quad.object for quad in quads if quad.predicate in owns]:
        quads.update(graph.quads_for_pattern(part, None, None))  # type: ignore[arg-type]
    return quads


def _replace(graph: pyoxigraph.Store, old: set[pyoxigraph.Quad], new: list[pyoxigraph.Quad]) -> None:
    for quad in old.difference(new):
        graph.remove(quad)
    graph.extend([quad for quad in new if quad not in old])
