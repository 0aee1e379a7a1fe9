"""Times the commands and their Python calls in libraries of several sizes, against starting Python with pandas.

    python -m benchmarks.commands LIBRARY [--works 100 10000 100000] [--only show related ...]

The libraries are copies of the works of LIBRARY, which should be real ones. "First" is a whole command with no index on
disk, "again" the median of later ones, "after adding" the first one after an ingest of one picture, and "Python" a call
on an open `Library`. The whole RDF graph grows slow, so its index and export are timed up to `--rdf-up-to` works.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest import mock

from benchmarks.copies import resized
from benchmarks.stand_ins import paint
from emile import Library
from emile.kg.store import Store

RUNS = 3
SPARQL = "SELECT ?work WHERE { ?work emile:depicts icon:jerome } LIMIT 20"
CYPHER = "MATCH (a:Artwork)-[:DEPICTS]->(:Concept {id: 'jerome'}) RETURN a.title LIMIT 20"
CANDIDATES = "MATCH (a:Artwork)-[c:CLAIMS]->(:Concept {id: 'jerome'}) RETURN a.title, c.confidence LIMIT 20"
EVIDENCE = "SELECT ?work ?c WHERE { ?work emile:claims [ emile:concept icon:jerome ; emile:confidence ?c ] } LIMIT 20"
RDF = {"sparql evidence", "export turtle"}
LONG = {"export csv", "export turtle", "check", "duplicates"}  # they read every work, so one run says enough


class Job(NamedTuple):
    arguments: Sequence[str]
    call: Callable[[Library], object] | None = None


def jobs(work: str, other: str) -> dict[str, Job]:
    return {
        "show": Job(["show", work], lambda library: library.show(other).claims),
        "related": Job(["related", work], lambda library: library.related(other)),
        "search": Job(["search", "Our Lady and angel"], lambda library: library.search("Our Lady and angel")),
        "related by look": Job(["related", work, "--by", "look"], lambda library: library.related(other, by="look")),
        "caption": Job(["caption", work], lambda library: library.caption(other)),
        "concept": Job(["concept", "lily"], lambda library: library.concept("lily")),
        "status": Job(["status"], Library.status),
        "cypher": Job(["cypher", CYPHER], lambda library: library.cypher(CYPHER)),
        "cypher evidence": Job(["cypher", CANDIDATES], lambda library: library.cypher(CANDIDATES)),
        "queries": Job(["queries", "scene_counts"], lambda library: library.ask("scene_counts")),
        "path": Job(["path", work, other], lambda library: library.path(work, other)),
        "sparql": Job(["sparql", SPARQL], lambda library: library.sparql(SPARQL)),
        "sparql evidence": Job(["sparql", EVIDENCE], lambda library: library.sparql(EVIDENCE)),
        "search words": Job(["search", "a ship in a storm"], lambda library: library.search(f"a ship near {other}")),
        "report": Job(["report", work, "--output", "-"], lambda library: library.report(io.BytesIO(), other)),
        "review": Job(["review", "accept", work, "lily"], lambda library: library.review.accept(other, "lily")),
        "export csv": Job(["export", "--format", "csv"]),
        "export turtle": Job(["export", "--format", "turtle"]),
        "check": Job(["check"]),
        "duplicates": Job(["duplicates", "--least", "1"]),
    }


def seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def python(*arguments: str | Path) -> float:
    command = [sys.executable, *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))


def timings(folder: Path, names: Sequence[str]) -> Iterator[tuple[str, dict[str, float]]]:
    with closing(Store(folder)) as store:
        works = store.column("SELECT artwork FROM claim WHERE asserted AND kind = 'scene' GROUP BY 1 LIMIT 40")
    chosen = {name: job for name, job in jobs(works[0], works[1]).items() if name in names}

    def whole(*arguments: str | Path) -> float:
        return python("-m", "emile", *arguments, "--library", folder)

    shutil.rmtree(folder / "index", ignore_errors=True)
    found: dict[str, dict[str, float]] = {}
    for name, job in chosen.items():
        found[name] = {"first": whole(*job.arguments)}
        if name not in LONG:
            found[name]["again"] = median(whole(*job.arguments) for _ in range(RUNS))
            with Library(folder) as library:  # another work each time, since it keeps those that it has read
                calls = [jobs(works[0], other)[name].call for other in works[1 : 2 * RUNS]]
                found[name]["Python"] = median(seconds(lambda c=call: c and c(library)) for call in calls)
    with tempfile.TemporaryDirectory() as scratch:
        picture = paint(Path(scratch) / "new.png", 0)
        found["ingest one"] = {"first": whole("ingest", picture)}
        for name in chosen.keys() - LONG:
            found[name]["after adding"] = whole(*chosen[name].arguments)
        found["remove"] = {"first": whole("remove", picture)}
    yield from found.items()


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--works", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=list(jobs("", "")), default=list(jobs("", "")), metavar="NAME")
    parser.add_argument("--rdf-up-to", type=int, default=10_000)
    options = parser.parse_args(arguments)
    os.environ.pop("EMILE_NEO4J_URI", None)
    bare = median(python("-c", "import pandas") for _ in range(RUNS))
    helped = median(python("-m", "emile", "--help") for _ in range(RUNS))
    print(f"Starting Python with pandas: {bare:.2f} s. --help: {helped:.2f} s, {helped / bare:.1f} times that")
    for works, folder in [(works, resized(options.library, works)) for works in options.works]:
        print(f"{works:,} works", flush=True)
        names = [name for name in options.only if name not in RDF or works <= options.rdf_up_to]
        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, EMILE_CACHE=cache):  # no word is known
            found = list(timings(folder, names))
        for name, times in found:
            cells = ", ".join(f"{when} {time:.3f} s" for when, time in times.items())
            print(f"  {name}: {cells}; {times.get('again', times['first']) / bare:.1f} times the start", flush=True)


if __name__ == "__main__":
    main()
