"""Any picture as lines one pixel wide: a drawing's strokes, whatever its paper and pen, or else its edges."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image
from skimage.filters import apply_hysteresis_threshold
from skimage.morphology import skeletonize

SIDE_PX = 512  # the lengths below are for a picture of this size
WIDEST_STROKE_PX = 17
FAINTEST = 0.06  # ink darkens its paper by at least this share
LEAST_BARE, LEAST_THIN = 0.55, 0.6  # of a drawing: the share that is bare paper, and of the rest that is strokes
LEAST_THIN_ON_DARK = 0.85  # or the lit figures of a dark painting would pass for chalk


@dataclass(frozen=True)
class Tracing:
    lines: np.ndarray  # true on a line; it has the picture's proportions
    drawn: bool  # the picture is strokes on bare paper. If not, the lines are its edges

    @property
    def blank(self) -> bool:
        return not self.lines.any()


def resized(pixels: np.ndarray, longest_side_px: int) -> np.ndarray:
    scale = longest_side_px / max(pixels.shape[:2])
    size_wh = max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1)
    return cv2.resize(pixels, size_wh, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def trace(image: Image.Image) -> Tracing:
    colours = np.asarray(image.convert("RGB"))
    colours = resized(colours, int(np.clip(max(image.size), SIDE_PX, 2 * SIDE_PX)))
    pen = np.ones((round(WIDEST_STROKE_PX * max(colours.shape) / SIDE_PX) | 1,) * 2, np.uint8)
    light = _is_light_on_dark(cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY), pen)
    red, green, blue = cv2.split(255 - colours if light else colours)
    grey = cv2.min(cv2.min(red, green), blue)  # in which a yellow pen shows too
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, pen)
    depth = cv2.GaussianBlur(1 - (grey + np.float32(1)) / (paper + np.float32(1)), (0, 0), 0.6)
    darkest = min(float(np.quantile(depth, 0.9995)), 0.7)
    least = max(FAINTEST, 0.3 * darkest, 2.5 * float(np.quantile(depth, 0.3)))  # the last is the paper's grain
    ink = apply_hysteresis_threshold(depth, least, 1.5 * least)
    if not _is_drawing(grey, ink, LEAST_THIN_ON_DARK if light else LEAST_THIN):
        return Tracing(edges(resized(colours, SIDE_PX)), drawn=False)
    solid = paper < 0.5 * _ground(paper)  # too wide to be strokes: a knot of them if small, or else a filled shape
    filled = _larger(solid, 6 * pen.size)
    rims = filled & (cv2.erode(filled.astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) == 0)
    return Tracing(skeletonize(_larger(ink | solid & ~filled, 8)) | rims, drawn=True)


def edges(colours: np.ndarray, blur_px: float = 2.0, threshold: float = 55) -> np.ndarray:
    """Canny's edges, at a contrast that does not depend on the exposure."""
    smooth = cv2.GaussianBlur(colours, (0, 0), blur_px)
    high = threshold * np.clip(float(smooth.std()) / 60, 0.5, 1)
    return cv2.Canny(smooth, 0.4 * high, high, L2gradient=True) > 0


def extent(lines: np.ndarray) -> tuple[int, int, int, int]:
    """The left, top, width and height of what is drawn, without stray marks in the margins."""
    reach = np.ones((max(lines.shape) // 16 | 1,) * 2, np.uint8)
    _, clusters = cv2.connectedComponents(cv2.dilate(lines.astype(np.uint8), reach))
    lengths = np.bincount(clusters[lines], minlength=clusters.max() + 1)
    return cv2.boundingRect((lines & (lengths >= 0.02 * lengths.max())[clusters]).astype(np.uint8))


def _ground(grey: np.ndarray) -> np.ndarray:
    """The paper's tone at each place, which follows the light across a photograph."""
    return cv2.resize(cv2.medianBlur(resized(grey, 128), 31), grey.shape[::-1]).astype(np.float32)


def _is_light_on_dark(grey: np.ndarray, pen: np.ndarray) -> bool:
    """Strokes are narrow, and differ from the tone around them."""
    above = grey - _ground(grey)
    light = np.minimum(cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, pen), above).clip(0)
    dark = np.minimum(cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, pen), -above).clip(0)
    return bool((light * light).sum() > (dark * dark).sum())


def _is_drawing(grey: np.ndarray, ink: np.ndarray, least_thin: float) -> bool:
    ground = _ground(grey)
    marked = np.abs(grey - ground) > 0.1 * ground + 2
    near_ink = cv2.dilate(ink.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return bool(marked.mean() <= 1 - LEAST_BARE and (marked & near_ink).sum() >= least_thin * marked.sum())


def _larger(marks: np.ndarray, least_area_px: int) -> np.ndarray:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(marks.astype(np.uint8))
    return marks & (stats[:, cv2.CC_STAT_AREA] >= least_area_px)[pieces]
