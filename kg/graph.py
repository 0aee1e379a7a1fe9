"""The property graph: each node and edge table, and where its rows come from. Every Cypher engine loads these."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from emile.kg.store import IN_LIST, Store, among
from emile.ontology.knowledge import Knowledge
from emile.ontology.regions import PARTS, SEGMENT
from emile.ontology.values import Relation

Row = Sequence[Any]
_BOX = "x0 DOUBLE, y0 DOUBLE, x1 DOUBLE, y1 DOUBLE"
_OUTLINED = f"picture {{ids}} AND extractor IN ('{SEGMENT}', '{PARTS}') AND detail <> ''"


@dataclass(frozen=True)
class Table:
    """A node table's rows start with the id; an edge table's start with the ids of its two ends."""

    name: str
    ends: tuple[str, str] | None
    columns: str  # the properties, as "name TYPE, ..."
    owner: Literal["artwork", "picture", "knowledge"] = "knowledge"
    sql: str = ""  # selects the rows, with {ids} after the owner's id

    @property
    def properties(self) -> dict[str, str]:
        return dict(column.split() for column in self.columns.split(",") if column)

    @property
    def types(self) -> list[str]:
        """Of every cell of a row."""
        return ["STRING"] * (2 if self.ends else 0) + list(self.properties.values())


def _asserted(name: str, kind: str) -> Table:
    return Table(
        name, ("Artwork", "Concept"), "confidence DOUBLE, source STRING", "artwork",
        "SELECT artwork, concept, confidence, source FROM claim "
        f"WHERE artwork {{ids}} AND asserted AND kind = '{kind}'",
    )  # fmt: skip


_CONCEPTS = ("Concept", "Concept")
# Nodes come before the edges that need them.
TABLES = (
    Table(
        "Concept", None,
        "id STRING, kind STRING, label STRING, description STRING, iconclass STRING, family STRING, prior DOUBLE, "
        "rarity DOUBLE",
    ),
    Table("Meaning", None, "id STRING, text STRING, context STRING"),
    Table(
        "Artwork", None,
        "id STRING, title STRING, artist STRING, date STRING, earliest INT64, latest INT64, century INT64, "
        "collection STRING, file STRING",
        "artwork",
        "SELECT id, nullif(title, ''), nullif(artist, ''), nullif(date, ''), earliest, latest, "
        "CASE WHEN earliest + latest > 0 THEN ((earliest + latest) / 2 + 99) / 100 END, nullif(collection, ''), "
        "(SELECT name FROM artwork_picture WHERE artwork = artwork.id ORDER BY position LIMIT 1) "
        "FROM artwork WHERE id {ids}",
    ),
    Table(
        "Picture", None, "id STRING, width INT64, height INT64, encoder STRING, effort STRING", "picture",
        "SELECT id, width, height, encoder, effort FROM picture WHERE id {ids}",
    ),
    Table("BROADER", _CONCEPTS, ""),
    Table("HAS_TYPE", _CONCEPTS, ""),
    Table("HAS_ATTRIBUTE", _CONCEPTS, "weight DOUBLE"),
    Table("HAS_CUE", _CONCEPTS, "weight DOUBLE"),
    Table("HAS_PARTICIPANT", _CONCEPTS, "weight DOUBLE"),
    Table("ASSOCIATED_WITH", _CONCEPTS, "weight DOUBLE, corpus STRING, passages INT64"),
    Table("SUPPORTS", _CONCEPTS, "channel STRING, reason STRING, weight DOUBLE, near DOUBLE, absence DOUBLE"),
    Table("MEANS", ("Concept", "Meaning"), ""),
    Table("IN_CONTEXT_OF", ("Meaning", "Concept"), ""),
    Table(
        "HAS_PICTURE", ("Artwork", "Picture"), "file STRING, position INT64", "artwork",
        "SELECT artwork, picture, name, position FROM artwork_picture WHERE artwork {ids}",
    ),
    Table(
        "OBSERVED", ("Picture", "Concept"),
        f"channel STRING, extractor STRING, model STRING, confidence DOUBLE, strength DOUBLE, asserted BOOL, "
        f"person INT64, {_BOX}",
        "picture",
        "SELECT picture, concept, channel, extractor, model, confidence, strength, asserted, person, x0, y0, x1, y1 "
        "FROM observation WHERE picture {ids}",
    ),
    Table(
        "OUTLINES", ("Picture", "Concept"),
        f"confidence DOUBLE, asserted BOOL, person INT64, position INT64, grade STRING, outline STRING, {_BOX}",
        "picture",
        "SELECT picture, concept, confidence, asserted, person, json_extract(detail, '$.order'), "
        "nullif(json_extract(detail, '$.grade'), ''), json_extract(detail, '$.outline'), x0, y0, x1, y1 "
        f"FROM observation WHERE {_OUTLINED}",
    ),
    Table(
        "TOUCHES", ("Picture", "Concept"), "part STRING", "picture",
        "SELECT DISTINCT picture, other.value, concept FROM observation, json_each(detail, '$.touches') AS other "
        f"WHERE {_OUTLINED}",
    ),
    Table(
        "STATED", ("Artwork", "Concept"), "extractor STRING, confidence DOUBLE, strength DOUBLE, words STRING",
        "artwork",
        "SELECT artwork, concept, extractor, confidence, strength, detail FROM statement WHERE artwork {ids}",
    ),
    Table(
        "DECIDED", ("Artwork", "Concept"), "accepted BOOL, who STRING, made STRING, note STRING", "artwork",
        "SELECT artwork, concept, accepted, who, made, note FROM standing_decision WHERE artwork {ids}",
    ),
    Table(
        "CLAIMS", ("Artwork", "Concept"),
        f"confidence DOUBLE, pixels_confidence DOUBLE, asserted BOOL, source STRING, {_BOX}", "artwork",
        "SELECT artwork, concept, confidence, pixels_confidence, asserted, source, x0, y0, x1, y1 "
        "FROM claim WHERE artwork {ids}",
    ),
    _asserted("DEPICTS", "figure"),
    _asserted("SHOWS_SCENE", "scene"),
    _asserted("SHOWS_SYMBOL", "symbol"),
    _asserted("SHOWS_POSE", "pose"),
    _asserted("HAS_FACET", "facet"),
    _asserted("SHOWS_PART", "part"),
)  # fmt: skip
TABLE = {table.name: table for table in TABLES}
EVIDENCE = {"OBSERVED", "CLAIMS"}  # they hold most of the rows


def owned_rows(store: Store, knowledge: Knowledge, table: Table, owners: Iterable[str]) -> list[Row]:
    """The table's rows for these artworks or pictures. Booleans come as 0 and 1."""
    rows = store.rows(table.sql.format(ids=IN_LIST), among(owners))
    if table.ends and table.ends[1] == "Concept":  # the record keeps what was said of a concept since deleted
        return [row for row in rows if row[1] in knowledge.vocabulary.concepts]
    return rows


