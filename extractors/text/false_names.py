"""Tells a figure from the places and people that bear its name. Each pack's `false_names.txt` holds the words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from emile.extractors.text.words import AND, COMMA, GENITIVES, SAINT, STOP, Text, split
from emile.ontology.packs import GROUPED
from emile.ontology.tables import read_text
from emile.ontology.vocabulary import Vocabulary

Key = tuple[str, ...]
_BREAKS = (AND, COMMA, STOP)
_NUMERAL = re.compile(r"[ivx]+")


def _read_sections(paths: Iterable[Path]) -> dict[str, set[Key]]:
    sections: dict[str, set[Key]] = defaultdict(set)
    for path in paths:
        heading = ""
        for line in map(str.strip, read_text(path).splitlines()):
            if line.startswith("["):
                heading = line.strip("[] ").lower()
            elif not line.startswith("#"):
                sections[heading].update(keys for item in line.split("|") if (keys := split(item).keys))
    return sections


class FalseNames:
    """Each test takes a text and the range of its words that spell a name."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._sections = _read_sections(vocabulary.files("false_names.txt"))
        self.phrases = self._sections["phrases"]
        self.unique = self._words("no namesakes")
        self.anyones = self._words("scenes of anyone")
        self.homographs = self._words("symbols that are also other words")
        # The vocabulary's own lower-case words serve as a dictionary of what is not a surname.
        concepts = [c for c in vocabulary.concepts.values() if c.kind not in GROUPED]
        prose = " ".join(f"{c.description} {' '.join(c.all_names)}" for c in concepts)
        self._ordinary = {word.key for word in split(" ".join(set(prose.split()))).words if not word.capital}
        self._ordinary |= self._words("ordinary words") | self.unique | {SAINT, *_BREAKS}

    def is_place(self, text: Text, start: int, end: int, english: bool) -> bool:
        """Whether it is a church, street or town: "View of St Peter's", "San Marco altarpiece", "Saint-Denis"."""
        words = text.words
        before = (words[start - 1].key,) if start else ()
        after = (words[end].key,) if end < len(words) else ()
        joined = bool(after) and not text.leads[end]
        if before in self._sections["before a place"] or (joined and after in self._sections["after a place"]):
            return True
        if words[start].key != SAINT:
            return False
        return (
            before in self._sections["before a place named for a saint"]
            or (joined and not english and after in self._sections["after a place with a foreign name"])
            or (words[end - 1].possessive and (not joined or not {*_BREAKS, "in", "at", "from"}.isdisjoint(after[:1])))
            or (
                text.written(start, end).startswith(("Saint-", "Sainte-", "St-"))
                and words[end - 1].key not in self.unique
                and " " in text.source
            )
        )

    def is_namesake(self, text: Text, start: int, end: int, sainted: bool, cased: bool) -> bool:
        """Whether it is part of another's name: "David Garrick", "Robert Adam", "St Nicholas of Tolentino".

        `cased` says that capitals mean something in this text.
        """
        words = text.words
        name = [word.key for word in words[start:end] if word.key != SAINT]
        if not self.unique.isdisjoint(name):
            return False
        if len(name) > 1:
            forenames = len(name) == 2 and not (sainted or text.leads[end - 1] or self._ordinary.issuperset(name))
            return forenames and self._has_surname(text, end, cased, verbs=True, origin=False)
        if sainted:
            return cased and self._has_surname(text, end, cased, verbs=True, origin=True)
        if start and ((words[start - 1].key,) in self._sections["before a namesake"] or words[start - 1].key == SAINT):
            return True
        forename = start > 0 and not text.leads[start] and self._is_proper(text, start - 1, cased, verbs=True)
        return forename or self._has_surname(text, end, cased, verbs=False, origin=True)

    def _words(self, section: str) -> set[str]:
        return {word for key in self._sections[section] for word in key}

    def _has_surname(self, text: Text, at: int, cased: bool, verbs: bool, origin: bool) -> bool:
        if at == len(text.words) or text.words[at - 1].possessive:
            return False
        if lead := text.leads[at]:
            return origin and lead[0] in GENITIVES and "the" not in lead and self._is_proper(text, at, cased, False)
        word = text.words[at]
        numbered = len(word.plain) > 1 and _NUMERAL.fullmatch(word.plain) is not None
        return numbered or self._is_proper(text, at, cased, verbs)

    def _is_proper(self, text: Text, at: int, cased: bool, verbs: bool) -> bool:
        """Titles capitalise verbs too. With `verbs`, a word in -s is taken for one, not for a name like Jones."""
        word = text.words[at]
        if (cased and not word.capital) or len(word.key) < 3 or not word.key.isalpha() or word.key in self._ordinary:
            return False
        if word.key.endswith("s"):
            stem = word.key.removesuffix("s")
            return not (verbs or stem in self._ordinary or stem.removesuffix("e") + "ing" in self._ordinary)
        return not word.key.endswith(("ing", "ed"))
