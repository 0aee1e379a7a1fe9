"""Links between works: the most closely related ones, and the chain of symbols from one work to another."""

import heapq
import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from emile.kg.engine import Cypher
from emile.kg.postings import SOURCES, Postings
from emile.kg.workbench import Workbench
from emile.ontology.english import listed
from emile.ontology.errors import UsageError
from emile.ontology.values import Kind
from emile.ontology.vocabulary import Vocabulary
from emile.queries.files import query_text
from emile.queries.limits import checked_limit

BY = ("symbols", "figure", "scene", "pose")
SPARE = 4  # works on a shortlist beyond those asked for: the work itself, and near ties that rounding may swap
SURE, LIKELY, WORTH_NAMING = 0.8, 0.5, 0.05  # the chance that both works show a scene, figure or pose

_EVERY_WORK = "MATCH (c)<-[theirs:CLAIMS]-(b:Artwork)"
_VERBS = {Kind.SCENE: "show the scene", Kind.FIGURE: "depict", Kind.POSE: "show someone"}


@cache
def blend() -> Mapping[str, float]:
    """The weights that `related.cypher` takes."""
    return {name: float(weight) for name, weight in json.loads(query_text("linking.json"))["weights"].items()}


def lists(vocabulary: Vocabulary) -> dict[str, list[str]]:
    """What the queries take from the vocabulary."""
    families = vocabulary.families
    return {"groupings": sorted(vocabulary.groupings), "bodily": [*families.bodily], "lesser": [*families.backdrop]}


def related(
    graph: Cypher,
    vocabulary: Vocabulary,
    artwork: str,
    by: str = "symbols",
    limit: int = 10,
    weights: Mapping[str, float] | None = None,
    among: Sequence[str] | None = None,
) -> pd.DataFrame:
    """`artwork, file, title, score, shared, reasons`, best first. `weights` replaces those of `linking.json`.

    `shared` lists the concepts of both works, the weightiest first. Kindred symbols are only in `reasons`.
    With `among`, only those works are ranked, and the graph need hold no others.
    """
    text, parameters = _query(vocabulary, artwork, by, weights or blend())
    if among is not None:
        text = text.replace(f"{_EVERY_WORK}\nWHERE ", f"{_EVERY_WORK}\nWHERE b.id IN $among AND ")
        parameters["among"] = [artwork, *among]  # Ladybug cannot type an empty list
    found = graph.run(text, parameters | {"limit": checked_limit(limit)})
    ties = [_worth_naming(shared, vocabulary) for shared in found["shared"]]
    return found.assign(
        shared=pd.Series([[t["concept"] for t in its if not t.get("through")] for its in ties], dtype=object),
        reasons=pd.Series([_reasons(its, vocabulary) for its in ties], dtype=object),
    )


def quickly_related(
    bench: Workbench, postings: Postings, vocabulary: Vocabulary, artwork: str, by: str = "symbols", limit: int = 10,
    server: Cypher | None = None,
) -> pd.DataFrame:  # fmt: skip
    """The rows of `related`, which runs on a shortlist alone: on the server if there is one, or else on the bench."""
    best = _shortlist(bench.for_linking([artwork]), postings, vocabulary, artwork, by, limit)
    return related(server or bench.for_linking(best), vocabulary, artwork, by, limit, among=best)


def _shortlist(
    graph: Cypher, postings: Postings, vocabulary: Vocabulary, artwork: str, by: str, limit: int
) -> list[str]:
    """The works that `related` would rank first. The graph need hold only `artwork`.

    The query's first half says how hard each concept pulls. Its second half, over every work, is this sum.
    """
    text, parameters = _query(vocabulary, artwork, by, blend())
    seen = "seen" if by == "symbols" else "1 AS seen"
    cues = graph.run(f"{text.partition(_EVERY_WORK)[0]} RETURN c.id AS concept, pull, {seen}", parameters)
    scores, linked = np.zeros(len(postings.ids)), np.zeros(len(postings.ids), bool)
    for concept, pull, is_seen in cues.to_numpy().tolist():
        theirs = postings.of(concept)
        counted = theirs.asserted if vocabulary[concept].kind == Kind.SYMBOL else theirs.confidence >= blend()["least"]
        scores[theirs.works[counted]] += pull * theirs.confidence[counted]
        if is_seen:
            pictured = by != "symbols" or theirs.source != SOURCES.index("catalogue")
            linked[theirs.works[counted & pictured]] = True
    # What every work shows has no rarity, so a link may score 0.
    best = postings.best(np.where(linked, 1 + scores.round(6), 0), checked_limit(limit) + SPARE)
    return [postings.ids[number] for number in best]


