"""People's decisions as labels."""

from collections import defaultdict

from emile.kg.artworks import get_decisions, get_entry, get_views
from emile.kg.findings import get_seen
from emile.kg.pictures import picture_path
from emile.loaders.class_labels import NO_GROUP, Example, Labelled
from emile.ontology.errors import InputError, UsageError
from emile.ontology.tables import column_key
from emile.ontology.values import Box, Concept, Decision, Kind
from emile.shelf import Shelf


def reviewed_claims(shelf: Shelf, about: str, group: str) -> Labelled:
    """`about` is a facet or a kind, whose accepted claims are the classes; or one concept, accepted or rejected."""
    store, vocabulary = shelf.store, shelf.knowledge.vocabulary
    key = column_key(about)
    among = {c.id: c for c in vocabulary.concepts.values() if key == (c.group if c.kind == Kind.FACET else c.kind)}
    one = [] if among else vocabulary.find(about)
    if len(one) != 1 and not among:
        raise UsageError(
            f"give the labels to learn from; or, to learn from reviewed claims, name with --column a facet, a kind "
            f"such as scene, or one concept ({about!r} is none of them)"
        )
    decided: dict[str, list[Decision]] = defaultdict(list)
    for decision in get_decisions(store, store.column("SELECT DISTINCT artwork FROM decision")):
        if (decision.concept == one[0].id) if one else (decision.concept in among and decision.accepted):
            decided[decision.artwork].append(decision)
    if not decided:
        raise UsageError(f"{shelf.folder} has no accepted claim about {about}; review some, or give the labels")
    labelled = Labelled("the reviewed claims", grouped_by="" if group.casefold() == NO_GROUP else group or "artist")
    for artwork, decisions in sorted(decided.items()):
        views, entry = get_views(store, artwork), get_entry(store, artwork)
        if not (entry and views and (path := picture_path(store, views[0].picture))):
            labelled.problems.append(InputError(artwork, "its picture is not at hand; ingest the folder that holds it"))
            continue
        cells = {"artist": entry.artwork.artist, "collection": entry.artwork.collection}
        cells |= {column_key(name): text for name, text in entry.artwork.fields.items()}
        classes: dict[Box | None, list[str]] = defaultdict(list)
        for decision in decisions:
            concept = vocabulary[decision.concept]
            for box in _figures_meant(shelf, artwork, concept) or [None]:
                classes[box].append(("yes" if decision.accepted else "no") if one else concept.key)
        maker = column_key(cells.get(column_key(labelled.grouped_by), ""))
        labelled.examples += [Example(artwork, path, tuple(keys), maker, box) for box, keys in classes.items()]
    labelled.descriptions = {c.key: c.description for c in among.values()}
    labelled.names = {c.key: c.label for c in among.values()}
    return labelled


def _figures_meant(shelf: Shelf, artwork: str, concept: Concept) -> list[Box | None]:
    """For a facet of figures, those of the chief picture that an accepted class is about."""
    seen = get_seen(shelf.store, shelf.knowledge.vocabulary, artwork) if concept.kind == Kind.FACET else []
    return [s.box for s in seen if s.concept.id == concept.id and s.of_figure and s.asserted and s.view == 0]
