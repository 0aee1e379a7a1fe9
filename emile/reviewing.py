"""People's decisions. They are kept apart from the machine's claims, outrank them, and are never rewritten."""

import getpass
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from emile.kg.artworks import resolve
from emile.ontology.errors import InputError, UsageError
from emile.ontology.tables import read_rows
from emile.ontology.values import Decision, Kind
from emile.progress import Progress
from emile.rescoring import Rescorer
from emile.shelf import Shelf

if TYPE_CHECKING:
    import pandas as pd

VERDICTS = {
    "accept": True, "accepted": True, "add": True, "added": True, "yes": True, "true": True, "1": True,
    "reject": False, "rejected": False, "no": False, "false": False, "0": False,
}  # fmt: skip
COLUMNS = ["number", "artwork", "concept", "verdict", "who", "when", "note", "undone"]
_CLAIMED = {Kind.FIGURE, Kind.SCENE, Kind.SYMBOL, Kind.POSE, Kind.FACET, Kind.PART}


class Reviewer:
    """`Library.review`. Each method returns the decisions that it made or undid."""

    def __init__(self, shelf: Shelf, progress: Progress) -> None:
        self._shelf, self._progress = shelf, progress

    def accept(self, artwork: Path | str, concept: str, who: str = "", note: str = "") -> "pd.DataFrame":
        """Assert a claim, whether or not the machine proposed it."""
        return self._record([self._decision(artwork, concept, True, who, "", note)])

    def reject(self, artwork: Path | str, concept: str, who: str = "", note: str = "") -> "pd.DataFrame":
        return self._record([self._decision(artwork, concept, False, who, "", note)])

    def load(self, table: Path | str, who: str = "") -> "pd.DataFrame":
        """Decisions from a table of `artwork` (or `file`), `concept` and `verdict`; perhaps `who`, `when` and `note`.

        A row with no verdict, or one that `history` lists as undone, is passed over in silence, and a wrong one with a
        message. Of several rows about one claim, the last counts.
        """
        if not Path(table).is_file():
            raise UsageError(f"{table}: no such file")
        decisions = []
        columns = {"artwork", "file", "concept", "verdict", "decision", "who", "when", "note", "undone"}
        rows = list(read_rows(Path(table), columns, ()))
        if rows and not any(row["verdict"] or row["decision"] for _, row in rows):
            raise InputError(table, "no row has a `verdict`; write accept or reject in a column of that name")
        for place, row in rows:
            try:
                if (verdict := (row["verdict"] or row["decision"]).casefold()) and not row["undone"]:
                    if verdict not in VERDICTS:
                        raise UsageError(f"the verdict must be accept, add or reject, not {verdict!r}")
                    work = row["artwork"] or row["file"]
                    decisions.append(
                        self._decision(
                            work, row["concept"], VERDICTS[verdict], row["who"] or who, row["when"], row["note"]
                        )
                    )
            except UsageError as error:
                self._progress.skip(InputError(place, str(error)))
        return self._record(list({(d.artwork, d.concept): d for d in decisions}.values()))

    def undo(self, number: int | None = None) -> "pd.DataFrame":
        """Withdraw a decision, by default the latest. The one before it, or else the machine's claim, holds again."""
        store = self._shelf.store
        rescorer = Rescorer(self._shelf, self._shelf.knowledge)
        with store.writing():
            found = store.rows(
                "UPDATE decision SET undone = ?1 WHERE undone IS NULL AND number = "
                "coalesce(?2, (SELECT max(number) FROM decision WHERE undone IS NULL)) RETURNING number, artwork",
                _now(),
                number,
            )
            if not found:
                raise UsageError(f"there is no decision {'' if number is None else f'{number} '}to undo")
            rescorer.rescore([found[0][1]])
        return self._listed("number = ?", found[0][0])

    def history(self, artwork: Path | str | None = None) -> "pd.DataFrame":
        """Every decision, the undone ones included, in the order in which they were recorded."""
        return self._listed("artwork = coalesce(?, artwork)", artwork and resolve(self._shelf.store, artwork))

    def _decision(self, artwork: Path | str, concept: str, accepted: bool, who: str, when: str, note: str) -> Decision:
        found = self._shelf.knowledge.vocabulary.one(concept)
        if found.kind not in _CLAIMED:
            raise UsageError(
                f"{found.id} is a {found.kind}; a decision is about a figure, scene, symbol, pose, class or part"
            )
        id_ = resolve(self._shelf.store, artwork)
        return Decision(id_, found.id, accepted, who or getpass.getuser(), _moment(when) if when else _now(), note)

    def _record(self, decisions: Sequence[Decision]) -> "pd.DataFrame":
        """A decision that already holds is not recorded again, so a table can be loaded twice."""
        store = self._shelf.store
        rescorer = Rescorer(self._shelf, self._shelf.knowledge)
        with store.writing():
            last = store.value("SELECT coalesce(max(number), 0) FROM decision")
            store.sql.executemany(
                "INSERT INTO decision SELECT NULL, ?1, ?2, ?3, ?4, ?5, ?6, NULL WHERE NOT EXISTS (SELECT 1 FROM "
                "standing_decision WHERE (artwork, concept, accepted, who, note) = (?1, ?2, ?3, ?4, ?6))",
                [(d.artwork, d.concept, d.accepted, d.who, d.when, d.note) for d in decisions],
            )
            if changed := store.column("SELECT DISTINCT artwork FROM decision WHERE number > ?", last):
                rescorer.rescore(changed)
        return self._listed("number > ?", last)

    def _listed(self, condition: str, value: object) -> "pd.DataFrame":
        import pandas as pd

        rows = self._shelf.store.rows(
            "SELECT number, artwork, concept, iif(accepted, 'accept', 'reject'), who, made, note, undone "
            f"FROM decision WHERE {condition} ORDER BY number",
            value,
        )
        return pd.DataFrame(rows, columns=COLUMNS)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _moment(text: str) -> str:
    """01/02/2024 is refused, since it is January in one country and February in another."""
    from dateutil.parser import parse

    try:
        readings = {
            parse(text, default=datetime(year, 1, 1), dayfirst=first and not text[:4].isdigit())
            for year, first in ((1, False), (2, True))
        }
    except (ValueError, OverflowError):
        readings = set()
    if len(readings) != 1:
        raise UsageError(f"{text!r} is no date, or could be two; write it as 2024-02-01")
    moment = readings.pop()
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat(timespec="seconds")
