"""One artwork, read: what it shows and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from emile.kg.artworks import View, get_claims, get_decisions, get_entry, get_statements, get_views
from emile.kg.engine import Cypher
from emile.kg.pictures import box_cells, get_reading, picture_path
from emile.kg.store import Store
from emile.kg.workbench import workbench
from emile.ontology.knowledge import Knowledge
from emile.ontology.values import Artwork, Claim, Decision, Kind, Meaning, Reading
from emile.queries.explaining import WORTH_SAYING, Explainer, Term
from emile.queries.scoring import terms

SCORED = (Kind.FIGURE, Kind.SCENE)


@dataclass(frozen=True)
class Explanation:
    """What `Library.show` returns. `claims`, `terms` and `observations` are its tables."""

    artwork: Artwork
    views: list[View]
    readings: list[Reading]
    concluded: list[Claim]
    decisions: Mapping[str, Decision]
    explainer: Explainer
    store: Store

    @property
    def file(self) -> str:
        return self.views[0].name if self.views else ""

    @cached_property
    def claims(self) -> pd.DataFrame:
        """One row a claim, candidates included, with the reasons for and against it."""
        rows = [
            (self.artwork.id, self.file, c.kind.value, c.concept, self.label(c.concept), c.confidence,
             c.pixels_confidence, c.asserted, c.source, *box_cells(c.box),
             *("; ".join(term.sentence for term in side) for side in self.reasons(c.concept)))
            for kind in Kind for c in self.concluded if c.kind == kind
        ]  # fmt: skip
        columns = "artwork file kind concept label confidence pixels_confidence asserted source x0 y0 x1 y1 for against"
        return pd.DataFrame(rows, columns=columns.split())

    @cached_property
    def terms(self) -> pd.DataFrame:
        """Every addend of each figure's and scene's log-odds, its prior first."""
        prior = self.explainer.knowledge.prior
        rows = [
            (c.kind.value, c.concept, *term)
            for c in self.concluded
            if (own := self.explainer.terms(c.concept))
            for term in (Term("prior", c.concept, prior(c.concept), "before any evidence"), *own)
        ]
        return pd.DataFrame(rows, columns=["kind", "concept", *Term._fields])

    @cached_property
    def observations(self) -> pd.DataFrame:
        rows = [
            (view.name, o.concept, o.channel.value, o.extractor, o.model, o.confidence, o.asserted, o.person,
             *box_cells(o.box), o.detail)
            for view, reading in zip(self.views, self.readings, strict=True) for o in reading.observations
        ]  # fmt: skip
        columns = "file concept channel extractor model confidence asserted person x0 y0 x1 y1 detail"
        return pd.DataFrame(rows, columns=columns.split()).astype({"person": "Int64"})

    def label(self, concept: str) -> str:
        return self.explainer.knowledge.vocabulary[concept].label

    def of_kind(self, kind: Kind) -> list[Claim]:
        """The likeliest first, without the scenes that only group others."""
        groupings = self.explainer.knowledge.vocabulary.groupings
        return [claim for claim in self.concluded if claim.kind == kind and claim.concept not in groupings]

    def reasons(self, concept: str) -> tuple[list[Term], list[Term]]:
        """The terms worth saying: those for, and those against, each the weightiest first."""
        found = self.explainer.terms(concept)
        return [t for t in found if t.value >= WORTH_SAYING], [t for t in found[::-1] if t.value <= -WORTH_SAYING]

    def meaning(self, symbol: str) -> Meaning | None:
        """What the symbol stands for beside the figures and scene asserted here, or else in general."""
        present = {claim.concept for claim in self.concluded if claim.asserted}
        meanings = self.explainer.knowledge.vocabulary.meanings
        apt = [meaning for meaning in meanings if meaning.symbol == symbol and meaning.concept in {"", *present}]
        return min(apt, key=lambda meaning: not meaning.concept, default=None)

    def draw(self, folder: Path | str) -> list[Path]:
        """Write each picture with its boxes and poses, its heat maps, and a crop of each asserted thing."""
        from emile.drawing import draw

        paths = [picture_path(self.store, view.picture) for view in self.views]
        return draw(self, paths, Path(folder))


def explain(store: Store, knowledge: Knowledge, id_: str, server: Cypher | None) -> Explanation:
    """The terms come from the scoring query itself: on the server if there is one, or else in memory."""
    with store.reading():
        entry, views = get_entry(store, id_), get_views(store, id_)
        if server:
            found = {kind: terms(server, kind, id_) for kind in SCORED}
        else:
            with workbench(store, knowledge, [id_], claims=True) as graph:
                found = {kind: terms(graph, kind) for kind in SCORED}
        readings = [get_reading(store, view.picture) for view in views]
        observations = [*(o for reading in readings for o in reading.observations), *get_statements(store, id_)]
        decisions = {decision.concept: decision for decision in get_decisions(store, [id_])}
        artwork = entry.artwork if entry else Artwork(id_)
        explainer = Explainer(knowledge, found, observations)
        return Explanation(artwork, views, readings, get_claims(store, id_), decisions, explainer, store)
