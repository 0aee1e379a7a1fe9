"""What the vocabulary says of one concept, as rows."""

import pandas as pd

from emile.ontology.errors import UsageError
from emile.ontology.tables import column_key
from emile.ontology.values import Concept, Kind, Relation
from emile.ontology.vocabulary import Vocabulary

COLUMNS = ["relation", "concept", "label", "weight", "note"]
_INVERSE = {
    Relation.BROADER: "narrower",
    Relation.HAS_TYPE: "type_of",
    Relation.HAS_ATTRIBUTE: "attribute_of",
    Relation.HAS_CUE: "cue_of",
    Relation.HAS_PARTICIPANT: "participant_in",
    Relation.ASSOCIATED_WITH: "associated_with",
}
# How a member stands to its group, and to its fellows.
_MEMBERS = {Kind.FACET: ("has_class", "same_facet"), Kind.PART: ("has_part", "same_drawing")}


def facet_names(vocabulary: Vocabulary) -> list[str]:
    return sorted({concept.group for concept in vocabulary.of_kind(Kind.FACET)})


def facet_called(vocabulary: Vocabulary, text: str) -> str:
    facets = facet_names(vocabulary)
    if (name := column_key(text)) not in facets:
        advice = f"choose one of {', '.join(facets)}" if facets else "train one with `emile train classifier`"
        raise UsageError(f"no facet is called {text!r}; {advice}")
    return name


def describe_called(vocabulary: Vocabulary, text: str) -> pd.DataFrame:
    """Of a concept by any name. The name of a facet, or of a kind of drawing, lists its classes or parts."""
    members = [c for c in vocabulary.concepts.values() if c.kind in _MEMBERS and c.group == column_key(text)]
    found = vocabulary.find(text)
    if not members or any(concept.kind not in _MEMBERS for concept in found):
        return describe(vocabulary, vocabulary.one(text))
    rows = [(_MEMBERS[c.kind][0], c.id, c.label, 1.0, c.description) for c in members]
    return pd.DataFrame(rows, columns=COLUMNS)


def describe(vocabulary: Vocabulary, concept: Concept) -> pd.DataFrame:
    """First the concept itself, with its description, names and meanings; then its edges, the weightiest first."""
    about = [(f"is_{concept.kind}", concept.description), ("iconclass", concept.iconclass)]
    about += [(f"name_{language}", " | ".join(names)) for language, names in concept.names.items()]
    rows = [
        (relation, concept.id, concept.label, 1.0, note) for relation, note in about if note or relation[:3] == "is_"
    ]
    for meaning in vocabulary.meanings:
        if concept.id in {meaning.symbol, meaning.concept}:
            note = f"{meaning.text} ({meaning.context})" if meaning.context else meaning.text
            rows.append(("means", meaning.symbol, vocabulary[meaning.symbol].label, 1.0, note))
    if concept.kind in _MEMBERS:
        fellows = [c for c in vocabulary.of_kind(concept.kind) if c.group == concept.group and c.id != concept.id]
        rows += [(_MEMBERS[c.kind][1], c.id, c.label, 1.0, c.description) for c in fellows]
    edges = [("wears", symbol, weight, "") for symbol, weight in vocabulary.dress(concept.id).items()]
    for edge in vocabulary.edges:
        if concept.id in {edge.source, edge.target}:
            outgoing = edge.source == concept.id
            note = f"{edge.corpus}, {edge.passages} passage{'s' * (edge.passages != 1)}" if edge.corpus else ""
            note += f": “{edge.quote}”" if edge.quote else ""
            relation = edge.relation.value if outgoing else _INVERSE[edge.relation]
            edges.append((relation, edge.target if outgoing else edge.source, edge.weight, note))
    edges.sort(key=lambda edge: (edge[0] == Relation.ASSOCIATED_WITH, edge[0], -edge[2], edge[1]))
    rows += [(relation, id_, vocabulary[id_].label, weight, note) for relation, id_, weight, note in edges]
    return pd.DataFrame(rows, columns=COLUMNS)
