"""The spelling-blind form in which names are compared."""

import re
import unicodedata

# After folding. Portuguese "São" and Italian "Sant'" are among them.
SAINT_WORDS = frozenset({
    "saint", "sainte", "st", "ste", "s", "san", "sant", "santa", "santo", "sta", "sao", "sint", "sankt",
    "hl", "heilige", "heiliger", "heiligen", "sanctus", "sancta",
})  # fmt: skip


def fold(text: str) -> str:
    """Lower case without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def name_words(text: str) -> tuple[str, ...]:
    """The words of a name or title, with every language's word for "saint" made one."""
    words = re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", fold(text)))
    return tuple("saint" if word in SAINT_WORDS else word for word in words)
