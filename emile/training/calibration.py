"""`emile train symbols` and `emile train poses`: calibration from points that were marked right or wrong."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from emile.extractors.encoding.encoder import encoder_called
from emile.extractors.encoding.windows import pool_windows
from emile.extractors.looking import Looker
from emile.extractors.pose import PoseReader
from emile.extractors.region_namer import SymbolPrompts
from emile.extractors.training import poses, regions
from emile.extractors.training.cache import TrainingCache
from emile.extractors.training.fitting import FOLDS
from emile.extractors.training.regions import Spot
from emile.extractors.versions import pose_is_installed
from emile.extractors.weight_files import WeightFile
from emile.loaders.labels import label_rows
from emile.ontology.errors import InputError, UsageError
from emile.ontology.values import Effort, Kind
from emile.ontology.vocabulary import Vocabulary
from emile.progress import Progress
from emile.shelf import Shelf
from emile.training.pictures import with_images

SAME_PLACE = 0.06  # of the picture, between a labelled point and the centre of a proposed pose


def train_symbols(
    shelf: Shelf, table: Path, pictures: Path | None, encoder: str | None, progress: Progress
) -> WeightFile:
    vocabulary, folders = shelf.knowledge.vocabulary, shelf.weight_folders(encoder)
    marked = _marked(table, pictures, Kind.SYMBOL, vocabulary, progress)
    cache = TrainingCache(encoder_called(folders.encoder))
    examples = [
        regions.Example(group, pool_windows(cache.encoder, cache.encoding(image)), spots)
        for image, (group, spots) in marked
    ]
    return regions.fit_regions(examples, SymbolPrompts.of(vocabulary, folders.encoder))


def train_poses(
    shelf: Shelf, table: Path, pictures: Path | None, encoder: str | None, progress: Progress
) -> WeightFile:
    if not pose_is_installed():
        raise UsageError("training poses needs the `pose` extra")
    vocabulary, folders = shelf.knowledge.vocabulary, shelf.weight_folders(encoder)
    marked = _marked(table, pictures, Kind.POSE, vocabulary, progress)
    looker, reader = Looker(vocabulary, folders, Effort.STANDARD), PoseReader(vocabulary, folders)
    cache = TrainingCache(looker.encoder)
    examples = [
        poses.Example(group, pose, features, spot.right)
        for image, (group, spots) in marked
        for pose, box, _, features in reader.proposals(looker.find_people(image, cache.encoding(image)))
        for spot in spots
        if spot.concept == pose and max(abs(spot.x - box.centre[0]), abs(spot.y - box.centre[1])) <= SAME_PLACE
    ]
    if len({example.group for example in examples}) < FOLDS:
        raise InputError(table, "too few of its points are the centre of a person for whom that pose is proposed")
    return poses.fit_poses(examples)


def _marked(
    table: Path, pictures: Path | None, kind: Kind, vocabulary: Vocabulary, progress: Progress
) -> Iterator[tuple[Image.Image, tuple[str, list[Spot]]]]:
    """Each picture with its artist and its points. The table is checked before any picture is read."""
    spots: dict[tuple[Path, str], list[Spot]] = defaultdict(list)
    for row in label_rows(
        table, {"concept", "x", "y", "right", "artist"}, ("concept", "x", "y", "right"), (), pictures
    ):
        found = [concept for concept in vocabulary.find(row.cells["concept"]) if concept.kind == kind]
        if len(found) != 1:
            raise InputError(row.place, f"{row.cells['concept']!r} is not the id of a {kind}")
        spot = Spot(found[0].id, row.fraction("x"), row.fraction("y"), row.flag("right"))
        spots[row.path, row.cells["artist"] or str(row.path)].append(spot)
    if len({group for _, group in spots}) < FOLDS:
        raise InputError(table, f"calibration needs points on works by at least {FOLDS} artists")
    return with_images([(path, (group, its)) for (path, group), its in spots.items()], "Reading", progress)
