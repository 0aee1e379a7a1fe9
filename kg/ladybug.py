"""Ladybug: Cypher with no server."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ladybug

from emile.kg.graph import Row, Table
from emile.ontology.errors import QueryError

if TYPE_CHECKING:  # imported late, so that a user's query can start while pandas loads
    import pandas as pd

# Ladybug reserves this much address space; its own default of 8 TB fails under `ulimit -v` and on some clusters.
LARGEST_BYTES = 1 << 38
_DTYPES = {"STRING": object, "BOOL": bool, "DOUBLE": float, "INT64": float}  # a float can be missing; Ladybug casts it


class Ladybug:
    """One database, in a file or in memory."""

    def __init__(self, path: Path | None = None, read_only: bool = False, memory_bytes: int = 1 << 30) -> None:
        # With checksums, Ladybug spoils any record of its log that is over 4 KB, and then cannot open the database.
        self._database = ladybug.Database(
            path, read_only=read_only, buffer_pool_size=memory_bytes, max_db_size=LARGEST_BYTES, enable_checksums=False
        )
        self.connection = ladybug.Connection(self._database)

    def close(self) -> None:
        self.connection.close()
        self._database.close()

    def run(self, query: str, parameters: Mapping[str, Any] | None = None) -> "pd.DataFrame":
        """For Emile's own queries. A user's goes through `sandbox.run_cypher`, which mends it first."""
        return _execute(self.connection, query, dict(parameters or {}))

    def create(self, tables: Iterable[Table]) -> None:
        for table in tables:
            columns = [f"`{name}` {type_}" for name, type_ in table.properties.items()]
            if table.ends:
                ends = "FROM {} TO {}".format(*table.ends)
                self.run(f"CREATE REL TABLE {table.name} ({', '.join([ends, *columns])})")
            else:
                self.run(f"CREATE NODE TABLE {table.name} ({', '.join(columns)}, PRIMARY KEY (id))")

    def copy(self, table: Table, rows: Sequence[Row]) -> None:
        """Fast for many rows, but in a file it rewrites much of the table."""
        if rows:
            self._scan(f"COPY {table.name} FROM $rows", table, rows)

    def insert(self, table: Table, rows: Sequence[Row]) -> None:
        """Writes to the log alone, so its cost does not grow with the table."""
        if rows:
            cells = enumerate(table.properties.items(), 2 if table.ends else 0)
            values = ", ".join(f"`{name}`: CAST(c{number} AS {type_})" for number, (name, type_) in cells)
            made = f"CREATE (:{table.name} {{{values}}})"
            if table.ends:
                # In one MATCH, Ladybug would first pair every a with every b.
                ends = "MATCH (a:{} {{id: c0}}) WITH * MATCH (b:{} {{id: c1}})".format(*table.ends)
                made = f"{ends} CREATE (a)-[:{table.name} {{{values}}}]->(b)"
            self._scan(f"LOAD FROM $rows {made}", table, rows)

    def _scan(self, query: str, table: Table, rows: Sequence[Row]) -> None:
        import numpy as np
        import pandas as pd

        columns = {
            f"c{number}": pd.Series(np.array([row[number] for row in rows], _DTYPES[type_]), dtype=_DTYPES[type_])
            for number, type_ in enumerate(table.types)
        }
        # A connection of its own, because a connection keeps every table that it was ever given.
        with ladybug.Connection(self._database) as connection:
            _execute(connection, query, {"rows": pd.DataFrame(columns, copy=False)})


def _execute(connection: ladybug.Connection, query: str, parameters: dict[str, Any]) -> "pd.DataFrame":
    import pandas as pd

    try:
        result: Any = connection.execute(query, parameters)
    except RuntimeError as error:
        raise QueryError(str(error)) from error
    with result:
        # Four times as quick, but it gives other types for integers, lists and empty results.
        if result.has_next() and set(result.get_column_data_types()) <= {"STRING", "DOUBLE"}:
            return result.get_as_df()
        return pd.DataFrame(result.get_all(), columns=result.get_column_names())
