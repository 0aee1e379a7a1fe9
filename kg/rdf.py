"""The record as RDF, under the names of the property graph. docs/rdf.md shows the shape."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from math import inf
from typing import Any

from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from emile.kg.artworks import get_claims, get_entry, get_statements, get_views
from emile.kg.captions import Captioner
from emile.kg.findings import likely_claims
from emile.kg.fragments import percent_fragment
from emile.kg.listing import all_ids, century
from emile.kg.pictures import get_observations, get_picture
from emile.kg.postings import postings
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.regions import Region
from emile.ontology.skos import concept_nodes, scoring_quads, vocabulary_quads
from emile.ontology.triples import SCHEMA, below, describe, iri, link, segment
from emile.ontology.values import Artwork, Box, Channel, Claim, Concept, Kind
from emile.ontology.wording import PLACE

SHOWS = {
    Kind.FIGURE: "depicts", Kind.SCENE: "shows_scene", Kind.SYMBOL: "shows_symbol", Kind.POSE: "shows_pose",
    Kind.FACET: "has_facet", Kind.PART: "shows_part",
}  # fmt: skip
REPRESENTS, HAS_TYPE = "crm:P138_represents", "crm:P2_has_type"
# The links to the nodes that come and go with their artwork or picture.
OWNS = ("field", "view", "stated", "claims", "decided", "observed", "crm:P65_shows_visual_item")


def crm_property(concept: Concept, claim: Claim) -> str:
    """CIDOC-CRM tells a particular person, event or place from some lily or other, and both from a genre."""
    if concept.kind in {Kind.FIGURE, Kind.SCENE} or (concept.kind, concept.group) == (Kind.FACET, PLACE):
        return REPRESENTS
    return HAS_TYPE if concept.kind == Kind.FACET and not claim.box else "crm:P199_represents_instance_of_type"


class Mapping:
    """Names the things of one library and describes them. Use it inside `store.reading()`.

    Without `evidence` it leaves out the nodes of claims and observations, and keeps the shortcuts such as `depicts`.
    """

    def __init__(self, store: Store, knowledge: Knowledge, evidence: bool = True) -> None:
        self.store, self.knowledge, self.evidence = store, knowledge, evidence
        self.base = iri(store.meta("base_iri")).value
        self.concepts = concept_nodes(knowledge.vocabulary)
        self.captioner = Captioner(knowledge.vocabulary)
        self.extractors: dict[tuple[str, str], NamedNode] = {}

    def node(self, sort: str, *ids: str) -> NamedNode:
        return iri(f"{self.base}{sort}/{'/'.join(map(segment, ids))}")

    def concept(self, id_: str) -> NamedNode | None:
        """None for a concept since deleted: the record keeps what was said of it, and the graph leaves that out."""
        return self.concepts.get(id_)

    def extractor(self, name: str, model: str) -> NamedNode:
        if (name, model) not in self.extractors:
            self.extractors[name, model] = self.node("extractor", name, model)
        return self.extractors[name, model]

    def graph(self, on_progress: Callable[[int], None] = lambda done: None) -> Iterator[Quad]:
        """Everything that SPARQL sees. Progress is counted in artworks and pictures."""
        yield from parse(path=SCHEMA, format=RdfFormat.TURTLE)
        yield from vocabulary_quads(self.knowledge.vocabulary)
        yield from scoring_quads(self.knowledge)
        yield from self.rarity_quads()
        owners = (("artwork", self.artwork_quads), ("picture", self.picture_quads))
        for done, quads in enumerate(its(id_) for table, its in owners for id_ in all_ids(self.store, table)):
            on_progress(done)
            yield from quads
        yield from self.extractor_quads()

    def rarity_quads(self) -> list[Quad]:
        rarity = postings(self.store).rarity
        return [link(node, "rarity", rarity[id_]) for id_, node in self.concepts.items()]

    def extractor_quads(self) -> Iterator[Quad]:
        """Of the extractors named so far."""
        for (name, model), node in self.extractors.items():
            yield from describe(node, "Extractor", extractor=name, model=model)

    def artwork_quads(self, id_: str) -> list[Quad]:
        """Empty if there is no such artwork."""
        entry = get_entry(self.store, id_)
        if entry is None:
            return []
        node, views = self.node("artwork", id_), get_views(self.store, id_)
        graph = Parts(node, _catalogue(node, entry.artwork, views[0].name if views else ""))
        for number, (name, value) in enumerate(entry.artwork.fields.items()):
            graph.add("field", number, "Field", number=number, name=name, value=value)
        for position, view in enumerate(views):
            picture = self.node("picture", view.picture)
            graph.own.append(link(node, "has_picture", picture))
            graph.add(
                "view", position, "View", picture=picture, position=position, file=view.name, location=view.location,
                canvas=view.canvas, canvas_width=view.canvas_width, canvas_height=view.canvas_height,
            )  # fmt: skip
        for number, o in enumerate(get_statements(self.store, id_)):
            if concept := self.concept(o.concept):
                graph.add(
                    "stated", number, "Statement", concept=concept, confidence=o.confidence, strength=o.strength,
                    words=o.detail, **{"prov:wasAttributedTo": self.extractor(o.extractor, o.model)},
                )  # fmt: skip
        self._add_claims(graph, id_)
        self.add_decisions(graph, id_, "decided", "SELECT * FROM standing_decision WHERE artwork = ?1")
        return graph.own + graph.parts

    def picture_quads(self, id_: str) -> list[Quad]:
        """Empty if there is no such picture."""
        p = get_picture(self.store, id_)
        if p is None:
            return []
        node = self.node("picture", id_)
        own = describe(node, "Picture", id=id_, width=p.width, height=p.height, encoder=p.encoder, effort=p.effort)
        graph = Parts(node, own)
        for number, o in enumerate(get_observations(self.store, id_) if self.evidence else ()):
            if concept := self.concept(o.concept):
                seen = graph.add(
                    "observed", number, "Observation", concept=concept, channel=o.channel, confidence=o.confidence,
                    strength=o.strength, asserted=o.asserted if o.channel == Channel.SEEN else o.asserted or None,
                    person_number=o.person, box=_box(o.box),
                    **{"prov:wasAttributedTo": self.extractor(o.extractor, o.model)},
                )  # fmt: skip
                if region := Region.of(o):
                    graph.parts += self._region_quads(seen, region)
        return graph.own + graph.parts

    def add_decisions(self, graph: "Parts", artwork: str, predicate: str, query: str) -> None:
        for number, _, id_, accepted, who, made, note, undone in self.store.rows(query, artwork):
            if concept := self.concept(id_):
                graph.add(
                    predicate, number, "Decision", number=number, concept=concept, accepted=bool(accepted), who=who,
                    made=made, note=note, undone=undone,
                )  # fmt: skip

    def _region_quads(self, seen: NamedNode, region: Region) -> list[Quad]:
        outline = json.dumps(region.outline, separators=(",", ":"))
        touched = filter(None, map(self.concept, dict.fromkeys(region.touches)))
        return [
            *describe(seen, "", outline=outline, reading_order=region.order, grade=region.grade),
            *(link(seen, "touches", part) for part in touched),
        ]

    def _add_claims(self, graph: "Parts", artwork: str) -> None:
        visual, shown = below(graph.node, "visual"), []
        for c in get_claims(self.store, artwork) if self.evidence else likely_claims(self.store, artwork, inf):
            if concept := self.concepts.get(c.concept):
                if self.evidence:
                    graph.add(
                        "claims", c.concept, "Claim", concept=concept, confidence=c.confidence,
                        pixels_confidence=c.pixels_confidence, asserted=c.asserted, source=c.source, box=_box(c.box),
                    )  # fmt: skip
                if c.asserted and c.kind in SHOWS:
                    graph.own.append(link(graph.node, SHOWS[c.kind], concept))
                    shown.append(link(visual, crm_property(self.knowledge.vocabulary[c.concept], c), concept))
        graph.own.append(link(graph.node, "crm:P65_shows_visual_item", visual))
        graph.parts += [*describe(visual, "crm:E36_Visual_Item"), *shown]


class Parts:
    """A node and those that it owns. Its own triples stay together, so that Turtle names it once."""

    def __init__(self, node: NamedNode, own: list[Quad]) -> None:
        self.node, self.own, self._iri = node, own, node.value
        self.parts: list[Quad] = []

    def add(self, predicate: str, key: str | int, class_: str, **properties: Any) -> NamedNode:
        part = NamedNode(f"{self._iri}/{class_.lower()}/{key if isinstance(key, int) else segment(key)}")
        self.own.append(link(self.node, predicate, part))
        self.parts += describe(part, class_, **properties)
        return part


def _catalogue(node: NamedNode, a: Artwork, file: str) -> list[Quad]:
    return [
        *describe(node, "crm:E22_Human-Made_Object"),
        *describe(
            node, "Artwork", id=a.id, title=a.title, artist=a.artist, date=a.date, earliest=a.earliest, latest=a.latest,
            century=century(a), collection=a.collection, file=file,
        ),
        *(link(node, "subject", subject) for subject in a.subjects),
    ]  # fmt: skip


@lru_cache(maxsize=256)  # a person's box comes again with each name, and a symbol's with its claim
def _box(box: Box | None) -> str | None:
    return percent_fragment(box) if box else None
