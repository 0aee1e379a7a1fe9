"""Years from dates as cataloguers write them. A date is understood whole or not at all."""

import re
import unicodedata
from functools import lru_cache

Years = tuple[int | None, int | None]
UNKNOWN: Years = (None, None)
LATEST_YEAR = 2100

_ABOUT = re.compile(
    r"\b(?:circa|ca|approx(?:imately)?|about|around|probably|possibly|perhaps|dated|painted|made|created|executed|"
    r"published|vers|um|gegen|wohl|hacia|omstreeks|rond|intorno al|verso il|the|of|du|de|del|des|der|van|le|la|il)"
    r"(?![a-z])|\bc(?= ?\d)|[?~\[\]]"
)
_BEFORE = re.compile(
    r"(?:before|by|not after|no later than|until|exhibited|ante|pre|avant|vor|voor|prima|antes)\b[ -]*"
)
_AFTER = re.compile(r"(?:after|not before|begun|post|apres|nach|na|dopo|despues)\b[ -]*")
# What happened to the work later says nothing of when it was made.
_AFTERWARDS = re.compile(
    r"(?<=\w)[,; (]+(?:printed|reprinted|cast|exhibited|published|restored|reworked|retouched|altered)\b.*"
)
_BC = re.compile(r"(?<![a-z])(?:b ?c(?: ?e)?|v ?chr|av(?:ant)? j[ -]*c|a ?c)\b")
_AD = re.compile(r"(?<![a-z])(?:a ?d|c ?e|n ?chr|apr?(?:es)? j[ -]*c|d ?c)\b")
_MONTH = (
    r"(?:jan(?:uary?|uari|vier)?|feb(?:ruary?|ruari)?|fevrier|mar(?:ch|s|z)?|apr(?:il)?|avril|ma[yi]|jun[ei]?|juin|"
    r"jul[yi]?|juillet|aug(?:ust)?|aout|sep(?:t|tember|tembre)?|o[ck]t(?:ober|obre)?|nov(?:ember|embre)?|"
    r"de[cz](?:ember|embre)?|spring|summer|autumn|fall|winter)"
)
_DAY = r"\b\d\d?(?:st|nd|rd|th|er)?"
_NAMED_DAY = re.compile(rf"(?:{_DAY}[ -])?\b{_MONTH}(?: {_DAY})?,?[ -](?=\d{{4}})")
_TIME = r"(?:[t ]\d\d?:\d\d[\d:.]*(?: ?[ap]m)?(?:z|[+-]\d\d:?\d\d)?)?"
_ISO_DAY = re.compile(rf"(?<!\d)(\d{{4}})([-/.])(?:0?[1-9]|1[0-2])\2[0-3]?\d(?!\d){_TIME}")
_LOCAL_DAY = re.compile(rf"(?<![\d/.-])[0-3]?\d([-/.])[0-3]?\d\1(\d{{4}})(?!\d){_TIME}")
_JOIN = re.compile(r" ?(?:-|/|\b(?:to|and|or|bis|und|oder|et|ou|tot|en)\b) ?")
_CENTURY_WORD = re.compile(
    r"(?<![a-z])(?:centur(?:y|ies)|cent|c|siecles?|s|secolo|sec|siglos?|jahrhunderts?|jhdt|jhd|jh|eeuw)\b"
)
_ORDINALS = [
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh"),
    *("twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth", "nineteenth"),
    "twentieth",
]
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = [tens + units for tens in ("", "x", "xx") for units in _ROMAN_UNITS]
_FIRST = r"(?:1(?:st|er|ere|re|e)?|first|premiere?|erstes?|prim[oa]|primera?|eerste)"
_SECOND = r"(?:2(?:nd|e)?|second[eoa]?|deuxieme|zweites?|segund[oa]|tweede)"
_THIRD = r"(?:3(?:rd|e)?|third|troisieme|drittes|terzo|derde)"
_LAST = r"(?:last|dernier|letztes|ultimo|laatste)"
_HALF, _QUARTER = r"(?:half|moitie|halfte|meta|mitad|helft)", r"(?:quarter|quart|viertel|quarto|cuarto|kwart)"
_THIRD_PART = r"(?:third|tiers|drittel)"
# The first and last hundredth of a century or decade that each phrase covers.
_PARTS = {
    rf"{_FIRST} {_HALF}": (0, 49),
    rf"(?:{_SECOND}|{_LAST}) {_HALF}": (50, 99),
    rf"{_FIRST} {_QUARTER}": (0, 24),
    rf"{_SECOND} {_QUARTER}": (25, 49),
    rf"{_THIRD} {_QUARTER}": (50, 74),
    rf"(?:4(?:th|e)?|fourth|viertes|vierde|{_LAST}) {_QUARTER}": (75, 99),
    rf"{_FIRST} {_THIRD_PART}|early|beginning|debut|anfang|fruhes|inizio?|principios|begin": (0, 33),
    rf"{_SECOND} {_THIRD_PART}|middle|mid|milieu|mitte|meta|mediados|midden": (33, 66),
    rf"(?:{_THIRD}|{_LAST}) {_THIRD_PART}|late|end|fine?|ende|spates|finales|eind": (66, 99),
}


