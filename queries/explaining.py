"""Puts the terms of a score into sentences that a student understands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Channel, Kind, Observation
from emile.ontology.wording import Wording
from emile.queries.scoring import probabilities

WORTH_SAYING = 0.1  # log-odds
TELLING = 0.3  # the support from texts that amounts to confirming or disputing
_CHANNELS = {
    "classifier": Channel.WHOLE,
    "catalogue": Channel.CATALOGUE,
    "person": Channel.PERSON,
    "participant": Channel.PERSON,
}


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
        is_text = rows["reason"] == "text"
        proposed = {o.concept: o.confidence for o in self.observations if o.channel == Channel.WHOLE}
        support = rows[is_text & rows["target"].isin(list(proposed))].groupby("target")["value"].sum()
        if support.empty:
            return []
        final, before = (
            probabilities(some, Kind.FIGURE).set_index("target")["confidence"]
            for some in (rows, rows.assign(value=rows["value"].mask(is_text, 0.0)))
        )
        first = max(final.index, key=lambda id_: proposed.get(id_, 0.0))
        best, favoured, own = str(final.idxmax()), str(support.idxmax()), support.get(first, 0.0)
        said = []
        if best != before.idxmax() and final[best] >= 0.1:
            said.append(
                f"Texts overturned the first choice, {self._label(before.idxmax())}, for {self._by_text(best)}."
            )
        elif own >= max(TELLING, support.max() / 2):
            said.append(f"Texts confirm the classifier's {self._by_text(first)}.")
        elif support.max() >= own + TELLING and max(final[first], final[favoured]) < threshold:
            said.append(
                f"Texts dispute the classifier's {self._label(first)}: they point to {self._by_text(favoured)}."
            )
        tipped = final.index[(final >= threshold) & (before < threshold)]
        return said + [f"Without the texts, {self._label(id_)} would be only a guess." for id_ in tipped]

    def _by_text(self, figure: str) -> str:
        cues = [self._thing(t.cue) for t in self.terms(figure) if t.reason == "text" and t.value >= WORTH_SAYING][:2]
        return f"{self._label(figure)}, whom they link with {' and '.join(cues)}" if cues else self._label(figure)

    def _label(self, id_: str) -> str:
        return self.knowledge.vocabulary[id_].label

    def _thing(self, id_: str) -> str:
        """A symbol with its article: "a lion" and "an ox", but "keys" and "armour"."""
        concept = self.knowledge.vocabulary[id_]
        if concept.kind == Kind.POSE:
            return f"the pose “{concept.label}”"
        return self._wording[id_].phrase if concept.kind == Kind.SYMBOL else concept.label

    @cached_property
    def _wording(self) -> Wording:
        return Wording(self.knowledge.vocabulary)

    def _sentence(self, target: str, reason: str, cue: str, value: float) -> str:
        name, thing = self._label(target), self._thing(cue)
        own = [o for o in self.observations if o.concept == cue and o.channel == _CHANNELS.get(reason, Channel.SEEN)]
        best = max(own, key=lambda o: o.confidence, default=None)
        confidence = best.confidence if best else 0.0
        chance = f"({percent(confidence)})"
        shows = f"it {'shows' if best and best.asserted else 'may show'} {thing} {chance}"
        like = "looks like" if confidence >= 0.3 else "is a little like"
        usual = "usual" if value > 0 else "unusual"
        return {
            "classifier": f"the whole picture {like} {name} {chance}",
            "person": f"one person {like} {name} {chance}",
            "participant": f"one person {like} {thing} {chance}, who belongs in {name}",
            "catalogue": f"the {best.extractor.replace('_', ' ')} says “{best.detail}”" if best else "",
            "attribute": f"{shows}, {'an attribute of' if value > 0 else 'unusual for'} {name}",
            "dress": f"{shows}, {usual} dress for {name}",
            "looks": f"{shows}, as is {usual} for {name}",
            "near": f"the person who looks like {name} has {thing} {chance}",
            "missing": f"it does not seem to show {thing}, usual for {name}",
            "scene": f"{name} belongs in {thing}, a likely scene",
            "text": f"texts link {name} with {thing} {chance}",
        }.get(reason, f"{shows}, {usual} in {name}")


def percent(chance: float) -> str:
    """Never a rounded 0% or 100%, which nothing here has earned."""
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
