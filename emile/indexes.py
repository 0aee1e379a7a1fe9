"""What a library's questions are put to: each is made when first needed, and follows the record."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emile.ontology.knowledge import Knowledge
from emile.progress import Progress
from emile.rescoring import Rescorer
from emile.shelf import Shelf

if TYPE_CHECKING:
    import pandas as pd

    from emile.kg.cypher_index import CypherIndex
    from emile.kg.engine import Cypher
    from emile.kg.neo4j import Neo4j
    from emile.kg.neo4j_sync import Synced
    from emile.kg.postings import Postings
    from emile.kg.workbench import Workbench


class Indexes:
    def __init__(self, shelf: Shelf, address: str | None, progress: Progress) -> None:
        self._shelf, self._address, self._progress = shelf, address, progress
        self._postings: Postings | None = None
        self._benches: dict[bool, Workbench] = {}
        self._cyphers: dict[bool, CypherIndex] = {}

    def close(self) -> None:
        if server := vars(self).pop("server", None):
            server.close()
        for opened in (self._benches, self._cyphers):
            while opened:
                opened.popitem()[1].close()

    def current(self) -> Knowledge:
        """The knowledge, once every conclusion has been made with it."""
        knowledge = self._shelf.knowledge
        Rescorer(self._shelf, knowledge).catch_up(self._progress)
        return knowledge

    def postings(self) -> Postings:
        """Call `current` first."""
        from emile.kg.postings import postings

        self._postings = postings(self._shelf.store, self._postings)
        return self._postings

    def bench(self, knowledge: Knowledge, linking: bool) -> Workbench:
        """Use it inside `store.reading()`. Only one for linking knows how rare each concept is."""
        from emile.kg.workbench import Workbench

        rarity = self.postings().rarity if linking else None
        if linking in self._benches and not self._benches[linking].serves(knowledge, rarity):
            self._benches.pop(linking).close()
        if linking not in self._benches:
            self._benches[linking] = Workbench(self._shelf.store, knowledge, rarity)
        return self._benches[linking]

    def graph(self) -> Cypher:
        """The whole library: on the server if there is one."""
        return self.synced_server() or self

    def run(self, query: str, parameters: Mapping[str, Any] | None = None) -> pd.DataFrame:
        """One of Emile's own queries, on the smallest index that can answer it."""
        return self._cypher(query).engine(self.current()).run(query, parameters)

    def cypher_file(self, query: str) -> Path:
        return self._cypher(query).path(self.current())

    def sparql_folder(self, query: str) -> Path:
        from emile.kg.oxigraph import snapshot
        from emile.kg.sparql_reach import needs_evidence

        return snapshot(self._shelf.store, self.current(), self._indexed, needs_evidence(query))

    def synced_server(self) -> Neo4j | None:
        if self.server:
            self.sync(self.server, replace=False)
        return self.server

    def sync(self, server: Neo4j, replace: bool) -> Synced:
        return server.sync(
            self._shelf.store, self.current(), lambda *count: self._progress.advance("Syncing", *count), replace
        )

    @cached_property
    def server(self) -> Neo4j | None:
        if not (self._address or os.environ.get("EMILE_NEO4J_URI")):
            return None  # without the import, which is a twentieth of a short command
        from emile.kg.neo4j import Neo4j

        return Neo4j.from_environment(self._address)

    def _cypher(self, query: str) -> CypherIndex:
        from emile.kg.cypher_index import CypherIndex
        from emile.kg.cypher_text import needs_evidence

        if (evidence := needs_evidence(query)) not in self._cyphers:
            self._cyphers[evidence] = CypherIndex(self._shelf.store, self._indexed, evidence)
        return self._cyphers[evidence]

    def _indexed(self, done: int, total: int) -> None:
        self._progress.advance("Indexing", done, total)
