"""What all catalogue formats share: the reading of one file, and the making of an artwork from its statements."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote

from emile.loaders.dates import LATEST_YEAR, UNKNOWN, Years, year_range
from emile.loaders.places import Place
from emile.ontology.tables import without_controls
from emile.ontology.values import Artwork

_ICONCLASS_IRI = re.compile(r"https?://(?:www\.)?iconclass\.org/(?:(?:rkd|[a-z]{2})/)?(\d.*?)/?")
_YEAR = re.compile(r"(-?\d{1,6})(?:[,.\s](\d{3}))?(?:[.,]00?|-\d\d(?:-\d\d.*)?)?")  # a spreadsheet may write 1,495
_SPACED_NOTATION = re.compile(r"\d\d ?[A-Z]{1,2}(?:[ \d]|\([^()]*\))*:?")


@dataclass(frozen=True, slots=True)
class Reading:
    """One catalogue file and what the user said about it."""

    source: str  # its path or address, for messages
    place: Place
    columns: Mapping[str, str] = field(default_factory=dict)
    collection: str = ""
    named: bool = True  # False if it was come upon in a folder


def make_artwork(
    reading: Reading,
    id_: str,
    *,
    title: str = "",
    artist: str = "",
    date: str = "",
    years: Years = UNKNOWN,
    collection: str = "",
    subjects: Iterable[str] = (),
    fields: Mapping[str, str],
) -> Artwork:
    """`years` are those that the catalogue states apart from the written date; they are trusted before it."""
    collection = reading.collection or one_line(collection)
    if not date:
        date = "–".join(str(year) for year in dict.fromkeys(years) if year is not None)
    earliest, latest = year_range(date) if years == UNKNOWN else years
    return Artwork(
        f"{collection}/{id_.removeprefix(f'{collection}/')}" if collection and id_ else id_,
        one_line(title),
        one_line(artist),
        one_line(date),
        earliest,
        latest,
        collection,
        tuple(dict.fromkeys(filter(None, map(_subject, subjects)))),
        fields,
    )


def stated_years(earliest: str, latest: str) -> Years:
    """The years in a pair of numbers or ISO dates, if they make a range. Databases write 0 for none."""
    found = [_YEAR.fullmatch(text) for text in (earliest, latest)]
    first, last = (int(year[1] + (year[2] or "")) if year else 0 for year in found)
    return (first, last) if first and last and first <= last <= LATEST_YEAR else UNKNOWN


def add_field(fields: dict[str, str], name: str, value: str) -> None:
    """Keep a statement beside any others of the same name."""
    if value and value != fields.get(name):
        fields[name] = f"{fields[name]} | {value}" if name in fields else value


def one_line(text: str) -> str:
    return " ".join(without_controls(text).split())


def _subject(text: str) -> str:
    """A keyword as it is, and an Iconclass IRI or a spaced notation (`73 A 52`) as the plain notation."""
    text = one_line(text)
    if found := _ICONCLASS_IRI.fullmatch(text):
        return unquote(found[1])
    if _SPACED_NOTATION.fullmatch(text):
        return re.sub(r" (?![^()]*\))", "", text).rstrip(":")
    return text
