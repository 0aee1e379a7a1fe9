"""Runs a user's query in a child process, which is killed at the limits and whose crash harms nothing."""

import json
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil

from emile.kg import cypher_text
from emile.kg.ladybug_mends import mended
from emile.ontology.errors import QueryError, UsageError

if TYPE_CHECKING:
    import pandas as pd

LONGEST_QUERY = 1_000_000  # characters
LONGEST_S = 7 * 24 * 3600
_WORKER = Path(__file__).with_name("sandbox_worker.py")
_POLL_S = 0.02


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    memory_mb: int = 2048
    rows: int = 1_000_000

    def __post_init__(self) -> None:
        if not (0 < self.seconds <= LONGEST_S and self.memory_mb >= 128 and self.rows > 0):
            raise UsageError(
                f"a query's limits must be over 0 and up to {LONGEST_S} seconds, 128 MB or more, and a row or more"
            )

    def passed(self, limit: str) -> QueryError:
        cause = {
            "seconds": f"ran for more than {self.seconds:g} seconds",
            "memory_mb": f"needed more than {self.memory_mb:,} MB of memory",
            "rows": f"gave more than {self.rows:,} rows",
        }[limit]
        return QueryError(f"the query {cause} and was stopped; narrow it, or raise the limit")


DEFAULT_LIMITS = Limits()


def run_cypher(
    path: Path, query: str, parameters: Mapping[str, Any] | None = None, limits: Limits = DEFAULT_LIMITS
) -> "pd.DataFrame":
    """On a Ladybug file. A node or edge comes back as a dict of its properties and its `_label`."""
    request = _cypher_request(query, parameters or {})
    parts, distinct = mended(request["query"])
    return _run({"engine": "ladybug", "path": str(path), "parts": parts, "distinct": distinct, **request}, limits)


def run_on_neo4j(
    connection: Mapping[str, Any], query: str, parameters: Mapping[str, Any] | None, limits: Limits
) -> "pd.DataFrame":
    """For `Neo4j.run_guarded`. The password in `connection` travels through a pipe."""
    return _run({"engine": "neo4j", **connection, **_cypher_request(query, parameters or {})}, limits)


def run_sparql(
    snapshot: Path, query: str, parameters: Mapping[str, Any] | None = None, limits: Limits = DEFAULT_LIMITS
) -> "pd.DataFrame":
    """ASK gives one cell, `answer`; CONSTRUCT and DESCRIBE give `subject`, `predicate` and `object`.

    A parameter replaces the variable of its name. A `str` is a literal; for an IRI pass a `pyoxigraph.NamedNode`.
    """
    return _run(_sparql_request(snapshot, query, parameters or {}), limits)


def write_sparql(
    snapshot: Path, query: str, media_types: Mapping[str, str | None], dataset: Mapping[str, list[str]],
    limits: Limits = DEFAULT_LIMITS,
) -> tuple[str | None, bytes]:  # fmt: skip
    """The answer as a document, with its media type: that of `media_types` for "solutions", or for a "graph".

    `dataset` may list the IRIs of the `default_graph` and of the `named_graphs`.
    """
    request = _sparql_request(snapshot, query, {}) | {"media_types": media_types, "dataset": dataset}
    [[media_type, document]] = _run(request, limits).to_numpy().tolist()
    return media_type, document


def _sparql_request(snapshot: Path, query: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    from emile.kg import sparql_text
    from emile.ontology.prefixes import PREFIXES

    _check_values(query, {name: value for name, value in parameters.items() if isinstance(value, str)})
    text = sparql_text.checked(query.removeprefix("\ufeff"), parameters)
    twin = sparql_text.disarmed(text)
    return {"engine": "oxigraph", "path": str(snapshot), "query": text, "twin": twin, "prefixes": PREFIXES}


def _check_values(query: str, parameters: Mapping[str, Any]) -> None:
    if len(query) > LONGEST_QUERY:
        raise QueryError(f"the query is longer than {LONGEST_QUERY:,} characters; pass long values as parameters")
    try:
        json.dumps([query, parameters], ensure_ascii=False).encode()
    except UnicodeError as error:
        raise QueryError("the query or a parameter is not valid UTF-8") from error
    except (TypeError, ValueError) as error:
        raise QueryError(f"parameters must be texts, numbers, truth values, lists or maps: {error}") from error


def _cypher_request(query: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    _check_values(query, dict(parameters))
    text, names = cypher_text.checked(query.removeprefix("\ufeff"))
    if missing := names - parameters.keys():
        raise QueryError(f"the query needs a value for the parameter ${min(missing)}")
    return {"query": text, "parameters": {name: parameters[name] for name in names}}


def _run(request: dict[str, Any], limits: Limits) -> "pd.DataFrame":
    # -P keeps the worker's folder off the path, where our ladybug.py and neo4j.py would shadow the engines.
    command = [sys.executable, "-P", str(_WORKER)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("EMILE_")}
    passed: list[str] = []
    done = threading.Event()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as child:
        assert child.stdin and child.stdout
        watch = threading.Thread(target=_watch, args=(child, limits, done, passed))
        watch.start()
        try:
            with suppress(BrokenPipeError), child.stdin:
                child.stdin.write(json.dumps(request | asdict(limits)).encode())
            import pandas  # noqa: F401  (slow, so done while the child works)

            reply = child.stdout.read()
            child.wait()
        finally:
            done.set()
            watch.join()
            child.kill()
    if child.returncode:
        if passed:
            raise limits.passed(passed[0])
        raise QueryError(f"the engine crashed on this query (status {child.returncode}); the library is unharmed")
    outcome, content = pickle.loads(reply)
    if outcome == "limit":
        raise limits.passed(content)
    if outcome == "error":
        raise QueryError(content)
    return _frame(*content)


def _watch(child: "subprocess.Popen[bytes]", limits: Limits, done: threading.Event, passed: list[str]) -> None:
    deadline = time.monotonic() + limits.seconds
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(child.pid)
        while not passed and not done.wait(_POLL_S):
            if process.memory_info().rss > limits.memory_mb << 20:
                passed.append("memory_mb")
            elif time.monotonic() > deadline:
                passed.append("seconds")
    if passed:
        child.kill()


def _frame(names: list[str], rows: list[list[Any]]) -> "pd.DataFrame":
    import pandas as pd

    columns = {}
    for number in range(len(names)):
        cells = [row[number] for row in rows]
        # Left to itself, pandas would turn 1500 into 1500.0 and None into NaN beside a missing value.
        columns[number] = pd.Series(cells, dtype=object if None in cells else None)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(rows))).set_axis(names, axis="columns")
