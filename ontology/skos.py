"""The vocabulary as triples: SKOS concepts with weighted edges and meanings."""

from collections import Counter
from collections.abc import Iterator

from pyoxigraph import Literal, NamedNode, Quad

from emile.ontology.knowledge import Knowledge
from emile.ontology.triples import below, describe, iri, link
from emile.ontology.values import Concept, Kind, Relation
from emile.ontology.vocabulary import Vocabulary


def concept_nodes(vocabulary: Vocabulary) -> dict[str, NamedNode]:
    return {id_: iri(concept.iri) for id_, concept in vocabulary.concepts.items()}


def vocabulary_quads(vocabulary: Vocabulary) -> Iterator[Quad]:
    nodes = concept_nodes(vocabulary)
    coded = Counter(concept.iconclass for concept in vocabulary.concepts.values())
    for c in vocabulary.concepts.values():
        node = nodes[c.id]
        yield from describe(
            node, c.kind.title(), id=c.id, kind=c.kind, label=c.label, description=c.description,
            iconclass=c.iconclass, family=c.group,
        )  # fmt: skip
        yield from describe(node, "Concept")
        yield from describe(node, "skos:Concept")
        yield from _labels(node, c)
        if c.iconclass:
            # A symbol's notation may be wider than the symbol, and two figures may share one: neither is a close match.
            yield link(node, "skos:mappingRelation", NamedNode(c.iconclass_iri))
            if c.kind in {Kind.FIGURE, Kind.SCENE} and coded[c.iconclass] == 1:
                yield link(node, "skos:closeMatch", NamedNode(c.iconclass_iri))
    yield from _edges(vocabulary, nodes)
    for number, meaning in enumerate(vocabulary.meanings):
        node = below(nodes[meaning.symbol], "meaning", number)
        yield link(nodes[meaning.symbol], "means", node)
        yield from describe(
            node, "Meaning", text=meaning.text, context=meaning.context, in_context_of=nodes.get(meaning.concept)
        )


def scoring_quads(knowledge: Knowledge) -> Iterator[Quad]:
    """The priors and log-odds that `terms.rq` sums."""
    nodes = concept_nodes(knowledge.vocabulary)
    for id_, node in nodes.items():
        yield link(node, "prior", knowledge.prior(id_))
    for s in knowledge.supports:
        node = below(nodes[s.cue], "supports", s.target, s.reason)
        yield link(nodes[s.cue], "supports", node)
        yield from describe(
            node, "Support", target=nodes[s.target], channel=s.channel, reason=s.reason, weight=s.weight or None,
            near=s.near or None, absence=s.absence or None,
        )  # fmt: skip


def _labels(node: NamedNode, concept: Concept) -> Iterator[Quad]:
    yield link(node, "rdfs:label", concept.label)
    for language, names in {**concept.names, "en": (concept.label, *concept.names.get("en", ()))}.items():
        for number, name in enumerate(dict.fromkeys(names)):
            yield link(node, "skos:altLabel" if number else "skos:prefLabel", Literal(name, language=language))
    if concept.description:
        yield link(node, "skos:definition", Literal(concept.description, language="en"))


def _edges(vocabulary: Vocabulary, nodes: dict[str, NamedNode]) -> Iterator[Quad]:
    for e in vocabulary.edges:
        source, target = nodes[e.source], nodes[e.target]
        if e.weight > 0:  # a cue that speaks against a scene is not one that the scene has
            yield link(source, e.relation, target)
        if e.relation == Relation.BROADER:
            yield link(source, "skos:broader", target)
            continue
        node = below(source, e.relation, e.target, *filter(None, [e.corpus]))
        yield link(source, "edge", node)
        yield from describe(
            node, "Edge", relation=e.relation, target=target, weight=float(e.weight), corpus=e.corpus,
            passages=e.passages if e.corpus else None, quote=e.quote,
        )  # fmt: skip
