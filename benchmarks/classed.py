"""Made-up works with facets, parts and cut-out figures, and model files that only name their classes."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emile.extractors.model_files import ModelHeader, model_files, write_model
from emile.kg.artworks import Entry, View, put_claims, put_entry, put_views
from emile.kg.own_models import FOLDERS
from emile.kg.pictures import put_reading
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.regions import PARTS, SEGMENT, Region
from emile.ontology.values import Artwork, Box, Channel, Concept, Effort, Kind, Observation, Picture, Reading
from emile.queries.concluding import conclude

MODELS = {
    "facets/sort": ("portrait", "still_life", "landscape"),
    "facets/mood": ("calm", "dark"),  # several at once
    "facets/place": ("old_bridge", "north_tower"),
    "facets/who": ("man", "woman"),  # of figures
    "parts/duck": ("head", "body", "wing"),
}
_LEFT, _MIDDLE, _RIGHT = (Box(x, 0.2, x + 0.25, 0.8) for x in (0.0, 0.375, 0.75))


def write_models(folder: Path) -> None:
    for name, keys in MODELS.items():
        group, kind = Path(name).name, Kind.PART if name.startswith("parts") else Kind.FACET
        concepts = [Concept(f"{group}.{key}", kind, key.replace("_", " "), "", f"About the {key}.") for key in keys]
        (folder / name).parent.mkdir(exist_ok=True)
        write_model(folder / f"{name}.safetensors", {"none": np.zeros(1)}, concepts, {"several": group == "mood"})


def knowledge_of(store: Store) -> Knowledge:
    """Its packs, and the classes of its models."""
    headers = [ModelHeader.read(path) for name in FOLDERS for path in model_files(store.folder / name)]
    learned = {header.digest: header.concepts for header in headers}
    return Knowledge.load(store.folder / "vocabulary", f"{store.base_iri}concept/", (), learned)


def _seen(
    concept: str, chance: float, box: Box | None = None, person: int | None = None, extractor: str = "facet"
) -> Observation:
    return Observation(concept, Channel.SEEN, extractor, "made up", chance, box, person, chance >= 0.7)


def _outlined(concept: str, box: Box, person: int | None, region: Region) -> Observation:
    corners = ((box.x0, box.y1), (box.centre[0], box.y0), (box.x1, box.y1))
    detail = Region((corners,), region.touches, region.order, region.grade).to_json()
    extractor = PARTS if person is None else SEGMENT
    return Observation(concept, Channel.SEEN, extractor, "made up", 0.9, box, person, True, detail)


WORKS: dict[str, Sequence[Observation]] = {
    "sitter": (
        _seen("sort.portrait", 0.9), _seen("sort.landscape", 0.08), _seen("mood.calm", 0.8), _seen("mood.dark", 0.75),
    ),
    "view": (_seen("sort.landscape", 0.6), _seen("sort.portrait", 0.3), _seen("place.old_bridge", 0.95)),
    "page": (  # read from right to left
        _outlined("person", _LEFT, 0, Region((), order=3, grade="fragment")),
        _outlined("person", _MIDDLE, 1, Region((), order=2, grade="whole")),
        _outlined("person", _RIGHT, 2, Region((), order=1, grade="whole")),
        _seen("who.man", 0.6, _LEFT, 0), _seen("who.woman", 0.4, _LEFT, 0),
        _seen("who.man", 0.8, _MIDDLE, 1), _seen("who.woman", 0.2, _MIDDLE, 1),
        _seen("who.man", 0.95, _RIGHT, 2), _seen("who.woman", 0.05, _RIGHT, 2),
    ),
    "sketch": (
        _outlined("duck.head", _LEFT, None, Region((), ("duck.body",))),
        _outlined("duck.body", _MIDDLE, None, Region((), ("duck.wing", "duck.head"))),
        _outlined("duck.wing", _RIGHT, None, Region((), ("duck.body",))),
    ),
}  # fmt: skip


def add_works(store: Store, knowledge: Knowledge) -> None:
    """`knowledge` must have the classes of `MODELS`."""
    with store.writing():
        for id_, observations in WORKS.items():
            picture = Picture(hashlib.sha256(id_.encode()).hexdigest(), 800, 1000, "synthetic", Effort.STANDARD, "")
            reading = Reading(picture, tuple(observations), np.full(16, 0.25), np.full((3, 16), 0.25))
            put_reading(store, reading, knowledge.version)
            put_entry(store, Entry(Artwork(id_, artist="Master 1", earliest=1500, latest=1500), False, True))
            put_views(store, id_, [View(picture.id, f"/pictures/{id_}.png", f"{id_}.png")])
        put_claims(store, conclude(store, knowledge, list(WORKS)), knowledge.version)


def furnish(store: Store) -> Knowledge:
    write_models(store.folder)
    add_works(store, knowledge := knowledge_of(store))
    return knowledge
