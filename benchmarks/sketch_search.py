"""How often a synthetic sketch of a work finds it, and how long a search takes among very many.

python -m benchmarks.sketch_search LIBRARY [PICTURES]

With PICTURES, it times a search in a made-up index of that many, made of the library's maps.
"""

import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.sketch_queries import METHODS, sketch
from emile import Library
from emile.extractors.sketches.line_maps import SIDE_PX, LineMaps
from emile.kg.pictures import picture_path
from emile.kg.sketch_index import sketch_index
from emile.kg.store import Store
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError

TEST_METHOD, *OTHER_METHODS = METHODS
# The method, the kind, and one in how many works is asked for.
TRIALS = [(TEST_METHOD, "full", 1), (TEST_METHOD, "sparse", 4), (TEST_METHOD, "motif", 4)]
TRIALS += [(method, "full", 10) for method in OTHER_METHODS]


def works_of(folder: Path) -> list[tuple[str, str, Path]]:
    with closing(Store(folder)) as store:
        rows = store.rows("SELECT artwork, picture FROM artwork_picture ORDER BY name")
        return [(artwork, picture, path) for artwork, picture in rows if (path := picture_path(store, picture))]


def hit_rates(folder: Path, pad: Path) -> pd.DataFrame:
    rows, works = [], works_of(folder)
    with Library(folder) as library:
        for method, kind, step in TRIALS:
            ranks = []
            for number, (artwork, _, path) in enumerate(works[::step]):
                sketch(decode(path).image, method, kind, np.random.default_rng(number)).save(pad)
                try:
                    found = list(library.search(sketch=pad, limit=10)["artwork"])
                except InputError:  # the method drew nothing, which counts as a miss
                    found = []
                ranks.append(found.index(artwork) if artwork in found else 10)
            rows.append((method, kind, len(ranks), len(works), np.mean(np.less(ranks, 1)), np.mean(np.less(ranks, 10))))
    return pd.DataFrame(rows, columns=["method", "kind", "sketches", "works", "first", "top_ten"]).round(3)


def timing(folder: Path, pad: Path, count: int) -> str:
    works, start = works_of(folder)[:200], time.process_time()
    maps = [LineMaps.of(decode(path, SIDE_PX).image) for *_, path in works]
    each_ms = 1000 * (time.process_time() - start) / len(works)
    sketch(decode(works[0][2]).image, TEST_METHOD, "full", np.random.default_rng(0)).save(pad)
    ids, many = [f"{number:064x}" for number in range(count)], pad.parent / "many"
    with closing(Store(many, create=True)) as store:
        with store.writing():
            store.insert("picture", [(id_, 800, 1000, "", "", "", "", "", 0) for id_ in ids])
            store.insert("artwork", [(id_, "", "", "", None, None, "", "[]", "{}", 0, 0, "", 0) for id_ in ids])
            store.insert("artwork_picture", [(id_, id_, 0, id_, id_, "", None, None) for id_ in ids])
        with sketch_index(store) as index:
            index.put((id_, maps[number % len(maps)]) for number, id_ in enumerate(ids))
    with Library(many) as library:
        start = time.process_time()
        library.search(sketch=pad)
        seconds = time.process_time() - start
    size_mb = sum(path.stat().st_size for path in (many / "index").glob("sketch*")) / 1e6
    return f"CPU time: {each_ms:.0f} ms to index a picture, {seconds:.1f} s to search {count:,} ({size_mb:,.0f} MB)"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        given = Path(sys.argv[1]), Path(scratch) / "pad.png"
        print(timing(*given, int(sys.argv[2])) if sys.argv[2:] else hit_rates(*given).to_string(index=False))
