"""Splits text into words that keep what the name matcher needs: spelling-blind form, case and place."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from emile.ontology.names import name_words

SAINT, AND, COMMA, STOP = "saint", "&", ",", "."

# All after folding, in the vocabulary's languages.
ARTICLES = frozenset(
    {"the", "il", "lo", "la", "l", "gli", "le", "les", "der", "die", "das", "dem", "den", "el", "los", "las", "o", "a",
     "os", "de", "het", "del", "della", "dell", "dello", "dei", "degli", "delle", "du", "des", "do", "da", "dos"}
)  # fmt: skip
GENITIVES = frozenset(
    {"of", "di", "de", "d", "da", "del", "della", "dell", "dello", "dei", "degli", "delle", "du", "des", "do", "dos",
     "von", "van"}
)  # fmt: skip
_AND = {"and", "e", "ed", "et", "und", "y", "en", "with", "con", "col", "avec", "mit", "com", "met", "cum"}
_SAINTS = {"saints", "saintes", "sts", "ss", "santi", "sante", "santos", "santas", "sancti", "hll"}
_TOKEN = re.compile(r"[^\W_]+(?:['’][sS]\b|(?<=[sS])['’](?!\w))?|[,;:.!?()\[\]|/&—–]| - |--")


class Word(NamedTuple):
    """A word or a mark of punctuation."""

    key: str  # the form in which names are compared
    plain: str  # lower case, without accents or 's
    capital: bool
    possessive: bool = False
    plural: bool = False  # "Saints" or "SS."


class Text(NamedTuple):
    """The words of a text, less articles and "of", which names take or leave freely."""

    source: str
    words: list[Word]
    spans: list[tuple[int, int]]  # where each word is in `source`
    leads: list[tuple[str, ...]]  # the articles and genitives left out before each word

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(word.key for word in self.words)

    def written(self, start: int, end: int) -> str:
        return self.source[self.spans[start][0] : self.spans[end - 1][1]]


@lru_cache(maxsize=200_000)
def _word(token: str) -> Word:
    plain = "".join(name_words(token))
    if not plain:
        return Word(token if token in (AND, COMMA) else STOP, token, capital=False)
    # Languages differ on double consonants: Madonna, Madona. Short words would run together.
    key = re.sub(r"([b-df-hj-np-tv-z])\1", r"\1", plain) if len(plain.removesuffix("s")) > 5 else plain
    key = AND if plain in _AND else SAINT if plain in _SAINTS else key
    return Word(key, plain, token[0].isupper(), "'" in token or "’" in token, plain in _SAINTS)


def split(source: str) -> Text:
    text = Text(unicodedata.normalize("NFC", source), [], [], [])
    lead: tuple[str, ...] = ()
    for token in _TOKEN.finditer(text.source):
        word = _word(token.group())
        if word.plain in ARTICLES or word.plain in GENITIVES:
            lead += (word.plain,)
        elif word.plain != "." or not text.words or text.words[-1].key != SAINT:
            text.words.append(word)
            text.spans.append(token.span())
            text.leads.append(lead)
            lead = ()
    return text


def with_plural(keys: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """A name and its plural in -s. Irregular plurals are names in the vocabulary."""
    return keys, (*keys[:-1], keys[-1] + "s")
