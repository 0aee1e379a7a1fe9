"""Composes codex pages from cut-out figures, so that the place, order and wholeness of each is known."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from scipy import ndimage

from emile.extractors.outlines import mask_box
from emile.ontology.settings import Order
from emile.ontology.values import Box

GROUNDS = {"white": (255, 255, 255), "gesso": (232, 224, 205), "hide": (205, 180, 140), "grey": (190, 190, 185)}
PAINTS = ((165, 40, 50), (215, 160, 60), (110, 150, 150), (140, 95, 55))
INK, RED = (45, 35, 30), (170, 45, 45)
KINDS = ("plain", "ruled", "signs", "touching", "cut", "attached", "damaged")


@dataclass(frozen=True)
class Placed:
    mask: np.ndarray  # of what shows
    share: float  # of the figure that shows

    @property
    def box(self) -> Box:
        return mask_box(self.mask)

    @property
    def grade(self) -> str:
        return "whole" if self.share >= 0.95 else "partial" if self.share >= 0.6 else "fragment"


@dataclass(frozen=True)
class Page:
    image: Image.Image
    figures: list[Placed]  # in reading order
    order: Order


def cut_outs(folder: Path) -> list[Image.Image]:
    """The folder's figures, with their white ground made clear."""
    figures = []
    for path in sorted(folder.glob("*.jpg")):
        figure = Image.open(path).convert("RGB")
        white = ndimage.binary_opening(np.asarray(figure).min(2) > 236, iterations=1, border_value=1)
        pieces, _ = ndimage.label(~ndimage.binary_dilation(white))
        figure.putalpha(Image.fromarray(pieces == np.bincount(pieces[pieces > 0]).argmax()).convert("L"))
        figures.append(figure)
    return figures


def compose(figures: Sequence[Image.Image], kind: str, seed: int) -> Page:
    """`plain` has figures alone. The other kinds add red lines and stains, and then what their name says."""
    chance = random.Random(f"{kind} {seed}")
    size = chance.choice([(1024, 768), (1024, 820), (900, 900), (800, 1024)])
    upright = kind != "plain" and chance.random() < 0.4
    bands, each = (chance.randint(3, 4), 3) if upright else (chance.randint(2, 3), chance.randint(3, 4))
    across, down = (size[0] / bands, size[1] / each) if upright else (size[0] / each, size[1] / bands)
    page = _ground(size, list(GROUNDS.values())[(seed + KINDS.index(kind)) % len(GROUNDS)], kind != "plain", chance)
    for band in range(1, bands if kind != "plain" else 0):
        gap = (0.0, 0.75) if band % 2 else (0.25, 1.0)
        ends = [(band * across, size[1] * (1 - t)) if upright else (size[0] * t, band * down) for t in gap]
        wavering = [(x + chance.uniform(-4, 4), y + chance.uniform(-4, 4)) for x, y in ends]
        ImageDraw.Draw(page).line(wavering, RED, chance.randint(3, 6))
    owners, areas, previous = np.zeros(size[::-1], np.uint8), [], None
    for band, step in np.ndindex(bands, each):
        step = each - 1 - step if band % 2 and kind != "plain" else step
        column, row = (bands - 1 - band, each - 1 - step) if upright else (step, band)
        if kind != "plain" and not upright:
            column, row = each - 1 - column, bands - 1 - row
        figure = _varied(chance.choice(figures), across, down, 0.68 if kind in {"signs", "attached"} else 0.9, chance)
        x = round((column + chance.uniform(0.3, 0.7)) * across - figure.width * 0.5)
        x = min(max(x, round(column * across) + 6), round((column + 1) * across) - figure.width - 6)
        y = round(row * down + (down - figure.height) * chance.uniform(0.4, 0.95))
        if kind == "signs":
            x = round((column + 1) * across) - figure.width - 8
            _sign(page, (column * across + 10, row * down + down * 0.2), min(across, down) * 0.22, figures, chance)
        if kind == "attached":  # the figure touches its sign, as on a crowded page
            x, sheet = round((column + 1) * across) - figure.width - 8, Image.new("RGBA", size)
            _sign(sheet, (column * across + 10, y), min(across, down) * 0.26, figures, chance)
            page.paste(sheet, (0, 0), sheet)
            x, y = _pushed(figure, (x, y), np.asarray(sheet)[..., 3] > 127, False, 0.005)
        if kind == "cut" and chance.random() < 0.7:
            off = chance.choice([0.3, 0.35, 0.55])
            if column in {0, round(size[0] / across) - 1} and not (row and chance.random() < 0.3):
                x = round(size[0] - figure.width * (1 - off) if column else -figure.width * off)
            elif row == round(size[1] / down) - 1:
                y = round(size[1] - figure.height * (1 - off))
        if kind == "touching" and previous == band and chance.random() < 0.6:
            x, y = _pushed(figure, (x, y), owners == len(areas), upright, chance.choice([0.003, 0.01, 0.08]))
            previous = None
        else:
            previous = band
        areas.append((np.asarray(figure)[..., 3] > 127).sum())
        if kind == "damaged" and chance.random() < 0.5:  # a strip of paint has flaked off
            top = chance.uniform(0.4, 0.65) * figure.height
            strip = [(0, top), (figure.width, top + chance.uniform(-20, 20))]
            ImageDraw.Draw(figure).line(strip, (0, 0, 0, 0), round(figure.height * chance.uniform(0.05, 0.09)))
        page.paste(figure, (x, y), figure)
        owners[_stamp(figure, (x, y), size)] = len(areas)
    placed = [Placed(owners == number, (owners == number).sum() / area) for number, area in enumerate(areas, 1)]
    if kind in {"ruled", "damaged"} and seed % 3 == 0:  # the scanner's bed shows round the page
        ImageDraw.Draw(page).rectangle((0, 0, *size), None, (30, 30, 32), 5)
    order = Order.ROWS if kind == "plain" else Order.BOUSTROPHEDON_FROM_BOTTOM_RIGHT
    return Page(page.filter(ImageFilter.GaussianBlur(0.5)), placed, order)