@lru_cache(maxsize=1 << 14)
def year_range(text: str) -> Years:
    """The earliest and latest year that a date allows, negative before Christ; None for an open or unknown end."""
    if len(text) > 120:
        return UNKNOWN
    text = _plain(text)
    if bound := _BEFORE.match(text):
        return None, _span(text[bound.end() :])[1]
    if bound := _AFTER.match(text):
        return _span(text[bound.end() :])[0], None
    if bound := re.search(r" or (later|after|earlier|before)$", text):
        first, last = _span(text[: bound.start()])
        return (first, None) if bound[1] in {"later", "after"} else (None, last)
    return _span(text)


def _plain(text: str) -> str:
    """Lower case, without accents, days, months, and the words that only hedge."""
    text = re.sub("[\u0300-\u036f°º]", "", unicodedata.normalize("NFKD", text.replace("º", "").casefold()))
    text = re.sub("[\u2010-\u2015\u2212]|--", "-", text).strip()
    text = _LOCAL_DAY.sub(r"\2", _ISO_DAY.sub(r"\1", text))
    text = re.sub(r"(?<=\d{4})\.0$|(?<=\d)['’](?=s)", "", text)
    text = _AFTERWARDS.sub("", " ".join(text.replace(".", " ").split()))
    text = re.sub(r"[()]", " ", _ABOUT.sub(" ", _NAMED_DAY.sub("", text)))
    return " ".join(text.split())


def _span(text: str) -> Years:
    text = re.sub(r"^(?:between|from|entre|zwischen|tussen) ", "", text)
    text = re.sub(r"(?<=\bmid)-(?!to|late)|(?<=early)-(?=\d)|(?<=late)-(?=\d)|-(?=c(?:ent|$))", " ", text)
    if re.fullmatch(r"-[1-9]\d{2,3}", text):
        return int(text), int(text)
    ends = _JOIN.split(text)
    if len(ends) > 2:
        return UNKNOWN
    start, end = ends[0], ends[-1]
    era = bool(_BC.search(text) or _AD.search(text))
    end_bc = bool(_BC.search(end))
    start_bc = bool(_BC.search(start)) or (end_bc and not _AD.search(start))
    start, end = (_AD.sub("", _BC.sub("", part)).strip() for part in (start, end))
    if not start_bc and re.fullmatch(r"\d{3,4}s?", start) and re.fullmatch(r"\d\d?s?", end):
        end = _written_out(start, end)
    centuries = bool(_CENTURY_WORD.search(re.sub(r"\ds\b", "", text)))
    first, last = _period(start, start_bc, era, centuries)[0], _period(end, end_bc, era, centuries)[1]
    if first is None or last is None or not first <= last <= LATEST_YEAR:
        return UNKNOWN
    return first, last


def _written_out(start: str, end: str) -> str:
    """The end of `1475-80` in full. `1480-05` is a month, but `1498-02` may be four years."""
    year, digits = int(start.rstrip("s")), end.rstrip("s")
    step = 10 ** len(digits)
    full = year - year % step + int(digits)
    if full < year:
        full += step
        if full - year > 15:
            return start if 1 <= int(digits) <= 12 else ""
    return f"{full}{end[len(digits) :]}"


def _period(text: str, bc: bool, era: bool, centuries: bool) -> Years:
    """One year, decade or century, or a part of one."""
    low, high = 0, 99
    for phrase, part in _PARTS.items():
        if found := re.match(rf"(?:{phrase}),? ", text):
            text, (low, high) = text[found.end() :], part
            break
    if found := re.fullmatch(r"(\d{2,3}0)(?:s|er(?: jahre)?)", text):
        # "The 1500s" may be the decade or the century, and the century holds both.
        first, length = int(found[1]), 100 if found[1].endswith("00") else 10
    elif re.fullmatch(r"\d{3,4}", text) or (era and not centuries and re.fullmatch(r"\d\d?", text)):
        first, length = int(text), 1
        if not first:
            return UNKNOWN
    elif centuries and (number := _ordinal(_CENTURY_WORD.sub("", text).strip())):
        first, length = 100 * (number - 1), 100
    else:
        return UNKNOWN
    if bc:
        first = -(first + length - 1)
    return first + low * length // 100, first + high * length // 100


def _ordinal(text: str) -> int:
    if found := re.fullmatch(r"(\d\d?|[ivx]+) ?(?:st|nd|rd|th|e|eme|de|ste|er)?", text):
        return int(found[1]) if found[1].isdigit() else _ROMAN.index(found[1]) if found[1] in _ROMAN else 0
    return _ORDINALS.index(text) + 1 if text in _ORDINALS else 0
