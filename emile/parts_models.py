"""The parts models of a library. Each version that has labelled a picture is kept, since it defines the parts."""

import shutil
from pathlib import Path

from emile.extractors.additions import Addition
from emile.extractors.model_files import SUFFIX, ModelHeader, model_files
from emile.extractors.weight_files import SHIPPED
from emile.ontology.drafts import drafted
from emile.ontology.errors import InputError, LibraryError, UsageError
from emile.ontology.regions import PARTS
from emile.ontology.tables import column_key
from emile.ontology.values import Kind
from emile.shelf import Shelf

BUILT_IN = "people"


def parts_addition(shelf: Shelf, model: str) -> Addition:
    """`model` is a file, or the name of one that the library has, or the built-in one's."""
    from emile.extractors.parts.finder import PartFinder

    own = {_name(path): path for path in sorted(model_files(shelf.parts_folder), key=lambda p: p.stat().st_mtime_ns)}
    known = {BUILT_IN: SHIPPED / f"{BUILT_IN}{SUFFIX}"} | own
    path = Path(model).expanduser()
    if not path.is_file():
        if column_key(model) not in known or path.name != model:
            raise UsageError(f"{model}: no such file or parts model; the models here are {', '.join(known)}")
        path = known[column_key(model)]
    return PartFinder(keep(shelf, path, _name(path)), _name(path))


def keep(shelf: Shelf, path: Path, name: str) -> Path:
    """Copy a model into the library, as the one that its name now means."""
    header = ModelHeader.read(path)
    if not any(concept.kind == Kind.PART for concept in header.concepts):
        raise InputError(path, "not a parts model; `emile train parts` makes one")
    store, kept = shelf.created(), shelf.parts_folder / f"{name}.{column_key(header.digest)}{SUFFIX}"
    older = [other for other in model_files(shelf.parts_folder) if _name(other) == name and other != kept]
    try:
        if not kept.exists():
            kept.parent.mkdir(exist_ok=True)
            with drafted(kept) as draft:
                shutil.copyfile(path, draft)
        if older:
            kept.touch()
            used = store.column("SELECT DISTINCT model FROM observation WHERE extractor = ?", PARTS)
            for other in older:
                if other.stem.replace(".", "+") not in used:
                    other.unlink(missing_ok=True)
    except OSError as error:
        raise LibraryError(f"cannot keep the parts model in {shelf.parts_folder}: {error.strerror}") from error
    return kept


def _name(path: Path) -> str:
    return column_key(path.name.partition(".")[0]) or "parts"
