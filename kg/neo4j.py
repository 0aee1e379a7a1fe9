"""Neo4j: the same Cypher on a server."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import urlsplit

from emile.kg.sandbox import DEFAULT_LIMITS, Limits, run_on_neo4j
from emile.ontology.errors import EmileError, QueryError, UsageError

if TYPE_CHECKING:
    import pandas as pd
    from neo4j import ManagedTransaction

    from emile.kg.neo4j_sync import Progress, Synced
    from emile.kg.store import Store
    from emile.ontology.knowledge import Knowledge

T = TypeVar("T")
SCHEMES = [f"{protocol}{security}" for protocol in ("bolt", "neo4j") for security in ("", "+s", "+ssc")]
_OPTIONS: dict[str, Any] = {
    "telemetry_disabled": True,
    "user_agent": "emile",
    "notifications_min_severity": "OFF",  # else it logs a warning for each edge type that has no edge yet
    "connection_timeout": 10,
    "max_transaction_retry_time": 10,
}


class Neo4jError(EmileError):
    """A server that cannot be reached, or that refuses the password or the work."""


class Neo4j:
    """One database on one server. Nothing is sent until it is first used."""

    def __init__(self, address: str, password: str | None, user: str = "neo4j", database: str | None = None) -> None:
        self.address, self.user, self.database = _checked(address), user, database
        import neo4j

        self._auth = None if password is None else (user, password)
        self._driver = neo4j.GraphDatabase.driver(self.address, auth=self._auth, **_OPTIONS)
        self._connected = False

    @classmethod
    def from_environment(cls, address: str | None = None) -> Self | None:
        """None when neither `address` nor EMILE_NEO4J_URI names a server."""
        uri, user, password, database = (
            os.environ.get(f"EMILE_NEO4J_{name}") or None for name in ("URI", "USER", "PASSWORD", "DATABASE")
        )
        address = (address or uri or "").strip()
        return cls(address, password, user or "neo4j", database) if address else None

    def close(self) -> None:
        self._driver.close()

    def run(self, query: str, parameters: Mapping[str, Any] | None = None) -> "pd.DataFrame":
        """A built-in query, in a read transaction."""
        import pandas as pd

        def work(transaction: "ManagedTransaction") -> pd.DataFrame:
            result = transaction.run(query, dict(parameters or {}))
            return pd.DataFrame(result.values(), columns=list(result.keys()))

        return self.transact(work, writes=False)

    def run_guarded(
        self, query: str, parameters: Mapping[str, Any] | None = None, limits: Limits = DEFAULT_LIMITS
    ) -> "pd.DataFrame":
        """A user's query. The memory limit holds for its rows; the server has its own for the work."""
        self.connect()
        connection = {"driver": {"uri": self.address, **_OPTIONS}, "auth": self._auth, "database": self.database}
        return run_on_neo4j(connection, query, parameters, limits)

    def sync(
        self, store: "Store", knowledge: "Knowledge", on_progress: "Progress | None" = None, replace: bool = False
    ) -> "Synced":
        """Bring the database up to date. `on_progress` gets how many artworks and pictures are done, and of how many.

        With `replace`, a database that holds another library is given over to this one.
        """
        from emile.kg.neo4j_sync import sync

        return sync(self, store, knowledge, on_progress, replace)

    def connect(self) -> None:
        """Fails at once if there is no server, where a transaction would try again and again."""
        if not self._connected:
            with self._explaining():
                self._driver.verify_connectivity()
            self._connected = True

    def transact(self, work: Callable[["ManagedTransaction"], T], writes: bool = True) -> T:
        """All of the work or none. It is run again after a deadlock or a lost connection."""
        self.connect()
        bookmarks = self._driver.execute_query_bookmark_manager  # in a cluster, reads then follow our writes
        with self._explaining(), self._driver.session(database=self.database, bookmark_manager=bookmarks) as session:
            return session.execute_write(work) if writes else session.execute_read(work)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        from neo4j import exceptions

        try:
            yield
        except exceptions.AuthError as error:
            cause = f"refused the password of {self.user!r}" if self._auth else "asks for a password"
            raise Neo4jError(
                f"Neo4j at {self.address} {cause}; set EMILE_NEO4J_PASSWORD, and EMILE_NEO4J_USER if need be"
            ) from error
        except exceptions.Neo4jError as error:
            if ".Statement." in str(error.code):
                raise QueryError(str(error.message)) from error
            raise Neo4jError(f"Neo4j at {self.address}: {error.message}") from error
        except exceptions.ConfigurationError as error:  # an earlier server refuses the notification filter
            raise Neo4jError(f"Neo4j at {self.address} must be version 5.7 or later ({error})") from error
        except (exceptions.DriverError, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise Neo4jError(
                f"cannot reach Neo4j at {self.address} ({cause}); start it, or unset EMILE_NEO4J_URI to work without"
            ) from error


def _checked(address: str) -> str:
    """No message repeats the address, since a mistyped one may hold a password."""
    if "@" in address:
        raise UsageError(
            "a Neo4j address may not hold a user or password; set EMILE_NEO4J_USER and EMILE_NEO4J_PASSWORD"
        )
    try:
        parts = urlsplit(address if "://" in address else f"bolt://{address}")
        policy = parts.scheme.startswith("neo4j") and re.fullmatch(r"policy=[\w-]+", parts.query)  # for routing
        bare = parts.path in {"", "/"} and (policy or not parts.query) and not parts.fragment
        if parts.scheme in SCHEMES and parts.hostname and parts.port != 0 and bare:
            return f"{parts.scheme}://{parts.netloc}" + (f"?{parts.query}" if policy else "")
    except ValueError:
        pass
    raise UsageError(
        f"a Neo4j address is a host and port, as in bolt://localhost:7687, under one of {', '.join(SCHEMES)}"
    )
