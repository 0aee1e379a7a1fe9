"""Everyday read queries, generated from seeds, must give a user the same rows on Ladybug as on Neo4j.

The generator keeps to what the two dialects share. To judge another Ladybug, raise `QUERIES`.
"""

import random
import shutil
from collections import Counter, defaultdict
from contextlib import closing

import pytest

from benchmarks import classed
from emile.kg.cypher_index import CypherIndex
from emile.kg.graph import TABLE, TABLES
from emile.kg.sandbox import run_cypher
from emile.kg.store import Store
from emile.ontology.errors import QueryError

QUERIES = 100
MOST_ROWS = 3000  # that a query's patterns are expected to match
NUMBERS = {"INT64", "DOUBLE"}


class Query:
    """A pattern follows real edges, and most conditions hold for them, so that few answers are empty.

    `scope` maps each variable to its table's name, or to a value's type and one value that it may have.
    """

    def __init__(self, seed, rows):
        self.chance, self.rows, self.names, self.parameters = random.Random(seed), rows, 0, {}
        self.pick, self.ordered, self.example = self.chance.choice, False, {}
        self.text = self.union() if self.maybe(0.15) else self.body() + self.ending()

    def maybe(self, share):
        return self.chance.random() < share

    def name(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def nodes(self):
        return [name for name, what in self.scope.items() if isinstance(what, str) and not TABLE[what].ends]

    def cells(self, name, what):
        """The expression, type and an example of each property."""
        if not isinstance(what, str):
            return [(name, *what)]
        columns = enumerate(TABLE[what].properties.items(), 2 if TABLE[what].ends else 0)
        return [
            (f"{name}.{column}", type_, self.example[name][place])
            for place, (column, type_) in columns
            if column not in {"description", "x1", "y0", "y1"}
        ]

    def cell(self, scope, types=None):
        owners = [[c for c in self.cells(*item) if not types or c[1] in types] for item in scope.items()]
        owners = [cells for cells in owners if cells]
        return self.pick(self.pick(owners)) if owners else None

    def literal(self, value):
        if self.maybe(0.15):
            self.parameters[name := self.name("p")] = value
            return f"${name}"
        return f"{value:.6f}" if isinstance(value, float) else repr(value)

    def condition(self, scope):
        if not (found := self.cell(scope)):
            return "true"
        (cell, type_, value), form = found, self.chance.random()
        if form < 0.12:
            return f"(NOT ({self.condition(scope)}) OR {self.condition(scope)})"
        if form < 0.2 or value is None:
            return f"{cell} IS {'' if value is None else 'NOT '}NULL"
        if type_ == "BOOL":
            return self.pick([cell if value else f"NOT {cell}", f"{cell} = {bool(value)}"])
        if form < 0.3 and (other := self.cell(self.scope | scope, {type_}))[2] is not None:
            return (
                f"{cell} {'=' if value == other[2] else self.pick(['<>', '<' if value < other[2] else '>'])} {other[0]}"
            )
        if type_ in NUMBERS:
            return f"{cell} {self.pick(['<=', '<=', '>=', '>=', '<>'])} {self.literal(value)}"
        if form < 0.45:
            return f"{cell} IN {self.literal([value, 'halo', 'figure', 'pixels', 'work-000003'])}"
        if form < 0.6:
            return f"{cell} {self.pick(['CONTAINS', 'STARTS WITH'])} {self.literal(value[:1] or 'a')}"
        return f"{cell} {self.pick(['=', '=', '<>', '>=', '<='])} {self.literal(value)}"

    def node(self, label, id_, new):
        new[name := self.name("n")] = label
        self.example[name] = row = next(row for row in self.rows[label] if row[0] == id_)
        column, value = ("kind", row[1]) if label == "Concept" and self.maybe(0.6) else ("id", id_)
        return name, f"({name}:{label}{f' {{{column}: {self.literal(value)}}}' if self.maybe(0.15) else ''})"

    def step(self, at, known, used):
        """A table, the side of it that this node is on, and one of its edges there: often one that closes a cycle."""
        steps, ids = [], {self.example[name][0] for name in known if name != at and name[0] == "n"}
        for table in TABLES:
            for side, end in enumerate(table.ends or ()):
                rows = self.rows[table.name] if end == known[at] and table.name not in used else []
                if edges := [row for row in rows if row[side] == self.example[at][0]]:
                    fan = max(len(edges), len(rows) / len({row[side] for row in rows}))
                    steps += [(fan, table, side, self.pick(edges))] * (1 if table.owner == "knowledge" else 3)
                    steps += [(fan, table, side, row) for row in edges if row[1 - side] in ids][:1] * 4
        if not steps:
            return None
        least = min(steps, key=lambda step: step[0])
        fan, *step = self.pick([step for step in steps if step[0] * self.size <= MOST_ROWS] or [least])
        self.size *= fan
        return step

    def pattern(self, hops):
        """No type of edge comes twice, because only Ladybug lets one edge fill two places in a pattern."""
        new, used = {}, set()
        if self.scope:
            at = self.pick(self.nodes())
            text = f"({at})"
        else:
            side, self.size = self.pick([(0, 60), (0, 60), (1, 100)])
            start = TABLE[self.pick(["CLAIMS"] * 6 + ["HAS_FACET", "OUTLINES"])]  # few works have the last two
            at, text = self.node(start.ends[side], self.pick(self.rows[start.name])[side], new)
        for _ in range(hops):
            known = self.scope | new
            start = self.pick([at, *(name for name in new if name[0] == "n")]) if used and self.maybe(0.3) else at
            if not (step := self.step(start, known, used)):
                break
            table, side, row = step
            text += f", ({start})" if start != at else ""
            either = table.name == "DEPICTS" and "SHOWS_SCENE" not in used and self.maybe(0.4)
            used |= {table.name, "SHOWS_SCENE" if either else ""}
            if table.name == "BROADER" and self.maybe(0.6):
                edge = f"[:BROADER*{self.pick([0, 1])}..3]"
            else:
                new[name := self.name("e")], self.example[name] = table.name, row
                edge = f"[{name}:{table.name}{'|SHOWS_SCENE' if either else ''}]"
            text += f"-{edge}-" if table.name == "ASSOCIATED_WITH" else f"<-{edge}-" if side else f"-{edge}->"
            label, id_ = table.ends[1 - side], row[1 - side]
            again = [name for name in known if known[name] == label and self.example[name][0] == id_]
            at, node = (again[0], f"({again[0]})") if again and self.maybe(0.8) else self.node(label, id_, new)
            text += node
        return text, new

    def subquery(self):
        size = self.size
        text, new = self.pattern(self.pick([1, 1, 2]))
        self.size = size
        return f"{{ MATCH {text}{f' WHERE {self.condition(new)}' if self.maybe(0.6) else ''} }}"

    def match(self, keyword, hops):
        text, new = self.pattern(hops)
        self.scope |= new
        conditions = [self.condition(new) for _ in range(self.pick([0, 1, 1, 2, 2]))]
        if self.maybe(0.2):
            found = self.subquery()
            conditions.append(self.pick([f"EXISTS {found}", f"NOT EXISTS {found}", f"COUNT {found} > 1"]))
        return f"{keyword} {text}{' WHERE ' if conditions else ''}{' AND '.join(conditions)}\n"

    def aggregate(self, whole=False):
        """With `whole`, one whose last digits do not depend on the order of its rows."""
        cell, type_, value = self.cell(self.scope)
        forms = [("count(*)", "INT64", 2)] * 2
        forms += [
            (f"count({each}{of})", "INT64", 1)
            for each in ("", "DISTINCT ")
            for of in (cell, self.pick(list(self.scope)))
        ]
        if type_ != "BOOL":
            forms += [(f"{function}({cell})", type_, value) for function in ("min", "max")]
        if not whole:
            forms += [(f"collect({each}{cell})", "LIST", None) for each in ("", "DISTINCT ")]
        if not whole and type_ in NUMBERS:
            forms += [(f"{function}({cell})", type_, value) for function in ("sum", "avg")] * 3
        return self.pick(forms)

    def order(self, keys):
        order = ", ".join(key + self.pick(["", " DESC"]) for key in keys)
        return f" ORDER BY {order}{self.pick(['', '', ' SKIP 2'])} LIMIT {self.pick([3, 10, 10, 40])}"

    def carry(self):
        kept = self.chance.sample(self.nodes(), min(len(self.nodes()), self.pick([1, 1, 2])))
        scope, items, keys = {name: self.scope[name] for name in kept}, list(kept), [f"{name}.id" for name in kept]
        form = self.chance.random()
        for _ in range(self.pick([1, 1, 2]) if form < 0.7 else 0):
            cell, *what = self.aggregate(whole=True) if form < 0.5 else self.cell(self.scope)
            scope[name := self.name("v")] = tuple(what)
            items.append(f"{cell} AS {name}")
            keys.insert(0, name)
        self.scope, self.size = scope, min(self.size, 1000)
        text = f"WITH {'DISTINCT ' if form > 0.5 and self.maybe(0.6) else ''}{', '.join(items)}"
        if self.maybe(0.5):
            return text + self.order([self.cell(scope)[0], *keys][self.pick([0, 1]) :]) + "\n"
        return f"{text}{f' WHERE {self.condition(scope)}' if self.maybe(0.5) else ''}\n"

    def body(self):
        self.scope = {}
        text = self.match("MATCH", self.pick([0, 1, 1, 2, 2, 3]))
        for _ in range(self.pick([0, 1, 1, 2, 3])):
            if self.size > MOST_ROWS:
                break
            keyword = self.pick(["MATCH", "OPTIONAL MATCH", "WITH", "WITH"])
            text += self.carry() if keyword == "WITH" else self.match(keyword, self.pick([1, 1, 2]))
        return text

    def ending(self):
        items = [self.cell(self.scope)[0] for _ in range(self.pick([1, 2, 3]))]
        values = [name for name, what in self.scope.items() if what[0] in NUMBERS]
        if values and self.maybe(0.6):
            items[1:] = [value := self.pick(values), self.pick([f"{value} * 2", f"coalesce({value}, 0) + 1"])]
        elif self.maybe(0.15):
            items[0] = f"CASE WHEN {self.condition(self.scope)} THEN 'yes' ELSE 'no' END"
        grouped, self.ordered = self.maybe(0.55), self.maybe(0.4)
        if grouped:
            items[self.pick([0, 1, 1, 2]) :] = [self.aggregate(self.ordered)[0] for _ in range(self.pick([1, 2]))]
        names = [f"c{place}" for place in range(len(items))]
        text = f"RETURN {'DISTINCT ' if not grouped and self.maybe(0.3) else ''}"
        text += ", ".join(f"{item} AS {name}" for item, name in zip(items, names, strict=True))
        self.sums = [item.startswith("sum(") for item in items]
        return text + (self.order(names[::-1]) if self.ordered else "")

    def union(self):
        parts, self.sums = [], [False] * 3
        for _ in range(self.pick([2, 2, 3])):
            text = self.body()
            one, other = (self.cell(self.scope, {"STRING"})[0] for _ in "ab")
            parts.append(
                f"{text}RETURN {one} AS c0, {self.pick([one, other])} AS c1, {self.pick(['count(*)', '1'])} AS c2"
            )
        return self.pick(["\nUNION\n", "\nUNION ALL\n"]).join(parts)

    def settled(self, rows):
        """Ladybug's sum of nothing is null, where Neo4j's is 0."""
        rows = [
            tuple(plain(cell or 0 if is_sum else cell) for cell, is_sum in zip(row, self.sums, strict=True))
            for row in rows
        ]
        return rows if self.ordered else Counter(rows)


def plain(value):
    """Engines differ in the order of a collected list and in the last bits of a sum. Ladybug's empty list is null."""
    if isinstance(value, list):
        return tuple(sorted(map(plain, value), key=repr)) or None
    if value is None or value != value:
        return None
    return value if isinstance(value, str | bool) else round(float(value) + 1.234e-9, 5)


@pytest.fixture(scope="module")
def engines(synthetic_folder, graphs, neo4j_server, tmp_path_factory):
    """The index is caught up, not built afresh, and its works have gaps, decisions, shared pictures and outlines."""
    folder = shutil.copytree(synthetic_folder, tmp_path_factory.mktemp("agree") / "library")
    with closing(Store(folder)) as store:
        classed.write_models(folder)
        CypherIndex(store).path(knowledge := classed.knowledge_of(store))
        classed.add_works(store, knowledge)
        for first in range(0, 60, 15):
            for number, edit in enumerate(("retitle", "decide", "share"), first):
                graphs.edit(store, knowledge, edit, number)
        neo4j_server.sync(store, knowledge, replace=True)
        rows = defaultdict(list)
        for table, *row in graphs.wanted(store, knowledge).elements():
            rows[table].append(row)
        return rows, CypherIndex(store).path(knowledge), neo4j_server


def test_generated_queries_give_the_same_rows(engines):
    rows, path, server = engines
    differing, answered = [], 0
    for seed in range(QUERIES):
        query = Query(seed, rows)
        wanted = server.run(query.text, query.parameters).astype(object).to_numpy().tolist()
        try:
            found = run_cypher(path, query.text, query.parameters).astype(object).to_numpy().tolist()
            fault = "other rows" if query.settled(found) != query.settled(wanted) else ""
        except QueryError as error:
            fault = str(error)
        if fault:
            differing.append(f"seed {seed}, {fault}:\n{query.text}\n{query.parameters}")
        answered += any(map(any, wanted))
    assert not differing, "\n\n".join(differing)
    assert answered > QUERIES / 2
