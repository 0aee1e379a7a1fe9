"""Matrix products in eight bits, which an x86 processor does twice as fast as in floats."""

import torch
from torch import Tensor

from emile.extractors.hub import DEVICE

AVAILABLE = DEVICE.type == "cpu" and torch.backends.cpu.get_cpu_capability() in {"AVX2", "AVX512"}
_LEAST_SIZE = 0.03  # a channel that was silent when it was measured may still speak
_TINY = 1e-20


class Int8Linear:
    """`inputs @ weight.T + bias`. Each row of inputs has its own scale, so no picture of a batch affects another.

    `sizes` says how large each input channel tends to be. Half of that unevenness is moved into the weights, as in
    SmoothQuant, or a few huge channels would leave no levels for the rest. `zero` is the level that stands for 0.
    """

    def __init__(self, weight: Tensor, bias: Tensor, sizes: Tensor, zero: int) -> None:
        self._evened = (weight.square().sum(0).clamp_min(1e-8).sqrt() / sizes.clamp_min(_LEAST_SIZE)).sqrt()
        weight = weight / self._evened
        # AVX2 adds the products of two neighbours in 16 bits, which is safe while their weights sum to 127 at most.
        pairs = weight[:, ::2] + weight[:, 1::2]
        self._steps = torch.stack([weight.amax(1), -weight.amin(1), pairs.abs_().amax(1)]).amax(0) / 127 + _TINY
        self._packed = torch.ops.onednn.qlinear_prepack(weight.div_(self._steps[:, None]).round_().to(torch.int8), None)
        self._bias, self._zero, self._no_offsets = bias.clone(), zero, torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, inputs: Tensor) -> Tensor:
        rows, zero = inputs.flatten(0, -2) * self._evened, self._zero
        steps = torch.maximum(rows.amax(1, True) / (255 - zero), rows.amin(1, True) / -zero).clamp_min_(_TINY)
        levels = rows.div_(steps).add_(zero + 0.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, zero, self._packed, self._steps, self._no_offsets, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, steps, out=products).unflatten(0, inputs.shape[:-1])
