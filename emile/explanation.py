"""One artwork, read: what it shows and why."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import pandas as pd

from emile.kg.artworks import View, get_claims, get_decisions, get_entry, get_statements, get_views
from emile.kg.captions import Caption, Captioner
from emile.kg.engine import Cypher
from emile.kg.findings import Person, Sighting, get_seen, kind_and_concept, people
from emile.kg.pictures import box_cells, get_reading, picture_path
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.regions import Region
from emile.ontology.values import Artwork, Claim, Decision, Kind, Meaning, Reading
from emile.queries.explaining import WORTH_SAYING, Explainer, Term
from emile.queries.scoring import terms

SCORED = (Kind.FIGURE, Kind.SCENE)
# What is worth telling a reader, on the command line and in the explorer alike.
GUESSES, REASONS_FOR, REASONS_AGAINST = 3, 5, 3
WORTH_A_GUESS, WORTH_COMPARING = 0.05, 0.15  # for figures and scenes
HINTED = 0.4  # for symbols and poses
_CLAIM_COLUMNS = (
    "artwork file kind concept label confidence pixels_confidence asserted source x0 y0 x1 y1 for against "
    "figure grade touches outline"
)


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
    seen: list[Sighting]

    @property
    def file(self) -> str:
        return self.views[0].name if self.views else ""

    @cached_property
    def claims(self) -> pd.DataFrame:
        """One row a claim, candidates included, with the reasons for and against it.

        Then each figure that was cut out or classed, with a row for each of its classes, and each part of a drawing.
        """
        placed = {s.concept.id for s in self.seen if s.of_figure or s.concept.kind == Kind.PART}
        vocabulary = self.explainer.knowledge.vocabulary
        rows: list[tuple[object, ...]] = [
            (self.artwork.id, self.file, *kind_and_concept(vocabulary[c.concept]), self.label(c.concept), c.confidence,
             c.pixels_confidence, c.asserted, c.source, *box_cells(c.box),
             *("; ".join(term.sentence for term in side) for side in self.reasons(c.concept)), None, "", [], None)
            for kind in Kind for c in self.concluded if c.kind == kind and c.concept not in placed
        ]  # fmt: skip
        for number, person in self.numbered_people:
            who = person.seen.view, person.seen.person
            classes = [s for s in self.seen if s.of_figure and (s.view, s.person) == who]
            rows += [self._placed_row(s, number) for s in (person.seen, *classes)]
        rows += [self._placed_row(part, None) for part in self.parts]
        return pd.DataFrame(rows, columns=_CLAIM_COLUMNS.split()).astype({"figure": "Int64"})

    @cached_property
    def numbered_people(self) -> list[tuple[int, Person]]:
        """Those that were cut out or classed, numbered from 1 in each picture."""
        pictures = groupby(people(self.seen), lambda person: person.seen.view)
        return [((p.region and p.region.order) or n, p) for _, its in pictures for n, p in enumerate(its, 1)]

    @property
    def parts(self) -> list[Sighting]:
        return [s for s in self.seen if s.concept.kind == Kind.PART]

    @cached_property
    def facets(self) -> dict[str, list[Claim]]:
        """By name, those of the whole work, each with its likeliest class first."""
        vocabulary = self.explainer.knowledge.vocabulary
        of_figures = {s.concept.id for s in self.seen if s.of_figure}
        facets = defaultdict(list)
        for claim in self.of_kind(Kind.FACET):
            if claim.concept not in of_figures:
                facets[vocabulary[claim.concept].group].append(claim)
        return dict(sorted(facets.items()))

    def _placed_row(self, s: Sighting, figure: int | None) -> tuple[object, ...]:
        region, decided = s.region or Region(()), s.ruled_out or (s.asserted and s.concept.id in self.decisions)
        return (
            self.artwork.id, self.views[s.view].name, *kind_and_concept(s.concept), s.concept.label,
            float(s.asserted) if decided else s.confidence, s.confidence, s.asserted, "review" if decided else "pixels",
            *s.cells, "", "", figure, region.grade, list(region.touches), list(region.outline) or None,
        )  # fmt: skip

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
        return self._captioner.wording.meaning(symbol, {claim.concept for claim in self.concluded if claim.asserted})

    @cached_property
    def caption(self) -> Caption:
        return self._captioner.of(self.concluded, self.seen)

    @cached_property
    def _captioner(self) -> Captioner:
        return Captioner(self.explainer.knowledge.vocabulary)

    def draw(self, folder: Path | str) -> list[Path]:
        """Write each picture with its boxes and poses, outlines and heat maps, and a crop of each asserted thing."""
        from emile.evidence import draw

        paths = [picture_path(self.store, view.picture) for view in self.views]
        return draw(self, paths, Path(folder))


def explain(store: Store, knowledge: Knowledge, id_: str, graph: Cypher) -> Explanation:
    """The terms come from the scoring query itself, on a graph that holds the work."""
    with store.reading():
        entry, views = get_entry(store, id_), get_views(store, id_)
        found = {kind: terms(graph, kind, id_) for kind in SCORED}
        readings = [get_reading(store, view.picture) for view in views]
        observations = [*(o for reading in readings for o in reading.observations), *get_statements(store, id_)]
        decisions = {decision.concept: decision for decision in get_decisions(store, [id_])}
        artwork = entry.artwork if entry else Artwork(id_)
        explainer = Explainer(knowledge, found, observations)
        seen = get_seen(store, knowledge.vocabulary, id_)
        return Explanation(artwork, views, readings, get_claims(store, id_), decisions, explainer, store, seen)
