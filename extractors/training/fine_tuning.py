"""Trains a backbone's last layers on labelled pictures, and stops when held-out pictures gain no more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torchvision.transforms.v2 import RandomErasing

from emile.extractors.facets.backbones import Backbone
from emile.extractors.facets.pixels import views
from emile.extractors.hub import DEVICE
from emile.extractors.training.facet_head import Recipe, Targets
from emile.extractors.training.fine_tune_options import FineTune
from emile.extractors.weight_files import WeightFile

BATCH, PATIENCE = 16, 3
HEAD_RATE = 10  # times the backbone's learning rate
BLOCKING = RandomErasing(p=0.5, scale=(0.02, 0.2), value=0.5)


@dataclass
class FineTuner:
    backbone: Backbone
    options: FineTune
    picture: Callable[[int], Image.Image]  # by the example's number
    targets: Targets
    five_crop: bool
    advance: Callable[[str, int, int], None]

    def run(self, train: np.ndarray, check: np.ndarray, checkpoint: Path) -> list[float]:
        """Leaves the backbone as it was after its best epoch. Returns the loss on `check` before and after each.

        A run that finds the checkpoint goes on from it, to the same end as one that was never interrupted.
        """
        tuned = self.backbone.unfrozen(self.options.layers)
        head = nn.Linear(self.backbone.embed([self.picture(train[0])]).shape[1], self.targets.truth.shape[1]).to(DEVICE)
        rate, parameters = self.options.learning_rate, [*tuned, *head.parameters()]
        optimiser = torch.optim.AdamW(tuned, rate)
        optimiser.add_param_group({"params": head.parameters(), "lr": HEAD_RATE * rate})
        if checkpoint.exists():
            losses, best = _resumed(checkpoint, parameters, optimiser)
        else:
            # A head that starts at random would first undo what the backbone knows.
            start = Recipe().fit(self._features(train, "Starting").cpu().numpy()[:, None], self.targets[train]).weights
            _assign([head.weight, head.bias], np.concatenate([start[:, :-1].ravel(), start[:, -1]]))
            losses, best = [self._loss(head, check)], _flat(parameters)
        while len(losses) <= self.options.epochs and len(losses) - np.argmin(losses) <= PATIENCE:
            self._epoch(len(losses), head, optimiser, train)
            losses.append(self._loss(head, check))
            best = _flat(parameters) if losses[-1] == min(losses) else best
            _save(checkpoint, parameters, optimiser, losses, best)
        _assign(parameters, best)
        self.backbone.requires_grad_(False)
        return losses

    def _epoch(self, number: int, head: nn.Linear, optimiser: torch.optim.Optimizer, train: np.ndarray) -> None:
        rng = np.random.default_rng([self.options.seed, number])
        torch.manual_seed(int(rng.integers(2**32)))
        for done, batch in zip(range(0, len(train), BATCH), _batches(rng.permutation(train)), strict=True):
            self.advance(f"Epoch {number}", done, len(train))
            choices = [views(self.picture(n), self.five_crop) for n in batch]
            pixels = self.backbone.pixels([its[rng.integers(len(its))] for its in choices])
            flipped = [one.flip(-1) if self.options.flip and rng.random() < 0.5 else one for one in pixels]
            logits = head(self.backbone(torch.stack([BLOCKING(one) for one in flipped])))
            optimiser.zero_grad()
            (self.targets.loss(logits, torch.from_numpy(batch)) / BATCH).backward()
            optimiser.step()
        self.advance(f"Epoch {number}", len(train), len(train))

    def _features(self, examples: np.ndarray, task: str) -> Tensor:
        found: list[Tensor] = []
        for batch in _batches(examples):
            self.advance(task, BATCH * len(found), len(examples))
            found.append(self.backbone.embed([self.picture(n) for n in batch]))
        self.advance(task, len(examples), len(examples))
        return torch.cat(found)

    @torch.no_grad()
    def _loss(self, head: nn.Linear, check: np.ndarray) -> float:
        return round(float(self.targets[check].loss(head(self._features(check, "Checking")))) / len(check), 5)


def _batches(examples: np.ndarray) -> list[np.ndarray]:
    return np.split(examples, range(BATCH, len(examples), BATCH))


def _flat(tensors: Sequence[Tensor]) -> np.ndarray:
    """In one dimension, which a weight file keeps in full precision."""
    return torch.cat([tensor.detach().flatten() for tensor in tensors]).cpu().numpy()


@torch.no_grad()
def _assign(tensors: Sequence[Tensor], flat: np.ndarray) -> None:
    for tensor, part in zip(tensors, torch.tensor(flat).split([tensor.numel() for tensor in tensors]), strict=True):
        tensor.copy_(part.view_as(tensor))


def _save(
    path: Path, parameters: Sequence[Tensor], optimiser: torch.optim.Optimizer, losses: list[float], best: np.ndarray
) -> None:
    moments = {
        f"{number} {name}": _flat([tensor])
        for number, state in optimiser.state_dict()["state"].items()
        for name, tensor in state.items()
    }
    WeightFile({"latest": _flat(parameters), "best": best, **moments}, {"losses": losses}).write(path)


def _resumed(
    path: Path, parameters: Sequence[Tensor], optimiser: torch.optim.Optimizer
) -> tuple[list[float], np.ndarray]:
    file, saved = WeightFile.read(path), optimiser.state_dict()
    _assign(parameters, file.arrays["latest"])
    for key in file.arrays.keys() - {"latest", "best"}:
        number, name = key.split()
        shape = () if name == "step" else parameters[int(number)].shape
        saved["state"].setdefault(int(number), {})[name] = torch.tensor(file.arrays[key]).reshape(shape)
    optimiser.load_state_dict(saved)
    return list(file.notes["losses"]), file.arrays["best"]
