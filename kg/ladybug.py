"""Ladybug: Cypher with no server."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import ladybug
import numpy as np
import pandas as pd

from emile.kg.graph import Row, Table
from emile.ontology.errors import QueryError

# Ladybug reserves this much address space; its own default of 8 TB fails under `ulimit -v` and on some clusters.
LARGEST_BYTES = 1 << 38
_DTYPES = {"STRING": object, "BOOL": bool, "DOUBLE": float, "INT64": float}  # a float can be missing; Ladybug casts it


class Ladybug:
    """One database, in a file or in memory."""

    def __init__(self, path: Path | None = None, read_only: bool = False, memory_bytes: int = 1 << 30) -> None:
        self._database = ladybug.Database(
            path, read_only=read_only, buffer_pool_size=memory_bytes, max_db_size=LARGEST_BYTES
        )
        self.connection = ladybug.Connection(self._database)

    def close(self) -> None:
        self.connection.close()
        self._database.close()

    def run(self, query: str, parameters: Mapping[str, Any] | None = None) -> pd.DataFrame:
        try:
            result: Any = self.connection.execute(query, dict(parameters or {}))
        except RuntimeError as error:
            raise QueryError(str(error)) from error
        with result:
            return pd.DataFrame(result.get_all(), columns=result.get_column_names())

    def create(self, tables: Iterable[Table]) -> None:
        for table in tables:
            columns = [f"`{name}` {type_}" for name, type_ in table.properties.items()]
            if table.ends:
                ends = "FROM {} TO {}".format(*table.ends)
                self.run(f"CREATE REL TABLE {table.name} ({', '.join([ends, *columns])})")
            else:
                self.run(f"CREATE NODE TABLE {table.name} ({', '.join(columns)}, PRIMARY KEY (id))")

    def copy(self, table: Table, rows: Sequence[Row]) -> None:
        if rows:
            columns = {
                f"c{number}": pd.Series(np.array(cells, dtype=_DTYPES[type_]), dtype=_DTYPES[type_])
                for number, (cells, type_) in enumerate(zip(zip(*rows, strict=True), table.types, strict=True))
            }
            self.run(f"COPY {table.name} FROM $rows", {"rows": pd.DataFrame(columns)})
