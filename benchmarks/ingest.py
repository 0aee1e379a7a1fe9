"""Whole ingests at each effort against two baselines, on the same paintings of `val`, in one run.

    python -m benchmarks.ingest DATA [--count N] [--rows A B fast standard thorough]

A is one bare pass of the encoder, and B the architecture of the published pipeline. Each row is a process of its own,
from start to exit. It runs first on one picture, which warms the disk's cache and gives the cost of starting.
"""

import argparse
import csv
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

BASELINES, EFFORTS = ["A", "B"], ["fast", "standard", "thorough"]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float


def run(*arguments: object) -> Cost:
    """Of a Python process. This one imports nothing heavy, or its size would count toward the child's peak."""
    began = time.perf_counter()
    with TemporaryFile("w+") as log:
        process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak_mb)


def cost(row: str, pictures: Sequence[Path], library: Path) -> Cost:
    if row in BASELINES:
        return run("benchmarks.baselines", row, *pictures)
    return run("emile", "ingest", "--pixels-only", "--effort", row, "--library", library, *pictures)


def scores(data: Path, library: Path, labels: list[dict[str, str]]) -> dict[str, object]:
    claims, chosen = library.with_name("claims.csv"), library.with_name("labels.csv")
    run("emile", "export", "--format", "csv", "--library", library, "--output", claims)
    with chosen.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, labels[0])
        writer.writeheader()
        writer.writerows(labels)
    found = runpy.run_path(str(data / "tools" / "score.py"))["score"](claims, chosen)
    return {name: "" if value is None else value for name, value in found.items() if not isinstance(value, dict)}


def measure(data: Path, row: str, labels: list[dict[str, str]]) -> tuple[Cost, dict[str, object]]:
    pictures = [data / "paintings" / label["file"] for label in labels]
    with TemporaryDirectory() as folder:
        one, whole = cost(row, pictures[:1], Path(folder, "one")), cost(row, pictures, Path(folder, "whole"))
        return whole, {
            "pictures a second": f"{len(pictures) / whole.wall_s:.2f}",
            "wall seconds": f"{whole.wall_s:.1f}",
            "CPU seconds": f"{whole.cpu_s:.1f}",
            "  a picture": f"{whole.cpu_s / len(pictures):.3f}",
            "  for one picture alone": f"{one.cpu_s:.1f}",
            "  for each further one": f"{(whole.cpu_s - one.cpu_s) / (len(pictures) - 1):.3f}",
            "peak MB": f"{whole.peak_mb:.0f}",
            **(scores(data, Path(folder, "whole"), labels) if row in EFFORTS else {}),
        }


def main(data: Path, count: int | None, rows: Sequence[str]) -> None:
    with (data / "paintings" / "val.csv").open(encoding="utf-8-sig", newline="") as file:
        labels = sorted(csv.DictReader(file), key=lambda label: label["file"])[:count]  # the names are hashes
    costs, columns = {}, {}
    for row in rows:
        print(f"Timing {row}", file=sys.stderr)
        costs[row], columns[row] = measure(data, row, labels)
    for baseline in (row for row in BASELINES if row in rows):
        for row in rows:
            columns[row][f"CPU against {baseline}"] = f"{costs[row].cpu_s / costs[baseline].cpu_s:.2f}"
            columns[row][f"wall against {baseline}"] = f"{costs[row].wall_s / costs[baseline].wall_s:.2f}"
    print(f"{len(labels)} pictures, {os.cpu_count()} cores".ljust(28), *(f"{row:>9}" for row in rows))
    for name in max(columns.values(), key=len):
        print(name.ljust(28), *(f"{columns[row].get(name, ''):>9}" for row in rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, help="of pictures; by default all")
    parser.add_argument("--rows", nargs="+", choices=BASELINES + EFFORTS, default=BASELINES + EFFORTS)
    chosen = parser.parse_args()
    if chosen.count is not None and chosen.count < 2:
        parser.error("--count must be at least 2")
    main(chosen.data, chosen.count, chosen.rows)