def _query(vocabulary: Vocabulary, artwork: str, by: str, weights: Mapping[str, float]) -> tuple[str, dict[str, Any]]:
    if by not in BY:
        raise UsageError(f"cannot link by {by!r}; choose one of {', '.join(BY)}")
    parameters = {"artwork": artwork, **lists(vocabulary)}
    if by == "symbols":
        return query_text("related.cypher"), {**parameters, **weights}
    return query_text("related_by.cypher"), {**parameters, "kind": by, "least": weights["least"]}


def _worth_naming(shared: Iterable[Mapping[str, Any]], vocabulary: Vocabulary) -> list[Mapping[str, Any]]:
    ties = sorted(shared, key=lambda tie: (-round(tie["worth"], 9), tie["concept"]))
    named = [t for t in ties if t["chance"] >= WORTH_NAMING or vocabulary[t["concept"]].kind == Kind.SYMBOL]
    return named or ties[:1]


def _reasons(ties: Sequence[Mapping[str, Any]], vocabulary: Vocabulary) -> str:
    """Such as "Both show lily and dove; both probably show the scene Annunciation"."""
    clauses: dict[str, list[str]] = {"both show": []}
    kindred = []
    for tie in ties:
        concept = vocabulary[tie["concept"]]
        if tie.get("through"):
            kindred.append(f"its {concept.label} to this work's {vocabulary[tie['through']].label}")
        elif concept.kind == Kind.SYMBOL:
            clauses.setdefault("both show" if tie["seen"] else "by the catalogue, both show", []).append(concept.label)
        else:
            hedge = "" if tie["chance"] >= SURE else "probably " if tie["chance"] >= LIKELY else "may "
            clauses.setdefault(f"both {hedge}{_VERBS[concept.kind]}", []).append(concept.label)
    clauses["texts join"] = kindred[:2]
    sentence = "; ".join(f"{opening} {listed(labels)}" for opening, labels in clauses.items() if labels)
    return f"{sentence[0].upper()}{sentence[1:]}."


def path(graph: Cypher, vocabulary: Vocabulary, start: str, end: str) -> pd.DataFrame:
    """`step, artwork, file, title, symbol, reasons` from `start` to `end`, or no rows if no chain joins them.

    `symbol` is the one that a work shares with the work before it.
    """
    symbols = [] if start == end else _cheapest_symbols(graph, vocabulary, start, end)
    if symbols is None:
        return pd.DataFrame(columns=["step", "artwork", "file", "title", "symbol", "reasons"])
    bridges = [
        graph.run(query_text("bridge.cypher"), {"symbol": one, "other": other})["artwork"].item()
        for one, other in pairwise(symbols)
    ]
    named = "MATCH (a:Artwork {id: $artwork}) RETURN a.id AS artwork, a.file AS file, a.title AS title"
    works = [graph.run(named, {"artwork": id_}) for id_ in dict.fromkeys([start, *bridges, end])]
    reasons = [f"Shares {vocabulary[symbol].label} with the work before." for symbol in symbols]
    chain = pd.concat(works, ignore_index=True).assign(symbol=["", *symbols], reasons=["", *reasons])
    return chain.reset_index(names="step")


def _cheapest_symbols(graph: Cypher, vocabulary: Vocabulary, start: str, end: str) -> list[str] | None:
    """Dijkstra's search over the symbols, which are few, instead of over the works."""

    def costs(query: str, **parameters: str) -> dict[str, float]:
        rows = graph.run(query_text(query), parameters).to_numpy().tolist()
        return {symbol: _step_cost(rarity, family in vocabulary.families.backdrop) for symbol, rarity, family in rows}

    goals = costs("symbols_of.cypher", artwork=end)
    if not goals:
        return None
    last_step = min(goals.values())
    done: set[str] = set()
    queue: list[tuple[float, float, list[str]]] = []
    spent, chain, steps = 0.0, list[str](), costs("symbols_of.cypher", artwork=start)
    while True:
        for symbol in steps.keys() - done:
            # Counting the last step in advance spares most symbols their query.
            cost = spent + steps[symbol]
            heapq.heappush(queue, (cost if symbol in goals else cost + last_step, cost, [*chain, symbol]))
        while queue and queue[0][2][-1] in done:
            heapq.heappop(queue)
        if not queue:
            return None
        _, spent, chain = heapq.heappop(queue)
        if chain[-1] in goals:
            return chain
        done.add(chain[-1])
        steps = costs("symbols_beside.cypher", symbol=chain[-1])


def _step_cost(rarity: float, backdrop: bool) -> float:
    """Two steps through rare symbols tell more than one through a halo, and less than one through a lily."""
    telling = rarity * (blend()["backdrop"] if backdrop else 1)
    return 1 + 2 / max(telling, 0.01)
