import numpy as np
import pytest
from PIL import Image
from scipy.special import expit

from emile.extractors.facets.probe import CELLS, hidden, occlusion_map, share_within
from emile.ontology.values import Box

SPOT = Box(5 / CELLS, 1 / CELLS, 6 / CELLS, 2 / CELLS)


def spotted():
    image = Image.new("RGB", (140, 70), "white")
    image.paste("black", SPOT.pixels(image.size))
    return image


def test_a_region_is_hidden_in_the_colour_of_the_ground():
    assert hidden(spotted(), [SPOT]).getcolors() == [(140 * 70, (255, 255, 255))]


def test_occlusion_peaks_on_what_the_model_looks_for():
    heat = occlusion_map(spotted(), lambda images: expit([200 * (np.asarray(i) == 0).mean() for i in images]))
    assert heat[1, 5] == pytest.approx(heat.max()) and heat[1, 5] > 3 and not heat[3:].any() and not heat[:, :4].any()
    assert share_within(heat, [Box(0.5, 0, 1, 0.5)]) == pytest.approx(1)
    assert share_within(np.ones((1, 1)), [Box(0, 0, 0.5, 0.5), Box(0.25, 0, 0.75, 0.5)]) == 0.375
