"""How many people there are, and on which side of a symbol they stand. A layout's `group` gives its rule."""

import re
from collections.abc import Sequence

from emile.extractors.sight import Sight
from emile.ontology.errors import InputError
from emile.ontology.values import Channel, Kind, Observation
from emile.ontology.vocabulary import PERSON, Vocabulary

COUNTED = 0.35  # the confidence from which a person counts
LEAST_ANCHOR = 0.4
BESIDE = 0.1  # of the picture's width, from the middle of the anchor


class Layout:
    model = "rules-1"

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._counts: dict[str, range] = {}
        self._sides: dict[str, tuple[str, set[str]]] = {}
        for layout in vocabulary.of_kind(Kind.LAYOUT):
            if match := re.fullmatch(r"people (\d+) to (\d+)", layout.group):
                self._counts[layout.id] = range(int(match[1]), int(match[2]) + 1)
            elif (match := re.fullmatch(r"(left of|right of|around) (\w+)", layout.group)) and match[2] in vocabulary:
                self._sides[layout.id] = match[1], {match[2], *vocabulary.narrower(match[2])}
            else:
                rules = "'people 2 to 3', or 'left of', 'right of' or 'around' and a symbol's id"
                raise InputError(f"the layout {layout.id}", f"its group must be {rules}")

    def observe(self, sight: Sight) -> list[Observation]:
        return self.of(sight.observations)

    def of(self, observations: Sequence[Observation]) -> list[Observation]:
        people = [o for o in observations if o.concept == PERSON.id and o.confidence >= COUNTED]
        surest = sum(person.confidence for person in people) / len(people) if people else 1 - COUNTED
        found = [self._seen(id_, surest) for id_, counts in self._counts.items() if len(people) in counts]
        for id_, (rule, anchors) in self._sides.items():
            candidates = (o for o in observations if o.concept in anchors and o.confidence >= LEAST_ANCHOR)
            anchor = max(candidates, key=lambda o: o.confidence, default=None)
            if anchor is None:
                continue
            left, right = (_beside(anchor, people, sign) for sign in (-1, 1))
            if rule == "around":
                if left and right:
                    found.append(self._seen(id_, min(anchor.confidence, left.confidence, right.confidence)))
            elif person := left if rule == "left of" else right:
                found.append(self._seen(id_, min(anchor.confidence, person.confidence), person))
        return found

    def _seen(self, id_: str, confidence: float, person: Observation | None = None) -> Observation:
        box, number = (person.box, person.person) if person else (None, None)
        return Observation(id_, Channel.SEEN, "layout", self.model, round(confidence, 4), box, number)


def _beside(anchor: Observation, people: list[Observation], sign: int) -> Observation | None:
    """The nearest person at the foot of the anchor on one side; one who holds it is not beside it."""
    if anchor.box is None:
        return None
    x, y = anchor.box.centre
    placed = [(sign * (p.box.centre[0] - x), p) for p in people if p.box and p.box.centre[1] > y]
    return min((pair for pair in placed if pair[0] >= BESIDE), key=lambda pair: pair[0], default=(0, None))[1]
