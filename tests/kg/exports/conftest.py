import io
import shutil
from contextlib import ExitStack, closing
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.synthetic import fill
from emile.kg import artworks, pictures
from emile.kg.artworks import Entry, View
from emile.kg.exports import export
from emile.kg.store import Store
from emile.ontology.values import Artwork, Box, Channel, Effort, Observation, Picture, Reading
from emile.queries.concluding import conclude

ODD = '=a/../b %41 [é] e\u0301 "q" \\u0022 <&>\x01\r\n\u2028#?'


def seen(concept, confidence, box, extractor="regions", **more):
    return Observation(concept, Channel.SEEN, extractor, "model 1", confidence, box, asserted=confidence > 0.7, **more)


@pytest.fixture(scope="session")
def rich_folder(knowledge, tmp_path_factory):
    """Three made-up works, one without a picture, and `ODD`, which has something in every table."""
    with closing(Store(tmp_path_factory.mktemp("rich"), create=True, base_iri="https://example.org/art/")) as store:
        fill(store, knowledge, 3)
        first, second = (Picture(c * 64, 800, 1000, "synthetic", Effort.FAST, "v1", ODD) for c in "ab")
        observations = (
            Observation("peter", Channel.WHOLE, "classifier", "model 1", 0.999),
            Observation("paul", Channel.WHOLE, "classifier", "model 1", 1e-7),
            seen("keys", 0.9, Box(0.1, 0.2, 0.3, 0.5), person=0),
            seen("keys", 0.3, Box(0.5, 0.5, 0.6, 0.6)),
            seen("sword", 0.8, Box(0.0, 0.0, 1 / 3, 1.0)),
            seen("person", 0.95, Box(0.05, 0.1, 0.5, 0.9), "yolo", person=0),
            seen("praying", 0.4, Box(0.05, 0.1, 0.5, 0.9), "pose", person=0, detail='{"nose": [0.2, 0.3]}'),
            seen("one_person", 1.0, None, "layout"),
            seen("since_deleted", 0.9, None),
        )
        vectors, heat = np.linspace(-1, 1, 32).reshape(2, 16), {"peter": np.linspace(0, 1, 49).reshape(7, 7)}
        with store.writing():
            for picture in (first, replace(first, effort=Effort.THOROUGH)):
                pictures.put_reading(store, Reading(picture, observations, vectors[0], vectors[1:], heat), "earlier")
            lamb = (seen("lamb", 0.9, Box(0.5, 0.5, 1.0, 1.0)),)
            pictures.put_reading(store, Reading(second, lamb, vectors[1], vectors[:0]), knowledge.version)
            artwork = Artwork(
                ODD, ODD, "@Giotto", "-50", -50, 20, ODD, ("z", "11F", "z"), {"Z": ODD, ODD: "", "a": "1"}
            )
            artworks.put_entry(store, Entry(artwork, False, False))
            artworks.put_entry(store, Entry(Artwork(".."), True, True))
            front = View(
                first.id, "https://me:secret@example.org/a b.jpg", "+a b.jpg", "https://example.org/c/1", 4000, 5000
            )
            artworks.put_views(store, ODD, [front, View(second.id, "/home/back.jpg", "back.jpg")])
            pictures.put_file(store, "/home/back.jpg", "back.jpg", store.folder / "back.jpg", second.id, (5, 6))
            artworks.put_statements(
                store, {ODD: [Observation("peter", Channel.CATALOGUE, "title", "", 1.0, detail=ODD)]}
            )
            store.insert("alias", [("old id", ODD)])
            store.insert("decision", [
                (None, ODD, "sword", True, "ann", "2025-01-01T10:00:00+00:00", ODD, None),
                (None, "work-000001", "since_deleted", True, "ann", "2025-01-01T11:00:00+00:00", "", None),
                (None, ODD, "sword", False, "bo", "2025-01-02T10:00:00+00:00", "", None),
                (None, ODD, "praying", True, "bo", "2025-01-03T10:00:00+00:00", "", None),
                (None, ODD, "lily", True, "bo", "2025-01-04T10:00:00+00:00", "", None),
                (None, ODD, "keys", False, "bo", "2025-01-05T10:00:00+00:00", "", "2025-01-06T10:00:00+00:00"),
            ])  # fmt: skip
            artworks.put_claims(store, conclude(store, knowledge, [ODD, ".."]), knowledge.version)
    return store.folder


@pytest.fixture(scope="session")
def odd():
    return ODD


@pytest.fixture
def rich(rich_folder, tmp_path):
    with closing(Store(shutil.copytree(rich_folder, tmp_path / "rich"))) as store:
        yield store


@pytest.fixture
def new_library(tmp_path):
    with ExitStack() as stack:
        yield lambda name="new": stack.enter_context(closing(Store(tmp_path / name, create=True)))


@pytest.fixture(scope="session")
def exported(knowledge):
    def run(store, format, knowledge=knowledge):
        out = io.BytesIO()
        export(store, knowledge, format, out)
        return out.getvalue()

    return run
