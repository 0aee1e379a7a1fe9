"""A SigLIP model, read straight from its files: importing transformers costs a dozen pictures."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn.functional import linear

from emile.extractors.hub import DEVICE, model_folder
from emile.ontology.errors import EmileError

# What a config.json leaves unsaid, as in transformers' SiglipVisionConfig and SiglipTextConfig.
_DEFAULTS = {
    "hidden_size": 768, "num_hidden_layers": 12, "num_attention_heads": 12, "image_size": 224, "patch_size": 16,
    "layer_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh",
}  # fmt: skip


class Affine(NamedTuple):
    weight: Tensor
    bias: Tensor

    def __call__(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias)

    def after(self, norm: "Affine") -> "Affine":
        """With the gain and shift of the layer norm before it folded in."""
        return Affine(self.weight * norm.weight, self(norm.bias))


class Half:
    """The weights of one tower: `vision` or `text`."""

    def __init__(self, name: str, half: str) -> None:
        self._name, folder = name, model_folder(name)
        try:
            config = json.loads((folder / "config.json").read_bytes())
            files = [safe_open(path, "pt") for path in sorted(folder.glob("*.safetensors"))]
        except (OSError, ValueError, SafetensorError) as error:
            raise EmileError(f"could not load the model {name}: {error}") from error
        if not isinstance(config, dict) or config.get("model_type") not in {"siglip", f"siglip_{half}_model"}:
            raise EmileError(f"{name} is not a SigLIP model of fixed resolution with a {half} tower")
        self._config = _DEFAULTS | config.get(f"{half}_config", config)
        self._places = {key.removeprefix(f"{half}_model."): (file, key) for file in files for key in file.offset_keys()}
        self.width: int = self._config["hidden_size"]
        self.depth: int = self._config["num_hidden_layers"]
        self.heads: int = self._config["num_attention_heads"]
        self.epsilon: float = self._config["layer_norm_eps"]

    def tensor(self, key: str) -> Tensor:
        """A copy, so that the file need not stay in memory."""
        return self._mapped(key).to(DEVICE, torch.float32, copy=True)

    def rows(self, key: str, numbers: Tensor) -> Tensor:
        return self._mapped(key)[numbers].to(DEVICE, torch.float32)

    def affine(self, key: str) -> Affine:
        return Affine(self.tensor(f"{key}.weight"), self.tensor(f"{key}.bias"))

    def positions(self) -> Tensor:
        return self.tensor("embeddings.position_embedding.weight")

    def layers(self) -> Iterator[tuple[str, Affine]]:
        """The four matrices of each, one at a time."""
        for depth in range(self.depth):
            layer = f"encoder.layers.{depth}"
            three = [self.affine(f"{layer}.self_attn.{letter}_proj") for letter in "qkv"]
            joined = Affine(torch.cat([one.weight for one in three]), torch.cat([one.bias for one in three]))
            yield f"{depth}.attend", joined.after(self.affine(f"{layer}.layer_norm1"))
            yield f"{depth}.mix", self.affine(f"{layer}.self_attn.out_proj")
            yield f"{depth}.widen", self.affine(f"{layer}.mlp.fc1").after(self.affine(f"{layer}.layer_norm2"))
            yield f"{depth}.narrow", self.affine(f"{layer}.mlp.fc2")

    def _mapped(self, key: str) -> Tensor:
        if key not in self._places:
            raise EmileError(f"could not load the model {self._name}: its safetensors files lack {key}")
        file, full = self._places[key]
        return file.get_tensor(full)


class Checkpoint(Half):
    """The vision half."""

    def __init__(self, name: str) -> None:
        super().__init__(name, "vision")
        self.side_px: int = self._config["image_size"]
        self.patch_px: int = self._config["patch_size"]
        shape = (self.side_px // self.patch_px) ** 2, self.width
        if self.positions().shape != shape or self._config["hidden_act"] not in {"gelu", "gelu_pytorch_tanh"}:
            raise EmileError(f"the config.json of {name} does not fit its weights, or SigLIP's design")

    def matrices(self) -> Iterator[tuple[str, Affine]]:
        """That of the patches, then those of the layers."""
        patches = self.affine("embeddings.patch_embedding")
        yield "patches", Affine(patches.weight.flatten(1), patches.bias)
        yield from self.layers()
