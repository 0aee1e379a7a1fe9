import json
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from benchmarks import classed
from emile import Library
from emile.cli.showing import print_explanation
from emile.kg.pictures import file_stamp, put_file
from emile.shelf import Shelf


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classed")
    with closing(Shelf(folder)) as shelf:
        store = shelf.created()
        classed.write_models(folder)
        classed.add_works(store, shelf.knowledge)
        Image.new("RGB", (80, 100), "white").save(blank := folder / "blank.png")
        with store.writing():
            for location, name, picture in store.rows("SELECT location, name, picture FROM artwork_picture"):
                put_file(store, location, name, blank, picture, file_stamp(blank))
    with Library(folder) as library:
        yield library


@pytest.mark.parametrize(
    ("work", "lines"),
    [
        ("view", ["Old bridge. About the old_bridge.", "  sort: not sure", "    old bridge: 95%, sure"]),
        ("page", ["  1. whole; right [0.75 0.20 1.00 0.80]", "      who: man (60%, a guess)"]),
        ("sketch", ["Parts", "  body: 90%, sure; centre [0.38 0.20 0.62 0.80]; touches wing, head"]),
    ],
)  # fmt: skip
def test_the_page_lists_facets_figures_and_parts(furnished, capsys, work, lines):
    print_explanation(furnished.show(work))
    assert set(lines) <= set(capsys.readouterr().out.splitlines())


def test_the_rows_have_each_figure_in_order_with_its_classes(furnished, emile):
    rows = json.loads(emile("show", "page", "--format", "json", "--library", furnished.folder).stdout)
    placed = [(row["figure"], row["kind"], row["concept"], row["grade"]) for row in rows if row["figure"]]
    assert placed[:4] == [
        (1, "person", "person", "whole"), (1, "who", "man", ""), (1, "who", "woman", ""),
        (2, "person", "person", "whole"),
    ]  # fmt: skip
    assert [row["outline"] for row in rows if row["grade"] == "fragment"] == [[[[0, 0.8], [0.125, 0.2], [0.25, 0.8]]]]


def test_outlines_are_drawn_where_they_are(furnished, tmp_path):
    written = {path.name: path for path in furnished.show("page").draw(tmp_path)}
    assert {"page.outlines.png", "page.crop-figure-1.png", "page.crop-figure-3.png"} <= written.keys()
    pixels = np.asarray(Image.open(written["page.outlines.png"]))
    height, width, _ = pixels.shape
    inside, beside = (pixels[int(0.5 * height), int(x * width)].tolist() for x in (0.5, 0.39))
    assert inside != beside == [255, 255, 255]


@pytest.mark.parametrize(
    ("text", "works"),
    [("old bridge", ["view"]), ("sort:portrait", ["sitter"]), ("duck wing", ["sketch"]), ("Mary", [])],
)
def test_search_finds_them_by_name(furnished, text, works):
    assert furnished.search(text)["artwork"].tolist() == works


def test_concept_describes_a_class_and_lists_a_facet(furnished):
    assert furnished.concept("north tower")[["relation", "concept"]].to_numpy().tolist() == [
        ["is_facet", "place.north_tower"],
        ["same_facet", "place.old_bridge"],
    ]
    assert furnished.concept("Mood")["concept"].tolist() == ["mood.calm", "mood.dark"]


def test_works_that_share_only_a_class_are_not_related(furnished):
    assert furnished.related("view").empty


def test_the_command_captions_the_named_works_or_all(furnished, emile):
    assert emile("caption", "page.png", "--library", furnished.folder).stdout.splitlines() == [
        "page.png",
        "  Alt text: Three figures.",
        "  Label: Three figures. By who, two of the figures are classed as man.",
    ]
    assert furnished.caption()["artwork"].tolist() == sorted(classed.WORKS)
    assert "no artwork" in emile("caption", "nothing", "--library", furnished.folder, status=2).stderr
