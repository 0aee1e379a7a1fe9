"""Progress on stderr: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from typing import TYPE_CHECKING, Self

from emile.cli.output import say
from emile.ontology.errors import InputError
from emile.progress import Progress

if TYPE_CHECKING:
    from tqdm import tqdm

LOG_EVERY_S = 30


class Bar(Progress):
    def __init__(self) -> None:
        self.skipped = 0
        self._bar: tqdm | None = None
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def advance(self, task: str, done: int, total: int | None) -> None:
        if done == total:
            self._close()
        elif sys.stderr.isatty():
            from tqdm import tqdm

            if self._bar is None or self._bar.desc != task:
                self._close()
                self._bar = tqdm(desc=task, total=total, leave=False, unit="")
            self._bar.update(done - self._bar.n)
        elif time.monotonic() - self._logged >= LOG_EVERY_S:
            self._logged = time.monotonic()
            say(f"{task}: {done:,}" + (f" of {total:,}" if total else ""))

    def skip(self, error: InputError) -> None:
        self.skipped += 1
        self.note(f"Skipped {error}")

    def note(self, message: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        say(message)

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
