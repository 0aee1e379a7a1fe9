"""The concepts, edges and meanings of one or more packs, checked against each other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, Self

from emile.ontology.errors import InputError, UsageError
from emile.ontology.names import name_words
from emile.ontology.packs import GROUPED, Pack, read_packs
from emile.ontology.phrases import Phrase
from emile.ontology.settings import BUILT_IN, DEFAULT_PACK, Families, merged
from emile.ontology.values import Concept, Edge, Kind, Meaning, Relation

SCHEMA_IRI = "urn:emile:schema:"
PERSON = Concept("person", Kind.PERSON, "person", SCHEMA_IRI + "person", "a human figure")
_VISIBLE = {Kind.SYMBOL, Kind.POSE, Kind.LAYOUT}
# The kinds that each relation may join. `broader` joins any two of one kind.
_ENDS = {
    Relation.HAS_TYPE: ({Kind.FIGURE}, {Kind.TYPE}),
    Relation.HAS_ATTRIBUTE: ({Kind.FIGURE, Kind.TYPE}, _VISIBLE),
    Relation.HAS_CUE: ({Kind.SCENE}, _VISIBLE),
    Relation.HAS_PARTICIPANT: ({Kind.SCENE}, {Kind.FIGURE}),
    Relation.ASSOCIATED_WITH: (set(Kind), set(Kind)),
}


class Vocabulary:
    """What Emile knows before it sees a picture."""

    def __init__(self, packs: Iterable[Pack], learned: Sequence[Concept] = ()) -> None:
        """A later pack's row replaces an earlier one of the same id, but the concept keeps its IRI.

        The concepts of trained models come last, and a trained facet takes the place of a pack's of that name.
        """
        self.settings: dict[str, Any] = {}
        self.folders: list[Path] = []  # of the packs, in order
        self.base, self.namespace = "", ""  # the name and the namespace of the built-in pack that it stands on
        self.concepts: dict[str, Concept] = {PERSON.id: PERSON}
        self.phrases: dict[str, Phrase] = {}
        edges: list[tuple[Edge, str]] = []
        meanings: list[tuple[Meaning, str]] = []
        for pack in packs:
            self.settings = merged(self.settings, pack.settings)
            self.folders += filter(None, [pack.folder])
            if pack.folder and pack.folder.parent == BUILT_IN:
                self.base, self.namespace = pack.folder.name, pack.settings["namespace"]
            for id_, concept in pack.concepts.items():
                earlier = self.concepts.get(id_, concept)
                if earlier.kind != concept.kind:
                    raise InputError(pack.places[id_], f"the id {id_} is already a {earlier.kind}")
                self.concepts[id_] = replace(concept, iri=earlier.iri)
            corpora = {edge.corpus for edge, _ in pack.edges}
            edges = [
                (edge, place)
                for edge, place in edges
                if (edge.corpus not in corpora if edge.corpus else edge.source not in pack.concepts)
            ]
            # Edges learned from texts outlive a concept that the user has since deleted.
            edges += [
                (edge, place)
                for edge, place in pack.edges
                if not edge.corpus or (edge.source in self.concepts and edge.target in self.concepts)
            ]
            meanings += pack.meanings
            self.phrases |= pack.phrases
        self._add_learned(learned)
        for edge, place in edges:
            self._check_edge(edge, place)
        for meaning, place in meanings:
            for id_ in filter(None, (meaning.symbol, meaning.concept)):
                self._known(id_, place)
        self.edges = tuple({(e.source, e.relation, e.target, e.corpus): e for e, _ in edges}.values())
        self.meanings = tuple(dict.fromkeys(meaning for meaning, _ in meanings))
        self._outgoing: dict[tuple[str, Relation], dict[str, float]] = defaultdict(dict)
        for edge in self.edges:
            self._outgoing[edge.source, edge.relation][edge.target] = edge.weight
        self._ancestors = self._close_broader()

    @classmethod
    def load(
        cls, own: Path | None = None, namespace: str = "", learned: Sequence[Concept] = (), base: str = DEFAULT_PACK
    ) -> Self:
        """`own` is a library's vocabulary folder. `base` is the built-in pack, unless that folder names one."""
        return cls(read_packs(own, namespace, base), learned)

    def files(self, name: str) -> list[Path]:
        """The packs' files of this name, the built-in ones first."""
        return [folder / name for folder in self.folders if (folder / name).is_file()]

    @cached_property
    def families(self) -> Families:
        return Families(**{name: tuple(groups) for name, groups in self.settings.get("families", {}).items()})

    def __getitem__(self, id_: str) -> Concept:
        return self.concepts[id_]

    def __contains__(self, id_: object) -> bool:
        return id_ in self.concepts

    def of_kind(self, kind: Kind) -> list[Concept]:
        return [concept for concept in self.concepts.values() if concept.kind == kind]

    def targets(self, id_: str, relation: Relation) -> Mapping[str, float]:
        """The weights of a concept's edges of one relation, by target."""
        return self._outgoing.get((id_, relation), {})

    def ancestors(self, id_: str) -> frozenset[str]:
        """Every broader concept, however far up."""
        return self._ancestors.get(id_, frozenset())

    def narrower(self, id_: str) -> list[str]:
        """Every narrower concept, however far down."""
        return [other for other, above in self._ancestors.items() if id_ in above]

    def dress(self, figure: str) -> dict[str, float]:
        """The attributes that a figure has through its types alone."""
        dress: dict[str, float] = {}
        for type_, share in self.targets(figure, Relation.HAS_TYPE).items():
            for symbol, weight in self.targets(type_, Relation.HAS_ATTRIBUTE).items():
                dress[symbol] = max(dress.get(symbol, -1.0), share * weight)
        own = self.targets(figure, Relation.HAS_ATTRIBUTE)
        return {symbol: weight for symbol, weight in dress.items() if symbol not in own}

    @cached_property
    def groupings(self) -> frozenset[str]:
        """Scenes such as the Passion, which only gather narrower ones and are never looked for themselves."""
        above = {id_ for ancestors in self._ancestors.values() for id_ in ancestors}
        return frozenset(
            id_ for id_ in above if self[id_].kind == Kind.SCENE and not self.targets(id_, Relation.HAS_CUE)
        )

    def subjects(self, kind: Kind) -> list[Concept]:
        """The figures or scenes that a picture can be taken for."""
        return [concept for concept in self.of_kind(kind) if concept.id not in self.groupings]

    @cached_property
    def names(self) -> Mapping[tuple[str, ...], tuple[str, ...]]:
        """The ids that go by each name, in any language, keyed as `name_words` gives it.

        Classes of facets and parts are left out, so that a class labelled like a figure makes no name ambiguous.
        """
        ids: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        for concept in self.concepts.values():
            for name in () if concept.kind in GROUPED else concept.all_names:
                ids[name_words(name)][concept.id] = None
        return {words: tuple(found) for words, found in ids.items() if words}

    def find(self, text: str) -> list[Concept]:
        """The concepts that have this id, Iconclass notation or name. More than one means that it is ambiguous."""
        text = text.strip()
        for id_ in (text, re.sub(r"\s*[:=]\s*", ".", text.casefold())):
            if id_ in self.concepts:
                return [self[id_]]
        notation = text.upper().replace(" ", "")
        if coded := [
            c for c in self.concepts.values() if notation and c.iconclass.upper().replace(" ", "") == notation
        ]:
            return coded
        words = name_words(text)
        if "_".join(words) in self.concepts:
            return [self["_".join(words)]]
        for form in (words, ("saint", *words), words[1:] if words[:1] == ("the",) else ("the", *words)):
            if form in self.names:
                return [self[id_] for id_ in self.names[form]]
        return self._grouped_names.get(words, [])

    @cached_property
    def _grouped_names(self) -> Mapping[tuple[str, ...], list[Concept]]:
        """Classes of facets and parts, by such names as "wing" and "duck wing"."""
        found: dict[tuple[str, ...], list[Concept]] = defaultdict(list)
        for concept in (c for c in self.concepts.values() if c.kind in GROUPED):
            own = {name_words(name) for name in (concept.key, *concept.all_names)} - {()}
            for words in own | {(*name_words(concept.group), *words) for words in own}:
                found[words].append(concept)
        return found

    def one(self, text: str) -> Concept:
        """The one concept that `text` names, or an error that says which ones it could be."""
        found = self.find(text)
        if len(found) > 1:
            raise UsageError(f"{text!r} could be {' or '.join(concept.id for concept in found)}; give one of these ids")
        if not found:
            raise UsageError(f"no concept is called {text!r}{self._suggestion(text)}")
        return found[0]

    def _add_learned(self, learned: Sequence[Concept]) -> None:
        """A pack's row still lends a class its IRI, names and description."""
        facets, ids = {c.group for c in learned if c.kind == Kind.FACET}, {c.id for c in learned}
        for concept in self.of_kind(Kind.FACET):
            if concept.group in facets and concept.id not in ids:
                del self.concepts[concept.id]
        for concept in learned:
            self.concepts[concept.id] = replace(self.concepts.get(concept.id, concept), several=concept.several)

    def _suggestion(self, text: str) -> str:
        close = get_close_matches("_".join(name_words(text))[:100], self.concepts, n=3)
        return f"; did you mean {' or '.join(close)}?" if close else ""

    def _known(self, id_: str, place: str) -> Concept:
        if id_ not in self.concepts:
            raise InputError(place, f"no concept has the id {id_!r}{self._suggestion(id_)}")
        return self[id_]

    def _check_edge(self, edge: Edge, place: str) -> None:
        source, target = self._known(edge.source, place), self._known(edge.target, place)
        sources, targets = _ENDS.get(edge.relation) or ({source.kind}, {source.kind})
        if source.kind not in sources or target.kind not in targets:
            raise InputError(
                place, f"{edge.relation} cannot join the {source.kind} {source.id} to the {target.kind} {target.id}"
            )

    def _close_broader(self) -> dict[str, frozenset[str]]:
        parents = {id_: self.targets(id_, Relation.BROADER) for id_ in self.concepts}
        ancestors: dict[str, frozenset[str]] = {}
        try:
            for id_ in TopologicalSorter(parents).static_order():
                ancestors[id_] = frozenset(parents[id_]).union(*(ancestors[parent] for parent in parents[id_]))
        except CycleError as error:
            raise InputError("the vocabulary", f"broader goes in a circle: {' > '.join(error.args[1])}") from error
        return ancestors
