"""What training a facet did and found, in words: a few lines for the terminal, and a model card."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from emile.extractors.training.fine_tune_options import FineTune
from emile.training.scores import Scores, listed

PRECISION = 0.9  # that asserted classes had on held-out examples, where the threshold is set
FEW = 100  # held-out examples, below which the figures are given with their margin


@dataclass
class Account:
    """Filled in as training goes."""

    name: str
    source: str
    encoder: str
    keys: Sequence[str]
    truth: np.ndarray
    several: bool = False
    figures: bool = False
    strict: bool = False
    five_crop: bool = False
    from_prompts: bool = False
    grouped_by: str = ""
    groups: int = 0
    duplicates: int = 0
    fast: int = 0  # examples whose embeddings are a fast ingest's
    threshold: float = 0.0
    fine_tune: FineTune | None = None
    losses: Sequence[float] = ()
    scores: Scores = field(init=False)

    @property
    def measured(self) -> int:
        return len(self.scores.truth)

    def summary(self) -> list[str]:
        what = "figures" if self.figures else "pictures"
        lines = [
            f"{self.name}: {len(self.keys):,} classes, from {len(self.truth):,} {what}, "
            f"with {'several labels' if self.several else 'one label'} each."
        ]
        if self.measured:
            how = "a fifth that training never saw" if self.fine_tune else "cross-validation"
            together = f"; {self.duplicates:,} are kept with a near-duplicate" * bool(self.duplicates)
            lines += [
                f"Measured by {how}, split by {self.grouped_by or 'picture'} ({self.groups:,} groups{together}).",
                self.scores.sentence(self.several),
            ]
        return lines

    def warnings(self) -> list[str]:
        if not self.measured:
            return ["Nothing could be measured: no class has two pictures that are not duplicates."]
        lines = self.scores.warnings()
        if unmeasured := [key for key, held in zip(self.keys, self.scores.truth.any(0), strict=True) if not held]:
            lines.append(f"Learned but not measured, for want of pictures to hold out: {listed(unmeasured)}.")
        if self.measured < FEW:
            lines.append(f"With {self.measured} held out, a figure can be off by {self.measured**-0.5:.2f} by chance.")
        if self.fast:
            lines.append(f"{self.fast:,} embeddings are a fast ingest's, which are rougher than the standard effort's.")
        if self.losses and not np.argmin(self.losses):
            lines.append("No epoch did better than the backbone as it came, so it is kept unchanged.")
        return lines

    def card(self) -> str:
        counts = ", ".join(f"{key} {count:,}" for key, count in zip(self.keys, self.truth.sum(0), strict=True))
        stranger = "a picture of anything else is unknown" if self.strict else "only a very unlike picture is unknown"
        facts = {
            "Labels": f"{self.source}: {counts}",
            "Encoder": self.encoder,
            "Method": self._method(),
            "Asserts": f"From a confidence of {self.threshold}, the least at which {PRECISION:.0%} of held-out "
            "assertions were right, within 0.6 to 0.99",
            "Unknown": f"Each class is taken for {'one thing' if self.strict else 'a sort of picture'}: {stranger}",
            "Holds": "Weights, and the embeddings and hashes of training pictures; no picture and no pickle",
        }
        limits = [
            *self.warnings(),
            "The figures hold for pictures like those of training. Use `emile evaluate` on others.",
            "The labels' and the pictures' own terms apply to this file.",
        ]
        parts = [
            f"# Facet `{self.name}`",
            " ".join(map(_plain, self.summary())),
            _table(["", ""], [[name, _plain(text)] for name, text in facts.items()]),
            *(["## Held-out results", _results(self.scores.table)] if self.measured else []),
            "## Limits",
            "\n".join(f"- {line}" for line in limits),
        ]
        return "\n\n".join(parts) + "\n"

    def _method(self) -> str:
        if how := self.fine_tune:
            method = (
                f"{how.backbone} with its last {how.layers} layers fine-tuned on three fifths of the examples, with "
                f"{'flips and ' * how.flip}random blocking, at a rate of {how.learning_rate} and seed {how.seed}. "
                f"Epoch {np.argmin(self.losses)} had the least loss on another fifth "
                f"({', '.join(f'{loss:.3f}' for loss in self.losses)}, from before the first). "
                "A class-weighted linear head was then fitted to all the examples"
            )
        else:
            method = (
                f"A class-weighted linear head on the frozen encoder{', started at prompts' * self.from_prompts}. "
                "Its penalty and threshold were chosen on the folds that measured it; it was then fitted to them all"
            )
        return method + ". A second stage joins its chances for the picture and five crops" * self.five_crop


def _plain(text: str) -> str:
    """Users' words, which are not to be read as markup."""
    return re.sub(r"[\\`*|<>\[\]]", r"\\\g<0>", " ".join(text.split()))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def _results(table: pd.DataFrame) -> str:
    rows = [
        [key, str(count), *("" if r != r else f"{r:.3f}" for r in rates)] for key, count, *rates in table.to_numpy()
    ]
    return _table([column.replace("_", " ") for column in table.columns], rows)
