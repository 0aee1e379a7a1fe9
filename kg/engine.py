"""What the built-in queries need of a Cypher engine."""

from collections.abc import Mapping
from typing import Any, Protocol

import pandas as pd


class Cypher(Protocol):
    def run(self, query: str, parameters: Mapping[str, Any] | None = None) -> pd.DataFrame: ...
