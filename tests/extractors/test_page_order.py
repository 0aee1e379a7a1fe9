import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from emile.extractors.segments.page import Page, Rule
from emile.extractors.segments.reading_order import reading_order
from emile.extractors.segments.wholeness import grade
from emile.ontology.settings import Order
from emile.ontology.values import Box

# a b c
# d e f
GRID = [Box(x, y + x / 20, x + 0.25, y + 0.35) for y in (0.05, 0.55) for x in (0.05, 0.38, 0.7)]
ORDERS = {
    "rows": "abcdef",
    "rows-from-right": "cbafed",
    "boustrophedon": "abcfed",
    "boustrophedon-from-right": "cbadef",
    "boustrophedon-from-bottom": "defcba",
    "boustrophedon-from-bottom-right": "fedabc",
    "columns": "adbecf",
    "columns-from-right": "cfbead",
    "winding-columns": "adebcf",
    "winding-columns-from-right": "cfebad",
    "winding-columns-from-bottom": "dabefc",
    "winding-columns-from-bottom-right": "fcbeda",
}
BOXES = st.lists(st.builds(Box.clipped, *[st.floats(0, 1)] * 4), max_size=12)
RULES = st.lists(st.builds(Rule, st.booleans(), st.floats(0, 1)), max_size=4)


def spelt(order, rules=()):
    return "".join("abcdef"[index] for index in reading_order(GRID, order, rules))


def disc(x, y, radius=40):
    rows, columns = np.indices((200, 300))
    return (columns - x) ** 2 + (rows - y) ** 2 <= radius**2


@pytest.mark.parametrize("order", Order)
def test_each_order(order):
    assert spelt(order) == ORDERS[order]


def test_a_boustrophedon_follows_upright_rules_but_not_a_frame():
    order, columns = Order.BOUSTROPHEDON_FROM_BOTTOM_RIGHT, [Rule(True, 0.33), Rule(True, 0.34), Rule(True, 0.66)]
    assert spelt(order, columns) == "fcbeda"
    assert spelt(order, [Rule(True, 0.01), Rule(True, 0.99)]) == "fedabc"
    assert spelt(Order.ROWS, columns) == "abcdef"


@given(BOXES, st.sampled_from(Order), RULES)
def test_every_figure_is_read_once(boxes, order, rules):
    assert sorted(reading_order(boxes, order, rules)) == list(range(len(boxes)))


@pytest.mark.parametrize("ground", ["white", "#cdb48c"])
def test_a_rule_does_not_join_the_things_that_touch_it(ground):
    image = Image.new("RGB", (600, 400), ground)
    draw = ImageDraw.Draw(image)
    draw.line((0, 202, 480, 198), "#aa2d2d", 4)
    draw.ellipse((50, 60, 150, 203), "#3c6e78")
    draw.ellipse((300, 197, 380, 320), "#a52832")
    draw.point((500, 50), "black")
    page = Page.of(image)
    assert (page.things.max(), page.things[130, 100], page.things[260, 340]) == (2, 1, 2)
    assert page.rules
    assert all(not rule.upright and abs(rule.place - 0.5) < 0.02 for rule in page.rules)


def test_a_painting_has_no_bare_ground_even_on_a_white_mount():
    painting = Image.fromarray(np.random.default_rng(0).integers(0, 200, (8, 8, 3), np.uint8)).resize((200, 200))
    mounted = Image.new("RGB", (300, 300), "white")
    mounted.paste(painting, (50, 50))
    blanks = [Image.new("RGB", size, "white") for size in ((1, 1), (1024, 1), (200, 200))]
    assert not any(Page.of(image).things.any() for image in (painting, mounted, *blanks))


def test_grades():
    whole, broken = disc(150, 100), disc(150, 100)
    broken[95:105] = False
    assert grade(whole, []) == grade(disc(40, 100), [whole]) == "whole"
    assert grade(disc(20, 100), [whole]) == grade(broken, []) == "partial"
    assert grade(disc(-10, 100), [whole]) == "fragment"
    behind = disc(195, 100) & ~whole
    assert (grade(behind, [whole]), grade(whole, [behind])) == ("partial", "whole")
