"""A drawing in the one form that the network sees: cut to its lines, at a set area, in a pencil of a set width."""

from dataclasses import dataclass
from math import sqrt
from typing import Self

import cv2
import numpy as np
from skimage.morphology import skeletonize

from emile.extractors.sketches.lines import extent

PATCH_PX = 14  # the backbone's
CELLS = 4  # along a patch's side; the network labels cells
CELL_PX = 6  # on the canvas
MARGIN = 0.03
MOST_ELONGATED = 2.5


@dataclass(frozen=True)
class View:
    canvas: np.ndarray  # true on a line
    matrix: np.ndarray  # 3 x 3, from fractions of the picture to fractions of the canvas

    @classmethod
    def of(cls, lines: np.ndarray, patches: int, rng: np.random.Generator | None = None, mirror: bool = False) -> Self:
        """It has about this many patches. With `rng` the drawing is turned and stretched a little."""
        turn = np.diag([-1.0 if mirror else 1.0, 1.0])
        if rng:
            turn = turn @ cv2.getRotationMatrix2D((0, 0), rng.normal(0, 5), 1)[:, :2]
            turn = turn @ np.diag([np.exp(rng.uniform(-0.18, 0.18)), 1])
        left, top, width, height = extent(lines)
        kept = _points(lines[top : top + height, left : left + width]) + np.array([left, top])
        low, high = (edge(kept @ turn.T, axis=0) for edge in (np.min, np.max))
        size = high - low + max(2 * MARGIN * (high - low).max(), max(lines.shape) / 50)
        shape = sqrt(np.clip(size[0] / size[1], 1 / MOST_ELONGATED, MOST_ELONGATED))
        canvas_wh = np.rint(sqrt(patches) * np.array([shape, 1 / shape])).astype(int) * CELLS * CELL_PX
        scale = (canvas_wh / size).min()
        matrix = np.eye(3)
        matrix[:2, :2] = scale * turn * lines.shape[::-1] / canvas_wh[:, None]
        matrix[:2, 2] = 0.5 - scale * (low + high) / 2 / canvas_wh
        return cls(_redrawn(lines, matrix, tuple(canvas_wh[::-1].tolist()), scale), matrix)

    @property
    def cells(self) -> tuple[int, int]:
        return self.canvas.shape[0] // CELL_PX, self.canvas.shape[1] // CELL_PX

    @property
    def inked(self) -> np.ndarray:
        """The cells that a line crosses."""
        return self.shrunk(1) > 0

    def shrunk(self, per_cell: float) -> np.ndarray:
        size_wh = [round(cells * per_cell) for cells in self.cells[::-1]]
        return cv2.resize(self.canvas.astype(np.float32), size_wh, interpolation=cv2.INTER_AREA)

    def fine(self) -> np.ndarray:
        """The lines as bytes, two along a cell's side."""
        return (255 * self.shrunk(2)).astype(np.uint8)

    def mirrored(self) -> "View":
        return View(self.canvas[:, ::-1], np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1]]) @ self.matrix)

    def pencilled(self) -> np.ndarray:
        """Grey levels for the backbone, which tells parts apart far better in light pencil than in black pen."""
        ink = self.shrunk(PATCH_PX / CELLS)
        return (255 - 255 * (0.45 * ink + 0.3 * cv2.GaussianBlur(ink, (0, 0), 2.5))).astype(np.uint8)

    def to_cells(self, mask: np.ndarray) -> np.ndarray:
        return _warped(mask, self.matrix, self.cells, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT)

    def to_picture(self, plane: np.ndarray, shape: tuple[int, ...], beyond: float | None = None) -> np.ndarray:
        """Values of cells at each pixel of the picture. Past the canvas they are `beyond`, or else the nearest."""
        border = cv2.BORDER_REPLICATE if beyond is None else cv2.BORDER_CONSTANT
        return _warped(plane, np.linalg.inv(self.matrix), shape, cv2.INTER_LINEAR, border, beyond or 0)


def _points(lines: np.ndarray) -> np.ndarray:
    return np.argwhere(lines)[:, ::-1] + 0.5


def _to_fractions(shape: tuple[int, ...]) -> np.ndarray:
    return np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]]) / np.array([[shape[1]], [shape[0]], [1]])


def _warped(
    source: np.ndarray, matrix: np.ndarray, shape: tuple[int, ...], flags: int, border: int, value: float = 0
) -> np.ndarray:
    in_pixels = np.linalg.inv(_to_fractions(shape)) @ matrix @ _to_fractions(source.shape)
    return cv2.warpAffine(source, in_pixels[:2], shape[::-1], flags=flags, borderMode=border, borderValue=value)


def _redrawn(lines: np.ndarray, matrix: np.ndarray, shape: tuple[int, ...], scale: float) -> np.ndarray:
    """Moving the lines' pixels keeps them whole when they shrink. To grow, they are first drawn larger."""
    if scale > 1:
        wide = cv2.GaussianBlur(lines.astype(np.float32), (0, 0), 0.6)
        return skeletonize(_warped(wide, matrix, shape, cv2.INTER_LINEAR, cv2.BORDER_CONSTANT) > 0.3)
    places = ((_points(lines) / lines.shape[::-1]) @ matrix[:2, :2].T + matrix[:2, 2]) * shape[::-1]
    columns, rows = places[((places >= 0) & (places < shape[::-1])).all(axis=1)].astype(int).T
    canvas = np.zeros(shape, bool)
    canvas[rows, columns] = True
    return skeletonize(canvas)
