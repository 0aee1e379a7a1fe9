"""A pack's `phrases.csv`: how its concepts are worded in a sentence. docs/captions.md has the format."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from emile.ontology.errors import InputError
from emile.ontology.tables import column_key, read_rows

FILE_STEM = "phrases"


class Use(StrEnum):
    """The part that a concept plays in a caption."""

    THING = "thing"  # with a lily
    WORN = "worn"  # wearing a crown
    SOMEONE = "someone"  # an old man, where nobody has a name
    FEATURE = "feature"  # with a long beard, and only of a person
    SETTING = "setting"  # in a garden
    CLASS = "class"  # it is classed as fresco (material)
    KIND = "kind"  # a portrait
    STORY = "story"  # a history painting: a kind of picture whose subject is still to be named
    PLACE = "place"  # named first, and described
    MANNER = "manner"  # in the Baroque style; kneeling
    UNSAID = "unsaid"


@dataclass(frozen=True, slots=True)
class Phrase:
    """Of a concept, or of all in a family or facet. What is empty takes its default."""

    words: str = ""  # as in the middle of a sentence, with {} for the label and {a} for it with its article
    short: str = ""  # a figure's name once it has been said
    plural: str = ""
    link: str = ""  # a setting's preposition, or what joins a kind of picture to its subject
    use: Use | None = None
    covers: frozenset[str] = frozenset()  # the concepts that go without saying once this one is said


def read_phrases(path: Path) -> dict[str, Phrase]:
    phrases = {}
    for place, row in read_rows(path, {"id", "phrase", "short", "plural", "link", "use", "covers"}, required=("id",)):
        use = row["use"].casefold()
        if use and use not in list(Use):
            raise InputError(place, f"the use is one of {', '.join(Use)}, not {row['use']!r}")
        covers = frozenset(_id(item) for item in row["covers"].split("|") if item.strip())
        phrases[_id(row["id"])] = Phrase(
            row["phrase"], row["short"], row["plural"], row["link"], Use(use) if use else None, covers
        )
    return phrases


def _id(text: str) -> str:
    return ".".join(map(column_key, text.split(".")))
