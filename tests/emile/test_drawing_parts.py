import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from benchmarks.doodles import doodle, drawing, photograph, write_set
from emile import Library
from emile.extractors.model_files import write_model
from emile.extractors.outlines import mask_box
from emile.extractors.parts.finder import PartFinder
from emile.extractors.parts.sketchify import Style, sketchify
from emile.extractors.weight_files import SHIPPED, WeightFile
from emile.kg.pictures import get_picture
from emile.loaders.part_sets import read_mask, read_part_set
from emile.loaders.pictures import picture_id
from emile.ontology.errors import InputError, UsageError
from emile.ontology.regions import Region
from emile.ontology.values import Concept, Kind
from emile.progress import Progress


class Skips(Progress):
    def __init__(self):
        self.causes = []

    def skip(self, error):
        self.causes.append(str(error))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model of two categories, from a set in which one picture is damaged."""
    folder, skips = tmp_path_factory.mktemp("doodles"), Skips()
    data = write_set(folder / "set", ("tree", "boat"), 5)
    (data / "images/train/tree/9.png").write_bytes(b"no picture")
    with pytest.MonkeyPatch.context() as patch, Library(folder / "library", progress=skips) as library:
        patch.setenv("EMILE_CACHE", str(folder / "cache"))
        patch.setattr("emile.extractors.parts.course.MOST_VIEWS", 3)
        scores = library.train.parts(data, name="My doodles", epochs=15)
    [path] = (folder / "library" / "parts").iterdir()
    return path, scores, skips.causes


@pytest.fixture(scope="module")
def finder(trained):
    return PartFinder(trained[0], "doodles")


def test_training_scores_the_test_pictures_and_passes_over_a_bad_file(trained):
    path, scores, skipped = trained
    assert path.name.startswith("my_doodles.")
    assert [cause.partition(":")[0][-10:] for cause in skipped] == ["tree/9.png"]
    assert set(scores["category"]) == {"tree", "boat", "all"}
    overall = scores.query("category == 'all' and in_use").squeeze()
    assert (overall["split"], overall["count"], overall["router_right"]) == ("test", 2, 1)
    assert overall["pixels_right"] > 0.85


def test_parts_are_placed_in_the_picture_as_given(finder):
    """Light on dark, off centre, on a wide page."""
    page = ImageOps.invert(ImageOps.expand(drawing("tree", 20), (300, 10, 40, 60), "white"))
    truth = np.pad(doodle("tree", 20), ((10, 60), (300, 40)))
    category, crown, trunk = finder.observe(page)
    assert [o.concept for o in (category, crown, trunk)] == ["drawing.tree", "tree.crown", "tree.trunk"]
    assert crown.box.iou(mask_box(truth == 1)) > 0.7
    assert trunk.box.iou(mask_box(truth == 2)) > 0.5
    assert (Region.of(crown).touches, Region.of(trunk).touches) == (("tree.trunk",), ("tree.crown",))


def test_nothing_is_asserted_of_what_is_not_such_a_drawing(finder):
    grid = Image.fromarray(np.pad((np.indices((201, 201)) % 40 > 1).all(axis=0), 20, constant_values=True))
    for image in (photograph("tree", 0), grid):
        assert not any(o.asserted or o.confidence >= 0.5 for o in finder.observe(image))
    assert [(o.confidence, o.asserted) for o in finder.observe(Image.new("RGB", (90, 60), "ivory"))] == [(0, False)]


def test_only_an_ingest_that_asks_labels_parts_and_they_stay(trained, works, ingest, picture, tmp_path):
    other, boat = picture("other.png", 0), tmp_path / "in" / "boat.png"
    drawing("boat", 0).save(boat)
    ingest(boat)
    assert "part" not in set(works.claims()["kind"])
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr("emile.reading.Reader._looker")  # a stored picture is not read again
        ingest(boat, parts=shutil.copy(trained[0], tmp_path / "shared.safetensors"))
    ingest(boat, other, effort="standard")
    assert get_picture(works._shelf.store, picture_id(boat)).effort == "standard"
    parts = works.claims().query("kind == 'part'")
    assert set(parts["file"]) == {"boat.png"}
    assert {"boat.sail", "boat.hull"} <= set(parts.query("asserted")["concept"])

    first = WeightFile.read(trained[0])
    for digest in ("a1", "b2"):  # retrained twice
        WeightFile(first.arrays, {**first.notes, "digest": digest}).write(tmp_path / "shared.safetensors")
        ingest(boat, parts=tmp_path / "shared.safetensors")
    ingest(boat, parts="Shared")
    assert [path.name for path in (works.folder / "parts").iterdir()] == ["shared.b2.safetensors"]
    assert len(works.claims().query("kind == 'part'")) == len(parts)


def test_wrong_calls_make_no_library(works, ingest, picture, tmp_path):
    file, facet = picture("a.png", 0), tmp_path / "facet.safetensors"
    write_model(facet, {}, [Concept("mood.sad", Kind.FACET, "sad", "", group="mood")], {})
    with pytest.raises(UsageError, match="the models here are people"):
        ingest(file, parts="ducks")
    with pytest.raises(InputError, match="not a parts model"):
        ingest(file, parts=facet)
    data = write_set(tmp_path / "set", ("tree",), 2)
    with pytest.raises(UsageError, match=r"must end in \.safetensors"):
        works.train.parts(data, output=tmp_path / "model.pt")
    with pytest.raises(InputError, match=r"needs 5 labelled pictures .* tree has 2"):
        works.train.parts(data, output=tmp_path / "model.safetensors")
    assert not works.folder.exists()


def test_photographs_are_sketchified(works, tmp_path, monkeypatch):
    monkeypatch.setenv("EMILE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("emile.extractors.parts.course.PATCHES_FILLED", 49)
    data = write_set(tmp_path / "set", ("tree",), 5, photographs=True)
    scores = works.train.parts(data, output=tmp_path / "trees.safetensors", epochs=12).query("in_use")
    assert list(scores["drawings"]) == ["object alone", "with background", "edges only"]
    assert scores["mean_iou"].iloc[0] > 0.7


def test_the_shipped_model_finds_a_head(shared):
    labelled = [one for one in read_part_set(shared / "sketches" / "pascal_person_parts") if one.is_test]
    finder, overlaps = PartFinder(SHIPPED / "people.safetensors", "people"), []
    for one in labelled[:3]:
        image = Image.open(one.path).convert("RGB")
        mask = read_mask(one, image.size)
        found = {
            o.concept: o for o in finder.observe(Image.fromarray(~sketchify(np.asarray(image), mask, Style(), None)))
        }
        overlaps.append(found["person.head"].box.iou(mask_box(mask == list(one.category.parts).index("head") + 1)))
    assert np.median(overlaps) > 0.6
