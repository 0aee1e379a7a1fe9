"""A panel to draw on with smooth curves. A path is points, "x,y x,y", where "x,y!" marks a corner."""

import cmath
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

SIZE = (400, 500)  # the units that drawings use
PIXELS = 1.6  # a unit, in the file
SUPERSAMPLING = 3
INK = "#3a2014"

Points = Sequence[complex]


def curve(path: str, closed: bool = False) -> list[complex]:
    """A Catmull-Rom spline through the points."""
    words = path.split()
    knots = [complex(*map(float, word.rstrip("!").split(","))) for word in words]
    count = len(knots)

    def slope(i: int) -> complex:
        if words[i].endswith("!") or not (closed or 0 < i < count - 1):
            return 0j
        return (knots[(i + 1) % count] - knots[i - 1]) / 6

    points = []
    for i in range(count if closed else count - 1):
        j = (i + 1) % count
        a, b, c, d = knots[i], knots[i] + slope(i), knots[j] - slope(j), knots[j]
        points += [
            (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d
            for t in np.linspace(0, 1, 16, endpoint=False)
        ]
    return points if closed else [*points, knots[-1]]


def ring(x: float, y: float, radius: float, count: int = 72) -> list[complex]:
    return [complex(x, y) + cmath.rect(radius, math.tau * i / count) for i in range(count)]


def ribbon(path: str, widths: Sequence[float]) -> list[complex]:
    """The outline of a stroke whose width passes through `widths`, with round ends."""
    spine = np.array(curve(path))
    along = np.gradient(spine)
    side = 0.5j * along / abs(along) * np.interp(np.linspace(0, 1, len(spine)), np.linspace(0, 1, len(widths)), widths)
    turn = np.exp(-1j * np.linspace(0, math.pi, 9))
    return [*(spine + side), *(spine[-1] + side[-1] * turn), *(spine - side)[::-1], *(spine[0] - side[0] * turn)]


class Panel:
    def __init__(self, colour: str) -> None:
        self._unit = PIXELS * SUPERSAMPLING
        self._image = Image.new("RGB", (round(SIZE[0] * self._unit), round(SIZE[1] * self._unit)), colour)
        self._pen = ImageDraw.Draw(self._image)
        self._moves: list[tuple[complex, complex, bool]] = []

    @contextmanager
    def at(self, x: float, y: float, scale: float = 1, degrees: float = 0, mirror: bool = False) -> Iterator[None]:
        """Draw around another origin: mirrored, then scaled and turned clockwise."""
        self._moves.append((complex(x, y), cmath.rect(scale, math.radians(degrees)), mirror))
        yield
        self._moves.pop()

    def shape(self, outline: str | Points, colour: str, edge: str | None = INK, shade: float = 0.35) -> None:
        """Fill an outline, darker toward its lower right so that it looks round."""
        xy = self._placed(curve(outline, closed=True) if isinstance(outline, str) else outline)
        self._pen.polygon(xy, colour)
        if shade:
            mask = Image.new("L", self._image.size)
            ImageDraw.Draw(mask).polygon(xy, 255)
            if box := mask.getbbox():
                depth = min(box[2] - box[0], box[3] - box[1], 500) // 9 + 1
                box = (box[0] - 3 * depth, box[1] - 3 * depth, box[2] + 3 * depth, box[3] + 3 * depth)
                mask = mask.crop(box)
                lit = ImageChops.offset(mask, -depth // 2, -depth // 4).filter(ImageFilter.GaussianBlur(depth))
                self._image.paste("#2a1208", box, ImageChops.subtract(mask, lit, 1 / shade))
        if edge:
            self._pen.line([*xy, *xy[:2]], edge, round(0.9 * self._unit), "curve")

    def disc(self, x: float, y: float, radius: float, colour: str, edge: str | None = None, shade: float = 0) -> None:
        self.shape(ring(x, y, radius), colour, edge, shade)

    def block(self, x0: float, y0: float, x1: float, y1: float, colour: str, edge: str | None = INK) -> None:
        self.shape(f"{x0},{y0}! {x1},{y0}! {x1},{y1}! {x0},{y1}!", colour, edge, 0)

    def limb(self, path: str, widths: Sequence[float], colour: str) -> None:
        self.shape(ribbon(path, widths), colour)

    def strokes(self, paths: str, colour: str = INK, width: float = 1.4, ends: float = 0.1) -> None:
        """Brush strokes, parted by "|". `ends` is the share of the width that is left at each tip."""
        for path in paths.split("|"):
            self.shape(ribbon(path, (width * ends, width, width * ends)), colour, None, 0)

    def save(self, path: Path) -> None:
        self._image.reduce(SUPERSAMPLING).quantize(256, Image.Quantize.MEDIANCUT, 20).save(path, optimize=True)

    def _placed(self, points: Points) -> list[tuple[float, float]]:
        moved = np.array(points)
        for origin, turn, mirror in reversed(self._moves):
            moved = origin + turn * (-moved.conj() if mirror else moved)
        return [(point.real, point.imag) for point in moved * self._unit]
