"""The time and memory of each export.

    python -m benchmarks.exports LIBRARY [WORKS]

With WORKS, the library's works are copied until there are so many. Each format runs in a process of its own.
"""

import os
import resource
import sys
import time
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from benchmarks.copies import resized
from emile.kg.exports import FORMATS, export
from emile.shelf import Shelf


def measure(folder: Path, format: str) -> tuple[str, float, int]:
    with closing(Shelf(folder)) as shelf, Path(os.devnull).open("wb") as out:
        knowledge, start = shelf.knowledge, time.process_time()
        export(shelf.store, knowledge, format, out)
        each_ms = 1000 * (time.process_time() - start) / shelf.store.value("SELECT count(*) FROM artwork")
    return format, round(each_ms, 2), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main(library: Path, works: int | None) -> None:
    folder = resized(library, works) if works else library
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = pool.starmap(measure, [(folder, format) for format in FORMATS], chunksize=1)
    print(pd.DataFrame(rows, columns=["format", "CPU ms a work", "peak MB"]).to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None)
