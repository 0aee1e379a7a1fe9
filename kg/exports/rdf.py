"""The whole library as RDF: the graph, and beside it all else that `emile import` needs to restore the record."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import BinaryIO

from pyoxigraph import NamedNode, Quad, RdfFormat, serialize

from emile.kg.artworks import get_entry
from emile.kg.listing import all_ids
from emile.kg.own_models import model_pieces
from emile.kg.own_vocabulary import own_files
from emile.kg.rdf import Mapping, Parts
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.prefixes import PACKS, PREFIXES
from emile.ontology.skos import vocabulary_quads
from emile.ontology.triples import below, describe, link

FORMAT = 1
LINES = 200  # of N-Quads at a time
_EARLIER = "SELECT * FROM decision WHERE artwork = ?1 EXCEPT SELECT * FROM standing_decision WHERE artwork = ?1"


def write_turtle(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    used = {name: iri for name, iri in PREFIXES.items() if name not in PACKS or iri == knowledge.vocabulary.namespace}
    serialize(Archive(store, knowledge).quads(), out, RdfFormat.TURTLE, prefixes=used)


def write_jsonld(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    serialize(Archive(store, knowledge).quads(), out, RdfFormat.JSON_LD)


def write_nquads(store: Store, knowledge: Knowledge, out: BinaryIO) -> None:
    archive = Archive(store, knowledge)
    for name, quads in archive.sections():
        # Making each triple again as a quad would take half as long again. No term holds a bare line break.
        ending = f" {archive.node('graph', name)} .\n".encode()
        while lines := serialize(islice(quads, LINES), format=RdfFormat.N_TRIPLES):
            out.write(lines.replace(b" .\n", ending))


class Archive(Mapping):
    """The mapping, with what no query needs."""

    def __init__(self, store: Store, knowledge: Knowledge) -> None:
        super().__init__(store, knowledge)
        self._deleted: dict[str, NamedNode] = {}

    def concept(self, id_: str) -> NamedNode:
        """What was said of a concept since deleted is kept: it counts again if the concept comes back."""
        return self.concepts.get(id_) or self._deleted.setdefault(id_, self.node("deleted", id_))

    def quads(self) -> Iterator[Quad]:
        return chain.from_iterable(quads for _, quads in self.sections())

    def sections(self) -> Iterator[tuple[str, Iterator[Quad]]]:
        yield "artworks", chain.from_iterable(map(self._artwork, all_ids(self.store)))
        yield "pictures", chain.from_iterable(map(self._picture, all_ids(self.store, "picture")))
        yield "vocabulary", vocabulary_quads(self.knowledge.vocabulary)
        yield "library", self._library()

    def _artwork(self, id_: str) -> list[Quad]:
        entry, node = get_entry(self.store, id_), self.node("artwork", id_)
        assert entry is not None
        subjects = json.dumps(entry.artwork.subjects, ensure_ascii=False) if entry.artwork.subjects else None
        graph = Parts(
            node, describe(node, "", minted=entry.minted, pixels_only=entry.pixels_only, subject_list=subjects)
        )
        caption = self.captioner.caption(self.store, id_)
        graph.own += describe(node, "", alt_text=caption.alt, wall_label=caption.label)
        aliases = self.store.column("SELECT id FROM alias WHERE artwork = ? ORDER BY id", id_)
        graph.own += [link(node, "alias", alias) for alias in aliases]
        self.add_decisions(graph, id_, "decided_earlier", _EARLIER)
        return graph.own + self.artwork_quads(id_) + graph.parts

    def _picture(self, id_: str) -> list[Quad]:
        node, rows = self.node("picture", id_), self.store.rows
        [(extractors, caption, version)] = rows("SELECT extractors, caption, knowledge FROM picture WHERE id = ?", id_)
        graph = Parts(node, describe(node, "", extractors=extractors, caption=caption, knowledge=version))
        for number, (encoder, effort, whole, people) in enumerate(
            rows("SELECT encoder, effort, whole, people FROM embedding WHERE picture = ? ORDER BY 1, 2", id_)
        ):
            graph.add(
                "embedding",
                number,
                "Embedding",
                encoder=encoder,
                effort=effort,
                bytes=whole,
                people_bytes=people or None,
            )
        for concept, cells in rows("SELECT concept, map FROM heat WHERE picture = ? ORDER BY 1", id_):
            graph.add("heat", concept, "Heat", concept=self.concept(concept), bytes=cells)
        for number, (location, name, path, size) in enumerate(
            rows("SELECT location, name, path, size FROM file WHERE picture = ? ORDER BY 1", id_)
        ):
            graph.add("copy", number, "Copy", location=location, file=name, path=path, size=size)
        for number, detail in rows("SELECT number, detail FROM observation WHERE picture = ? AND detail != ''", id_):
            graph.parts.append(link(below(node, "observation", number), "detail", detail))
        return graph.own + self.picture_quads(id_) + graph.parts

    def _library(self) -> Iterator[Quad]:
        """Its last triple ends the file, so that an import can tell when the file was cut short."""
        yield from self.extractor_quads()
        for id_, node in self._deleted.items():
            yield from describe(node, "Concept", id=id_)
        graph = Parts(self.node("export", "library"), [])
        for path, content in own_files(self.store).items():
            graph.add("vocabulary_file", path, "VocabularyFile", path=path, bytes=content)
        for number, (path, content) in enumerate(model_pieces(self.store)):
            graph.add("model_piece", number, "ModelPiece", number=number, path=path, bytes=content)
            yield from graph.parts
            graph.parts.clear()  # a fine-tuned model can be hundreds of megabytes
        yield from graph.parts + graph.own
        yield from describe(
            graph.node, "Library", base_iri=self.store.meta("base_iri"), format=FORMAT,
            knowledge=self.knowledge.version, artwork_count=self.store.value("SELECT count(*) FROM artwork"),
        )  # fmt: skip
