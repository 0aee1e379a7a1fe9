"""The frozen pretrained network that the router and all the experts share."""

import hashlib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import layer_norm

from emile.extractors.hub import DEVICE, load_pretrained
from emile.extractors.parts.views import PATCH_PX, View
from emile.ontology.drafts import drafted
from emile.ontology.folders import cache_folder

DEFAULT_BACKBONE = "facebook/dinov2-small"
LAYERS = (9, 12)
WIDTH = 384 * len(LAYERS)
STEPS = 24  # of a byte, to one standard deviation of a feature


class Backbone:
    def __init__(self, name: str = DEFAULT_BACKBONE) -> None:
        self.name = name

    def features(self, view: View) -> np.ndarray:
        """Bytes, `WIDTH` for the whole drawing and then as many for each patch, row by row."""
        grey = torch.from_numpy(view.pencilled()).to(DEVICE) / 255
        with torch.inference_mode():
            layers = self._model(((grey - 0.45) / 0.225).expand(1, 3, -1, -1), output_hidden_states=True).hidden_states
            tokens = torch.cat([layer_norm(layers[n][0], layers[n].shape[-1:]) for n in LAYERS], dim=1)
        return (tokens * STEPS).round().clamp(-127, 127).to(torch.int8).cpu().numpy()

    def cached(self, view: View) -> Path:
        """A file of the features, about 200 KB, so that training holds few in memory and a second run is quick."""
        grey = view.pencilled()
        key = hashlib.sha256(f"{LAYERS} {PATCH_PX} {STEPS} {grey.shape}".encode() + grey.tobytes()).hexdigest()
        path = cache_folder("drawings", self.name) / f"{key}.npy"
        if not path.exists():
            with drafted(path) as draft, draft.open("wb") as file:
                np.save(file, self.features(view))
        return path

    def remembered(self, view: View) -> np.ndarray:
        return np.load(self.cached(view))

    @cached_property
    def _model(self) -> Any:
        from transformers import Dinov2Model

        return load_pretrained(Dinov2Model, self.name)
