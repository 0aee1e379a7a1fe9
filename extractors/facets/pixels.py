"""Facets that need pixels: those with a fine-tuned backbone, and those that look at five crops."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from emile.extractors.facets.heads import FINE_TUNED, Facet, model_name
from emile.extractors.model_files import ModelHeader
from emile.extractors.weight_files import WeightFile
from emile.ontology.errors import InputError
from emile.ontology.regions import Region
from emile.ontology.values import Box, Observation, Reading

if TYPE_CHECKING:
    from emile.extractors.encoding.encoder import Encoder
    from emile.extractors.facets.backbones import Backbone

# The four quarters and the centre.
CROPS = tuple(Box(x, y, x + 0.5, y + 0.5) for x, y in ((0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5), (0.25, 0.25)))


def cropped(image: Image.Image, box: Box | None) -> Image.Image:
    return image.crop(box.pixels(image.size)) if box else image


def views(image: Image.Image, five_crop: bool) -> list[Image.Image]:
    """The whole picture comes first."""
    return [image, *(cropped(image, box) for box in CROPS if five_crop)]


def view_features(network: "Backbone | Encoder", image: Image.Image, five_crop: bool) -> np.ndarray:
    return network.embed(views(image, five_crop)).cpu().numpy()


class PixelFacet:
    """An `Addition`. Whether a picture is familiar at all is still judged by its stored embedding."""

    extractor = FINE_TUNED

    def __init__(self, path: Path) -> None:
        self._path, self._header = path, ModelHeader.read(path)
        self.model = model_name(self._header)

    def add(self, image: Image.Image, reading: Reading) -> Reading:
        found = self.facet.observe(reading, lambda people: self.features([_figure(image, one) for one in people]))
        mine = f"{self.facet.name}."
        kept = [o for o in reading.observations if o.extractor != FINE_TUNED or not o.concept.startswith(mine)]
        return replace(reading, observations=(*kept, *found))

    def features(self, images: Sequence[Image.Image]) -> np.ndarray:
        return np.stack([view_features(self.network, image, self.facet.head.second is not None) for image in images])

    @cached_property
    def facet(self) -> Facet:
        return Facet.read(self._path)

    @cached_property
    def network(self) -> "Backbone | Encoder":
        from emile.extractors.encoding.encoder import encoder_called
        from emile.extractors.facets.backbones import Backbone

        if not (plan := self._header.notes.get("backbone")):
            return encoder_called(self.facet.encoder)
        try:
            return Backbone.rebuilt(plan, WeightFile.read(self._path).arrays)
        except (KeyError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(self._path, f"its backbone cannot be built ({str(error)[:200]})") from error


def _figure(image: Image.Image, person: Observation | None) -> Image.Image:
    """One that was cut out is put on white."""
    if person and Region.of(person):
        from emile.extractors.segments.figures import cut_out

        return cut_out(image, person).convert("RGB")
    return cropped(image, person.box if person else None)
