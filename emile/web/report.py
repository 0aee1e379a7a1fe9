"""Chosen works, each with its reading, as one HTML file that needs nothing else."""

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from markupsafe import Markup

from emile.explanation import Explanation
from emile.kg.findings import get_seen
from emile.kg.store import Store
from emile.ontology.errors import UsageError
from emile.ontology.values import Box, Concept, Kind
from emile.ontology.vocabulary import Vocabulary
from emile.progress import Progress
from emile.web.images import embedded
from emile.web.templating import FONTS, STATIC, TEMPLATES
from emile.web.views.cards import Card, cards
from emile.web.views.lesson import Lesson, Teacher
from emile.web.views.plates import best_sightings

MOST_WORKS = 500  # at up to a megabyte each
MOST_SHARED, MOST_DETAILS = 8, 12  # symbols, and details of each


def write_report(
    out: BinaryIO, store: Store, vocabulary: Vocabulary, ids: Sequence[str], show: Callable[[str], Explanation],
    title: str, progress: Progress,
) -> None:  # fmt: skip
    """Only one work's pictures are in memory at a time."""
    works, source = cards(store, vocabulary, list(dict.fromkeys(ids))), embedded(store)
    if not 1 <= len(works) <= MOST_WORKS:
        raise UsageError(f"a report holds from 1 to {MOST_WORKS} works, not {len(works):,}")

    def lessons() -> Iterator[Lesson]:
        for done, work in enumerate(works):
            progress.advance("Writing", done, len(works))
            lesson = Teacher(show(work.id), source).lesson()
            for plate in (plate for plate in lesson.plates if plate.lost):
                progress.note(f"{plate.name} has moved or changed; ingest the folder that now holds it.")
            yield lesson
        progress.advance("Writing", len(works), len(works))

    script = re.sub(r"(?m)^import .*$", "", _joined("zoom.js", "viewer.js", "report.js"))
    style = re.sub(r'/fonts/(\w+)/([^"]+)', _font, _joined("fonts.css", "base.css", "lesson.css"))
    TEMPLATES.get_template("report.html").stream(
        title=title.strip() or (works[0].title if len(works) == 1 else f"{len(works)} works, read by Emile"),
        contents=[(work, work.picture and source(work.picture, "small")) for work in works],
        shared=[
            (symbol, [(number, source(picture, box)) for number, picture, box in details[:MOST_DETAILS]])
            for symbol, details in _shared(store, vocabulary, works)
        ],
        lessons=lessons(),
        style=Markup(style),
        script=Markup(script),
        script_hash="sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    ).dump(out, "utf-8")


def _shared(
    store: Store, vocabulary: Vocabulary, works: Sequence[Card]
) -> list[tuple[Concept, list[tuple[int, str, Box]]]]:
    """The symbols that are sure in several works, each with the works' numbers, pictures and boxes."""
    details = defaultdict(list)
    for number, work in enumerate(works, 1):
        for id_, s in best_sightings([s for s in get_seen(store, vocabulary, work.id) if s.view == 0]).items():
            if s.asserted and s.concept.kind == Kind.SYMBOL and work.picture and s.box:
                details[id_].append((number, work.picture, s.box))
    telling = [id_ for id_ in details if vocabulary[id_].group not in vocabulary.families.backdrop]
    shared = [(vocabulary[id_], details[id_]) for id_ in telling if len(details[id_]) > 1]
    return sorted(shared, key=lambda one: -len(one[1]))[:MOST_SHARED]


def _joined(*names: str) -> str:
    return "\n".join((STATIC / name).read_text("utf-8") for name in names)


def _font(address: re.Match[str]) -> str:
    return "data:font/ttf;base64," + base64.b64encode(Path(FONTS[address[1]], address[2]).read_bytes()).decode()