def _ground(size: tuple[int, int], colour: tuple[int, int, int], worn: bool, chance: random.Random) -> Image.Image:
    noise = np.random.default_rng(chance.getrandbits(32))
    stains = sum(cv2.resize(noise.normal(0, depth, (n, n)), size, None, 0, 0, 2) for n, depth in ((4, 7), (24, 3)))
    grain = noise.normal(0, 3, size[::-1])
    return Image.fromarray((colour + worn * (stains + grain)[..., None]).clip(0, 255).astype(np.uint8))


def _varied(figure: Image.Image, across: float, down: float, most: float, chance: random.Random) -> Image.Image:
    scale = min(most * across / figure.width, 0.9 * down / figure.height) * chance.uniform(0.8, 1)
    figure = ImageOps.scale(figure, scale, Image.Resampling.LANCZOS)
    return ImageOps.mirror(figure) if chance.random() < 0.5 else figure


def _stamp(figure: Image.Image, corner: tuple[int, int], size: tuple[int, int]) -> np.ndarray:
    sheet = Image.new("L", size)
    sheet.paste(figure.getchannel("A"), corner)
    return np.asarray(sheet) > 127


def _pushed(
    figure: Image.Image, corner: tuple[int, int], other: np.ndarray, upright: bool, covered: float
) -> tuple[int, int]:
    """Move along the band toward the other figure, until this share of it is covered."""
    place, axis, size = list(corner), int(upright), (other.shape[1], other.shape[0])
    goal = ndimage.center_of_mass(other)[1 - axis] - figure.size[axis] / 2
    while abs(goal - place[axis]) > figure.size[axis] / 3:
        if (_stamp(figure, (place[0], place[1]), size) & other).sum() >= covered * other.sum():
            break
        place[axis] += 3 if goal > place[axis] else -3
    return place[0], place[1]


def _sign(
    page: Image.Image, corner: tuple[float, float], side: float, figures: Sequence[Image.Image], chance: random.Random
) -> None:
    """A temple, a hill, or a calendar name: a small head with a chain of dots."""
    draw, (x, y) = ImageDraw.Draw(page), corner
    which = chance.choice(["name", "name", "temple", "hill"])
    if which == "name":
        figure = chance.choice(figures)
        head = figure.crop((figure.width * 0.3, figure.height * 0.1, figure.width * 0.85, figure.height * 0.42))
        head = ImageOps.contain(head, (round(side), round(side)))
        page.paste(head, (round(x), round(y)), head)
        for dot in range(chance.randint(2, 9)):
            centre = x + side * 0.3, y + head.height + side * (0.12 + 0.24 * dot)
            draw.circle(centre, side * 0.12, chance.choice(PAINTS), INK, 2)
    elif which == "temple":
        for level, inset in enumerate((0.1, 0.25, 0.15, 0.08, 0)):
            box = x + side * inset, y + side * (0.9 + 0.35 * level), x + side * (1.1 - inset)
            draw.rectangle((*box, box[1] + side * 0.35), chance.choice(PAINTS), INK, 2)
        draw.polygon([(x, y + side * 0.9), (x + side * 0.55, y), (x + side * 1.1, y + side * 0.9)], PAINTS[1], INK, 2)
    else:
        draw.pieslice((x, y + side, x + side * 1.1, y + side * 3.6), 180, 360, PAINTS[3], INK, 2)
        draw.rounded_rectangle((x - 4, y + side * 2.3, x + side * 1.1 + 4, y + side * 2.55), 5, PAINTS[0], INK, 2)
