"""Articles, plurals, lists and capitals. A pack's `phrases.csv` corrects what these rules get wrong."""

import re
from collections.abc import Iterable

from emile.ontology.names import fold

_ARTICLE = re.compile(r"(?i)(?:an?|the) ")
_HEAD = re.compile(r"(.*?)((?: (?:of|on|in|with|from|at) .*| \(.*)?)", re.DOTALL)
_VOWEL_SOUND = re.compile(r"hour|heir|hono|hones|8|1[18](?!\d)|(?!eu|ewe|on(?:c?e)\b|uni|u[bcfklrstv][aeiou])[aeiou]")
_PLURALS = (
    (r"\b(wo|)man$", r"\1men"), (r"\bchild$", "children"), (r"\bperson$", "people"), (r"(?<=[^aeiou])y$", "ies"),
    (r"(s|x|z|ch|sh)$", r"\1es"), (r"$", "s"),
)  # fmt: skip
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


def is_plural(phrase: str) -> bool:
    """Of a common noun: "keys" and "rays of light", but not "a cross"."""
    return not re.match(r"(?i)an? ", phrase) and bool(re.search(r"[^siu'’]s$", _head(phrase)[0]))


def indefinite(noun: str) -> str:
    if _ARTICLE.match(noun) or is_plural(noun):
        return noun
    return f"{'an' if _VOWEL_SOUND.match(fold(noun)) else 'a'} {noun}"


def bare(phrase: str) -> str:
    return phrase[found.end() :] if (found := _ARTICLE.match(phrase)) else phrase


def definite(phrase: str) -> str:
    return f"the {bare(phrase)}"


def plural(noun: str) -> str:
    head, rest = _head(noun)
    if is_plural(noun):
        return noun
    return next(re.sub(old, new, head, count=1) for old, new in _PLURALS if re.search(old, head)) + rest


def number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def listed(items: Iterable[str], last: str = "and") -> str:
    """With a comma before the last item only where "and" would otherwise be ambiguous."""
    *first, final = [*items] or [""]
    if not first:
        return final
    long = any(re.search(f" (?:{last}|with|wearing) |,", item) for item in (*first, final))
    return f"{', '.join(first)}{',' * long} {last} {final}"


def sentence(text: str) -> str:
    """Only the first letter changes, so that names keep their capitals."""
    text = " ".join(text.split())
    return text and text[0].upper() + text[1:] + "." * (not text.rstrip("”\"')").endswith((".", "!", "?")))


def _head(phrase: str) -> tuple[str, str]:
    match = _HEAD.fullmatch(phrase)
    return (match[1], match[2]) if match else (phrase, "")
