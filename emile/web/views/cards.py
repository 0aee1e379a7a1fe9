"""Works and concepts as they appear in a grid or a list."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from emile.kg.pictures import cells_box
from emile.kg.store import IN_LIST, Store, among
from emile.ontology.names import name_words
from emile.ontology.values import Concept, Kind
from emile.ontology.vocabulary import Vocabulary
from emile.web.images import served

SUBJECTS_ON_A_CARD = 3


@dataclass(frozen=True)
class Card:
    """An artwork in brief. `shows` has the labels of its asserted scene and figures; `ratio` is width over height."""

    id: str
    url: str
    title: str
    artist: str
    date: str
    picture: str | None
    image: str | None
    ratio: float
    shows: list[str]


@dataclass(frozen=True)
class Term:
    """A concept in brief. `group` is a class's facet, or the kind of drawing that a part belongs to."""

    id: str
    kind: Kind
    label: str
    group: str
    url: str


def artwork_url(id_: str) -> str:
    return f"/artworks/{quote(id_, safe='')}"


def address(path: str, **parameters: object) -> str:
    """Empty parameters are left out, so that one view has one address."""
    query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True)
    return f"{path}?{query}" if query else path


def term(concept: Concept) -> Term:
    group = group_label(concept.group) if concept.kind in {Kind.FACET, Kind.PART} else ""
    return Term(concept.id, concept.kind, concept.label, group, f"/concepts/{quote(concept.id, safe='')}")


def heading(vocabulary: Vocabulary, kind: Kind) -> str:
    if kind == Kind.FIGURE and any(name_words(c.label)[:1] == ("saint",) for c in vocabulary.of_kind(kind)):
        return "Saints and figures"
    return f"{kind.capitalize()}s"


def group_label(group: str) -> str:
    return group.replace("_", " ").capitalize()


def cards(store: Store, vocabulary: Vocabulary, ids: Sequence[str]) -> list[Card]:
    """In the order given, without any that has been removed meanwhile."""
    shows: dict[str, list[str]] = {id_: [] for id_ in ids}
    for id_, concept in store.rows(
        f"SELECT artwork, concept FROM claim WHERE artwork {IN_LIST} AND +asserted AND kind IN ('scene', 'figure') "
        "ORDER BY kind DESC, confidence DESC",
        among(ids),
    ):
        if concept in vocabulary and concept not in vocabulary.groupings and len(shows[id_]) < SUBJECTS_ON_A_CARD:
            shows[id_].append(vocabulary[concept].label)
    found = {
        id_: Card(
            id_, artwork_url(id_), title or name or id_, artist, date, picture, picture and served(picture, "small"),
            round(width / height, 4) if picture else 0.8, shows[id_],
        )
        for id_, title, artist, date, picture, name, width, height, _ in store.rows(
            "SELECT a.id, title, artist, date, picture, name, width, height, min(position) FROM artwork AS a "
            "LEFT JOIN artwork_picture ON artwork = a.id LEFT JOIN picture AS p ON p.id = picture "
            f"WHERE a.id {IN_LIST} GROUP BY a.id",
            among(ids),
        )
    }  # fmt: skip
    return [found[id_] for id_ in ids if id_ in found]


def crops(store: Store, ids: Iterable[str], concept: str) -> dict[str, str]:
    """By artwork, the address of the detail that shows the concept, where its claim has a box. Largest first."""
    return {
        id_: served(picture, box)
        for id_, picture, *cells in store.rows(
            "SELECT artwork, picture, x0, y0, x1, y1 FROM claim JOIN artwork_picture USING (artwork) "
            f"WHERE artwork {IN_LIST} AND concept = ? AND position = 0 ORDER BY (x1 - x0) * (y1 - y0) DESC",
            among(ids),
            concept,
        )
        if (box := cells_box(cells))
    }
