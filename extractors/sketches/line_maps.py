"""The form in which a sketch and a painting are compared: how much line of each direction lies at each place."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from PIL import Image

from emile.extractors.sketches.lines import resized

VERSION = 1  # raise it when the maps change, so that indexes are made again
SIDE_PX = 240
FINE, COARSE = 48, 16  # cells along the side of a square, in whose middle the picture lies
DIRECTIONS = 4
STEPS = 24  # of a byte, to one standard deviation
SMOOTH = {FINE: 0.6, COARSE: 0.4}  # in cells, as is the next
SURROUND = {FINE: 3.0, COARSE: 3.5}


@dataclass(frozen=True)
class LineMaps:
    """A picture's, as bytes: rows, columns, directions."""

    coarse: np.ndarray
    fine: np.ndarray

    @classmethod
    def of(cls, image: Image.Image) -> Self:
        colours = cv2.GaussianBlur(resized(np.asarray(image), SIDE_PX).astype(np.float32), (0, 0), 0.8)
        strength, angle = _gradients(colours)
        usual = cv2.blur(strength, (41, 41)) + strength.mean() + 1  # an edge in shadow counts as one in the light
        energy = _by_direction(strength / (strength + usual), angle)
        return cls(*(_stored(energy, cells) for cells in (COARSE, FINE)))


def sketch_energy(lines: np.ndarray) -> np.ndarray:
    """A sketch's lines by direction, at twice the fine cells."""
    ink = resized(lines.astype(np.float32), SIDE_PX)
    _, angle = _gradients(cv2.GaussianBlur(ink, (0, 0), 1)[..., None], spread_px=1.5)
    return resized(_by_direction(ink, angle), 2 * FINE)


def contrasted(energy: np.ndarray, cells: int) -> np.ndarray:
    """What stands out from its surroundings and from the other directions. Texture and bare ground both give 0."""
    smooth = cv2.GaussianBlur(energy, (0, 0), SMOOTH[cells])
    smooth = smooth - 0.5 * smooth.mean(axis=2, keepdims=True)
    return smooth - cv2.GaussianBlur(smooth, (0, 0), SURROUND[cells])


def fitted(size_wh: tuple[int, int], cells: int) -> tuple[int, int, int, int]:
    """The left, top, width and height of a picture in the square. The margins are equal."""
    width, height = (max(2 * round(side / max(size_wh) * cells / 2), 2) for side in size_wh)
    return (cells - width) // 2, (cells - height) // 2, width, height


def _gradients(planes: np.ndarray, spread_px: float = 0.7) -> tuple[np.ndarray, np.ndarray]:
    """Their strength over all channels, and twice their angle, so that both sides of a line agree."""
    across, down = (cv2.Sobel(planes, cv2.CV_32F, *order).reshape(planes.shape) for order in ((1, 0), (0, 1)))
    xx, xy, yy = (np.einsum("yxc,yxc->yx", a, b) for a, b in ((across, across), (across, down), (down, down)))
    cosine, sine = (cv2.GaussianBlur(plane, (0, 0), spread_px) for plane in (xx - yy, 2 * xy))
    return np.sqrt(np.hypot(cosine, sine)), np.arctan2(sine, cosine)


def _by_direction(strength: np.ndarray, doubled_angle: np.ndarray) -> np.ndarray:
    directions = np.arange(DIRECTIONS, dtype=np.float32) * np.float32(2 * np.pi / DIRECTIONS)
    return strength[..., None] * np.maximum(np.cos(doubled_angle[..., None] - directions), 0) ** 2


def _stored(energy: np.ndarray, cells: int) -> np.ndarray:
    """Equally strong in every part, so that fits at different places compare without a norm for each."""
    left, top, width, height = fitted((energy.shape[1], energy.shape[0]), cells)
    own = contrasted(cv2.resize(energy, (width, height), interpolation=cv2.INTER_AREA), cells)
    power = (own**2).mean(axis=2)
    own /= np.sqrt(0.9 * cv2.GaussianBlur(power, (0, 0), cells / 8) + 0.1 * power.mean() + 1e-8)[..., None]
    square = np.zeros((cells, cells, DIRECTIONS), np.int8)
    square[top : top + height, left : left + width] = np.clip(np.rint(own * STEPS), -127, 127)
    return square
