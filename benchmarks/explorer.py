"""Times each page of the explorer in a large library, through `emile serve`, and then many clients at once.

    python -m benchmarks.explorer SEED [--works 100000] [--requests 40] [--clients 20]

SEED is a library of real works. The large one is made of copies of them, and stays in the cache folder.
"""

import argparse
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil

from benchmarks.commands import CYPHER, SPARQL, seconds
from benchmarks.copies import resized
from benchmarks.stand_ins import paint
from emile.kg.store import Store
from emile.web.views.cards import address, artwork_url

TARGET_MS = 200
CHANGES = 3  # made while the clients are at it

Pages = dict[str, Callable[[], str]]


@contextmanager
def serving(folder: Path, **options: object) -> Iterator[tuple[str, int]]:
    """The address of a server, and its process id."""
    command = [sys.executable, "-m", "emile", "serve", "--port", "0", "--library", str(folder)]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as server,
        ThreadPoolExecutor() as pool,
    ):
        try:
            said = ""
            while not (found := re.search(r"http://\S+?(?=/)", said)):
                said += (line := server.stderr.readline())
                if not line:
                    raise RuntimeError(f"the server did not start: {said}")
            pool.submit(sys.stderr.writelines, server.stderr)
            yield found[0], server.pid
        finally:
            server.terminate()


def pages(folder: Path) -> Pages:
    """Each gives another address of its page. A concept is asked for as often as works show it."""
    chance = random.Random(0)
    with closing(Store(folder)) as store:
        works = store.rows("SELECT id, title, artist FROM artwork ORDER BY rowid LIMIT 2000")
        claimed = "SELECT concept FROM claim WHERE artwork = ? AND asserted AND kind = ?"
        concepts = {
            kind: [concept for id_, *_ in works for concept in store.column(claimed, id_, kind)]
            for kind in ("figure", "scene", "symbol")
        }
        ids = store.column("SELECT id FROM artwork")
    words, artists = [word for work in works for word in work[1].split()], [work[2] for work in works if work[2]]
    orders = ["best", "date", "title", "artist", "newest"]

    def concept(*kinds: str) -> str:
        return chance.choice(concepts[chance.choice(kinds or list(concepts))])

    return {
        "collection": lambda: address("/", sort=chance.choice(orders), page=chance.randint(1, 1000)),
        "filtered": lambda: address("/", concept=[concept(), concept()], century=chance.randint(14, 17)),
        "by artist": lambda: address("/", artist=chance.choice(artists)),
        "search by name": lambda: address("/", q=f"{concept('figure')} and {concept('symbol')}"),
        "search of titles": lambda: address("/", q=re.sub(r"\d", "", chance.choice(words))),
        "artwork": lambda: artwork_url(chance.choice(ids)),
        "its related works": lambda: artwork_url(chance.choice(ids)).replace("artworks", "related", 1),
        "index of concepts": lambda: address("/concepts", kind=chance.choice(list(concepts))),
        "concept": lambda: f"/concepts/{concept()}",
        "graph": lambda: "/graph",
        "graph, from a work": lambda: address("/api/graph", artwork=chance.choice(ids)),
        "graph, from a symbol": lambda: address("/api/graph", symbol=concept("symbol")),
        "review": lambda: address("/review", kind=chance.choice(["", "symbol"]), skip=chance.randint(0, 500)),
        "query editor": lambda: "/query",
    }


def timed(client: httpx.Client, server: psutil.Process, url: str) -> tuple[float, float]:
    """Milliseconds on the clock, and of the server's CPU."""
    cpu, start = sum(server.cpu_times()[:2]), time.perf_counter()
    client.get(url).raise_for_status()
    return 1000 * (time.perf_counter() - start), 1000 * (sum(server.cpu_times()[:2]) - cpu)


def calls(client: httpx.Client, scratch: Path) -> Iterator[tuple[str, float, float]]:
    """Those that run an engine or a model: the milliseconds of the first, and the median of later ones."""
    picture = {"picture": paint(scratch / "new.png", 0).read_bytes()}
    every = {
        "SPARQL": partial(client.get, "/sparql", params={"query": SPARQL}),
        "Cypher": partial(client.post, "/api/query", json={"language": "cypher", "query": CYPHER}),
        "named question": partial(client.post, "/api/questions/scene_counts"),
        "search by look": lambda: client.get(address("/api/artworks", q=f"a ship, {time.time()}", look=True)),
        "analyse": partial(client.post, "/api/analyse", files=picture),
    }
    for name, call in every.items():
        first, *later = (1000 * seconds(lambda call=call: call().raise_for_status()) for _ in range(4))
        yield name, first, float(np.median(later))


def change(client: httpx.Client) -> None:
    """As each batch of an ingest does, this puts all that the server holds out of date. It leaves no decision."""
    [asked] = client.get("/api/review?limit=1").json()["questions"]
    decision = {"artwork": asked["work"]["id"], "concept": asked["concept"]["id"], "verdict": "accept"}
    [made] = client.post("/api/decisions", json=decision).raise_for_status().json()
    client.delete(f"/api/decisions/{made['number']}").raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=Path)
    parser.add_argument("--works", type=int, default=100_000)
    parser.add_argument("--requests", type=int, default=40, help="for each page")
    parser.add_argument("--clients", type=int, default=20)
    asked = parser.parse_args()
    folder = resized(asked.seed, asked.works)
    every, start = pages(folder), time.perf_counter()
    with serving(folder) as (place, pid), httpx.Client(base_url=place, timeout=600, trust_env=False) as client:
        server = psutil.Process(pid)
        print(f"{asked.works:,} works; ready in {time.perf_counter() - start:.1f} s; target {TARGET_MS} ms")
        print(" " * 22 + "".join(f"{name:>12}" for name in ("median", "95%", "95% CPU", "after write", "its CPU")))
        for name, url in every.items():
            clock, cpu = np.array([timed(client, server, url()) for _ in range(asked.requests)]).T
            change(client)
            late = timed(client, server, url())
            figures = np.median(clock), np.percentile(clock, 95), np.percentile(cpu, 95), *late
            print(f"{name:22}" + "".join(f"{figure:12.0f}" for figure in figures))
        visits = [
            [url() for url in random.Random(n).sample([*every.values()], len(every))] for n in range(asked.clients)
        ]
        start = time.perf_counter()
        with ThreadPoolExecutor(asked.clients) as pool:
            running = [pool.submit(lambda urls: [client.get(url).status_code for url in urls], its) for its in visits]
            for _ in range(CHANGES):
                change(client)
            statuses = Counter(status for visit in running for status in visit.result())
        print(
            f"{asked.clients} clients at once, during {2 * CHANGES} writes: statuses {dict(statuses)}, "
            f"{statuses.total() / (time.perf_counter() - start):.0f} pages a second; "
            f"{server.memory_info().rss >> 20} MB"
        )
        with TemporaryDirectory() as scratch:
            for name, first, again in calls(client, Path(scratch)):
                print(f"{name}: first {first:.0f} ms, again {again:.0f} ms")


if __name__ == "__main__":
    main()
