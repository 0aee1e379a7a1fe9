"""Embeddings of small windows of a picture, pooled from the tokens of the one encoder pass.

A *spot* is a corner where four patches meet; the smallest window is those four. Maps over spots are (grid - 1) square.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy import ndimage

from emile.extractors.encoding.encoder import Encoder, Encoding
from emile.ontology.values import Box

SIZES = ((2, 1), (4, 2), (8, 3))  # the side and stride of each scale, in patches
_FINE = 4  # boxes are cut from a map this many times finer than the patches
_DROP = 0.3  # a box reaches as far as the map stays within this share of the way from its peak to its median


@dataclass(frozen=True)
class Windows:
    scales: tuple[np.ndarray, ...]  # for each size (windows, width)
    grid: int

    def at_spots(self, scale: int, values: np.ndarray) -> np.ndarray:
        """Values for the windows of one scale, averaged at each spot over the windows that hold it."""
        return values if scale == 0 else _spread(self.grid, scale) @ values


def pool_windows(encoder: Encoder, encoding: Encoding) -> Windows:
    masks = [_masks(encoder.grid, scale) for scale in range(len(SIZES))]
    pooled = encoder.pool(encoding.tokens, torch.from_numpy(np.concatenate(masks)).to(encoding.tokens)).cpu().numpy()
    scales = np.split(pooled, np.cumsum([len(mask) for mask in masks])[:-1])
    return Windows(tuple(scales), encoder.grid)


def spot_at(x: float, y: float, grid: int) -> int:
    """The spot nearest to a point given in fractions of the picture."""
    column, row = (min(max(round(share * grid) - 1, 0), grid - 2) for share in (x, y))
    return row * (grid - 1) + column


def box_around(values: np.ndarray, spot: int, grid: int) -> Box:
    """The box of the connected high ground around a spot of a map."""
    stretch, side = _stretch(grid), grid * _FINE
    fine = stretch @ values.reshape(grid - 1, -1) @ stretch.T
    peak = tuple((step + 1) * _FINE for step in divmod(spot, grid - 1))
    regions, _ = ndimage.label(fine >= fine[peak] - _DROP * abs(fine[peak] - np.median(values)) - 1e-6)
    rows, columns = np.nonzero(regions == regions[peak])
    margin = _FINE / 2
    return Box.clipped(
        *((edge.min() - margin) / side for edge in (columns, rows)),
        *((edge.max() + margin) / side for edge in (columns, rows)),
    )


def box_masks(boxes: Sequence[Box], grid: int) -> np.ndarray:
    """How much of each patch each box covers. A patch under several counts most for the smallest, in front."""
    edges = np.arange(grid + 1) / grid

    def cover(start: float, end: float) -> np.ndarray:
        return (np.minimum(edges[1:], end) - np.maximum(edges[:-1], start)).clip(0) * grid

    masks = np.stack([np.outer(cover(box.y0, box.y1), cover(box.x0, box.x1)).ravel() for box in boxes])
    hidden = [masks[[other.area < box.area for other in boxes]].max(0, initial=0) for box in boxes]
    return (masks * (1 - 0.9 * np.stack(hidden))).astype(np.float32)


@cache
def _masks(grid: int, scale: int) -> np.ndarray:
    side, stride = SIZES[scale]
    starts = sorted({*range(0, grid - side + 1, stride), grid - side})
    bands = np.array([[start <= step < start + side for step in range(grid)] for start in starts], np.float32)
    return np.kron(bands, bands)


@cache
def _spread(grid: int, scale: int) -> np.ndarray:
    holds = (_masks(grid, 0) @ _masks(grid, scale).T == 4).astype(np.float32)
    return holds / holds.sum(1, keepdims=True)


@cache
def _stretch(grid: int) -> np.ndarray:
    """Linear interpolation from spots to the fine map, along one axis."""
    fine, spots = np.arange(grid * _FINE + 1) / _FINE, np.arange(1, grid)
    return np.stack([np.interp(fine, spots, one_hot) for one_hot in np.eye(grid - 1)], axis=1)
