"""Training through the real encoder, on small sets of shapes and of the example drawings."""

import random

import pytest
from PIL import Image, ImageDraw

from emile import EmileError, Library
from emile.extractors.weight_files import WeightFile
from emile.ontology.values import Box


@pytest.fixture(autouse=True)
def _own_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("EMILE_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


def sun_picture(path, seed):
    chance = random.Random(seed)
    x, y, radius = chance.uniform(0.25, 0.75), chance.uniform(0.25, 0.75), 0.18
    image = Image.new("RGB", (224, 224), (40, 60, chance.randint(90, 160)))
    box = Box(x - radius, y - radius, x + radius, y + radius)
    ImageDraw.Draw(image).ellipse(box.pixels(image.size), "gold")
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return box


def test_a_detector_learns_a_users_boxes_and_serves_an_ingest(tmp_path):
    for number in range(14):
        part = "train" if number < 12 else "val"
        x, y = sun_picture(tmp_path / "images" / part / f"{number}.png", number).centre
        (tmp_path / "labels" / part).mkdir(parents=True, exist_ok=True)
        (tmp_path / "labels" / part / f"{number}.txt").write_text(f"0 {x} {y} 0.36 0.36\n")
    (tmp_path / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [Sun]\n")
    with Library(tmp_path / "library") as library:
        summary = library.train.detector(tmp_path / "data.yaml", tmp_path / "sun.safetensors", epochs=40)
        assert summary.to_numpy().tolist() == [["Sun", 12, pytest.approx(1, abs=0.2)]]
        truth = sun_picture(tmp_path / "new.png", 99)
        library.ingest(tmp_path / "new.png", detector=tmp_path / "sun.safetensors")
        found = library.show("new.png").observations.query("extractor == 'yolo' and concept == 'sun'")
    assert Box(*found.iloc[0][["x0", "y0", "x1", "y1"]]).iou(truth) > 0.5


def test_teachers_label_unlabelled_pictures(tmp_path, drawings):
    with Library(tmp_path / "library") as library:
        summary = library.train.detector(drawings[0].parent, epochs=1)
    assert summary.set_index("class")["boxes"]["person"] >= 2
    [own] = (tmp_path / "library" / "weights").glob("*/detector.safetensors")
    assert WeightFile.read(own).notes["classes"] == list(summary["class"])


def test_a_trained_head_rescores_the_library(library, drawings, tmp_path):
    """The labels call the drawing of Peter "Paul", so only training can make the library say so."""
    labels = [
        "jesus,crucifixion,yes",
        "virgin_mary;jesus,virgin_and_child,yes",
        ",annunciation,yes",
        "paul,,yes",
        ",,no",
    ]
    lines = [f"{path},{label},artist {n}" for n in range(10) for path, label in zip(drawings, labels, strict=True)]
    (tmp_path / "labels.csv").write_text("\n".join(["file,figures,scene,religious,artist", *lines]))
    assert library.show(drawings[3]).claims["concept"][0] != "paul"
    summary = library.train.head(tmp_path / "labels.csv")
    assert list(summary["held_out_top1"]) == [1, 1]
    assert tuple(library.show(drawings[3]).claims.iloc[0][["concept", "asserted"]]) == ("paul", True)
    assert library._shelf.knowledge.weights.gains["figure catalogue"] > 0


def test_marked_points_calibrate_a_symbol(tmp_path):
    lines = ["file,concept,x,y,right"]
    for number in range(12):
        x, y = sun_picture(tmp_path / f"{number}.png", number).centre
        lines += [f"{number}.png,orb,{x},{y},yes", f"{number}.png,orb,{(x + 0.5) % 1},{(y + 0.5) % 1},no"]
    (tmp_path / "points.csv").write_text("\n".join(lines))
    truth = sun_picture(tmp_path / "new.png", 99)
    with Library(tmp_path / "library") as library:
        assert library.train.symbols(tmp_path / "points.csv")["labels"][0] == 24
        library.ingest(tmp_path / "new.png")
        [orb] = [claim for claim in library.show("new.png").concluded if claim.concept == "orb"]
    assert orb.asserted
    assert orb.box.iou(truth) > 0.3


def test_a_users_corpus_gives_edges_that_quote_it(emile, tmp_path):
    story = "Saint Cecilia fed the peacock in her garden, and the peacock followed Saint Cecilia everywhere.\n\n"
    other = "Saint George rode out with a spear against the dragon, and the town was glad.\n\n"
    (tmp_path / "tales.txt").write_text((story + other) * 20)
    emile("train", "text", tmp_path / "tales.txt", "--name", "Tales", "--library", tmp_path / "library")
    with Library(tmp_path / "library") as library:
        [note] = library.concept("cecilia").query("concept == 'peacock' and relation == 'associated_with'")["note"]
    assert note.startswith("tales, ")
    assert "fed the peacock" in note


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("file,figures\na.png,jerom\n", "row 2: no concept is called 'jerom'; did you mean jerome"),
        ("file,scene\na.png,lion\n", "row 2: lion cannot be a picture's scene"),
        ("file,figures\na.png,jerome\n", "at least 10 artists"),
    ],
)
def test_wrong_labels_are_refused_before_any_work(tmp_path, table, message):
    (tmp_path / "labels.csv").write_text(table)
    with pytest.raises(EmileError, match=message):
        Library(tmp_path / "library").train.head(tmp_path / "labels.csv")
    assert not (tmp_path / "library").exists()
