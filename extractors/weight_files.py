"""Learned numbers on disk: arrays in a safetensors file, with their names and provenance as JSON beside them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from emile.ontology.drafts import drafted
from emile.ontology.errors import InputError

DEFAULT_ENCODER = "google/siglip2-base-patch16-224"
LARGER_ENCODER = "google/siglip2-large-patch16-256"  # which names figures and scenes at the thorough effort
SHIPPED = Path(__file__).parent / "weights"
_SHIPPED_FOR = {DEFAULT_ENCODER: SHIPPED, LARGER_ENCODER: SHIPPED / "larger"}


def shipped_path(encoder: str, name: str) -> Path | None:
    """Where the package keeps a file for this encoder, if it keeps any. The file need not exist."""
    return _SHIPPED_FOR[encoder] / f"{name}.safetensors" if encoder in _SHIPPED_FOR else None


@dataclass(frozen=True)
class WeightFile:
    arrays: Mapping[str, np.ndarray]
    notes: Mapping[str, Any]
    version: str = ""  # the start of the file's hash

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with safe_open(path, "np") as file:
                arrays = {name: file.get_tensor(name) for name in file.offset_keys()}
                notes = json.loads((file.metadata() or {})["emile"])
        except (OSError, SafetensorError, KeyError) as error:
            raise InputError(path, f"not a weights file of Emile's ({error})") from error
        arrays = {name: a.astype(np.float32) if a.dtype == np.float16 else a for name, a in arrays.items()}
        return cls(arrays, notes, hashlib.sha256(path.read_bytes()).hexdigest()[:8])

    def write(self, path: Path) -> None:
        """Matrices are stored in half precision. The file appears whole or not at all."""
        arrays = {
            name: np.ascontiguousarray(a, np.float16 if a.ndim > 1 and a.dtype.kind == "f" else None)
            for name, a in self.arrays.items()
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        with drafted(path) as draft:
            draft.write_bytes(save(arrays, {"emile": json.dumps(self.notes)}))


@dataclass(frozen=True)
class WeightFolders:
    """Where to look for what was trained on top of one encoder: in a library's own folder, then in the package."""

    encoder: str = DEFAULT_ENCODER
    own: Path | None = None
    shipped: tuple[str, ...] | None = None  # the names of the package's files that suit the vocabulary; by default all

    def own_path(self, name: str) -> Path | None:
        return self.own / self.encoder.strip("/").replace("/", "--") / f"{name}.safetensors" if self.own else None

    def find(self, name: str) -> WeightFile | None:
        path = self._path(name)
        return WeightFile.read(path) if path else None

    @property
    def larger(self) -> "WeightFolders | None":
        """Those of the larger encoder, if its classifier may stand in. It never displaces one that a user trained."""
        stands_in = self._path("classifier") == shipped_path(DEFAULT_ENCODER, "classifier")
        return replace(self, encoder=LARGER_ENCODER) if stands_in else None

    def model_name(self, file: WeightFile | None) -> str:
        """How provenance names an extractor that uses this file."""
        return f"{self.encoder}+{file.version if file else 'prompts'}"

    def _path(self, name: str) -> Path | None:
        shipped = shipped_path(self.encoder, name) if self.shipped is None or name in self.shipped else None
        return next((path for path in (self.own_path(name), shipped) if path and path.exists()), None)
