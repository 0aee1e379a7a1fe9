"""Synthetic sketches of a picture. None is made as the index is, from the energy of gradients."""

from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image
from skimage.measure import label
from skimage.morphology import skeletonize
from skimage.segmentation import felzenszwalb, find_boundaries

from emile.extractors.sketches.lines import resized

SIDE_PX = 400


def canny(colours: np.ndarray) -> np.ndarray:
    grey = cv2.equalizeHist(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY))
    return cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 2.5), 25, 60) > 0


def dark_lines(colours: np.ndarray) -> np.ndarray:
    """A difference of Gaussians, as pencil filters use."""
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY).astype(np.float32)
    depth = cv2.GaussianBlur(grey, (0, 0), 3.2) - cv2.GaussianBlur(grey, (0, 0), 2)
    return skeletonize(depth > np.quantile(depth, 0.88))


def tone_contours(colours: np.ndarray) -> np.ndarray:
    grey = cv2.medianBlur(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY), 11)
    return skeletonize(find_boundaries(np.digitize(grey, np.quantile(grey, [0.4, 0.75])), mode="inner"))


def region_borders(colours: np.ndarray) -> np.ndarray:
    """Between patches of like colour. Kept for the test: no setting was chosen with it."""
    regions = felzenszwalb(resized(colours, 256), scale=300, sigma=1.0, min_size=150).astype(np.float32)
    return skeletonize(find_boundaries(cv2.resize(regions, colours.shape[1::-1], interpolation=0).astype(int)))


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "region borders": region_borders,
    "Canny": canny,
    "dark lines": dark_lines,
    "tone contours": tone_contours,
}


def strokes_of(lines: np.ndarray) -> list[np.ndarray]:
    """Each stretch of line between junctions, as points in order, longest first."""
    lines = skeletonize(lines)
    neighbours = cv2.filter2D(lines.astype(np.uint8), -1, np.ones((3, 3)), borderType=cv2.BORDER_CONSTANT)
    pieces = label(lines & (neighbours <= 3), connectivity=2) > 0
    contours, _ = cv2.findContours(pieces.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return sorted((contour for contour in contours if len(contour) >= 12), key=len, reverse=True)


def sketch(image: Image.Image, method: str, kind: str, rng: np.random.Generator) -> Image.Image:
    """`kind` is one of these. All are turned, stretched and warped, and put on a square pad.

    full: half of the strokes, at random.
    sparse: the 15 longest strokes, simplified, each a little out of place.
    motif: the 25 longest strokes of a window half as wide and high as the picture.
    """
    lines = METHODS[method](resized(np.asarray(image), SIDE_PX))
    if kind == "motif":
        top, left = (rng.uniform(0.1, 0.4, 2) * lines.shape).astype(int)
        lines = lines[top : top + lines.shape[0] // 2, left : left + lines.shape[1] // 2]
    strokes, side = strokes_of(lines), max(lines.shape)
    if kind == "full":
        strokes = [stroke for stroke in strokes if rng.random() < 0.5]
    elif kind == "sparse":
        strokes = [cv2.approxPolyDP(stroke, 3, True) + rng.normal(0, 0.01 * side, 2) for stroke in strokes[:15]]
    else:
        strokes = strokes[:25]
    turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(-5, 5), 1)[:, :2] * rng.uniform(0.92, 1.08, 2)
    waves, phases = rng.normal(0, 5, (2, 2, 4)), rng.uniform(0, 2 * np.pi, (2, 4))
    scale, shift = rng.uniform(360, 440), 256 + rng.uniform(-15, 15, 2)
    pad = np.full((512, 512), 255, np.uint8)
    for stroke in strokes:
        points = (stroke[:, 0] - np.array(lines.shape[::-1]) / 2) / side
        points += 0.012 * np.sin(np.einsum("pi,ijk->pjk", points, waves) + phases).sum(axis=2)  # about 2% of the side
        cv2.polylines(pad, [np.rint(points @ turn.T * scale + shift).astype(np.int32)], True, 0, 2, cv2.LINE_AA)
    return Image.fromarray(pad)
