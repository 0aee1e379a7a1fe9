"""Turns passages into tokens, with all of a concept's names joined into one before any stemming."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from gensim.parsing.porter import PorterStemmer
from gensim.parsing.preprocessing import STOPWORDS

from emile.extractors.text.false_names import FalseNames
from emile.extractors.text.matcher import Mention, NameMatcher, Names, spellings
from emile.extractors.text.words import SAINT, STOP, Text, split, with_plural
from emile.loaders.corpus import Passage
from emile.ontology.values import Kind, Relation
from emile.ontology.vocabulary import Vocabulary

MARK = "@"  # begins a concept's token, and no word's
MEMORY = 20  # passages for which a saint named in full explains a bare "St John" or "John"
LANGUAGE_SAMPLE = 200  # passages
_DETERMINERS = frozenset({"an", "his", "her", "their", "its", "this", "with"})
stem = lru_cache(maxsize=200_000)(PorterStemmer().stem)


@dataclass(frozen=True, slots=True)
class Cleaned:
    """A passage's tokens. `offsets` says where each one starts in its text."""

    passage: Passage
    tokens: tuple[str, ...]
    offsets: tuple[int, ...]


class Cleaner:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._matcher = NameMatcher(vocabulary)
        self._false = FalseNames(vocabulary)
        # Symbols are read in a file's own language only: French "pain" is bread, English "pain" is not.
        self._symbols: dict[str, Names] = defaultdict(Names)
        self._lexicons: dict[str, set[str]] = defaultdict(set)
        self._forenames: dict[str, set[str]] = defaultdict(set)
        for concept in vocabulary.concepts.values():
            for language, text in spellings(concept):
                self._lexicons[language].update(text.keys, *text.leads)
                if concept.kind == Kind.SYMBOL:
                    for key in with_plural(text.keys):
                        self._symbols[language].add(key, concept.id)
                elif concept.kind == Kind.FIGURE and text.keys[0] == SAINT and len(text.keys) > 1:
                    self._forenames[text.keys[1]].add(concept.id)

    def clean(self, passages: Iterable[Passage]) -> Iterator[Cleaned]:
        for _, of_file in groupby(passages, attrgetter("source")):
            pages = list(of_file)
            symbols = self._symbols[self._language([passage.text for passage in pages])]
            last_named: dict[str, int] = {}
            for number, passage in enumerate(pages):
                text = split(passage.text)
                concepts = self._concepts(text, symbols, last_named, number)
                yield _tokens(Passage(passage.source, text.source), text, concepts)

    def _language(self, sources: list[str]) -> str:
        """The language whose names use the most of a sample's words."""
        text = split(" ".join(sources[:: len(sources) // LANGUAGE_SAMPLE + 1]))
        counts = Counter(text.keys) + Counter(word for lead in text.leads for word in lead)
        return max(self._lexicons, key=lambda language: sum(counts[word] for word in self._lexicons[language]))

    def _concepts(self, text: Text, symbols: Names, last_named: dict[str, int], number: int) -> list[Mention]:
        """Each concept in the passage, with one id. `last_named` is the last passage that surely named each figure."""
        figures, scenes = self._matcher.find(text, prose=True)
        named = {at for start, end, _ in figures + scenes for at in range(start, end)}
        found = [scene for scene in scenes if len(scene.ids) == 1]
        figures = [Mention(start, end, self._of_type(ids, text)) for start, end, ids in figures]
        last_named.update((ids[0], number) for _, _, ids in figures if len(ids) == 1)

        def latest(ids: tuple[str, ...]) -> list[str]:
            recent = {id_: last_named[id_] for id_ in ids if number - last_named.get(id_, -MEMORY - 1) <= MEMORY}
            return [id_ for id_, at in recent.items() if at == max(recent.values())]

        for start, end, ids in figures:
            # With nothing to go on, a bare "St Anthony" speaks for each saint of that name.
            found += [Mention(start, end, (id_,)) for id_ in latest(ids) or self._best_known(ids)]
        for start, end, ids in self._bare_forenames(text, named):
            if len(bearers := latest(ids)) == 1:
                found.append(Mention(start, end, tuple(bearers)))
        return found + list(self._find_symbols(text, symbols, named))

    def _of_type(self, ids: tuple[str, ...], text: Text) -> tuple[str, ...]:
        """Of several saints of one name, the only one whose type (hermit, Franciscan) the passage mentions."""
        if len(ids) == 1:
            return ids
        words = {word.plain for word in text.words}
        typed = tuple(id_ for id_ in ids if words.intersection(self._vocabulary.targets(id_, Relation.HAS_TYPE)))
        return typed if len(typed) == 1 else ids

    def _best_known(self, ids: tuple[str, ...]) -> tuple[str, ...]:
        """Iconclass gives the forename alone, as in 11HH(CATHERINE), to its best-known bearer."""
        return tuple(id_ for id_ in ids if re.search(r"\(\w+\)", self._vocabulary[id_].iconclass)) or ids

    def _bare_forenames(self, text: Text, named: set[int]) -> Iterator[Mention]:
        for at, word in enumerate(text.words):
            possible = word.capital and word.key in self._forenames and at not in named
            if possible and not self._false.is_namesake(text, at, at + 1, sainted=False, cased=True):
                yield Mention(at, at + 1, tuple(sorted(self._forenames[word.key])))

    def _find_symbols(self, text: Text, symbols: Names, named: set[int]) -> Iterator[Mention]:
        keys, done = text.keys, 0
        for at, key in enumerate(keys):
            if at < done or key not in symbols.root or not (found := symbols.longest(keys, at)):
                continue
            end, name = found
            if len(name.ids) > 1 or named.issuperset(range(at, end)) or (end == at + 1 and not self._is_noun(text, at)):
                continue
            done = end
            yield Mention(at, end, name.ids)

    def _is_noun(self, text: Text, at: int) -> bool:
        """Tells "a saw" from "he saw", and "the Lamb" from "Mr Lamb"."""
        word, before = text.words[at], text.words[at - 1] if at else None
        if word.plain in STOPWORDS and not text.leads[at]:
            return False
        opens = before is None or before.key == STOP
        if word.key not in self._false.homographs and (not word.capital or opens):
            return True
        return bool(text.leads[at]) or (before is not None and before.plain in _DETERMINERS)


def _tokens(passage: Passage, text: Text, concepts: list[Mention]) -> Cleaned:
    covered = {at for start, end, _ in concepts for at in range(start, end)}
    placed = [(start, MARK + ids[0]) for start, _, ids in concepts]
    placed += [
        (at, stem(word.plain))
        for at, word in enumerate(text.words)
        if at not in covered and len(word.key) > 2 and word.key.isalpha() and word.plain not in STOPWORDS
    ]
    placed.sort()
    return Cleaned(passage, tuple(token for _, token in placed), tuple(text.spans[at][0] for at, _ in placed))
