"""Finds the vocabulary's figures and scenes in a title or a passage."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from emile.extractors.text.false_names import FalseNames, Key
from emile.extractors.text.words import AND, ARTICLES, COMMA, GENITIVES, SAINT, STOP, Text, split
from emile.ontology.values import Concept, Kind, Relation
from emile.ontology.vocabulary import Vocabulary

LEADING_ROLE = 0.9  # a participant of at least this weight is whom the scene is about
LIST_GAP = 4  # words that an unknown member of a list of saints may take


class Mention(NamedTuple):
    """Words `start` to `end` of a text name one of these concepts."""

    start: int
    end: int
    ids: tuple[str, ...]


@dataclass
class Name:
    """What a run of words stands for. A false name has no ids."""

    ids: tuple[str, ...] = ()
    english: bool = False
    needs_article: bool = True  # "the Baptist"


@dataclass
class Names:
    """A trie of names, by the keys of their words."""

    root: dict[str, Any] = field(default_factory=dict)

    def add(self, key: Key, id_: str = "", english: bool = False, article: bool = False) -> None:
        node = self.root
        for word in key:
            node = node.setdefault(word, {})
        name = node.setdefault("", Name())
        name.ids += (id_,) if id_ and id_ not in name.ids else ()
        name.english |= english
        name.needs_article &= article

    def longest(self, keys: Key, start: int, prefix: str = "") -> tuple[int, Name] | None:
        """The end and meaning of the longest name at `start`, read as if `prefix` stood before it."""
        node, found = self.root.get(prefix, {}) if prefix else self.root, None
        for at in range(start, len(keys)):
            if keys[at] not in node:
                break
            node = node[keys[at]]
            if "" in node:
                found = at + 1, node[""]
        return found

    def ids(self, key: Key) -> tuple[str, ...]:
        found = self.longest(key, 0)
        return found[1].ids if found and found[0] == len(key) else ()


def spellings(concept: Concept) -> Iterator[tuple[str, Text]]:
    """Each name of a concept, with its language."""
    for language, names in (("en", (concept.label,)), *concept.names.items()):
        yield from ((language, text) for text in map(split, names) if text.words)


class NameMatcher:
    """Longest names win, and a scene's name may hold a figure's: "Calling of St Matthew" gives both."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._false = FalseNames(vocabulary)
        self._figures, self._scenes = Names(), Names()
        figures = {concept.id: list(spellings(concept)) for concept in vocabulary.of_kind(Kind.FIGURE)}
        for id_, names in figures.items():
            for language, text in names:
                self._figures.add(text.keys, id_, language == "en", article=bool(text.leads[0]))
                if names[0][1].keys[0] == SAINT and SAINT not in text.keys and not text.leads[0]:
                    self._figures.add((SAINT, *text.keys), id_, language == "en")
        self._roles = {
            scene.id: {
                id_
                for id_, weight in vocabulary.targets(scene.id, Relation.HAS_PARTICIPANT).items()
                if weight >= LEADING_ROLE
            }
            for scene in vocabulary.of_kind(Kind.SCENE)
        }
        for scene in vocabulary.of_kind(Kind.SCENE):
            for language, text in spellings(scene):
                self._scenes.add(text.keys, scene.id, language == "en", article=bool(text.leads[0]))
        for scene in vocabulary.of_kind(Kind.SCENE):
            self._add_rewordings(scene, [figures[id_] for id_ in sorted(self._roles[scene.id])])
        for phrase in self._false.phrases:
            self._figures.add(phrase)
            self._scenes.add(phrase)

    def _add_rewordings(self, scene: Concept, roles: list[list[tuple[str, Text]]]) -> None:
        """A figure's names stand for each other in a scene's: "Virgin and Child" gives "Our Lady with the Child"."""
        own = [(language, text.keys) for language, text in spellings(scene)]
        for role in roles:
            names = [(language, text.keys) for language, text in role if AND not in text.keys]
            known = {key for _, key in names}
            # A single word, such as Madonna, travels between languages.
            travelling = {key for key in known if len(key) == 1}
            for language, key in own:
                ranges = [(i, j) for i in range(len(key)) for j in range(len(key), i, -1) if key[i:j] in known]
                if not ranges or ranges[0] == (0, len(key)):
                    continue
                start, end = ranges[0]
                for other in travelling.union(name for spoken, name in names if spoken == language):
                    if not self._scenes.ids(reworded := key[:start] + other + key[end:]):
                        self._scenes.add(reworded, scene.id, language == "en")

    def find(self, text: Text, prose: bool = False) -> tuple[list[Mention], list[Mention]]:
        """The figures and the scenes. In `prose`, unlike in a title, a name must have its capital."""
        keys = text.keys
        cased = prose or not (text.source.islower() or text.source.isupper())
        figures = list(self._find_figures(text, keys, prose, cased))
        scenes = list(self._find_scenes(text, keys, prose, figures))
        for scene in scenes:
            roles = self._roles[scene.ids[0]]
            for number, (start, end, ids) in enumerate(figures):
                if len(ids) > 1 and scene.start <= start and end <= scene.end and not roles.isdisjoint(ids):
                    figures[number] = Mention(start, end, tuple(id_ for id_ in ids if id_ in roles))
        return figures, scenes

    def _find_figures(self, text: Text, keys: Key, prose: bool, cased: bool) -> Iterator[Mention]:
        at, list_end, commas = 0, -1, False
        while at < len(keys):
            # In "Sts Peter, Paul and John", the word for saint serves each member.
            listed = at <= list_end and (keys[at - 1] == AND or (commas and keys[at - 1] == COMMA))
            if text.words[at].plural:
                list_end, commas = at + LIST_GAP + 1, True
            elif keys[at] == STOP:
                list_end = -1
            found = self._figures.longest(keys, at) if keys[at] in self._figures.root else None
            member = self._figures.longest(keys, at, SAINT) if listed and not text.leads[at] else None
            if member and (not found or member[0] >= found[0]) and (text.words[at].capital or not cased):
                found, sainted = member, True
            else:
                sainted = keys[at] == SAINT
            if not found or self._is_outrun(keys, at, found):
                at += 1
                continue
            end, name = found
            if not self._stands(text, at, end, name, prose, sainted):
                at, list_end = end, -1
                continue
            if not self._false.is_namesake(text, at, end, sainted, cased):
                yield from (Mention(at, end, ids) for ids in self._bearers(keys, at, end, name))
            if sainted:
                commas = commas and at <= list_end
                list_end = end + (LIST_GAP if commas else 1)
            at = end

    def _is_outrun(self, keys: Key, start: int, found: tuple[int, Name]) -> bool:
        """Whether a saint's name starts inside this one and runs past it: "Young St John the Evangelist"."""
        end, name = found
        inner = (self._figures.longest(keys, at) for at in range(start + 1, end) if keys[at] == SAINT)
        return bool(name.ids) and any(other and other[0] > end for other in inner)

    def _stands(self, text: Text, start: int, end: int, name: Name, prose: bool, sainted: bool = False) -> bool:
        """Whether the words are a true name, with its capital and article, and not that of a place."""
        if not name.ids or (prose and not any(word.capital for word in text.words[start:end])):
            return False
        bare = name.needs_article and not sainted and ARTICLES.isdisjoint(text.leads[start])
        if bare and (prose or text.words[start].key not in self._false.unique):
            return False
        return not self._false.is_place(text, start, end, name.english)

    def _bearers(self, keys: Key, start: int, end: int, name: Name) -> list[tuple[str, ...]]:
        """For each person that the name speaks of, the figures that it may be."""
        key = keys[start:end]
        if AND in key:
            parts = [tuple(part) for joins, part in groupby(key, AND.__eq__) if not joins]
            members = [self._figures.ids(part if part[0] == SAINT else (SAINT, *part)) for part in parts]
            # "Joachim and Anne" is listed under one of them, but names both.
            if all(any(id_ in ids for ids in members) for id_ in name.ids):
                return [tuple(id_ for id_ in ids if id_ in name.ids) or ids for ids in members if ids]
            return [(id_,) for id_ in name.ids]
        if len(name.ids) > 1 and end < len(keys):
            # "St Anthony the Hermit": of the saints of that name, the one of that type.
            typed = tuple(id_ for id_ in name.ids if keys[end] in self._vocabulary.targets(id_, Relation.HAS_TYPE))
            return [typed or name.ids]
        return [name.ids]

    def _find_scenes(self, text: Text, keys: Key, prose: bool, figures: list[Mention]) -> Iterator[Mention]:
        done = 0
        for at, key in enumerate(keys):
            if at < done or key not in self._scenes.root or not (found := self._scenes.longest(keys, at)):
                continue
            done, name = found
            if self._stands(text, at, done, name, prose) and not self._is_anothers(text, at, done, name, figures):
                yield Mention(at, done, name.ids)

    def _is_anothers(self, text: Text, start: int, end: int, name: Name, figures: list[Mention]) -> bool:
        """Whether it happens to someone else: "Crucifixion of St Peter", "Conversion of St Paul the Hermit"."""
        if text.words[start].key in self._false.anyones:
            return False
        roles = self._roles[name.ids[0]]
        crossing = (figure for figure in figures if figure.start < end < figure.end)
        if text.words[end - 1].key != SAINT and any(roles.isdisjoint(figure.ids) for figure in crossing):
            return True
        if end - start > 1 or end == len(text.words) or GENITIVES.isdisjoint(text.leads[end]):
            return False
        named = [id_ for figure in figures if figure.start == end for id_ in figure.ids]
        return roles.isdisjoint(named) and (bool(named) or text.words[end].key == SAINT)
