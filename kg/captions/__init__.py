"""Alt text and wall labels, written from a work's claims by rule. docs/captions.md explains the rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from emile.kg.artworks import get_views
from emile.kg.captions.facts import POSSIBLE, gather
from emile.kg.captions.writing import Writer
from emile.kg.findings import Sighting, get_seen, likely_claims
from emile.kg.listing import all_ids
from emile.kg.store import Store
from emile.ontology.values import Claim
from emile.ontology.vocabulary import Vocabulary
from emile.ontology.wording import Wording

COLUMNS = ("artwork", "file", "alt", "label", "stated", "hedged")


class Caption(NamedTuple):
    alt: str
    label: str
    stated: list[str]  # the ids of the concepts that the two texts give as fact
    hedged: list[str]  # and of those that they give as a guess


class Captioner:
    """Keep one for as long as its vocabulary: it remembers how each concept is worded."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.wording = Wording(vocabulary)

    def of(self, claims: Sequence[Claim], seen: Sequence[Sighting]) -> Caption:
        """`claims` has the likeliest first."""
        facts = gather(self.wording, claims, seen)
        brief, full = Writer(self.wording, facts), Writer(self.wording, facts)
        alt, label = brief.alt(), full.label()
        stated = full.stated | brief.stated
        return Caption(alt, label, list(stated), [id_ for id_ in full.hedged | brief.hedged if id_ not in stated])

    def caption(self, store: Store, artwork: str, seen: Sequence[Sighting] | None = None) -> Caption:
        """`seen` saves reading the work's sightings again."""
        seen = get_seen(store, self.wording.vocabulary, artwork) if seen is None else seen
        return self.of(likely_claims(store, artwork, POSSIBLE), seen)

    def rows(self, store: Store, artworks: Sequence[str] = ()) -> Iterator[tuple[object, ...]]:
        """`COLUMNS` of these works, or of all, from one state of the library."""
        with store.reading():
            for id_ in artworks or all_ids(store):
                views = get_views(store, id_)
                yield id_, views[0].name if views else "", *self.caption(store, id_)
