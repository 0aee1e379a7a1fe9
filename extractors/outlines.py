"""From a mask to the box and outline that an observation keeps."""

import cv2
import numpy as np

from emile.ontology.regions import Ring
from emile.ontology.values import Box

MOST_RINGS = 8
TOLERANCE = 0.004  # of the mask's longer side


def mask_box(mask: np.ndarray) -> Box:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    rows, columns = mask.shape
    return Box.clipped(left / columns, top / rows, (left + width) / columns, (top + height) / rows)


def mask_outline(mask: np.ndarray) -> tuple[Ring, ...]:
    """The outer edges of the mask's largest pieces, simplified."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    rings = []
    for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:MOST_RINGS]:
        points = cv2.approxPolyDP(contour, TOLERANCE * max(mask.shape), closed=True)[:, 0] + 0.5
        if len(points) >= 3:
            rings.append(tuple((round(x, 4), round(y, 4)) for x, y in (points / mask.shape[::-1]).tolist()))
    return tuple(rings)
