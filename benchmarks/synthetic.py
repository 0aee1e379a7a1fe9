"""Made-up artworks with the skew of a real collection, for benchmarks and for tests of the graph."""

import hashlib
import random
from collections import Counter
from functools import cache

import numpy as np

from emile.kg.artworks import Entry, View, put_claims, put_entry, put_statements, put_views
from emile.kg.pictures import put_reading
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Artwork, Box, Channel, Effort, Kind, Observation, Picture, Reading, Relation
from emile.ontology.vocabulary import Vocabulary
from emile.queries.concluding import conclude

ENCODER = "synthetic"
BATCH = 1000
EVERYDAY = 4  # so many symbols are in about half of all works, as beards and haloes are


def fill(store: Store, knowledge: Knowledge, count: int, first: int = 0) -> list[str]:
    """Add and score the artworks numbered from `first`. A number always gives the same artwork."""
    ids = []
    for start in range(first, first + count, BATCH):
        with store.writing():
            batch = [_add(store, knowledge, n) for n in range(start, min(start + BATCH, first + count))]
            put_claims(store, conclude(store, knowledge, batch), knowledge.version)
        ids += batch
    return ids


@cache
def _commonest_first(vocabulary: Vocabulary, kind: Kind) -> list[str]:
    """What the vocabulary mentions most is also painted most."""
    mentions = Counter(edge.target for edge in vocabulary.edges if not edge.corpus)
    return sorted((concept.id for concept in vocabulary.subjects(kind)), key=lambda id_: -mentions[id_])


def _add(store: Store, knowledge: Knowledge, number: int) -> str:
    chance, id_ = random.Random(number), f"work-{number:06}"
    picture = Picture(hashlib.sha256(id_.encode()).hexdigest(), 800, 1000, ENCODER, Effort.STANDARD, "synthetic")
    subject, observations = _observations(knowledge.vocabulary, chance)
    vectors = np.random.default_rng(number).normal(size=(4, 16))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    put_reading(store, Reading(picture, observations, vectors[0], vectors[1:]), knowledge.version)
    year, title = chance.randint(1250, 1750), knowledge.vocabulary[subject].label
    artwork = Artwork(id_, title, f"Master {int(chance.paretovariate(0.6))}", str(year), year, year)
    titled = number % 3 == 0
    put_entry(store, Entry(artwork, minted=False, pixels_only=not titled))
    put_views(store, id_, [View(picture.id, f"/pictures/{id_}.jpg", f"{id_}.jpg")])
    if titled:
        put_statements(store, {id_: [Observation(subject, Channel.CATALOGUE, "title", "names", 1.0, detail=title)]})
    return id_


def _observations(vocabulary: Vocabulary, chance: random.Random) -> tuple[str, tuple[Observation, ...]]:
    """As many as ingest keeps at most. Subjects and stray symbols follow Zipf's law."""

    def skewed(kind: Kind, count: int) -> list[str]:
        ids = _commonest_first(vocabulary, kind)
        return list(dict.fromkeys(chance.choices(ids, [1 / rank for rank in range(1, len(ids) + 1)], k=3 * count)))[
            :count
        ]

    def box() -> Box:
        x, y = chance.random() * 0.7, chance.random() * 0.7
        return Box.clipped(x, y, x + 0.3, y + 0.3)

    def seen(concept: str, extractor: str, confidence: float, person: int) -> Observation:
        confidence = round(confidence, 4)
        return Observation(concept, Channel.SEEN, extractor, ENCODER, confidence, box(), person, confidence >= 0.7)

    figures, scenes = skewed(Kind.FIGURE, 16), skewed(Kind.SCENE, 8)
    subject = chance.choice([figures[0], scenes[0]])
    own = vocabulary.targets(subject, Relation.HAS_ATTRIBUTE) or vocabulary.targets(subject, Relation.HAS_CUE)
    usual = [s for s, weight in own.items() if vocabulary[s].kind == Kind.SYMBOL and chance.random() < weight]
    found = [
        Observation(
            c,
            Channel.WHOLE,
            "classifier",
            ENCODER,
            round(chance.uniform(0.5, 1) if c == subject else 0.1 * chance.random() ** 4, 6),
        )
        for c in (*figures, *scenes)
    ]
    usual += [symbol for symbol in _commonest_first(vocabulary, Kind.SYMBOL)[:EVERYDAY] if chance.random() < 0.6]
    symbols = list(dict.fromkeys([*usual, *skewed(Kind.SYMBOL, 24)]))[:24]
    found += [
        seen(s, "regions", chance.uniform(0.5 if s in usual else 0.15, 1 if s in usual else 0.77), n % 3)
        for n, s in enumerate(symbols)
    ]
    for person in range(3):
        body = seen("person", "yolo", chance.uniform(0.6, 1), person)
        found += [body, seen(chance.choice(vocabulary.of_kind(Kind.POSE)).id, "pose", chance.uniform(0.5, 1), person)]
        found += [
            Observation(figure, Channel.PERSON, "classifier", ENCODER, round(chance.random() / 2, 4), body.box, person)
            for figure in figures[person : person + 3]
        ]
    return subject, tuple(found)
