"""Draws the evidence on a picture. Crops are cut here, on demand, and never stored in the library."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from emile.explanation import HINTED, Explanation
from emile.extractors.postures import limbs
from emile.kg.findings import Sighting
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError, UsageError
from emile.ontology.values import Box, Channel, Kind, Observation, Reading
from emile.ontology.vocabulary import PERSON

SIDE_PX, CROP_SOURCE_PX = 1400, 4000
NAMED, SURE, UNSURE, UNNAMED, LIMB, HOT = "#4dd2ff", "#ffd400", "#ffb3a7", "#b0b0b0", "#7dff8a", (255, 60, 0)
TINTS = ("#ff8a3d", "#4dd2ff", "#7de08a", "#ff8ad8", "#ffd400", "#b39dff", "#2ec4b6", "#ff6b6b")


def draw(explanation: Explanation, paths: Sequence[Path | None], folder: Path) -> list[Path]:
    if not paths:
        raise UsageError(f"{explanation.artwork.id} has no picture to draw on")
    written = []
    for number, (view, reading, path) in enumerate(zip(explanation.views, explanation.readings, paths, strict=True)):
        if path is None:
            raise InputError(view.location, "the picture has moved or changed; ingest the folder that now holds it")
        stem = re.sub(r"[^\w.-]+", "_", Path(view.name).stem)[:80] + (f"-{number + 1}" if number else "")
        for name, image in _images(explanation, reading, decode(path, CROP_SOURCE_PX).image, number):
            written.append(folder / f"{stem}.{name}.png")
            try:
                folder.mkdir(parents=True, exist_ok=True)
                image.save(written[-1])
            except OSError as error:
                raise InputError(written[-1], error.strerror or str(error)) from error
    return written


def _images(
    explanation: Explanation, reading: Reading, full: Image.Image, view: int
) -> Iterator[tuple[str, Image.Image]]:
    scale = SIDE_PX / max(full.size)
    image = full.resize((max(round(full.width * scale), 1), max(round(full.height * scale), 1)))
    claims = {claim.concept: claim for claim in explanation.concluded}
    seen = [o for o in reading.observations if o.channel == Channel.SEEN and o.box]
    symbols = {
        o.concept: o
        for o in sorted(seen, key=lambda o: (o.asserted, o.confidence))
        if o.concept in claims and claims[o.concept].kind == Kind.SYMBOL and claims[o.concept].confidence >= HINTED
    }
    named = {c.box: c.concept for c in explanation.of_kind(Kind.FIGURE) if c.box and view == 0}
    boxes = [
        (o.box, explanation.label(named[o.box]), NAMED) if o.box in named else (o.box, "", UNNAMED)
        for o in seen if o.concept == PERSON.id and o.box and (o.asserted or o.box in named)
    ]  # fmt: skip
    boxes += [
        (o.box, explanation.label(id_) + ("" if o.asserted else "?"), SURE if o.asserted else UNSURE)
        for id_, o in symbols.items() if o.box
    ]  # fmt: skip
    yield "boxes", _with_boxes(image, boxes, [o for o in seen if o.extractor == "pose" and o.asserted])
    figures = [(number, person) for number, person in explanation.numbered_people if person.seen.view == view]
    shapes = [(p.seen, " ".join([f"{number}", *map(_named, p.classes)])) for number, p in figures]
    shapes += [(part, _named(part)) for part in explanation.parts if part.view == view and not part.ruled_out]
    if shapes:
        yield "outlines", _with_outlines(image, shapes)
    for concept, heat in reading.heat.items():
        yield f"heat-{concept}", with_heat(image, heat)
    crops = {id_: box for box, id_ in named.items()} | {
        id_: o.box for id_, o in symbols.items() if o.asserted and o.box
    }
    for concept, box in crops.items():
        yield f"crop-{concept}", full.crop(box.grown(0.1).pixels(full.size))
    for number, person in figures:
        if place := person.seen.box:
            yield f"crop-figure-{number}", full.crop(place.grown(0.05).pixels(full.size))


def _named(seen: Sighting) -> str:
    return seen.concept.label + ("" if seen.asserted else "?")


def _with_outlines(image: Image.Image, shapes: Sequence[tuple[Sighting, str]]) -> Image.Image:
    """A figure that was classed but not cut out has only its box."""
    drawn, labels = image.copy(), []
    pen = ImageDraw.Draw(drawn, "RGBA")
    for (seen, label), colour in zip(shapes, cycle(TINTS)):
        for ring in seen.region.outline if seen.region else ():
            points = [(x * image.width, y * image.height) for x, y in ring]
            pen.polygon(points, fill=colour + "50")
            pen.line([*points, points[0]], colour, 3, "curve")
        if box := seen.box:
            labels.append((box, label, colour))
            if not (seen.region and seen.region.outline):
                pen.rectangle(box.pixels(image.size), outline=colour, width=3)
    return _labelled(drawn, labels)


def _with_boxes(image: Image.Image, boxes: Sequence[tuple[Box, str, str]], poses: Sequence[Observation]) -> Image.Image:
    drawn = image.copy()
    pen = ImageDraw.Draw(drawn)
    for pose in poses:
        for limb in limbs(pose.detail):
            pen.line(np.multiply(limb, image.size * 2).tolist(), LIMB, 3)
    for box, _, colour in boxes:
        pen.rectangle(box.pixels(image.size), outline=colour, width=4 if colour in {NAMED, SURE} else 2)
    return _labelled(drawn, boxes)


def _labelled(image: Image.Image, boxes: Sequence[tuple[Box, str, str]]) -> Image.Image:
    """Write on the image itself, with no label over another."""
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(22)
    taken: list[tuple[float, float, float, float]] = []
    for box, label, colour in filter(lambda one: one[1], boxes):
        width, height = pen.textlength(label, font) + 8, 28
        x, y = max(min(box.x0 * image.width, image.width - width), 0), box.y0 * image.height
        while any(
            x < right and left < x + width and y < bottom and top < y + height for left, top, right, bottom in taken
        ):
            y += height
        taken.append((x, y, x + width, y + height))
        pen.rectangle(taken[-1], colour)
        pen.text((x + 4, y + 1), label, "black", font)
    return image


def with_heat(image: Image.Image, heat: np.ndarray) -> Image.Image:
    mask = Image.fromarray((heat * 190).astype(np.uint8)).resize(image.size, Image.Resampling.BICUBIC)
    return Image.composite(Image.new("RGB", image.size, HOT), image.convert("L").convert("RGB"), mask)
