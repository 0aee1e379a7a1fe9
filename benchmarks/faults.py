"""Kills an ingest at random moments, and checks after each that the library is whole and can be finished.

    python -m benchmarks.faults [KILLS]

It uses a tiny untrained encoder at the fast effort. Each ingest is forked from a process that has imported PyTorch,
so that the kills fall in the work and not in the imports.
"""

import csv
import multiprocessing
import os
import random
import resource
import signal
import sqlite3
import sys
import time
import zipfile
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.stand_ins import paint, tiny_encoder
from emile import Library

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["emile.cli", "emile.extractors.looking", "emile.queries.concluding", "transformers.models.siglip.modeling_siglip"]
)
_CONTENT = {
    "artwork": "id, title, minted, knowledge",
    "artwork_picture": "*",
    "picture": "id, width, height, knowledge",
    "file": "location, picture",
    "listing": "*",
    "statement": "*",
    "skipped": "*",
}
# A picture's scores move in their last digits with the pictures that share its batch.
_COUNTED = {"observation": "picture", "embedding": "picture"}


class Command:
    """The command line, running in a process of its own. `largest_file` stands in for a full disk."""

    def __init__(self, *arguments: object, largest_file: int = resource.RLIM_INFINITY) -> None:
        self._messages, theirs = _FORKS.Pipe(duplex=False)
        self.process = _FORKS.Process(
            target=_run, args=(list(map(str, arguments)), dict(os.environ), largest_file, theirs)
        )
        self.process.start()
        theirs.close()

    def send(self, number: signal.Signals) -> None:
        if self.process.is_alive() and self.process.pid:
            os.kill(self.process.pid, number)

    def wait(self) -> tuple[int | None, str]:
        """The exit status and the messages."""
        with self._messages, os.fdopen(self._messages.fileno(), closefd=False) as messages:
            text = messages.read()
        self.process.join()
        return self.process.exitcode, text


def _run(arguments: list[str], environment: dict[str, str], largest_file: int, messages: Any) -> None:
    from emile.cli import main

    os.environ.update(environment)
    multiprocessing.set_start_method("fork", force=True)  # as in the command itself; a kill then leaks no semaphore
    os.dup2(messages.fileno(), sys.stderr.fileno())
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    sys.argv[1:] = arguments
    main()


def write_collection(folder: Path, pictures: int) -> list[Path]:
    """Loose files, a catalogue that takes half of them over and adds works with no picture, a zip and a bad file."""
    paths = [paint(folder / "loose" / f"{number:04}.png", number) for number in range(pictures)]
    (folder / "loose" / "empty.jpg").touch()
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        for path in paths[-pictures // 4 :]:
            archive.write(path, path.name)
            path.unlink()
    with (folder / "catalogue.csv").open("w", newline="") as file:
        rows = [
            (n, f"loose/{path.name}" * (n % 2 == 0), "The Annunciation")
            for n, path in enumerate(paths[: pictures // 2])
        ]
        csv.writer(file).writerows([("id", "file", "title"), *rows])
    return [folder / "loose", folder / "catalogue.csv", folder / "more.zip"]


def content(folder: Path) -> dict[str, Any]:
    """What two libraries of the same sources must share."""
    with closing(sqlite3.connect(folder / "library.sqlite")) as sql:
        return {
            table: Counter(sql.execute(f"SELECT {columns} FROM {table}"))
            for table, columns in (_CONTENT | _COUNTED | {"claim": "DISTINCT artwork"}).items()
        }


def flaws(folder: Path) -> list[str]:
    """What `check` finds, and any work that is there without its claims."""
    with Library(folder) as library, closing(sqlite3.connect(folder / "library.sqlite")) as sql:
        found = library.check()["problem"].tolist()
        half_made = sql.execute(
            "SELECT id FROM artwork WHERE knowledge = '' UNION "
            "SELECT artwork FROM artwork_picture WHERE artwork NOT IN (SELECT artwork FROM claim)"
        )
        return found + [f"{id_} is half made" for (id_,) in half_made]


def kill_at_random(folder: Path, arguments: Sequence[object], kills: int, seed: int = 0) -> Counter[str]:
    """An ingest is killed again and again until one finishes; then a new library is begun."""
    chance, tally = random.Random(seed), Counter[str]()
    Command(*arguments, "--library", folder / "warm").wait()
    began = time.perf_counter()
    Command(*arguments, "--library", folder / "undisturbed").wait()
    whole_s, expected = time.perf_counter() - began, content(folder / "undisturbed")
    while tally["kills"] < kills or tally["unfinished"]:
        library = folder / f"library-{tally['libraries finished']}"
        command = Command(*arguments, "--library", library)
        if tally["kills"] < kills:
            command.process.join(chance.uniform(0, 0.7 * whole_s))
            command.send(signal.SIGKILL)
        status, messages = command.wait()
        killed = tally["unfinished"] = status == -signal.SIGKILL
        tally["kills" if killed else "libraries finished"] += 1
        if not (killed or ("Artworks: " in messages and content(library) == expected)):
            tally[f"FAILED: {library.name} ended differently: {messages}"] += 1
        if (library / "library.sqlite").exists():
            tally.update(f"FAILED: {flaw}" for flaw in flaws(library))
            tally["kills after the first transaction"] += killed and bool(content(library)["artwork"])
    return +tally


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        os.environ["EMILE_CACHE"] = str(root / "cache")
        options = "--effort", "fast", "--encoder", tiny_encoder(root / "encoder")
        found = kill_at_random(root, ["ingest", *write_collection(root, 200), *options], int([*sys.argv, 50][1]))
    print(*(f"{what}: {count}" for what, count in found.items()), sep="\n")
    sys.exit(any(what.startswith("FAILED") for what in found))
