"""The statements that write the property graph to Neo4j.

The database may hold other people's data under the same labels. Ours is what has the property `_emile`: on a node it
repeats the id and is the unique key, and on a relationship it is true.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from emile.kg.graph import TABLES, Row, Table

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

NODES = [table for table in TABLES if not table.ends]
SCHEMA = [
    "CREATE CONSTRAINT emile_library IF NOT EXISTS FOR (n:EmileLibrary) REQUIRE n._emile IS UNIQUE",
    *(
        f"CREATE CONSTRAINT emile_{t.name.lower()} IF NOT EXISTS FOR (n:{t.name}) REQUIRE n._emile IS UNIQUE"
        for t in NODES
    ),
    # Not unique, because somebody else's node may have the same label and id.
    *(f"CREATE INDEX emile_{t.name.lower()}_id IF NOT EXISTS FOR (n:{t.name}) ON (n.id)" for t in NODES),
]


def match(variable: str, label: str, key: str) -> str:
    """Finds a node of ours. The hint keeps a plan that was made for an empty database quick as it fills."""
    return f"MATCH ({variable}:{label} {{_emile: {key}}}) USING INDEX SEEK {variable}:{label}(_emile)"


def put_nodes(transaction: "ManagedTransaction", table: Table, rows: Sequence[Row]) -> None:
    """A node that exists keeps its relationships, and any properties that users gave it."""
    label = table.name
    transaction.run(
        f"MATCH (n:Removed{label}) WHERE n._emile IN $ids REMOVE n:Removed{label} SET n:{label}",
        ids=[row[0] for row in rows],
    )
    transaction.run(
        f"UNWIND $rows AS row MERGE (n:{label} {{_emile: row[0]}}) SET n += {{{', '.join(_cells(table, 0))}}}",
        rows=rows,
    )


def add_edges(transaction: "ManagedTransaction", table: Table, rows: Sequence[Row]) -> None:
    if not (rows and table.ends):
        return
    groups: dict[str, list[Any]] = defaultdict(list)
    targets: dict[str, int] = {}  # few and much repeated, so each is looked up once
    for row in rows:
        groups[row[0]].append((targets.setdefault(row[1], len(targets)), *row[2:]))
    transaction.run(
        # Each target is in a list of its own, so that one which a user deleted still keeps its place.
        f"UNWIND range(0, size($targets) - 1) AS place OPTIONAL {match('b', table.ends[1], '$targets[place]')} "
        "WITH b ORDER BY place WITH collect([b]) AS targets "
        f"UNWIND $groups AS group {match('a', table.ends[0], 'group[0]')} "
        "UNWIND group[1] AS row WITH a, row, targets[row[0]][0] AS b WHERE b IS NOT NULL "
        f"CREATE (a)-[:{table.name} {{{', '.join(['_emile: true', *_cells(table, 1)])}}}]->(b)",
        targets=list(targets),
        groups=list(groups.items()),
    )


def drop_edges_from(transaction: "ManagedTransaction", label: str, ids: Iterable[str]) -> None:
    transaction.run(
        f"UNWIND $ids AS id {match('n', label, 'id')} MATCH (n)-[r]->() WHERE r._emile = true DELETE r", ids=list(ids)
    )


def drop_nodes(transaction: "ManagedTransaction", label: str, ids: Sequence[str]) -> int:
    """A node that has somebody else's relationships only changes its label, so that they are not lost."""
    each = f"UNWIND $ids AS id {match('n', label, 'id')}"
    found = transaction.run(f"{each} RETURN count(n)", ids=ids).single(strict=True)
    transaction.run(f"{each} MATCH (n)-[r]-() WHERE r._emile = true DELETE r", ids=ids)
    transaction.run(f"{each} WITH n WHERE NOT EXISTS {{ (n)--() }} DELETE n", ids=ids)
    transaction.run(f"{each} REMOVE n:{label}, n._digest SET n:Removed{label}", ids=ids)
    return int(found[0])


def _cells(table: Table, first: int) -> list[str]:
    """The record keeps truth values as 0 and 1, and may keep a whole DOUBLE as an integer."""
    forms = {"BOOL": "row[{}] = 1", "DOUBLE": "toFloat(row[{}])"}
    return [
        f"`{name}`: {forms.get(type_, 'row[{}]').format(number)}"
        for number, (name, type_) in enumerate(table.properties.items(), first)
    ]
