"""Names the state of everything that needs pixels, without loading a model, so a repeated ingest can do nothing."""

import hashlib
from importlib.util import find_spec
from pathlib import Path

from emile.extractors.concept_prompts import concept_prompts
from emile.extractors.weight_files import WeightFolders
from emile.ontology.errors import UsageError
from emile.ontology.values import Effort, Kind
from emile.ontology.vocabulary import Vocabulary

RULES = 1  # raise it when a change of code alters what the extractors report


def pose_is_installed() -> bool:
    return find_spec("mediapipe") is not None


def left_out(effort: Effort) -> str:
    """What an ingest tells its user it will not look for, if anything."""
    if effort == Effort.FAST:
        return (
            "The fast effort leaves out the extractors yolo, regions, cam, pose and layout, so it finds no people, "
            "symbols or poses. Ingest again at a higher effort to add them."
        )
    return "" if pose_is_installed() else "Pose is off, because the `pose` extra is not installed."


def extractors_version(vocabulary: Vocabulary, folders: WeightFolders, effort: Effort, detector: Path | None) -> str:
    parts: list[object] = [RULES]
    if effort != Effort.FAST:
        parts += [folders.model_name(folders.find(name)) for name in ("regions", "detector", "poses")]
        parts += [
            (c.id, concept_prompts(vocabulary, c))
            for kind in (Kind.SYMBOL, Kind.POSE)
            for c in vocabulary.of_kind(kind)
        ]
        parts += [(layout.id, layout.group) for layout in vocabulary.of_kind(Kind.LAYOUT)]
        parts += [vocabulary.settings["prompts"]["background"], pose_is_installed()]
    if effort == Effort.THOROUGH and folders.larger:
        parts += [folders.larger.encoder]
    if detector:
        if effort == Effort.FAST:
            raise UsageError("the fast effort runs no detector; leave out --detector or raise --effort")
        if not detector.exists():
            raise UsageError(f"{detector}: no such detector file")
        files = sorted(detector.rglob("*")) if detector.is_dir() else [detector]
        parts += [hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
