"""What the vocabulary says of one concept, as rows."""

import pandas as pd

from emile.ontology.values import Concept, Relation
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
