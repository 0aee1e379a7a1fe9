"""The trained layers on the backbone: a trunk that all drawings pass, and an expert for each group of categories."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from emile.extractors.hub import DEVICE
from emile.extractors.parts.backbone import STEPS, WIDTH
from emile.extractors.parts.subjects import Subject
from emile.extractors.parts.views import CELLS

DEEP, MIDDLE, FINE = 96, 32, 16  # channels at a patch, at half of one, and at a cell
RULED_OUT = -30.0


def _convolution(before: int, after: int, stride: int = 1, size: int = 3) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, size, stride, size // 2), nn.GroupNorm(4, after), nn.ReLU())


def _doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2, mode="bilinear")


class Context(nn.Module):
    """Lets each patch see its neighbours, and then the whole drawing."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Conv2d(DEEP, DEEP, 5, padding=2, groups=DEEP)
        self.far = nn.TransformerEncoderLayer(DEEP, 3, 2 * DEEP, 0.0, "gelu", batch_first=True, norm_first=True)

    def forward(self, planes: Tensor) -> Tensor:
        patches = (planes + self.near(planes)).permute(0, 2, 3, 1)
        return self.far(patches.flatten(1, 2)).view(patches.shape).permute(0, 3, 1, 2)


class Expert(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.context = Context()
        self.to_middle, self.middle = _convolution(DEEP, MIDDLE, size=1), _convolution(MIDDLE, MIDDLE)
        self.to_fine, self.fine = nn.Conv2d(MIDDLE, FINE, 1), _convolution(FINE, FINE)
        self.coarse_scores, self.fine_scores = nn.Conv2d(MIDDLE, classes, 1), nn.Conv2d(FINE, classes, 1)

    def forward(self, deep: Tensor, middle: Tensor, fine: Tensor) -> Tensor:
        middle = _doubled(self.to_middle(self.context(deep))) + middle
        middle = middle + self.middle(middle)
        fine = self.fine(_doubled(self.to_fine(middle)) + fine)
        return _doubled(self.coarse_scores(middle)) + self.fine_scores(fine)


class Network(nn.Module):
    def __init__(self, subjects: Sequence[Subject]) -> None:
        super().__init__()
        groups: dict[str, list[str]] = {}
        for subject in subjects:
            groups[subject.group] = list(dict.fromkeys([*groups.get(subject.group, [""]), *subject.parts]))
        self.expert_of = [list(groups).index(subject.group) for subject in subjects]
        self._outputs = [[groups[s.group].index(part) for part in ("", *s.parts)] for s in subjects]
        self._filled = [subject.filled for subject in subjects]
        self.embed = nn.Linear(WIDTH, DEEP)
        # The backbone's patches are too coarse for lines, so these read the lines themselves, and where they lie.
        self.fine = _convolution(4 + 2, FINE)
        self.middle = nn.Sequential(_convolution(FINE, MIDDLE, 2), _convolution(MIDDLE, MIDDLE))
        self.deep = nn.Conv2d(MIDDLE, DEEP, 3, 2, 1)
        self.context = Context()
        self.experts = nn.ModuleList(Expert(len(classes)) for classes in groups.values())
        self.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, patches: Tensor, lines: Tensor, subjects: Sequence[int]) -> list[Tensor]:
        """For each drawing, its part numbers' scores at each cell. The subjects must share their expert."""
        cells = functional.pixel_unshuffle(lines[:, None], 2)
        axes = [torch.linspace(-1, 1, size, device=DEVICE) for size in cells.shape[2:]]
        places = torch.stack(torch.meshgrid(*axes, indexing="ij")).expand(len(cells), -1, -1, -1)
        fine = self.fine(torch.cat([4 * cells, places], 1).contiguous(memory_format=torch.channels_last))
        middle = self.middle(fine)
        deep = self.context(self.embed(patches).permute(0, 3, 1, 2) + self.deep(middle))
        scores = self.experts[self.expert_of[subjects[0]]](deep, middle, fine)
        own = [its[self._outputs[subject]] for its, subject in zip(scores, subjects, strict=True)]
        for its, subject in zip(own, subjects, strict=True):
            if not self._filled[subject]:
                its[0] = RULED_OUT
        return own


def tensors(features: Sequence[np.ndarray], lines: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
    """The network's input, for views of one shape."""
    rows, columns = (size // (2 * CELLS) for size in lines[0].shape)
    patches = torch.from_numpy(np.stack(features)[:, 1:]).to(DEVICE).view(len(lines), rows, columns, WIDTH)
    return patches / STEPS, torch.from_numpy(np.stack(lines)).to(DEVICE) / 255
