"""Where Emile keeps what can be made again."""

import os
import re
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(*names: str) -> Path:
    """A folder under `EMILE_CACHE`, or under the user's cache. A name may be a model's, with slashes."""
    root = Path(os.environ.get("EMILE_CACHE") or user_cache_path("emile"))
    folder = root.joinpath(*(re.sub(r"[^\w.-]", "--", name)[-150:] for name in names))
    folder.mkdir(parents=True, exist_ok=True)
    return folder
