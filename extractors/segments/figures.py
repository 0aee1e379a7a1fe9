"""Cut-out figures as a library keeps them: outlines, in the place of a reading's people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from emile.extractors.bearers import bearer
from emile.extractors.encoding.encoder import encoder_called
from emile.extractors.layout import Layout
from emile.extractors.sight import as_stored
from emile.ontology.regions import SEGMENT, Region
from emile.ontology.values import Box, Channel, Kind, Observation, Reading
from emile.ontology.vocabulary import PERSON, Vocabulary

SAME_PERSON_IOU = 0.4


def figures_of(observations: Sequence[Observation]) -> list[Observation]:
    """The cut-out figures among them, in reading order."""
    return sorted((o for o in observations if o.extractor == SEGMENT), key=lambda figure: figure.person or 0)


def cut_out(image: Image.Image, figure: Observation) -> Image.Image:
    """The figure alone, cropped close. What lies outside its outline is clear, and white when it is flattened."""
    region = Region.of(figure)
    assert region and figure.box
    left, top, right, bottom = figure.box.pixels(image.size)
    mask = Image.new("L", (right - left, bottom - top))
    for ring in region.outline:
        ImageDraw.Draw(mask).polygon([(x * image.width - left, y * image.height - top) for x, y in ring], 255)
    alone = on_white(image.crop((left, top, right, bottom)), mask)
    alone.putalpha(mask)
    return alone


def on_white(image: Image.Image, mask: Image.Image) -> Image.Image:
    return Image.composite(image, Image.new("RGB", image.size, "white"), mask)


def embed_cut_outs(images: Sequence[Image.Image], encoder: str) -> np.ndarray:
    model = encoder_called(encoder)
    vectors = [as_stored(model.embed([image.convert("RGB")])[0]) for image in images]
    return np.array(vectors, np.float32).reshape(len(images), model.width)


def keep_figures(earlier: Reading, fresh: Reading, image: Image.Image, vocabulary: Vocabulary) -> Reading:
    """A new reading of a picture, with the figures that were cut out of it before."""
    if not (figures := figures_of(earlier.observations)):
        return fresh
    embeddings = earlier.people
    if earlier.picture.encoder != fresh.picture.encoder:
        embeddings = embed_cut_outs([cut_out(image, figure) for figure in figures], fresh.picture.encoder)
    return with_figures(fresh, figures, embeddings, vocabulary)


def with_figures(
    reading: Reading, figures: Sequence[Observation], embeddings: np.ndarray, vocabulary: Vocabulary
) -> Reading:
    """A pose goes to the figure in its person's place, and a symbol to the figure that bears it.

    What was said of the old people from their embeddings is dropped, and made anew when the reading is stored.
    """
    people = {o.person: o.box for o in reading.observations if o.concept == PERSON.id}
    seen = list(figures)
    for o in reading.observations:
        if o.concept == PERSON.id or o.channel == Channel.PERSON or o.extractor == "layout":
            continue
        if o.extractor == "pose":
            if (number := _successor(people.get(o.person), figures)) is not None:
                seen.append(replace(o, person=number))
        elif o.concept in vocabulary and vocabulary[o.concept].kind == Kind.SYMBOL:
            seen.append(replace(o, person=bearer(o, figures)))
        elif o.person is None:
            seen.append(o)
    return replace(reading, observations=(*seen, *Layout(vocabulary).of(seen)), people=embeddings)


def _successor(person: Box | None, figures: Sequence[Observation]) -> int | None:
    overlaps = [(figure.box.iou(person), figure.person) for figure in figures if figure.box and person]
    return max((pair for pair in overlaps if pair[0] >= SAME_PERSON_IOU), default=(0, None))[1]
