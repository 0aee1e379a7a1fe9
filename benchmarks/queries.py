"""Times scoring and linking in large libraries, against rdflib, and a sync to Neo4j.

    python -m benchmarks.queries [--works 10000 100000] [--no-rdflib]

The first size is the one for rdflib, and for Neo4j if EMILE_NEO4J_URI names an empty database. The made-up libraries
stay in the cache folder, so only the first run builds them.
"""

import argparse
import re
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

import pandas as pd
import pyoxigraph
import rdflib
from rdflib.plugins.sparql import CUSTOM_EVALS, algebra
from rdflib.plugins.sparql.evaluate import evalBGP

from benchmarks.copies import multiply
from benchmarks.synthetic import fill
from emile.kg.cypher_index import CypherIndex
from emile.kg.engine import Cypher
from emile.kg.neo4j import Neo4j
from emile.kg.postings import postings
from emile.kg.rdf import Mapping, all_ids
from emile.kg.store import Store
from emile.kg.workbench import Workbench
from emile.ontology.folders import cache_folder
from emile.ontology.knowledge import Knowledge
from emile.ontology.prefixes import PREFIXES
from emile.ontology.skos import scoring_quads, vocabulary_quads
from emile.ontology.triples import below, term
from emile.ontology.values import Kind
from emile.queries.files import query_text
from emile.queries.linking import blend, path, quickly_related
from emile.queries.scoring import terms
from emile.queries.sparql import Sparql

# Retraining changes the real version, and with it every index. The cached ones keep their first weights.
VERSION = "benchmark"
SCORED = 2000  # works; a larger library is copies of them
ASKED = 40  # works for which each query is timed
ASKED_OF_RDFLIB = 3
SCENES, RELATED, PATH = "one work's scenes", "ten related works", "a path between two works"
TARGETS_MS = {SCENES: 10, RELATED: 100}
TIMES_RDFLIB, SYNCED_A_SECOND = 20, 500


class Timing(NamedTuple):
    """In milliseconds."""

    median: float
    slowest: float
    median_cpu: float  # of this process, on all cores

    def __str__(self) -> str:
        return f"median {self.median:.1f} ms (CPU {self.median_cpu:.1f}), slowest {self.slowest:.1f}"


class Rdflib(Sparql):
    """The SPARQL twins on rdflib, in memory.

    The whole graph has about 900 triples a work. rdflib gets only those that can bear on these works' answers, which
    makes its task easier than Ladybug's. It also matches patterns in their written order: in the order that it would
    choose, it forms cross products and takes minutes on 60 works.
    """

    def __init__(self, store: Store, knowledge: Knowledge, asked: Sequence[str]) -> None:
        self._mapping = Mapping(store, knowledge)
        names = re.findall(r"emile:\w+", query_text("terms.rq") + query_text("related.rq"))
        used = set(map(term, names))
        with store.reading():
            triples = (quad.triple for quad in self._quads(asked) if quad.predicate in used)
            data = pyoxigraph.serialize(triples, format=pyoxigraph.RdfFormat.N_TRIPLES)
        self.triples = rdflib.Graph().parse(data=data, format="nt")

    def _quads(self, asked: Sequence[str]) -> Iterator[pyoxigraph.Quad]:
        mapping, store = self._mapping, self._mapping.store
        yield from vocabulary_quads(mapping.knowledge.vocabulary)
        yield from scoring_quads(mapping.knowledge)
        yield from mapping.rarity_quads()
        for id_ in all_ids(store):
            if id_ in asked:
                yield from mapping.artwork_quads(id_)
                for picture in store.column("SELECT picture FROM artwork_picture WHERE artwork = ?", id_):
                    yield from mapping.picture_quads(picture)
                continue
            weak = store.column(
                "SELECT concept FROM claim WHERE artwork = ? AND NOT asserted AND (kind = 'symbol' OR confidence < ?)",
                *(id_, blend()["least"]),
            )
            idle = {below(mapping.node("artwork", id_), "claim", concept) for concept in weak}
            yield from (q for q in mapping.artwork_quads(id_) if q.subject not in idle and q.object not in idle)

    def _rows(self, query: str, numbers: list[str]) -> pd.DataFrame:
        with patch.object(algebra, "reorderTriples", list), patch.dict(CUSTOM_EVALS, in_order=_in_written_order):
            result: Any = self.triples.query(query, initNs=PREFIXES)
            rows = pd.DataFrame([list(map(str, row)) for row in result], columns=list(map(str, result.vars)))
        return rows.astype(dict.fromkeys(numbers, float))


