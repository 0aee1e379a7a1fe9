"""Generated drawings with labelled parts, for runs that try the pipeline without any data set."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

PARTS = {"tree": ("crown", "trunk"), "boat": ("sail", "hull", "mast")}
SIDE_PX = 200


def doodle(category: str, seed: int, filled: bool = False) -> np.ndarray:
    """A mask of part numbers, on the strokes or over the areas that they enclose."""
    turns = np.linspace(0, 2 * np.pi, 14)
    shapes = {
        "crown": np.column_stack([100 + 60 * np.cos(turns), 70 + 50 * np.sin(turns)]),
        "trunk": [(88, 120), (84, 185), (116, 185), (112, 120)],
        "sail": [(112, 25), (170, 110), (112, 110)],
        "hull": [(20, 135), (180, 135), (150, 175), (50, 175)],
        "mast": [(96, 20), (96, 135)],
    }
    rng, mask = np.random.default_rng(seed), np.zeros((SIDE_PX, SIDE_PX), np.uint8)
    for number, part in enumerate(PARTS[category], 1):
        points = [np.rint(shapes[part] + rng.normal(0, 2.5, np.shape(shapes[part]))).astype(np.int32)]
        cv2.polylines(mask, points, True, number, 3)
        if filled:
            cv2.fillPoly(mask, points, number)
    return mask


def drawing(category: str, seed: int) -> Image.Image:
    return Image.fromarray(doodle(category, seed) == 0).convert("RGB")


def photograph(category: str, seed: int) -> Image.Image:
    """Flat colours on a blotchy ground."""
    rng, mask = np.random.default_rng(seed), doodle(category, seed, filled=True)
    ground = cv2.resize(rng.integers(40, 255, (12, 12, 3), np.uint8), mask.shape)
    return Image.fromarray(np.where(mask[..., None] > 0, rng.integers(0, 160, (4, 3), np.uint8)[mask], ground))


def write_set(folder: Path, categories: tuple[str, ...], count: int, photographs: bool = False) -> Path:
    """In the plain layout, with `count` pictures of each category to train on and one to test."""
    for category in categories:
        for seed in range(count + 1):
            inside = Path("test" if seed == count else "train", category, f"{seed}.png")
            picture = (photograph if photographs else drawing)(category, seed)
            for kind, image in (("images", picture), ("masks", Image.fromarray(doodle(category, seed, photographs)))):
                (folder / kind / inside).parent.mkdir(parents=True, exist_ok=True)
                image.save(folder / kind / inside)
    rows = [f"{category},{n},{part}" for category in categories for n, part in enumerate(PARTS[category], 1)]
    (folder / "parts.csv").write_text("\n".join(["category,value,part", *rows]))
    return folder
