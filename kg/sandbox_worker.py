"""The child process of `sandbox.py`: a request in JSON on stdin, a pickled reply on stdout.

It imports one engine and nothing of Emile, so that it starts quickly.
"""

import json
import os
import pickle
import signal
import sys
import uuid
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

Request = dict[str, Any]
Answer = Iterator[list[Any]]  # the names of the columns, then the rows

ADDRESS_BYTES = 1 << 38  # as LARGEST_BYTES in ladybug.py, which also says why checksums are off
_XSD = "http://www.w3.org/2001/XMLSchema#"
_NUMBERS: dict[str, Any] = {
    **{_XSD + name: float for name in ("double", "float", "decimal")},
    **{_XSD + name: int for name in ("integer", "long", "int", "nonNegativeInteger", "positiveInteger")},
    _XSD + "boolean": lambda text: text in {"true", "1"},
}
_LIMITS = {"Buffer manager exception": "memory_mb", "bad_alloc": "memory_mb", "TransactionTimedOut": "seconds"}


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever an engine prints must not spoil the reply
    request = json.load(sys.stdin.buffer)
    if sys.platform != "win32":
        signal.alarm(int(request["seconds"]) + 5)  # in case the parent is killed first
    _forbid("RLIMIT_CORE")
    sys.dont_write_bytecode = True
    # The engines import these if they can, which takes longer than most queries.
    sys.modules.update(dict.fromkeys(("pandas", "numpy", "pyarrow", "polars")))  # type: ignore[arg-type]
    reply: tuple[str, Any]
    try:
        found = {"ladybug": _ladybug, "oxigraph": _oxigraph, "neo4j": _neo4j}[request["engine"]](request)
        names, *rows = islice(found, request["rows"] + 2)
        reply = ("limit", "rows") if len(rows) > request["rows"] else ("rows", (names, rows))
    except BaseException as error:  # a panic in Rust is no Exception
        cause = str(getattr(error, "message", None) or error) or type(error).__name__
        code = str(getattr(error, "code", None) or cause.partition("\n")[0][:60])
        limit = next((limit for sign, limit in _LIMITS.items() if sign in code), None)
        reply = ("limit", limit) if limit else ("error", cause)
    pickle.dump(reply, replies)
    replies.close()
    os._exit(0)  # nothing needs saving, and the engines are slow to shut down


def _forbid(*limits: str) -> None:
    """Has the system refuse what the check of the text should have refused already."""
    if sys.platform != "win32":
        import resource

        for limit in limits:
            resource.setrlimit(getattr(resource, limit), (0, 0))


def _ladybug(request: Request) -> Answer:
    import ladybug

    pool = request["memory_mb"] * 3 // 4 << 20  # the rest is for the rows
    database = ladybug.Database(
        request["path"], read_only=True, buffer_pool_size=pool, max_db_size=ADDRESS_BYTES, enable_checksums=False
    )
    connection = ladybug.Connection(database)
    _forbid("RLIMIT_FSIZE", "RLIMIT_NOFILE")  # from here on, no file or socket can be opened

    def execute(text: str) -> Any:
        # Given a text, Ladybug would edit it to suit the parameters.
        statement = ladybug.PreparedStatement(connection, text, request["parameters"])
        return connection.execute(statement, request["parameters"])

    names: list[str] = []
    seen: set[str] = set()
    for text, acyclic, columns in request["parts"]:
        lossy = acyclic != text and "INTERSECT[" in execute(f"EXPLAIN {text}").get_next()[0]
        result = execute(acyclic if lossy else text)
        if not names:
            yield (names := _in_order(result.get_column_names(), columns))
        elif len(names) != len(result.get_column_names()):
            raise ValueError("each part of a UNION must return the same columns")
        for cells in result:
            row = _in_order(cells, columns)
            if request["distinct"]:
                if (key := repr(row)) in seen:
                    continue
                seen.add(key)
            yield [_ladybug_value(cell) for cell in row]


