"""What makes an encoder quick: eight bits at every effort, and for `fast` a student that sees fewer patches.

Both rest on shipped files, which `extractors/training/tuning.py` makes. An encoder without them runs as it is.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from emile.extractors.encoding import int8
from emile.extractors.encoding.checkpoint import Affine, Checkpoint
from emile.extractors.encoding.tower import Linear, Tower
from emile.extractors.hub import DEVICE
from emile.extractors.weight_files import WeightFile

Tensors = Mapping[str, Tensor]

GELU_ZERO = 24  # of 255 levels: what leaves a GELU is hardly ever negative


def tensors_of(file: WeightFile | None) -> dict[str, Tensor]:
    return {name: torch.tensor(array, device=DEVICE) for name, array in file.arrays.items()} if file else {}


def tuned_tower(checkpoint: Checkpoint, sizes: Tensors, student: Tensors) -> Tower:
    """Either of `sizes` and `student` may be empty."""
    linears = {}
    for key, matrix in checkpoint.matrices():
        size = sizes.get(key)
        if student:
            matrix, size = thinned(key, matrix, size, student)
            matrix.weight.addmm_(student[f"{key}.up"], student[f"{key}.down"])
            matrix.bias.add_(student[f"{key}.shift"])
        linears[key] = quickest(key, matrix, size)
    return Tower(checkpoint, linears, student["positions"] if student else checkpoint.positions())


def quickest(key: str, matrix: Affine, size: Tensor | None) -> Linear:
    """In eight bits if the processor can and the size of the inputs is known."""
    zero = GELU_ZERO if key.endswith("narrow") else 128
    return int8.Int8Linear(*matrix, size, zero) if int8.AVAILABLE and size is not None else matrix


def thinned(key: str, matrix: Affine, size: Tensor | None, student: Tensors) -> tuple[Affine, Tensor | None]:
    """With only the neurons that the student keeps."""
    layer, _, name = key.partition(".")
    if name == "widen":
        kept = student[f"{layer}.kept"]
        return Affine(matrix.weight[kept], matrix.bias[kept]), size
    if name == "narrow":
        kept = student[f"{layer}.kept"]
        return Affine(matrix.weight.index_select(1, kept), matrix.bias), None if size is None else size[kept]
    return matrix, size
