import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from benchmarks.doodles import doodle, drawing, photograph
from emile.extractors.parts.sketchify import Style, sketchify
from emile.extractors.parts.views import View
from emile.extractors.sketches.line_maps import COARSE, LineMaps
from emile.extractors.sketches.lines import extent, trace
from emile.extractors.sketches.matching import Sketch

INK = cv2.resize((doodle("boat", 0) > 0).astype(np.float32), (600, 600))[..., None]


def on(paper, pen, ink=INK):
    return Image.fromarray(np.clip(paper * (1 - ink) + np.multiply(pen, ink), 0, 255).astype(np.uint8)).convert("RGB")


def photographed():
    """Faint pencil on grainy paper, lit from one side."""
    light = np.linspace(130, 235, 600)[None, :, None] * [1, 0.96, 0.85]
    return on(light + np.random.default_rng(0).normal(0, 4, (600, 600, 1)), 0.72 * light)


def near(lines, other, px):
    return (cv2.distanceTransform((~other).astype(np.uint8), cv2.DIST_L2, 3)[lines] <= px).mean()


@pytest.mark.parametrize(
    "image",
    [
        lambda: on(np.zeros(3), (255, 255, 255)),
        lambda: on(np.array([30, 50, 110]), (220, 220, 200)),
        lambda: on(np.full(3, 255), (255, 230, 0)),
        lambda: on(np.full(3, 255), 0, cv2.dilate(INK, np.ones((6, 6)))[..., None]),
        lambda: drawing("boat", 0).resize((90, 90), Image.Resampling.LANCZOS),
        lambda: Image.fromarray(np.pad(INK[..., 0] < 0.5, ((700, 100), (50, 300)), constant_values=True)),
        photographed,
    ],
    ids=["white on black", "chalk on blue", "yellow pen", "wide pen", "tiny", "margins", "photographed"],
)
def test_paper_pen_and_margins_give_the_same_view(image):
    plain, tracing = View.of(trace(drawing("boat", 0)).lines, 196).canvas, trace(image())
    canvas = View.of(tracing.lines, 196).canvas
    assert tracing.drawn
    assert canvas.shape == plain.shape
    assert min(near(canvas, plain, 6), near(plain, canvas, 6)) > 0.95


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (300, 400)])
@pytest.mark.parametrize("tone", [0, 200, 255])
def test_a_bare_page_is_blank(size, tone):
    grain = np.random.default_rng(0).normal(0, 2, size[::-1]) * (size == (300, 400))
    assert trace(Image.fromarray(np.clip(tone + grain, 0, 255).astype(np.uint8))).blank


def test_a_photograph_gives_edges_and_is_no_drawing():
    tracing = trace(photograph("tree", 0))
    assert not tracing.drawn
    assert not tracing.blank


def test_a_filled_shape_gives_its_outline():
    page = cv2.circle(np.full((512, 512), 255, np.uint8), (256, 256), 120, 0, -1)
    radii = np.hypot(*(np.argwhere(trace(Image.fromarray(page)).lines) - 256).T)
    assert len(radii) > 600
    assert np.abs(radii - 120).max() < 5


def test_a_speck_in_the_margin_is_outside_the_drawing():
    lines = np.pad(trace(drawing("tree", 0)).lines, 200)
    before = extent(lines)
    lines[5, 5:12] = True
    assert extent(lines) == before


@settings(max_examples=25)
@given(st.integers(512, 1024), st.integers(2, 1024), st.integers(0, 999), st.booleans())
def test_a_view_maps_back_to_the_picture(width, height, seed, mirror):
    rng = np.random.default_rng(seed)
    points = (rng.random((4, 2)) * [width, height]).astype(np.int32)
    lines = cv2.polylines(np.zeros((height, width), np.uint8), [points], False, 1) > 0
    view = View.of(lines, 196, rng, mirror)
    for one in (view, view.mirrored()):
        assert (one.to_picture(one.inked.astype(np.float32), lines.shape, 0.0)[lines] > 0).mean() > 0.95
    assert 150 < np.prod(view.cells) / 16 < 250


def test_sketchify_draws_only_the_lines_of_its_style():
    mask = np.zeros((512, 512), np.uint8)
    mask[100:250, 100:300], mask[250:400, 100:300] = 1, 2
    colours = np.full((512, 512, 3), 120, np.uint8)  # so that the object and its parts have no edges of their own
    colours[:, 420:] = 255

    def has(style):
        lines = sketchify(colours, mask, style, None)
        return [bool(p.any()) for p in (lines[95:105, 150:250], lines[245:255, 150:250], lines[:, 415:425])]

    assert has(Style()) == [True, False, False]
    assert has(Style(part_outlines=True)) == [True, True, False]
    assert has(Style(outline=False, background=True)) == [False, False, True]


@settings(max_examples=8)
@given(st.integers(0, 300), st.integers(0, 150), st.integers(220, 300))
def test_a_motif_is_found_where_it_lies(left, top, side):
    picture = photograph("tree", 1).crop((0, 0, 30, 200)).resize((600, 450))
    mask = Image.fromarray(doodle("boat", 1, filled=True) > 0).resize((side, side))
    picture.paste("black", (left, top), mask)
    _, placement = Sketch(trace(drawing("boat", 2)).lines).fit(LineMaps.of(picture))
    x, y = placement.box(picture.size).centre
    assert np.hypot(600 * x - left - side / 2, 450 * y - top - side / 2) < 1.5 * 600 / COARSE