def _in_order(row: list[Any], last_columns: list[int]) -> list[Any]:
    return row[: len(row) - len(last_columns)] + [row[place] for place in last_columns]


def _ladybug_value(value: Any) -> Any:
    if isinstance(value, list):
        return [_ladybug_value(item) for item in value]
    if isinstance(value, dict):
        if "_RELS" in value:
            return {"nodes": _ladybug_value(value["_NODES"]), "edges": _ladybug_value(value["_RELS"])}
        if "_LABEL" in value:
            return {"_label": value["_LABEL"]} | _properties(value)
        return {key: _ladybug_value(item) for key, item in value.items()}
    if isinstance(value, Decimal):  # as a sum of whole numbers is
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    return str(value) if isinstance(value, uuid.UUID) else value


def _properties(entity: Any) -> dict[str, Any]:
    return {key: _untyped(item) for key, item in entity.items() if item is not None and not key.startswith("_")}


def _neo4j(request: Request) -> Answer:
    import neo4j
    from neo4j.graph import Node, Path, Relationship

    def plain(value: Any) -> Any:
        if isinstance(value, Path):
            return {"nodes": plain(list(value.nodes)), "edges": plain(list(value.relationships))}
        if isinstance(value, Node | Relationship):
            label = ":".join(sorted(value.labels)) if isinstance(value, Node) else value.type
            return {"_label": label} | _properties(value)
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        return [plain(item) for item in value] if isinstance(value, list) else _untyped(value)

    _forbid("RLIMIT_FSIZE")
    driver = neo4j.GraphDatabase.driver(auth=request["auth"] and tuple(request["auth"]), **request["driver"])
    session = driver.session(database=request["database"], default_access_mode=neo4j.READ_ACCESS)
    transaction = session.begin_transaction(timeout=request["seconds"])  # never committed
    result = transaction.run(request["query"], request["parameters"])
    yield list(result.keys())
    yield from ([plain(cell) for cell in record] for record in result)


def _untyped(value: Any) -> Any:
    """Times, durations and points, which are the driver's own types, become text."""
    return str(value) if type(value).__module__.startswith("neo4j") else value


def _oxigraph(request: Request) -> Answer:
    import pyoxigraph

    def plain(term: Any) -> Any:
        if isinstance(term, pyoxigraph.Literal):
            try:
                return _NUMBERS.get(term.datatype.value, str)(term.value)
            except ValueError:  # such as "many"^^xsd:integer
                return term.value
        if isinstance(term, pyoxigraph.NamedNode):
            return term.value
        return None if term is None else str(term)

    _forbid("RLIMIT_FSIZE")
    try:
        if request["twin"]:
            pyoxigraph.Store().query(request["twin"], prefixes=request["prefixes"])
        dataset: Any = {part: [*map(pyoxigraph.NamedNode, iris)] for part, iris in request.get("dataset", {}).items()}
        graph = pyoxigraph.Store.read_only(request["path"])
        result = graph.query(request["query"], prefixes=request["prefixes"], **dataset)
    except SyntaxError as error:
        raise ValueError(f"the query is not valid SPARQL: {str(error)[:300]}") from error
    if "media_types" in request:
        is_graph = isinstance(result, pyoxigraph.QueryTriples)
        media_type = request["media_types"]["graph" if is_graph else "solutions"]
        formats: Any = pyoxigraph.RdfFormat if is_graph else pyoxigraph.QueryResultsFormat
        document = result.serialize(format=formats.from_media_type(media_type)) if media_type else b""
        yield from (["media_type", "document"], [media_type, document])
        return
    if isinstance(result, pyoxigraph.QueryBoolean):
        yield from (["answer"], [bool(result)])
        return
    if isinstance(result, pyoxigraph.QuerySolutions):
        yield [variable.value for variable in result.variables]
    else:
        yield ["subject", "predicate", "object"]
    yield from ([plain(term) for term in row] for row in result)


if __name__ == "__main__":
    main()