def _in_written_order(context: Any, part: Any) -> Any:
    if part.name != "BGP":
        raise NotImplementedError  # rdflib's way to decline
    return evalBGP(context, part.triples)


def library(knowledge: Knowledge, works: int) -> Store:
    """Past `SCORED`, the size is rounded down to a multiple of it."""
    folder = cache_folder("benchmarks") / f"{works}-works"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        if works > SCORED:
            with closing(library(knowledge, SCORED)) as scored:
                original = scored.folder
            shutil.copytree(original, draft, ignore=shutil.ignore_patterns("index"))
        with closing(Store(draft, create=True)) as store:
            if works > SCORED:
                multiply(store, works // SCORED)
            else:
                fill(store, knowledge, works)
        draft.rename(folder)
    return Store(folder)


def timed(query: Callable[[str], object], artworks: Sequence[str]) -> Timing:
    """The first work only warms the engine."""
    query(artworks[0])
    wall, cpu = [], []
    for artwork in artworks[1:]:
        began = time.perf_counter(), time.process_time()
        query(artwork)
        wall.append(1000 * (time.perf_counter() - began[0]))
        cpu.append(1000 * (time.process_time() - began[1]))
    return Timing(median(wall), max(wall), median(cpu))


def cypher_queries(store: Store, graph: Cypher, knowledge: Knowledge, far: str) -> dict[str, Callable[[str], object]]:
    claims, server = postings(store), graph if isinstance(graph, Neo4j) else None
    bench = Workbench(store, knowledge, claims.rarity)
    return {
        SCENES: lambda artwork: terms(graph, Kind.SCENE, artwork),
        RELATED: lambda artwork: quickly_related(bench, claims, knowledge.vocabulary, artwork, server=server),
        PATH: lambda artwork: path(graph, knowledge.vocabulary, artwork, far),
    }


def time_engine(name: str, store: Store, graph: Cypher, knowledge: Knowledge, asked: Sequence[str]) -> None:
    for what, query in cypher_queries(store, graph, knowledge, asked[0]).items():
        timing, target = timed(query, asked), TARGETS_MS.get(what)
        against = f"; {timing.median / target:.2f} of the {target} ms allowed" if target else ""
        print(f"  {name}, {what}: {timing}{against}", flush=True)


def race_rdflib(store: Store, graph: Cypher, knowledge: Knowledge, asked: Sequence[str]) -> None:
    """Both sides answer for the same works."""
    rival, ours = Rdflib(store, knowledge, asked), cypher_queries(store, graph, knowledge, asked[0])
    print(f"  rdflib holds only the {len(rival.triples):,} triples that its two queries need")
    for what, query in ((SCENES, lambda artwork: rival.terms(Kind.SCENE, artwork)), (RELATED, rival.related)):
        slow, quick = timed(query, asked), timed(ours[what], asked)
        print(
            f"  rdflib, {what}: {slow}; Ladybug is {slow.median / quick.median:.0f} times faster "
            f"({slow.median_cpu / quick.median_cpu:.0f} by CPU; {TIMES_RDFLIB} wanted)",
            flush=True,
        )


def time_neo4j(server: Neo4j, store: Store, knowledge: Knowledge, asked: Sequence[str]) -> None:
    began = time.perf_counter()
    written = server.sync(store, knowledge).artworks
    rate = written / (time.perf_counter() - began)
    if written:
        print(
            f"  Neo4j, sync: {rate:.0f} artworks a second; {rate / SYNCED_A_SECOND:.2f} of the {SYNCED_A_SECOND} wanted"
        )
    else:
        print("  Neo4j holds this library already; time a sync on an empty database")
    time_engine("Neo4j", store, server, knowledge, asked)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--works", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--no-rdflib", action="store_true")
    options, knowledge = parser.parse_args(arguments), replace(Knowledge.load(), version=VERSION)
    for works in options.works:
        with closing(library(knowledge, works)) as store, closing(CypherIndex(store)) as index:
            ids, graph = list(all_ids(store)), index.engine(knowledge)
            asked = ids[:: len(ids) // ASKED + 1]
            print(f"{len(ids):,} works")
            time_engine("Ladybug", store, graph, knowledge, asked)
            if works != options.works[0]:
                continue
            if not options.no_rdflib:
                race_rdflib(store, graph, knowledge, asked[: ASKED_OF_RDFLIB + 1])
            if server := Neo4j.from_environment():
                with closing(server):
                    time_neo4j(server, store, knowledge, asked)


if __name__ == "__main__":
    main()
