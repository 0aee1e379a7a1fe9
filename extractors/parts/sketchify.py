"""Makes line drawings out of part-labelled photographs."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.morphology import skeletonize

from emile.extractors.sketches.lines import SIDE_PX, edges, resized
from emile.loaders.part_sets import UNKNOWN


@dataclass(frozen=True)
class Style:
    """Which lines a drawing has besides the Canny edges inside the object."""

    outline: bool = True
    part_outlines: bool = False
    background: bool = False


# Part outlines give the answer away, so no test has them. The last is all that a shaded print offers.
TEST_STYLES = {
    "object alone": Style(),
    "with background": Style(background=True),
    "edges only": Style(outline=False, background=True),
}
TRAINING_STYLES = (*TEST_STYLES.values(), Style(part_outlines=True), Style(), Style(outline=False, background=True))


def sketchify(photograph: np.ndarray, mask: np.ndarray, style: Style, rng: np.random.Generator | None) -> np.ndarray:
    """With `rng` the amount of detail varies, as between draughtsmen, and only some parts are outlined."""
    colours = resized(photograph, SIDE_PX)
    lines = edges(colours, rng.uniform(1.4, 2.6), rng.uniform(35, 80)) if rng else edges(colours)
    inside = _smooth((mask > 0) & (mask != UNKNOWN), lines.shape)
    if not style.background:
        lines &= inside
    shapes = [inside] if style.outline else []
    if style.part_outlines:
        numbers = np.setdiff1d(mask, [0, UNKNOWN])
        shapes += [_smooth(mask == number, lines.shape) for number in numbers if not rng or rng.random() < 0.5]
    for shape in shapes:
        rim = cv2.morphologyEx(shape.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
        lines = lines & (cv2.dilate(rim, np.ones((5, 5), np.uint8)) == 0) | (rim > 0)  # one line, not two side by side
    return skeletonize(lines)


def cropped(photograph: np.ndarray, mask: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A random framing, from the whole photograph to a little inside the object's box."""
    left, top, width, height = cv2.boundingRect(((mask > 0) & (mask != UNKNOWN)).astype(np.uint8))
    inner = np.array([left + 0.15 * width, top + 0.03 * height, left + 0.85 * width + 1, top + 0.8 * height + 1])
    x0, y0, x1, y1 = (inner + rng.random(4) * (np.array([0, 0, *mask.shape[::-1]]) - inner)).astype(int)
    return photograph[y0:y1, x0:x1], mask[y0:y1, x0:x1]


def _smooth(shape: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    return cv2.GaussianBlur(cv2.resize(shape.astype(np.float32), size[::-1]), (0, 0), 1.2) > 0.5
