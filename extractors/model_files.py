"""A trained facet or parts model as one portable file, which says in its header what it can report."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open

from emile.extractors.weight_files import WeightFile
from emile.ontology.errors import InputError
from emile.ontology.values import Concept, Kind

SUFFIX = ".safetensors"


@dataclass(frozen=True)
class ModelHeader:
    """Read without the arrays, which may be large."""

    digest: str  # of the arrays and the notes
    concepts: tuple[Concept, ...]
    notes: Mapping[str, Any]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with safe_open(path, "np") as file:
                notes = json.loads((file.metadata() or {})["emile"])
            concepts = tuple(
                Concept(
                    c["id"], Kind(c["kind"]), c["label"], "", c["description"], group=c["id"].rpartition(".")[0],
                    several=bool(notes.get("several")),
                )
                for c in notes["concepts"]
            )  # fmt: skip
            return cls(notes["digest"], concepts, notes)
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(path, f"not a facet or parts model of Emile's ({error})") from error


def write_model(
    path: Path, arrays: Mapping[str, np.ndarray], concepts: Sequence[Concept], notes: Mapping[str, Any]
) -> None:
    """The concepts' ids have the form `group.key`; their IRIs are the library's to give."""
    described = [{"id": c.id, "kind": c.kind.value, "label": c.label, "description": c.description} for c in concepts]
    notes = {**notes, "concepts": described}
    digest = hashlib.sha256(json.dumps(notes, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    WeightFile(arrays, notes | {"digest": digest.hexdigest()[:12]}).write(path)


def model_files(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"[!.~]*{SUFFIX}"))
