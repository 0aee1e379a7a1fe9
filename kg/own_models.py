"""Carries a library's trained facets and parts models through an export. Their classes are in no vocabulary file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from emile.extractors.model_files import SUFFIX, ModelHeader, model_files
from emile.kg.own_vocabulary import is_plain
from emile.kg.store import Store
from emile.ontology.errors import InputError

FOLDERS = ("facets", "parts")
PIECE_BYTES = 3 << 16  # rdflib's parsers slow down on longer lines


def model_pieces(store: Store) -> Iterator[tuple[str, bytes]]:
    """Each file's path within the library and its bytes, a piece at a time."""
    for folder in FOLDERS:
        for path in model_files(store.folder / folder):
            with path.open("rb") as file:
                while piece := file.read(PIECE_BYTES):
                    yield f"{folder}/{path.name}", piece


@contextmanager
def adopting_models(store: Store, pieces: Sequence[tuple[str, bytes]]) -> Iterator[None]:
    """Check the models, and if the block succeeds, take those whose names the library lacks."""
    with TemporaryDirectory(dir=store.folder, prefix=".import-") as scratch:
        for name, piece in pieces:
            if not (is_plain(name) and name.rpartition("/")[0] in FOLDERS and name.endswith(SUFFIX)):
                raise ValueError(f"{name[:100]!r} is not the name of a model file")
            Path(scratch, name).parent.mkdir(exist_ok=True)
            with Path(scratch, name).open("ab") as file:
                file.write(piece)
        names = dict(pieces).keys()
        for name in names:
            try:
                ModelHeader.read(Path(scratch, name))
            except InputError as error:
                raise ValueError(f"its {name} is {error.cause}") from error
        yield
        for name in names:
            if not (target := store.folder / name).exists():
                target.parent.mkdir(exist_ok=True)
                Path(scratch, name).rename(target)
