"""Reads an artwork's title and subject fields as evidence of what it shows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from emile.extractors.text.matcher import NameMatcher, spellings
from emile.extractors.text.words import split, with_plural
from emile.ontology.values import Artwork, Channel, Concept, Kind, Observation
from emile.ontology.vocabulary import Vocabulary

MODEL = "names-1"
_IRI = re.compile(r"https?://(?:www\.)?iconclass\.org/(?:rkd/|[a-z]{2}/)?([^\s/]+)/?")
_NOTATION = re.compile(r"(?<![\w.-])\d\d[A-Z]{1,2}(?![A-Za-z])(?:\d| ?\([^()]*\))*")

Naming = tuple[tuple[str, ...], str]  # the concepts that some words may mean, and the words


class TitleReader:
    """Names in any of the vocabulary's languages, and Iconclass notations."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._matcher = NameMatcher(vocabulary)
        self._coded: dict[str, list[Concept]] = defaultdict(list)
        for kind in (Kind.FIGURE, Kind.SCENE, Kind.SYMBOL):
            for concept in vocabulary.of_kind(kind):
                self._coded[_compact(concept.iconclass)].append(concept)
        english: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        foreign: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        for symbol in vocabulary.of_kind(Kind.SYMBOL):
            for language, text in spellings(symbol):
                for key in with_plural(text.keys):
                    (english if language == "en" else foreign)[key][symbol.id] = None
        self._symbols = {key: tuple(ids) for key, ids in (foreign | english).items()}

    def observe(self, artwork: Artwork) -> list[Observation]:
        """One observation a concept and field. A name that n concepts share gives each a confidence of 1/n."""
        subjects = [naming for subject in artwork.subjects for naming in self._read_subject(subject)]
        return _observations("title", list(self._read_names(artwork.title))) + _observations("subject", subjects)

    def _read_names(self, words: str) -> Iterator[Naming]:
        text = split(words)
        for mentions in self._matcher.find(text):
            for start, end, ids in mentions:
                yield ids, text.written(start, end)

    def _read_subject(self, subject: str) -> Iterator[Naming]:
        subject = _IRI.sub(lambda iri: unquote(iri.group(1)), subject)
        for notation in _NOTATION.findall(subject):
            yield from ((ids, notation) for ids in self._read_notation(notation))
        words = _NOTATION.sub(";", subject)
        yield from self._read_names(words)
        # Only a whole keyword is a symbol, so that "Cross Street" is none.
        for term in re.split(r"[,;|:/()]", words):
            if ids := self._symbols.get(split(term).keys):
                yield ids, term.strip()

    def _read_notation(self, notation: str) -> Iterator[tuple[str, ...]]:
        """Of each kind, the concept with the narrowest notation that holds this one."""
        code = re.sub(r"\(\+[^()]*\)", "", _compact(notation))
        pair = re.fullmatch(r"(\w+)\(([^()]*&[^()]*)\).*", code)
        if pair and f"{pair[1]}({pair[2]})" not in self._coded:
            for name in pair[2].split("&"):
                yield from self._read_notation(f"{pair[1]}({name})")
            return
        done: set[Kind] = set()
        for length in range(min(len(code), 80), 0, -1):
            concepts = [concept for concept in self._coded.get(code[:length], ()) if concept.kind not in done]
            for kind in dict.fromkeys(concept.kind for concept in concepts):
                ids = tuple(concept.id for concept in concepts if concept.kind == kind)
                yield from [(id_,) for id_ in ids] if "&" in code[:length] else [ids]
                # Iconclass files the cross under Christ, but a cross alone does not depict him.
                done |= set(Kind) if kind == Kind.SYMBOL else {kind}


def _compact(notation: str) -> str:
    return notation.upper().replace(" ", "")


def _observations(extractor: str, namings: list[Naming]) -> list[Observation]:
    """Each concept keeps its surest naming."""
    best: dict[str, Observation] = {}
    for ids, words in namings:
        for id_ in ids:
            if id_ not in best or best[id_].confidence < 1 / len(ids):
                best[id_] = Observation(id_, Channel.CATALOGUE, extractor, MODEL, 1 / len(ids), detail=words)
    return list(best.values())
