"""Puts the terms of a score into sentences that a student understands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Channel, Kind, Observation
from emile.queries.scoring import probabilities

WORTH_SAYING = 0.1  # log-odds


class Term(NamedTuple):
    """One addend of a log-odds: above 0 it speaks for the concept, below 0 against."""

    reason: str
    cue: str
    value: float
    sentence: str


@dataclass(frozen=True)
class Explainer:
    """For one artwork. `found` holds its rows of `terms.cypher` by kind."""

    knowledge: Knowledge
    found: dict[Kind, pd.DataFrame]
    observations: Sequence[Observation]  # of its pictures and of its catalogue record

    def terms(self, concept: str) -> list[Term]:
        """Every term, the strongest for it first. With the prior they add up to its log-odds."""
        rows = self.found.get(self.knowledge.vocabulary[concept].kind)
        if rows is None:
            return []
        own = rows.loc[rows["target"] == concept, ["reason", "cue", "value"]].to_numpy().tolist()
        terms = [Term(reason, cue, value, self._sentence(concept, reason, cue, value)) for reason, cue, value in own]
        return sorted(terms, key=lambda term: (-term.value, term.reason, term.cue))

    def difference(self, first: str, second: str, most: int = 3) -> str:
        """What most separates one scene from another."""
        ahead, behind = (
            {(t.reason, t.cue if t.cue != id_ else ""): t for t in self.terms(id_)} for id_ in (first, second)
        )
        gaps = {
            key: (ahead[key].value if key in ahead else 0) - (behind[key].value if key in behind else 0)
            for key in ahead | behind
        }
        clauses = []
        for key in sorted(gaps, key=lambda key: -gaps[key])[:most]:
            if gaps[key] >= WORTH_SAYING:
                mine = key in ahead and ahead[key].value > 0
                clause = (ahead if mine else behind)[key].sentence
                clauses.append("the whole picture looks more like it" if key[0] == "classifier" else clause)
        reasons = "; ".join(clauses) or "the evidence is about even"
        return f"{self._label(first)} comes before {self._label(second)}: {reasons}."

    def text_verdict(self) -> list[str]:
        """Whether the edges learned from texts confirmed, disputed or overturned the classifier's figures."""
        rows, threshold = self.found[Kind.FIGURE], self.knowledge.weights.thresholds[Kind.FIGURE]
        texts = rows[rows["reason"] == "text"]
        if texts.empty:
            return []
        final, before = (
            probabilities(some, Kind.FIGURE).set_index("target")["confidence"]
            for some in (rows, rows.assign(value=rows["value"].where(rows["reason"] != "text", 0.0)))
        )
        support = texts.groupby("target")["value"].sum()
        proposed = [o for o in self.observations if o.channel == Channel.WHOLE and o.concept in final.index]
        first = max(proposed, key=lambda o: o.confidence).concept if proposed else ""
        best, favoured, said = str(final.idxmax()), str(support.idxmax()), []
        if best != before.idxmax():
            said.append(
                f"Texts overturned the first choice, {self._label(before.idxmax())}, for {self._by_text(best)}."
            )
        elif first and support.get(first, 0.0) >= max(WORTH_SAYING, support.max() / 2):
            said.append(f"Texts confirm the classifier's {self._by_text(first)}.")
        elif first and support.max() >= 3 * WORTH_SAYING and final[favoured] < threshold:
            said.append(
                f"Texts dispute the classifier's {self._label(first)}: they point to {self._by_text(favoured)}."
            )
        tipped = final.index[(final >= threshold) & (before < threshold)]
        return said + [f"Texts tipped the balance for {self._by_text(id_)}." for id_ in tipped]

    def _by_text(self, figure: str) -> str:
        cues = [self._label(t.cue) for t in self.terms(figure) if t.reason == "text" and t.value > 0][:2]
        return f"{self._label(figure)}, whom they link with {' and '.join(cues)}" if cues else self._label(figure)

    def _label(self, id_: str) -> str:
        return self.knowledge.vocabulary[id_].label

    def _sentence(self, target: str, reason: str, cue: str, value: float) -> str:
        name, label = self._label(target), self._label(cue)
        channel = {"classifier": Channel.WHOLE, "catalogue": Channel.CATALOGUE}.get(reason, Channel.SEEN)
        channel = Channel.PERSON if reason in {"person", "participant"} else channel
        own = [o for o in self.observations if o.concept == cue and o.channel == channel]
        best = max(own, key=lambda o: o.confidence, default=None)
        chance = f"{best.confidence:.0%}" if best and best.confidence >= 0.005 else "under 1%"
        seen = f"{label} ({chance})" if best and best.asserted else f"possibly {label} ({chance})"
        likeness = "looks like" if best and best.confidence >= 0.3 else "is a little like"
        usual = "usual" if value > 0 else "unusual"
        return {
            "classifier": f"the whole picture {likeness} {name} ({chance})",
            "person": f"one person looks like {name} ({chance})",
            "participant": f"one person looks like {label} ({chance}), who belongs in {name}",
            "catalogue": f"the {best.extractor.replace('_', ' ')} says “{best.detail}”"
            if best
            else "the catalogue says so",
            "attribute": f"it shows {seen}, {'an attribute of' if value > 0 else 'which is unusual for'} {name}",
            "dress": f"it shows {seen}, {usual} dress for {name}",
            "looks": f"it shows {seen}, {usual} looks for {name}",
            "near": f"{seen} is with the person who looks like {name}",
            "missing": f"{label} is usual for {name} but was not seen",
            "scene": f"{name} belongs in the likely scene, {label}",
            "text": f"it shows {seen}, which texts link with {name}",
            "pose": f"someone's pose is {seen}, {usual} in {name}",
            "layout": f"it shows {label}, {usual} in {name}",
        }.get(reason, f"it shows {seen}, {usual} in {name}")
