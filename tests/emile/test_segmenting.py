import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from benchmarks.pages import cut_outs
from emile import Library
from emile.extractors.segments.cutting import Cutting
from emile.extractors.segments.figures import embed_cut_outs, figures_of, on_white, with_figures
from emile.extractors.segments.segmenter import Segmenter
from emile.kg.pictures import get_reading
from emile.kg.store import Store
from emile.loaders.pictures import decode, picture_id
from emile.ontology.errors import UsageError
from emile.ontology.regions import SEGMENT
from emile.ontology.values import Box, Channel, Observation, Reading

# Which figure, and its corner. In reading order: the first is cut by the edge, and the last two touch.
PLACES = [(0, (585, 270)), (2, (60, 270)), (3, (40, 30)), (4, (132, 30))]
SIZE = 680, 480


@pytest.fixture(scope="module")
def cut(shared, tmp_path_factory):
    """A page, the boxes of its figures, a library that has read it quickly, and the rows of `segment`."""
    folder, figures = tmp_path_factory.mktemp("cut"), cut_outs(shared / "mixtec" / "images")
    page, boxes = Image.new("RGB", SIZE, "#e8e0cd"), []
    ImageDraw.Draw(page).line((170, 240, 680, 242), "#aa2d2d", 4)
    for step in range(6):
        ImageDraw.Draw(page).circle((480, 50 + 25 * step), 13, ("#a52832", "#6e9696")[step % 2], "black", 2)
    for number, (x, y) in PLACES:
        figure = ImageOps.contain(figures[number], (400, 190))
        page.paste(figure, (x, y), figure)
        boxes.append(Box.clipped(*np.divide((x, y, x + figure.width, y + figure.height), SIZE * 2)))
    page.save(path := folder / "page 1.png")
    with Library(folder / "library", pack="mixtec") as library:
        library.ingest(path, effort="fast")
        return path, boxes, library.folder, library.segment("page 1.png", output=folder / "figures")


@pytest.fixture
def copy(cut, tmp_path, monkeypatch):
    """A copy of that library, in which nothing may be cut again."""
    monkeypatch.delattr(Cutting, "figures")
    with Library(shutil.copytree(cut[2], tmp_path / "copy")) as library:
        yield library


def stored(folder, path):
    store = Store(folder)
    reading = get_reading(store, picture_id(path))
    store.close()
    return reading


def test_each_figure_has_its_place_its_order_and_its_grade(cut):
    _, boxes, _, rows = cut
    found = [Box(*xyxy) for xyxy in rows[["x0", "y0", "x1", "y1"]].to_numpy()]
    overlaps = [box.iou(other) for box, other in zip(boxes, found, strict=True)]
    assert min(overlaps[:2]) > 0.9 and min(overlaps[2:]) > 0.55  # an ornament between two may go to either
    assert list(rows["order"]) == [1, 2, 3, 4]
    assert list(rows["grade"][:2]) == ["partial", "whole"]
    assert set(rows["gender"]) <= {"male?", "female?"}


def test_a_figure_has_the_embedding_of_its_file(cut):
    path, _, folder, rows = cut
    reading, file = stored(folder, path), Path(rows["cutout"][1])
    assert file.name.startswith("page_1-02-")
    assert 0.3 < (np.asarray(Image.open(file))[..., 3] > 0).mean() < 0.9
    assert embed_cut_outs([decode(file).image], reading.picture.encoder)[0] @ reading.people[1] > 0.995


def test_another_order_needs_no_new_cutting(cut, copy):
    path, _, folder, rows = cut
    again = copy.segment(path, order="rows")
    assert list(again["x0"]) == list(rows["x0"][[2, 3, 1, 0]])
    assert (stored(copy.folder, path).people == stored(folder, path).people[[2, 3, 1, 0]]).all()


def test_figures_outlive_an_ingest_at_a_higher_effort(cut, copy):
    path, _, folder, _ = cut
    assert copy.ingest(path).pictures_read == 1
    before, after = stored(folder, path), stored(copy.folder, path)
    assert [o for o in after.observations if o.concept == "person"] == figures_of(before.observations)
    assert after.people.shape == before.people.shape


def test_wrong_calls_and_bad_files(cut, copy, tmp_path):
    path = cut[0]
    for sources, options in ((["nowhere.png"], {}), ([], {}), ([path], {"order": "up"}), ([path], {"output": path})):
        with pytest.raises(UsageError):
            copy.segment(*sources, **options)
    (tmp_path / "torn.png").write_bytes(path.read_bytes()[:60])
    assert len(copy.segment(tmp_path / "torn.png", path, path)) == 4


def test_the_people_of_a_painting_are_cut_out_and_keep_their_names(library, drawings):
    rows = library.segment(drawings[0])
    assert len(rows) >= 3
    assert rows["x0"].min() < 0.3 < 0.7 < rows["x1"].max()
    seen = stored(library.folder, drawings[0]).observations
    assert {o.extractor for o in seen if o.concept == "person"} == {SEGMENT}
    assert {o.person for o in seen if o.channel == Channel.PERSON} <= set(range(len(rows)))
    assert library.check().empty


def test_a_gabled_panel_on_white_is_no_page(shared, vocabulary):
    with Image.open(sorted((shared / "paintings" / "train").iterdir())[0]) as painting:
        shape = Image.new("1", (400, 400))
        ImageDraw.Draw(shape).polygon(
            [(60, 380), (60, 20), (130, 150), (200, 20), (270, 150), (340, 20), (340, 380)], 1
        )
        panel = on_white(painting.convert("RGB").resize(shape.size), shape)
    figure = decode(sorted((shared / "mixtec" / "images").iterdir())[0]).image
    mass = np.ones((9, 9), int)
    assert [Segmenter(vocabulary)._is_one_picture(image, mass) for image in (panel, figure)] == [True, False]


def test_what_pointed_at_the_old_people_follows_the_figures(vocabulary):
    def seen(concept, extractor, box, person, channel=Channel.SEEN):
        return Observation(concept, channel, extractor, "", 0.9, box, person, True)

    left, right, stray = Box(0, 0, 0.4, 1), Box(0.6, 0, 1, 1), Box(0.45, 0, 0.55, 0.2)
    old = [seen("person", "yolo", box, number) for number, box in enumerate((right, left, stray))]
    keys, praying = seen("keys", "regions", Box(0.7, 0.4, 0.8, 0.5), 0), seen("praying", "pose", left, 1)
    old += [keys, praying, seen("seated", "pose", stray, 2), seen("peter", "classifier", right, 0, Channel.PERSON)]
    figures = [seen("person", SEGMENT, box, number) for number, box in enumerate((left, right))]
    reading = with_figures(Reading(None, tuple(old), np.zeros(2), np.zeros((3, 2))), figures, np.eye(2), vocabulary)
    assert reading.observations[:-1] == (*figures, replace(keys, person=1), replace(praying, person=0))
    assert reading.observations[-1].concept == "two_people"
