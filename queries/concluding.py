"""From scores to the claims that a library keeps."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from emile.kg.artworks import get_decisions
from emile.kg.findings import seen_in
from emile.kg.graph import TABLE
from emile.kg.pictures import box_cells, cells_box
from emile.kg.store import IN_LIST, Store, among
from emile.kg.workbench import workbench
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Box, Claim, Decision, Kind
from emile.queries.scoring import probabilities, terms

CANDIDATES = {Kind.FIGURE: 12, Kind.SCENE: 7}  # kept however unlikely; any beyond them must reach WORTH_KEEPING
WORTH_KEEPING = 0.1
LEAST_LIKENESS = 0.25  # to put a name on a person's box
_STATED = {Kind.SYMBOL, Kind.POSE}  # what a catalogue's word is enough to assert
_SEEN = {*_STATED, Kind.FACET, Kind.PART}

Claims = dict[str, dict[str, Claim]]  # by artwork, then by concept


def conclude(store: Store, knowledge: Knowledge, artworks: Sequence[str]) -> dict[str, list[Claim]]:
    """Score these artworks from what the record holds of them: scenes first, then figures."""
    claims: Claims = {id_: {} for id_ in artworks}
    decisions = [d for d in get_decisions(store, artworks) if d.concept in knowledge.vocabulary]
    informed = store.column(
        f"SELECT artwork FROM artwork_picture WHERE artwork {IN_LIST} UNION "
        f"SELECT artwork FROM statement WHERE artwork {IN_LIST}",
        *[among(artworks)] * 2,
    )
    if scored := sorted({*informed, *(d.artwork for d in decisions)}):
        with workbench(store, knowledge, scored, claims=False) as graph:
            _add_scored(claims, knowledge, Kind.SCENE, terms(graph, Kind.SCENE))
            _apply(claims, knowledge, decisions, {Kind.SCENE})
            graph.copy(TABLE["CLAIMS"], [_row(id_, claim) for id_ in scored for claim in claims[id_].values()])
            _add_scored(claims, knowledge, Kind.FIGURE, terms(graph, Kind.FIGURE))
        for id_ in scored:
            claims[id_] = _broader_scenes(claims[id_].values(), knowledge) | claims[id_]
        _add_seen(claims, knowledge, store)
        _apply(claims, knowledge, decisions, set(Kind) - {Kind.SCENE})
        _name_people(claims, store)
    return {id_: list(its.values()) for id_, its in claims.items()}


def _row(artwork: str, c: Claim) -> tuple[object, ...]:
    return artwork, c.concept, c.confidence, c.pixels_confidence, c.asserted, c.source, *box_cells(c.box)


def _claim(concept: str, kind: Kind, confidence: float, pixels: float, knowledge: Knowledge) -> Claim:
    confidence, pixels = round(confidence, 6), round(pixels, 6)
    source = "pixels" if confidence == pixels else "catalogue"
    return Claim(concept, kind, confidence, pixels, confidence >= knowledge.weights.thresholds[kind], source)


def _add_scored(claims: Claims, knowledge: Knowledge, kind: Kind, found: pd.DataFrame) -> None:
    scores = probabilities(found, kind)
    chances = scores[["confidence", "pixels_confidence"]]
    ranks = chances.groupby(scores["artwork"]).rank(method="first", ascending=False)
    kept = scores[(ranks.min(axis=1) <= CANDIDATES[kind]) | (chances.max(axis=1) >= WORTH_KEEPING)]
    for artwork, target, _, confidence, pixels in kept.to_numpy().tolist():
        claims[artwork][target] = _claim(target, kind, confidence, pixels, knowledge)


def _broader_scenes(claims: Iterable[Claim], knowledge: Knowledge) -> dict[str, Claim]:
    """Scenes exclude each other, so the chance of a grouping is the sum over its members."""
    members: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        if claim.kind == Kind.SCENE:
            for above in knowledge.vocabulary.ancestors(claim.concept) & knowledge.vocabulary.groupings:
                members[above].append(claim)
    broader = {}
    for above, below in members.items():
        confidence, pixels = sum(c.confidence for c in below), sum(c.pixels_confidence for c in below)
        if max(confidence, pixels) >= WORTH_KEEPING:
            claim = _claim(above, Kind.SCENE, min(confidence, 1.0), min(pixels, 1.0), knowledge)
            decided = any(c.source == "review" and c.asserted for c in below)
            broader[above] = replace(claim, source="review") if decided else claim
    return broader


def _add_seen(claims: Claims, knowledge: Knowledge, store: Store) -> None:
    """A work shows a symbol, pose, class or part as surely as its best picture does, or as its catalogue says."""
    vocabulary = knowledge.vocabulary
    for artwork, seen in seen_in(store, vocabulary, list(claims)).items():
        ranked = sorted(seen, key=lambda s: (not s.ruled_out, s.asserted, s.confidence))
        for id_, s in {s.concept.id: s for s in ranked if s.concept.kind in _SEEN}.items():
            confidence, source = (0.0, "review") if s.ruled_out else (s.confidence, "pixels")
            where = s.box if s.view == 0 else None
            claims[artwork][id_] = Claim(id_, s.concept.kind, confidence, s.confidence, s.asserted, source, where)
    for artwork, concept in store.rows(
        f"SELECT artwork, concept FROM statement WHERE artwork {IN_LIST} AND confidence = 1", among(claims)
    ):
        if (kind := vocabulary[concept].kind) in _STATED:
            hinted = claims[artwork].get(concept, Claim(concept, kind, 0.0, 0.0, False, "pixels"))
            if not hinted.asserted:
                claims[artwork][concept] = replace(hinted, confidence=1.0, asserted=True, source="catalogue", box=None)


def _apply(claims: Claims, knowledge: Knowledge, decisions: Iterable[Decision], kinds: set[Kind]) -> None:
    """A person's decision outranks the score. To accept a scene is also to rule out those the machine preferred."""
    for decision in decisions:
        kind, its = knowledge.vocabulary[decision.concept].kind, claims[decision.artwork]
        if kind not in kinds:
            continue
        machine = its.get(decision.concept, Claim(decision.concept, kind, 0.0, 0.0, False, "pixels"))
        if kind == Kind.SCENE and decision.accepted:
            for rival in list(its.values()):
                if rival.source != "review" and decision.concept not in knowledge.vocabulary.ancestors(rival.concept):
                    its[rival.concept] = replace(rival, confidence=0.0, asserted=False, source="review")
        its[decision.concept] = replace(
            machine, confidence=float(decision.accepted), asserted=decision.accepted, source="review"
        )


def _name_people(claims: Claims, store: Store) -> None:
    """Give each asserted figure the person of the chief picture who looks most like it; no person takes two names."""
    taken: Mapping[str, set[Box | None]] = defaultdict(set)
    for artwork, concept, *cells in store.rows(
        "SELECT artwork, concept, x0, y0, x1, y1 FROM artwork_picture JOIN observation USING (picture) "
        f"WHERE artwork {IN_LIST} AND position = 0 AND channel = 'person' AND confidence >= ? ORDER BY confidence DESC",
        among(claims),
        LEAST_LIKENESS,
    ):
        claim, box = claims[artwork].get(concept), cells_box(cells)
        if claim and claim.asserted and claim.box is None and box not in taken[artwork]:
            claims[artwork][concept] = replace(claim, box=box)
            taken[artwork].add(box)
