"""The Python API. Each command of the command line is one call of it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from emile.facets import LibraryFacets
from emile.indexes import Indexes
from emile.kg import artworks
from emile.ontology.errors import UsageError
from emile.ontology.values import Effort
from emile.progress import Progress
from emile.reviewing import Reviewer
from emile.shelf import Shelf
from emile.training.trainer import Trainer

if TYPE_CHECKING:
    import pandas as pd

    from emile.explanation import Explanation
    from emile.ingest import Report
    from emile.kg.neo4j_sync import Synced
    from emile.kg.postings import Postings
    from emile.kg.sandbox import Limits
    from emile.ontology.knowledge import Knowledge
    from emile.ontology.vocabulary import Vocabulary

DEFAULT_FOLDER = "emile-library"
# Methods import what they need when they are called, so that each command starts as fast as its own work allows.


class Library:
    """A folder of artworks and what is known of them. The first `ingest` makes it. Use one object in each thread.

    `folder` defaults to EMILE_LIBRARY, then to `emile-library`. `neo4j` is a server's address and defaults to
    EMILE_NEO4J_URI; with one, Cypher runs there. `base_iri` and `pack` count only when the library is made.
    """

    def __init__(
        self,
        folder: Path | str | None = None,
        *,
        neo4j: str | None = None,
        base_iri: str = "",
        pack: str = "",
        progress: Progress | None = None,
    ) -> None:
        self.folder = Path(folder or os.environ.get("EMILE_LIBRARY") or DEFAULT_FOLDER)
        self._shelf, self._progress = Shelf(self.folder, base_iri, pack), progress or Progress()
        self._indexes = Indexes(self._shelf, neo4j, self._progress)
        self.review = Reviewer(self._shelf, self._progress)
        self.facets = LibraryFacets(self._shelf, self._progress)
        self.train = Trainer(self._shelf, self._progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._indexes.close()
        self._shelf.close()

    @property
    def vocabulary(self) -> Vocabulary:
        return self._shelf.knowledge.vocabulary

    def ingest(
        self,
        *sources: Path | str,
        pixels_only: bool = False,
        effort: Effort | str = Effort.STANDARD,
        encoder: str | None = None,
        detector: Path | str | None = None,
        parts: Path | str = "",
        facets: Sequence[Path | str] = (),
        columns: Mapping[str, str] | None = None,
        collection: str = "",
        allow_private: bool = False,
        scheduler: str | None = None,
    ) -> Report:
        """Read pictures, folders, catalogues and addresses. What cannot be read is listed in the report's `skipped`."""
        from emile.ingest import Options, ingest

        if effort not in list(Effort):
            raise UsageError(f"the effort is one of {', '.join(Effort)}, not {effort!r}")
        own = Path(detector) if detector else None
        options = Options(
            pixels_only, Effort(effort), encoder, own, columns or {}, collection, allow_private, scheduler, str(parts),
            [Path(file) for file in facets],
        )  # fmt: skip
        report = ingest(self._shelf, [str(source) for source in sources], options, self._progress)
        self._indexes.postings()  # now, while the user is waiting anyway
        return report

    def segment(
        self, *sources: Path | str, order: str | None = None, output: Path | str | None = None,
        pixels_only: bool = False,
    ) -> pd.DataFrame:  # fmt: skip
        """Cut the figures out of pictures or artworks, a row a figure. `output` is a folder for the cut-outs."""
        from emile.segmenting import segment

        folder = Path(output) if output else None
        return segment(self._shelf, [str(source) for source in sources], order, folder, pixels_only, self._progress)

    def show(self, artwork: Path | str) -> Explanation:
        """What a work shows and why. `artwork` is an id, a file name or a path, here and below."""
        from emile.explanation import explain

        store, knowledge, server = self._shelf.store, self._current(), self._indexes.synced_server()
        with store.reading():
            id_ = self._id(artwork)
            graph = server or self._indexes.bench(knowledge, linking=False).for_scoring([id_])
            return explain(store, knowledge, id_, graph)

    def caption(self, *artworks: Path | str) -> pd.DataFrame:
        """Alt text and a wall label for these works, or for all, with the concepts that they state and hedge."""
        import pandas as pd

        from emile.kg.captions import COLUMNS, Captioner

        captioner = Captioner(self._current().vocabulary)
        return pd.DataFrame(captioner.rows(self._shelf.store, [*map(self._id, artworks)]), columns=list(COLUMNS))

    def related(self, artwork: Path | str, limit: int = 10, by: str = "symbols") -> pd.DataFrame:
        """The most closely linked works, with reasons. `by` is symbols, figure, scene, pose or look."""
        from emile.queries import linking, similar

        if by not in (ways := (*linking.BY, "look")):
            raise UsageError(f"cannot link by {by!r}; choose one of {', '.join(ways)}")
        if by == "look":
            return similar.by_look(self._shelf.store, self._id(artwork), limit)
        knowledge, server = self._current(), self._indexes.synced_server()
        with self._shelf.store.reading():
            id_, postings = self._id(artwork), self._indexes.postings()
            bench = self._indexes.bench(knowledge, linking=True)
            return linking.quickly_related(bench, postings, knowledge.vocabulary, id_, by, limit, server)

    def path(self, start: Path | str, end: Path | str) -> pd.DataFrame:
        """A chain of works and shared symbols from one work to another."""
        from emile.queries import linking

        return linking.path(self._indexes.graph(), self.vocabulary, self._id(start), self._id(end))

    def search(
        self, text: str = "", *, picture: Path | str | None = None, sketch: Path | str | None = None, artist: str = "",
        date: str = "", confidence: float | None = None, limit: int = 20,
    ) -> pd.DataFrame:  # fmt: skip
        """Find works by concepts' names or Iconclass codes, by free words, by a picture or by a line drawing."""
        from emile import searching
        from emile.queries.search import by_concepts, matching, parse

        if sum(map(bool, (text.strip(), picture, sketch))) != 1:
            raise UsageError("search for either a text, a picture or a sketch")
        filters, encoder = searching.filters_of(artist, date, confidence), self._shelf.encoder
        if text.strip() and (groups := parse(self.vocabulary, text)) is not None:
            return by_concepts(self._shelf.store, self.postings(), self.vocabulary, groups, filters, limit)
        among = matching(self.postings(), filters) if artist.strip() or date.strip() else None
        if sketch:
            return searching.by_sketch(self._shelf, among, Path(sketch), filters, limit, self._progress)
        vector = searching.picture_vector(Path(picture), encoder) if picture else searching.words_vector(text, encoder)
        return searching.by_vector(self._shelf, among, vector, filters, limit)

    def concept(self, name: str) -> pd.DataFrame:
        """What the vocabulary knows of a concept, by id, name or Iconclass code. It needs no artworks."""
        from emile.queries.concepts import describe_called

        return describe_called(self.vocabulary, name)

    def sparql(
        self, query: str, parameters: Mapping[str, Any] | None = None, limits: Limits | None = None
    ) -> pd.DataFrame:
        """Run a read-only query. The prefixes of docs/rdf.md are declared."""
        from emile.kg import sandbox

        folder = self._indexes.sparql_folder(query)
        return sandbox.run_sparql(folder, query, parameters, limits or sandbox.DEFAULT_LIMITS)

    def cypher(
        self, query: str, parameters: Mapping[str, Any] | None = None, limits: Limits | None = None
    ) -> pd.DataFrame:
        """Run a read-only query."""
        from emile.kg import sandbox

        limits = limits or sandbox.DEFAULT_LIMITS
        if server := self._indexes.synced_server():
            return server.run_guarded(query, parameters, limits)
        return sandbox.run_cypher(self._indexes.cypher_file(query), query, parameters, limits)

    def questions(self) -> pd.DataFrame:
        """The named questions and their parameters."""
        from emile.queries.questions import list_questions

        return list_questions(self.vocabulary)

    def ask(self, question: str, /, **arguments: object) -> pd.DataFrame:
        """Answer a named question."""
        from emile.queries.questions import ask

        given = {name: self._id(str(value)) if name == "artwork" else str(value) for name, value in arguments.items()}
        return ask(self._indexes.graph(), self.vocabulary, question, given)

    def claims(self) -> pd.DataFrame:
        """One row a claim, candidates included: the table that the `csv` export writes."""
        import pandas as pd

        from emile.kg.exports.claims import ClaimRow, claim_rows

        return pd.DataFrame(claim_rows(self._shelf.store, self._current()), columns=list(ClaimRow._fields))

    def export(self, format: str, output: Path | str | BinaryIO) -> None:
        """Write the library in one of the formats of docs/exports.md. A file appears whole or not at all."""
        from emile.exporting import whole_file
        from emile.kg.exports import export

        knowledge = self._current()
        with whole_file(self._shelf.store, output) as file:
            export(self._shelf.store, knowledge, format, file)

    def report(self, output: Path | str | BinaryIO, *artworks: Path | str, title: str = "") -> None:
        """Write these works and their readings as one HTML file that needs nothing else."""
        from emile.exporting import whole_file
        from emile.web.report import write_report

        vocabulary, ids = self._current().vocabulary, list(map(self._id, artworks))
        with whole_file(self._shelf.store, output) as file:
            write_report(file, self._shelf.store, vocabulary, ids, self.show, title, self._progress)

    def import_rdf(self, path: Path | str) -> int:
        """Add the artworks of a Turtle, N-Quads or JSON-LD export, and return how many it holds."""
        from emile.kg.importing import import_rdf

        if not Path(path).is_file():
            raise UsageError(f"{path}: no such file")
        count = import_rdf(self._shelf.created(), self._shelf.knowledge, Path(path))
        self._current()
        return count

    def sync_neo4j(self, replace: bool = False) -> Synced:
        """Bring the Neo4j server up to date. With `replace`, take it over from another library."""
        if not self._indexes.server:
            raise UsageError("no Neo4j server is named; set EMILE_NEO4J_URI, such as bolt://127.0.0.1:7687")
        return self._indexes.sync(self._indexes.server, replace)

    def remove(self, *names: Path | str) -> list[str]:
        """Remove artworks with their claims and decisions, and return their ids. No picture file is deleted."""
        with self._shelf.store.writing():
            ids = list(dict.fromkeys(map(self._id, names)))
            artworks.remove(self._shelf.store, ids)
        return ids

    def status(self) -> pd.DataFrame:
        """Counts, coverage, and the inputs that were skipped, with why."""
        from emile import care

        return care.status(self._shelf.store, self.vocabulary, self.postings())

    def check(self, reason: bool = False) -> pd.DataFrame:
        """The library's problems, if any. `reason` also has HermiT check the ontology, which needs Java."""
        from emile import care

        return care.problems(self._shelf.store, self.vocabulary, reason)

    def duplicates(self, least: float = 0.95) -> pd.DataFrame:
        """Pairs of artworks that are probably photographs of the same work."""
        from emile import care

        return care.duplicates(self._shelf.store, self._shelf.encoder, least, self._progress)

    def postings(self) -> Postings:
        """Every claim, as arrays by concept. The explorer counts with it."""
        self._current()
        return self._indexes.postings()

    def _id(self, artwork: Path | str) -> str:
        return artworks.resolve(self._shelf.store, str(artwork))

    def _current(self) -> Knowledge:
        return self._indexes.current()
