"""Makes the two files of `extractors/encoding/tuning.py`. Neither needs a label."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import cosine_similarity, interpolate, normalize

from emile.extractors.encoding.checkpoint import Affine, Checkpoint
from emile.extractors.encoding.encoder import Encoder, Encoding
from emile.extractors.encoding.tower import Linear, Tower
from emile.extractors.encoding.tuning import Tensors, quickest, thinned
from emile.extractors.hub import DEVICE
from emile.extractors.weight_files import WeightFile

STUDENT_GRID = 9
SPARED = 0.005  # the student drops the neurons of a layer that together give this share of its output
RANK = 16
RATE = 3e-3
TOKENS_WEIGHT = 0.25


@torch.no_grad()
def measure_channels(checkpoint: Checkpoint, images: Iterable[Image.Image]) -> WeightFile:
    """The root mean square of each input channel of each layer's matrices."""
    squares: dict[str, list[Tensor]] = {}

    def watched(key: str, matrix: Affine) -> Linear:
        def linear(inputs: Tensor) -> Tensor:
            squares.setdefault(key, []).append(inputs.square().mean((0, 1)))
            return matrix(inputs)

        return matrix if key == "patches" else linear

    tower = Tower(checkpoint, {key: watched(key, m) for key, m in checkpoint.matrices()}, checkpoint.positions())
    pictures = sum(len(tower([image])[0]) for image in images)
    sizes = {key: torch.stack(seen).mean(0).sqrt().cpu().numpy() for key, seen in squares.items()}
    return WeightFile(sizes, {"pictures": pictures})


class _Frozen(torch.autograd.Function):
    """A product with a fixed matrix, in eight bits both ways where the processor can. That halves the training."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, forward: Linear, backward: Linear) -> Tensor:
        context.transposed = backward
        return forward(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed(gradients[0]), None, None


class _Corrected:
    """A frozen matrix plus a learned one of low rank, scaled so that one learning rate suits every layer."""

    def __init__(self, key: str, matrix: Affine, size: Tensor | None) -> None:
        weight = matrix.weight
        self._forward = quickest(key, matrix, size)
        transposed = Affine(weight.T.contiguous(), torch.zeros_like(weight[0]))
        self._backward = quickest("transposed", transposed, torch.ones_like(matrix.bias))
        size = torch.full_like(weight[0], 0.5) if size is None else size
        self._per_input = 1 / size.clamp_min(size.mean())
        spread = (weight * size.clamp_max(1)).norm(dim=1)
        self._per_output = spread.clamp_max(3 * spread.median())
        down = torch.randn(RANK, weight.shape[1]).to(DEVICE) / weight.shape[1] ** 0.5
        starts = weight.new_zeros(len(weight), RANK), down, torch.zeros_like(matrix.bias)
        self.learned = [start.requires_grad_() for start in starts]

    def correction(self) -> dict[str, Tensor]:
        up, down, shift = self.learned
        return {
            "up": up * self._per_output[:, None] / RANK**0.5,
            "down": down * self._per_input,
            "shift": shift * self._per_output,
        }

    def __call__(self, inputs: Tensor) -> Tensor:
        up, down, shift = self.correction().values()
        return _Frozen.apply(inputs, self._forward, self._backward) + Affine(up, shift)(inputs @ down.T)


Batch = list[tuple[Image.Image, Encoding]]


def distil(teacher: Encoder, sizes: Tensors, batches: Iterable[Batch], steps: int) -> WeightFile:
    """Teach the tower to give, from fewer patches and neurons, the embedding and the tokens that the teacher gives."""
    torch.manual_seed(0)
    checkpoint = Checkpoint(teacher.name)
    kept = _kept_neurons(checkpoint, sizes)
    linears = {key: _Corrected(key, *thinned(key, m, sizes.get(key), kept)) for key, m in checkpoint.matrices()}
    positions = _on_student_grid(checkpoint.positions()[None], "bicubic")[0].contiguous().requires_grad_()
    tower = Tower(checkpoint, linears, positions)
    learned = [tensor for linear in linears.values() for tensor in linear.learned]
    groups: list[dict[str, Any]] = [{"params": learned}, {"params": [positions], "lr": RATE / 3}]
    optimiser = torch.optim.Adam(groups, RATE, betas=(0.8, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 20, 1 - step / steps))
    for batch in batches:
        _loss(tower, teacher.pool, batch).backward()
        torch.nn.utils.clip_grad_norm_([*learned, positions], 0.01)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    student = {f"{key}.{part}": tensor for key, one in linears.items() for part, tensor in one.correction().items()}
    student |= {**kept, "positions": positions}
    return WeightFile({name: tensor.detach().cpu().numpy() for name, tensor in student.items()}, {"steps": steps})


def overshared(own: Tensor, wanted: Tensor) -> Tensor:
    """What to take from each of the student's embeddings.

    A student that is unsure answers with the average painting. Its pictures would all lie nearer to each other than
    the teacher's, and pass for duplicates. This is the share of that average that sets neighbours as far apart again.
    """

    def nearness(embeddings: Tensor) -> Tensor:
        return (embeddings @ embeddings.T).fill_diagonal_(-1).amax(1).mean()

    shares = (wanted.mean(0) * percent / 100 for percent in range(60))
    return min(shares, key=lambda share: float(nearness(normalize(own - share)) - nearness(wanted)) ** 2)


def _loss(tower: Tower, pool: Callable[[Tensor], Tensor], batch: Batch) -> Tensor:
    """The tokens tell far more of each picture than the embedding, which is all that is used afterwards."""
    middle, last = tower([image for image, _ in batch])
    wanted = [encoding for _, encoding in batch]
    likeness = cosine_similarity(pool(last), torch.stack([one.embedding for one in wanted])).mean()
    for own, theirs in ((middle, [one.middle for one in wanted]), (last, [one.tokens for one in wanted])):
        alike = cosine_similarity(own, _on_student_grid(torch.stack(theirs), "bilinear"), dim=-1)
        likeness = likeness + TOKENS_WEIGHT * alike.mean()
    return -likeness


def _on_student_grid(tokens: Tensor, mode: str) -> Tensor:
    maps = tokens.mT.unflatten(-1, (round(tokens.shape[1] ** 0.5), -1))
    return interpolate(maps, (STUDENT_GRID, STUDENT_GRID), mode=mode).flatten(2).mT


def _kept_neurons(checkpoint: Checkpoint, sizes: Tensors) -> dict[str, Tensor]:
    """In the last layers most neurons hardly ever fire."""
    kept = {}
    for key, matrix in checkpoint.matrices():
        if key.endswith("narrow"):
            energy, order = (sizes[key].clamp_max(1) * matrix.weight.norm(dim=0)).square().sort()
            dropped = int((energy.cumsum(0) <= SPARED * energy.sum()).sum()) // 64 * 64
            kept[key.replace("narrow", "kept")] = order[dropped:].sort().values.int()
    return kept
