"""LIDO 1.0 and 1.1: one record, a `lidoWrap` of many, or either inside an OAI-PMH response."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from emile.loaders.records import NotACatalogueError, Record
from emile.loaders.statements import Reading, add_field, make_artwork, one_line, stated_years
from emile.ontology.errors import InputError

_MAKING = re.compile(r"produ[ck]|creat|herstellung|entstehung|vervaardig|lido000(?:07|12)\b|lido00486", re.I)
_FIELDS = {
    "Record": "lidoRecID",
    "Type": ".//objectWorkType/term",
    "Classification": ".//classification/term",
    "Description": ".//objectDescriptionSet/descriptiveNoteValue",
    "Inscription": ".//inscriptionTranscription",
    "Dimensions": ".//displayObjectMeasurements",
    "Medium": ".//displayMaterialsTech",
    "Material": ".//termMaterialsTech/term",
    "Credit": ".//rightsWorkSet/creditLine",
    "Rights": ".//rightsWorkSet/rightsType/term",
    "Link": ".//recordInfoLink",
}
# Large enough to read and no larger is best. A size that isn't named counts 0.
_SIZE_MERITS = {r"large|provided": 1, r"original|master|tif": -1, r"thumb|preview|small": -2}


def read_lido(path: Path, reading: Reading) -> Iterator[Record]:
    number = 0
    ancestors: list[Element] = []
    with path.open("rb") as file:
        mentions_lido = b"lido" in file.read(1 << 16).replace(b"\0", b"").lower()
        if not mentions_lido:
            raise NotACatalogueError(reading.source, "XML, but not LIDO")
        file.seek(0)
        try:
            for event, element in iterparse(file, events=("start", "end")):
                if event == "start":
                    ancestors.append(element)
                    continue
                ancestors.pop()
                # Exports differ in their namespaces, and some have none.
                element.tag = element.tag.rpartition("}")[2]
                element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
                if element.tag == "lido":
                    number += 1
                    yield _record(element, reading, f"{reading.source}, record {number}")
                if element.tag in {"lido", "record"} and ancestors:
                    ancestors[-1].remove(element)  # so that memory stays flat
        except DefusedXmlException as error:
            raise InputError(reading.source, "refused: the XML declares entities of its own") from error
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(reading.source, f"not well-formed XML: {error}") from error
    if not number:
        raise NotACatalogueError(reading.source, "the XML holds no LIDO record")


def _record(lido: Element, reading: Reading, origin: str) -> Record:
    identification = lido.find(".//objectIdentificationWrap")
    identification = lido if identification is None else identification
    repositories = identification.findall(".//repositorySet")
    repository = min(repositories, key=lambda r: "former" in r.get("type", ""), default=Element(""))
    making = [e for e in lido.findall(".//eventSet/event") if _MAKING.search(" ".join(_texts(e, "eventType/*")))]
    event = next((e for e in making if e.find("eventDate") is not None), Element(""))
    artists = [
        _best(actor, ".//nameActorSet/appellationValue") or _best(actor, "displayActorInRole")
        for made in making
        for actor in made.findall("eventActor")
    ]
    title = _best(identification, ".//titleSet/appellationValue")
    fields: dict[str, str] = {}
    for name, path in _FIELDS.items():
        add_field(fields, name, " | ".join(_texts(lido, path)))
    others = [other for other in _texts(identification, ".//titleSet/appellationValue") if other != title]
    add_field(fields, "Other titles", " | ".join(others))
    number = _best(repository, "workID")
    artwork = make_artwork(
        reading,
        number or _best(lido, "lidoRecID"),
        title=title,
        artist="; ".join(dict.fromkeys(filter(None, artists))),
        date=_best(event, "eventDate/displayDate"),
        years=stated_years(_best(event, "eventDate/date/earliestDate"), _best(event, "eventDate/date/latestDate")),
        collection=_best(repository, "repositoryName/legalBodyName/appellationValue") if number else "",
        subjects=_subjects(lido),
        fields=fields,
    )
    links = dict.fromkeys(filter(None, map(_picture, lido.findall(".//resourceSet"))))
    return Record(artwork, tuple(map(reading.place.picture, links)), origin)


def _text(element: Element) -> str:
    return one_line(element.text or "")


def _texts(element: Element, path: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_text, element.findall(path)))))


def _best(element: Element, path: str) -> str:
    """The preferred value, and of those the English one."""
    values = [value for value in element.findall(path) if _text(value)]
    values.sort(key=lambda v: (not re.search("preferred|lido00169", v.get("pref", "")), v.get("lang", "")[:2] != "en"))
    return _text(values[0]) if values else ""


def _subjects(lido: Element) -> Iterator[str]:
    for subject in lido.findall(".//subjectSet"):
        yield from _texts(subject, "displaySubject")
        for concept in subject.findall(".//subjectConcept"):
            for id_ in [*concept.findall("conceptID"), *concept.findall("Concept")]:
                value = _text(id_) or id_.get("about", "")
                if "iconclass" in (id_.get("source", "") + value).lower():
                    yield value
            # Added search terms are the broader concepts and their keywords, not what the work shows.
            yield from (_text(term) for term in concept.findall("term") if term.get("addedSearchTerm") != "yes")
            yield _best(concept, "Concept/prefLabel")
        yield from (_best(actor, ".//appellationValue") for actor in subject.findall(".//subjectActor"))


def _picture(resource: Element) -> str:
    """One of the sizes in which a photograph is offered."""
    offers = []
    for representation in [*resource.findall("resourceRepresentation"), resource]:
        for link in representation.findall("linkResource"):
            kind = f"{representation.get('type', '')} {link.get('formatResource', '')}".lower()
            if _text(link) and not re.search(r"json|html|pdf|xml|audio|video|mp[34]", kind):
                merit = sum(merit for size, merit in _SIZE_MERITS.items() if re.search(size, kind))
                offers.append((merit, _text(link)))
    return max(offers, key=lambda offer: offer[0])[1] if offers else ""
