"""How well confidences agree with labels: a row for each class, and a picture of what is taken for what."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from emile.extractors.facets.heads import UNKNOWN

MEAN, ALL, NOTHING = "(mean)", "(all)", "(none)"
MOST_NAMED = 20
MOST_DRAWN = 40  # classes; of more, the picture shows those with the most mistakes


@dataclass(frozen=True)
class Scores:
    """The arrays are boolean, (examples, classes)."""

    keys: Sequence[str]
    truth: np.ndarray
    predicted: np.ndarray
    asserted: np.ndarray

    @classmethod
    def of(
        cls, keys: Sequence[str], truth: np.ndarray, confidences: np.ndarray, threshold: float | None, several: bool,
        best_too: bool = False,
    ) -> Self:  # fmt: skip
        """The prediction is the likeliest class, however unsure; among several labels, each that is likelier than not.

        `unknown` is never reported, so its examples are right when nothing is asserted.
        """
        unknown = np.array([key == UNKNOWN for key in keys])
        named = np.where(unknown, -1, confidences)
        best, sure = (
            np.eye(len(keys), dtype=bool)[named.argmax(1)],
            named >= (np.inf if threshold is None else threshold),
        )
        predicted = (named >= 0.5) | sure | (best & best_too) if several else best
        asserted = predicted & sure
        predicted[(truth & unknown).any(1) & ~asserted.any(1)] = unknown
        return cls(keys, truth, predicted, asserted)

    @cached_property
    def table(self) -> pd.DataFrame:
        """`(mean)` weighs classes alike, so its recall is the balanced accuracy. `(all)` weighs examples alike."""
        arrays = {
            "have": self.truth, "said": self.predicted, "hits": self.truth & self.predicted,
            "sure": self.asserted, "sure_hits": self.truth & self.asserted,
        }  # fmt: skip
        counts = pd.DataFrame({name: array.sum(0) for name, array in arrays.items()}, index=list(self.keys))
        counts = counts[counts["have"] + counts["said"] > 0]
        known = counts[counts.index != UNKNOWN]
        rows, total = _rates(counts), _rates(known.sum().to_frame(ALL).T)
        mean = rows[(rows["examples"] > 0) & (rows.index != UNKNOWN)].fillna({"precision": 0}).mean().to_frame(MEAN).T
        rows.loc[rows.index == UNKNOWN, ~rows.columns.isin(["examples", "recall"])] = np.nan
        table = pd.concat([rows, mean.assign(examples=known["have"].sum()), total]).round(3)
        return table.astype({"examples": int}).rename_axis("class").reset_index()

    def sentence(self, several: bool) -> str:
        rows, parts = self.table.set_index("class"), []
        (_, _, balanced, mean_f1, *_), (count, _, recall, f1, precision, _) = rows.loc[MEAN], rows.loc[ALL]
        if count and several:
            parts.append(f"F1 {f1:.3f}; the classes' mean {mean_f1:.3f}.")
        elif count:
            parts.append(f"Accuracy {recall:.3f}; balanced {balanced:.3f}; mean F1 {mean_f1:.3f}.")
        answered = f"Asserts for {self.asserted.any(1).mean():.0%} of {len(self.truth):,}"
        parts.append(f"{answered}, {precision:.0%} rightly." if self.asserted.any() else "Asserts nothing.")
        if UNKNOWN in rows.index:
            parts.append(f"Of the unknown it leaves {rows.loc[UNKNOWN, 'recall']:.0%} unnamed.")
        return " ".join(parts)

    def warnings(self) -> list[str]:
        missed = self.truth.any(0) & ~self.predicted.any(0)
        never = [key for key, is_missed in zip(self.keys, missed, strict=True) if is_missed and key != UNKNOWN]
        return [f"Never predicted: {listed(never)}."] * bool(never)

    def confusion(self) -> pd.DataFrame:
        """Labels down, predictions across. Among several labels, each one missed is paired with each one added."""
        missed, added = self.truth & ~self.predicted, self.predicted & ~self.truth
        alone = [(one.any(1) & ~other.any(1))[:, None] for one, other in ((added, missed), (missed, added))]
        counts = np.hstack([missed, alone[0]]).T.astype(np.float32) @ np.hstack([added, alone[1]])
        counts[:-1, :-1] += np.diag((self.truth & self.predicted).sum(0))
        table = pd.DataFrame(counts.astype(int), [*self.keys, NOTHING], [*self.keys, NOTHING])
        return table.loc[table.any(axis=1), table.any(axis=1) | table.any(axis=0)]

    def draw(self, path: Path, title: str) -> None:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        table = self.confusion()
        shares = table.div(table.sum(axis=1), axis=0)
        if len(table.columns) > MOST_DRAWN:
            wrong = table.where(table.index.to_numpy()[:, None] != table.columns.to_numpy(), 0)
            worst = wrong.sum(axis=0).add(wrong.sum(axis=1), fill_value=0).nlargest(MOST_DRAWN).index
            chosen = table.index.isin(worst), table.columns.isin(worst)
            table, shares, title = table.loc[chosen], shares.loc[chosen], f"{title}: the {MOST_DRAWN} most confused"
        with rc_context({"text.parse_math": False}):
            figure = Figure(figsize=(2 + 0.4 * table.shape[1], 2 + 0.4 * table.shape[0]))
            axes = figure.subplots()
            axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
            axes.set_xticks(range(table.shape[1]), table.columns.str[:30], rotation=45, ha="right")
            axes.set_yticks(range(table.shape[0]), table.index.str[:30])
            axes.set(title=title, xlabel="Predicted", ylabel="Labelled")
            for row, column in np.argwhere(table.to_numpy()):
                colour = "white" if shares.iat[row, column] > 0.5 else "black"
                axes.text(column, row, table.iat[row, column], ha="center", va="center", color=colour, size=9)
            path.parent.mkdir(parents=True, exist_ok=True)
            figure.savefig(path, format="png", dpi=110, bbox_inches="tight")


def listed(keys: Sequence[str]) -> str:
    return ", ".join(keys[:MOST_NAMED]) + f" and {len(keys) - MOST_NAMED:,} more" * (len(keys) > MOST_NAMED)


def _rates(counts: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "examples": counts["have"],
            "precision": counts["hits"] / counts["said"],
            "recall": counts["hits"] / counts["have"],
            "f1": 2 * counts["hits"] / (counts["have"] + counts["said"]),
            "asserted_precision": counts["sure_hits"] / counts["sure"],
            "asserted_recall": counts["sure_hits"] / counts["have"],
        }
    )
