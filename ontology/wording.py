"""How each concept of a vocabulary is said: as its pack's `phrases.csv` has it, or else by rule."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from emile.ontology import english
from emile.ontology.names import name_words
from emile.ontology.phrases import Phrase, Use
from emile.ontology.values import Concept, Kind, Meaning, Relation
from emile.ontology.vocabulary import Vocabulary

PLACE = "place"  # the facet whose classes are what a picture shows, not what sort of picture it is
DRAWING = "drawing"  # the facet that says what the parts of a drawing are parts of
# The facets that Emile's own models and how-tos make, whatever the pack.
_FACETS = {
    PLACE: Phrase("{}", use=Use.PLACE),
    "genre": Phrase("{a}", use=Use.KIND),
    DRAWING: Phrase("a drawing of {a}", use=Use.KIND),
    "style": Phrase("in the {} style", use=Use.MANNER),
}
_YES, _NO, _NOTHING = {"yes", "true", "1"}, {"no", "false", "0"}, {"other", "others", "unknown", "none"}


@dataclass(frozen=True, slots=True, eq=False)
class Words:
    concept: Concept
    phrase: str
    short: str
    plural: str  # without an article
    many: bool  # it takes a plural verb
    link: str
    use: Use
    covers: frozenset[str]
    usual: frozenset[str]  # a figure's attributes, or a scene's cues

    @property
    def id(self) -> str:
        return self.concept.id


class Wording(dict[str, Words]):
    """By id. Each is made when it is first asked for."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary, families = vocabulary, vocabulary.families
        self._uses = (
            dict.fromkeys(families.worn, Use.WORN)
            | dict.fromkeys(families.bodily, Use.FEATURE)
            | dict.fromkeys(families.scenery, Use.SETTING)
        )
        self._meanings: dict[str, list[Meaning]] = defaultdict(list)
        for meaning in vocabulary.meanings:
            self._meanings[meaning.symbol].append(meaning)

    def __missing__(self, id_: str) -> Words:
        concept, phrases = self.vocabulary[id_], self.vocabulary.phrases
        own, group = phrases.get(id_, Phrase()), Phrase()
        if concept.kind == Kind.FACET:
            group = phrases.get(concept.group) or _FACETS.get(concept.group, group)
        elif concept.kind == Kind.SYMBOL and concept.group not in self.vocabulary:
            group = phrases.get(concept.group, group)
        use, label = own.use or group.use or self._use(concept), _label(concept)
        if concept.kind == Kind.FACET and concept.key in _NOTHING and not own.use:
            use = Use.UNSAID
        template = own.words or group.words or self._template(concept, use)
        phrase = template.replace("{a}", english.indefinite(label)).replace("{}", label)
        named = concept.kind in {Kind.FIGURE, Kind.SCENE} or use == Use.PLACE
        many = own.plural == phrase or (not named and english.is_plural(phrase))
        plural = english.bare(own.plural or english.plural(phrase))
        covers = own.covers | self.vocabulary.ancestors(id_) | self._named_in(concept, phrase)
        link = own.link or group.link
        self[id_] = Words(concept, phrase, own.short or phrase, plural, many, link, use, covers, self._usual(id_))
        return self[id_]

    def meaning(self, symbol: str, present: Container[str]) -> Meaning | None:
        """What a symbol stands for beside these figures and scenes, or else in general."""
        apt = [
            meaning for meaning in self._meanings.get(symbol, ()) if not meaning.concept or meaning.concept in present
        ]
        return min(apt, key=lambda meaning: not meaning.concept, default=None)

    def is_of_figures(self, words: Words) -> bool:
        """Whether a class is said of a person, not of a work."""
        table = self.vocabulary.settings.get("facets", {}).get(words.concept.group, {})
        return words.use == Use.SOMEONE or bool(table.get("figures"))

    def suits(self, feature: Words, looks: Words) -> bool:
        """Whether any figure has both. None is a child with a long beard, so one of the two was misread."""
        return feature.concept.group != looks.concept.group or feature.id in self._seen_with[looks.id]

    @cached_property
    def _seen_with(self) -> dict[str, set[str]]:
        together: dict[str, set[str]] = defaultdict(set)
        for figure in self.vocabulary.of_kind(Kind.FIGURE):
            for symbol in (usual := self._usual(figure.id)):
                together[symbol] |= usual
        return together

    def _use(self, concept: Concept) -> Use:
        if concept.kind == Kind.SYMBOL:
            return self._uses.get(concept.group, Use.THING)
        return {Kind.POSE: Use.MANNER, Kind.FACET: Use.CLASS}.get(concept.kind, Use.THING)

    def _template(self, concept: Concept, use: Use) -> str:
        if concept.kind == Kind.SCENE:
            return "a scene from " * (concept.id in self.vocabulary.groupings) + english.definite(concept.label)
        is_name = concept.kind in {Kind.FIGURE, Kind.PART} or use in {Use.MANNER, Use.CLASS, Use.PLACE}
        return "{}" if is_name else "{a}"

    def _usual(self, id_: str) -> frozenset[str]:
        vocabulary = self.vocabulary
        weights = vocabulary.dress(id_) | {
            symbol: weight
            for relation in (Relation.HAS_ATTRIBUTE, Relation.HAS_CUE)
            for symbol, weight in vocabulary.targets(id_, relation).items()
        }
        return frozenset(symbol for symbol, weight in weights.items() if weight > 0)

    def _named_in(self, concept: Concept, phrase: str) -> set[str]:
        """The figures of a scene whom its own name names."""
        if concept.kind != Kind.SCENE:
            return set()
        vocabulary, said = self.vocabulary, f" {' '.join(name_words(phrase))} "
        scenes = (concept.id, *vocabulary.narrower(concept.id))
        figures = {id_ for scene in scenes for id_ in vocabulary.targets(scene, Relation.HAS_PARTICIPANT)}
        return {
            id_
            for id_ in figures
            for name in (vocabulary[id_].label, self[id_].short, *vocabulary[id_].names.get("en", ()))
            if (words := [word for word in name_words(name) if word not in {"saint", "the"}])
            and f" {' '.join(words)} " in said.replace(" the ", " ")
        }


def _label(concept: Concept) -> str:
    """The class "no" of the facet "standing" is "not standing"."""
    answer, question = concept.label.casefold(), concept.group.replace("_", " ")
    if concept.kind != Kind.FACET or answer not in _YES | _NO:
        return concept.label
    return question if answer in _YES else f"not {question}"
