"""A library's folder: its record, its own vocabulary and weights, and the knowledge that they add up to."""

from functools import cached_property
from pathlib import Path

from emile.extractors.model_files import ModelHeader, model_files
from emile.extractors.weight_files import DEFAULT_ENCODER, SHIPPED, WeightFolders
from emile.kg.store import FILE_NAME, Store
from emile.ontology.errors import LibraryError, UsageError
from emile.ontology.knowledge import Knowledge
from emile.ontology.settings import DEFAULT_PACK, built_in, read_settings, write_base
from emile.queries.files import FOLDER as QUERIES


class Shelf:
    """Nothing is opened, or made, until it is needed."""

    def __init__(self, folder: Path, base_iri: str = "", pack: str = "") -> None:
        """`pack` is the built-in pack for a new library to stand on. One that stands on another is refused."""
        self.folder, self._base_iri = folder.expanduser(), base_iri
        self._pack = built_in(pack).name if pack else ""
        self.vocabulary_folder, self.weights_folder = self.folder / "vocabulary", self.folder / "weights"
        self.facets_folder, self.parts_folder = self.folder / "facets", self.folder / "parts"
        self._known: tuple[object, Knowledge] | None = None

    @property
    def exists(self) -> bool:
        return (self.folder / FILE_NAME).exists()

    @cached_property
    def store(self) -> Store:
        return Store(self.folder)

    def created(self) -> Store:
        """The record, made first if there is none."""
        if self._base_iri:
            _check_base_iri(self._base_iri)
        if self._pack and self._base() != DEFAULT_PACK and "extends" not in read_settings(self.vocabulary_folder):
            try:  # first, so that no other process finds the record without it
                write_base(self.vocabulary_folder, self._pack)
            except OSError as error:
                raise LibraryError(f"cannot make a library in {self.folder}: {error.strerror}") from error
        if "store" not in vars(self):
            self.store = Store(self.folder, create=True, base_iri=self._base_iri)
        if self._base_iri not in {"", self.store.base_iri}:
            raise UsageError(f"{self.folder} already has the base IRI {self.store.base_iri}, which cannot change")
        return self.store

    def close(self) -> None:
        if store := vars(self).pop("store", None):
            store.close()

    @property
    def encoder(self) -> str:
        """The one that the last ingest was given."""
        return str((self.exists and self.store.meta("encoder")) or DEFAULT_ENCODER)

    def weight_folders(self, encoder: str | None = None) -> WeightFolders:
        if encoder and (folder := Path(encoder).expanduser()).is_dir():
            encoder = str(folder.resolve())  # the library keeps the name, and is used from other folders too
        shipped = tuple(self.knowledge.vocabulary.settings["weights"])
        return WeightFolders(encoder or self.encoder, self.weights_folder.resolve(), shipped)

    @property
    def knowledge(self) -> Knowledge:
        """Read again whenever one of the library's own files has changed."""
        own = sorted(p for folder in (self.vocabulary_folder, self.weights_folder) for p in folder.rglob("[!.~]*"))
        models = [p for folder in (self.facets_folder, self.parts_folder) for p in model_files(folder)]
        namespace = f"{self.store.base_iri if self.exists else 'urn:emile:library:'}concept/"
        state = namespace, [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in (*own, *models)]
        if self._known is None or self._known[0] != state:
            heads = [
                *sorted(SHIPPED.rglob("classifier.safetensors")),
                *(path for path in own if path.stem == "classifier"),
            ]
            learned = {header.digest: header.concepts for header in map(ModelHeader.read, models)}
            also = [*heads, QUERIES / "terms.cypher"]
            self._known = state, Knowledge.load(self.vocabulary_folder, namespace, also, learned, self._base())
        return self._known[1]

    def _base(self) -> str:
        """The built-in pack that the library stands on, or will when it is made."""
        unnamed = DEFAULT_PACK if self.exists else self._pack or DEFAULT_PACK
        base = read_settings(self.vocabulary_folder).get("extends", unnamed)
        if self._pack not in {"", base}:
            raise UsageError(
                f"{self.folder} stands on the pack {base}; give --library another folder for one on {self._pack}"
            )
        return base


def _check_base_iri(iri: str) -> None:
    from pyoxigraph import NamedNode

    try:
        NamedNode(iri)
    except ValueError as error:
        raise UsageError(f"the base IRI {iri!r} is not an IRI: {error}") from error
    if not iri.endswith(("/", ":")) or "#" in iri or "?" in iri:
        raise UsageError(f"the base IRI {iri!r} must end in / and have no # or ?, like https://example.org/art/")
