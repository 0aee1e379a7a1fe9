"""A parts model: routes a drawing, labels it, and corrects the labels. It is kept as one file."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from scipy.ndimage import distance_transform_edt

from emile.extractors.model_files import write_model
from emile.extractors.parts.backbone import Backbone
from emile.extractors.parts.correction import Anatomy
from emile.extractors.parts.network import Network, tensors
from emile.extractors.parts.router import Router, summary
from emile.extractors.parts.subjects import Subject
from emile.extractors.parts.views import View
from emile.extractors.sketches.lines import Tracing
from emile.extractors.weight_files import WeightFile
from emile.ontology.errors import InputError


@dataclass(frozen=True)
class Settings:
    """Chosen on drawings that were held out of training."""

    patches: int
    correction: float = 0.0  # the weight of the anatomy; 0 is off
    tried_correction: float = 0.0  # the weight that did best, whether or not it helped
    strangest: float = 0.0  # nothing is asserted of a drawing further than this from its category
    threshold: float = 1.0  # nor a part with less confidence


@dataclass(frozen=True)
class Parsing:
    subject: Subject
    confidence: float  # the router's
    strangeness: float
    view: View
    chances: np.ndarray  # for each part number, at each cell

    @property
    def cells(self) -> np.ndarray:
        """Part numbers. A model of strokes labels only the cells that hold one."""
        return self.chances.argmax(axis=0) * (self.subject.filled | self.view.inked)

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        """A part number for each pixel of the picture. For strokes, bare paper has that of the nearest one."""
        chances, beyond = self.chances, [1.0, *[0.0] * len(self.subject.parts)]
        if not self.subject.filled:
            rows, columns = distance_transform_edt(~self.view.inked, return_distances=False, return_indices=True)
            return np.argmax([self.view.to_picture(plane, shape) for plane in chances[:, rows, columns]], axis=0)
        return np.argmax([self.view.to_picture(c, shape, b) for c, b in zip(chances, beyond, strict=True)], axis=0)

    def part_confidences(self) -> dict[int, float]:
        """By the number of each part that was found. The router's doubt is in them."""
        cells = self.cells
        return {int(n): self.confidence * float(self.chances[n][cells == n].mean()) for n in np.unique(cells) if n}


@dataclass(frozen=True)
class PartsModel:
    subjects: list[Subject]
    backbone: Backbone
    network: Network
    router: Router
    anatomies: Mapping[str, Anatomy]  # by category
    settings: Settings

    def parse(self, tracing: Tracing) -> Parsing:
        return self.corrected(self.labelled(tracing, self.backbone.features), self.settings.correction)

    def labelled(self, tracing: Tracing, features: Callable[[View], np.ndarray], given: int | None = None) -> Parsing:
        """The expert's labels. `given` is a category's number, to use in place of the router's."""
        view = View.of(tracing.lines, self.settings.patches)
        seen = features(view)
        whole = summary(seen)
        routes = self.router.chances(whole)
        number = int(routes.argmax()) if given is None else given
        with torch.inference_mode():
            chances = self.network(*tensors([seen], [view.fine()]), [number])[0].softmax(0).cpu().numpy()
        strangeness = self.router.strangeness(whole, number)
        return Parsing(self.subjects[number], float(routes[number]), strangeness, view, chances)

    def corrected(self, parsing: Parsing, weight: float) -> Parsing:
        if not weight:
            return parsing
        anatomy = self.anatomies[parsing.subject.key]
        return replace(parsing, chances=anatomy.corrected(parsing.chances, parsing.cells, weight))

    def write(self, path: Path, notes: Mapping[str, Any]) -> None:
        groups = {"network": {name: array.cpu().numpy() for name, array in self.network.state_dict().items()}}
        groups |= {"router": vars(self.router)} | {f"anatomy.{key}": vars(one) for key, one in self.anatomies.items()}
        arrays = {f"{group}/{name}": array for group, its in groups.items() for name, array in its.items()}
        own = {"backbone": self.backbone.name, "subjects": [asdict(subject) for subject in self.subjects]}
        concepts = [concept for subject in self.subjects for concept in subject.concepts]
        write_model(path, arrays, concepts, {**notes, **own, "settings": asdict(self.settings)})

    @classmethod
    def read(cls, path: Path) -> Self:
        file = WeightFile.read(path)

        def group(kind: Any, name: str) -> Any:
            return kind(*(file.arrays[f"{name}/{field.name}"] for field in fields(kind)))

        try:
            subjects = [Subject(**subject) for subject in file.notes["subjects"]]
            network = Network(subjects).eval()
            network.load_state_dict({n: torch.from_numpy(file.arrays[f"network/{n}"]) for n in network.state_dict()})
            anatomies = {subject.key: group(Anatomy, f"anatomy.{subject.key}") for subject in subjects}
            router, settings = group(Router, "router"), Settings(**file.notes["settings"])
        except (KeyError, TypeError, RuntimeError) as error:
            raise InputError(path, "this version of Emile cannot use the parts model; train it again") from error
        return cls(subjects, Backbone(), network, router, anatomies, settings)