def knowledge_rows(knowledge: Knowledge, rarity: Mapping[str, float]) -> dict[str, list[Row]]:
    """The rows of every table that the knowledge owns, by table name."""
    vocabulary = knowledge.vocabulary
    meanings = {f"{meaning.symbol}/{number}": meaning for number, meaning in enumerate(vocabulary.meanings)}
    rows: dict[str, list[Row]] = {
        "Concept": [
            (c.id, c.kind.value, c.label, c.description, c.iconclass or None, c.group or None, knowledge.prior(c.id),
             rarity[c.id])
            for c in vocabulary.concepts.values()
        ],
        "Meaning": [(id_, meaning.text, meaning.context) for id_, meaning in meanings.items()],
        "MEANS": [(meaning.symbol, id_) for id_, meaning in meanings.items()],
        "IN_CONTEXT_OF": [(id_, meaning.concept) for id_, meaning in meanings.items() if meaning.concept],
        "SUPPORTS": [(s.cue, s.target, s.channel.value, *s[3:]) for s in knowledge.supports],
    }  # fmt: skip
    for relation in Relation:
        width = len(TABLE[relation.upper()].types)
        rows[relation.upper()] = [
            (e.source, e.target, e.weight, e.corpus, e.passages)[:width]
            for e in vocabulary.edges
            if e.relation == relation
        ]
    return rows
