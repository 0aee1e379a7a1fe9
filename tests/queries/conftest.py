import hashlib
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from benchmarks import classed
from emile.kg.artworks import Entry, View, put_claims, put_entry, put_statements, put_views
from emile.kg.cypher_index import CypherIndex
from emile.kg.engine import Cypher
from emile.kg.pictures import put_reading
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge, Weights
from emile.ontology.values import Artwork, Box, Channel, Claim, Effort, Kind, Observation, Picture, Reading
from emile.ontology.vocabulary import Vocabulary

TEXT_EDGES = "source,target,similarity\nlily,rose,0.8\njerome,lion,0.5\n"
# Title, artist, year, claims. A claim is concept=confidence, then ~ the confidence from the picture alone where the
# catalogue raised it, then @ the centre of its box. It is asserted from 0.7.
WORKS = {
    "angelico": (
        "Annunciation", "Fra Angelico", 1440,
        "lily=.9@.5 dove=.8 halo=1 angel=.9@.2 virgin_mary=.9@.8 annunciation=1 life_of_the_virgin=1 kneeling=.9",
    ),
    "eyck": (
        "Annunciation", "Jan van Eyck", 1434,
        "halo=1 cherubs=.9 angel=.9@.8 virgin_mary=.8@.2 annunciation=.6 life_of_the_virgin=.6",
    ),
    "dominic": ("Saint Dominic", "Fra Angelico", 1438, "lily=.8 dove=.9 halo=1 dog=.9 dominic=.9 kneeling=.8"),
    "roses": ("Madonna of the Roses", "Albrecht Dürer", 1506, "rose=1 halo=.9 virgin_mary=1 life_of_the_virgin=1"),
    "only-roses": ("Roses", "", None, "rose=1 lily=.3"),
    "named-lily": ("A Lily", "", None, "lily=1~.1"),
    "no-symbol": ("Annunciation", "", 1600, "annunciation=1 life_of_the_virgin=1 halo=.2"),
    "jerome-1": ("Saint Jerome", "Albrecht Dürer", 1496, "lion=1 dog=.8 skull=.9 halo=.9 jerome=.8"),
    "jerome-2": ("Saint Jerome", "Caravaggio", 1605, "skull=.9 book=.9 jerome=.9"),
    "jerome-3": ("Saint Jerome", "Caravaggio", 1606, "skull=.8 cardinal_hat=.9 jerome=.9"),
    "augustine": ("Saint Augustine", "Caravaggio", 1600, "book=.8 augustine=.95~.05 monica=.9~.3 jerome=.6 halo=.8"),
    "fish": ("Still Life", "", 1650, "fish=.9"),
}  # fmt: skip


class Gallery(NamedTuple):
    store: Store
    knowledge: Knowledge
    vocabulary: Vocabulary
    graph: Cypher


def _claim(vocabulary, written):
    written, _, centre = written.partition("@")
    concept, _, numbers = written.partition("=")
    confidence, _, pixels = numbers.partition("~")
    box = Box(float(centre) - 0.1, 0.2, float(centre) + 0.1, 0.9) if centre else None
    source = "catalogue" if pixels else "pixels"
    sure = float(confidence)
    return Claim(concept, vocabulary[concept].kind, sure, float(pixels or sure), sure >= 0.7, source, box)


def _hang(store, knowledge, number, id_, title, artist, year, written):
    claims = [_claim(knowledge.vocabulary, each) for each in written.split()]
    seen = tuple(
        Observation(c.concept, Channel.SEEN, "regions", "flat", c.pixels_confidence)
        for c in claims
        if c.kind == Kind.SYMBOL
    )
    picture = Picture(hashlib.sha256(id_.encode()).hexdigest(), 80, 100, "flat", Effort.FAST, "")
    angle = number**2 / 100  # so each work looks most like the one before it
    put_reading(store, Reading(picture, seen, np.array([np.cos(angle), np.sin(angle)]), np.empty((0, 2))), "")
    put_entry(store, Entry(Artwork(id_, title, artist, str(year or ""), year, year), False, False))
    put_views(store, id_, [View(picture.id, f"/{id_}.jpg", f"{id_}.jpg")])
    named = [Observation(c.concept, Channel.CATALOGUE, "title", "", 1.0) for c in claims if c.source == "catalogue"]
    put_statements(store, {id_: named})
    if id_ == "fish":  # someone has ruled out a figure that the picture suggests
        store.insert("decision", [(None, id_, "peter", False, "a curator", "2025-01-01", "only fish", None)])
        claims.append(replace(_claim(knowledge.vocabulary, "peter=0~.8"), source="review"))
    put_claims(store, {id_: claims}, knowledge.version)


@pytest.fixture(scope="session")
def gallery(tmp_path_factory):
    """The twelve `WORKS`, with their claims written out and with no text edges but `TEXT_EDGES`. Only read it."""
    own = tmp_path_factory.mktemp("vocabulary")
    (own / "associations").mkdir()
    (own / "associations" / "books.csv").write_text(TEXT_EDGES)
    Weights({"figure text": 4.0}).write(own / "weights.json")  # an edge with no passages counts half
    knowledge = Knowledge.load(own)
    with closing(Store(tmp_path_factory.mktemp("gallery"), create=True)) as store:
        with store.writing():
            for number, (id_, work) in enumerate(WORKS.items()):
                _hang(store, knowledge, number, id_, *work)
        with closing(CypherIndex(store)) as index:
            yield Gallery(store, knowledge, knowledge.vocabulary, index.engine(knowledge))


@pytest.fixture(scope="session")
def classed_works(tmp_path_factory):
    """The four works of benchmarks/classed.py, with facets, parts and cut-out figures. Only read it."""
    with closing(Store(tmp_path_factory.mktemp("classed"), create=True)) as store, closing(CypherIndex(store)) as index:
        knowledge = classed.furnish(store)
        yield Gallery(store, knowledge, knowledge.vocabulary, index.engine(knowledge))
