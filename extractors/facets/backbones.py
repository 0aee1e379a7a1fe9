"""Networks that a facet can be fine-tuned from: torchvision's, and those of Hugging Face (timm's among them)."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.functional import normalize

from emile.extractors.hub import DEVICE, model_folder
from emile.ontology.errors import EmileError, UsageError

PREFIX = "backbone."  # of its arrays in a facet's file


class Backbone(nn.Module):
    """Pixels between 0 and 1 to unit features. `plan` is all that it takes to build it again with no download."""

    def __init__(self, network: nn.Module, plan: Mapping[str, Any]) -> None:
        super().__init__()
        self.network, self.plan = network, plan
        self._mean, self._std = (torch.tensor(plan[name], device=DEVICE).view(3, 1, 1) for name in ("mean", "std"))
        # It stays in evaluation mode while it learns: batches are too small to renew the statistics of batch norms.
        self.eval().requires_grad_(False).to(DEVICE, torch.float32)

    @classmethod
    def pretrained(cls, name: str) -> Self:
        """By torchvision's name (`resnet50`), by Hugging Face's (`google/vit-base-patch16-224`), or as a folder."""
        from torchvision import models

        if name in models.list_models(models):
            return cls(*_from_torchvision(name))
        if "/" not in name:
            raise UsageError(
                f"torchvision has no model {name!r}; name one such as resnet50, or OWNER/NAME on Hugging Face"
            )
        return cls(*_from_transformers(name))

    @classmethod
    def rebuilt(cls, plan: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        if "config" in plan:
            from transformers import AutoConfig, AutoModel

            config = AutoConfig.for_model(**plan["config"])
            if config.model_type == "timm_wrapper" and ":" in config.architecture:  # timm would fetch such a name
                raise ValueError(f"{config.architecture} is no architecture of timm's")
            network = AutoModel.from_config(config, trust_remote_code=False)
            if plan["class_token"]:
                network.pooler = None
        else:
            from torchvision import models

            network = _headless(models.get_model(plan["name"]))
        own = {key.removeprefix(PREFIX): torch.tensor(array) for key, array in arrays.items() if key.startswith(PREFIX)}
        network.load_state_dict(own)
        return cls(network, plan)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {PREFIX + key: tensor.cpu().numpy() for key, tensor in self.network.state_dict().items()}

    @property
    def blocks(self) -> list[nn.Module]:
        """Its repeated layers, from the first to the last."""

        def within(module: nn.Module) -> list[nn.Module]:
            found = []
            for child in module.children():
                listed = isinstance(module, nn.Sequential | nn.ModuleList)
                found += [child] if listed and not isinstance(child, nn.Sequential) else within(child)
            return found

        return [block for block in within(self.network) if any(p.ndim > 1 for p in block.parameters())]

    def unfrozen(self, layers: int) -> list[Tensor]:
        """The parameters of its last layers, and of what follows them, made ready to learn."""
        if not self.blocks:
            raise EmileError(f"{self.plan['name']} has no repeated layers to unfreeze")
        parameters, first = list(self.parameters()), next(self.blocks[-layers:][0].parameters())
        start = next(n for n, parameter in enumerate(parameters) if parameter is first)
        return [parameter.requires_grad_() for parameter in parameters[start:]]

    def pixels(self, images: Sequence[Image.Image]) -> Tensor:
        squares = [np.asarray(image.resize((self.plan["side_px"],) * 2, Image.Resampling.BILINEAR)) for image in images]
        return torch.from_numpy(np.stack(squares)).to(DEVICE).permute(0, 3, 1, 2) / 255

    def forward(self, pixels: Tensor) -> Tensor:
        found = self.network((pixels - self._mean) / self._std)
        if "config" in self.plan:
            found = found.last_hidden_state[:, 0] if self.plan["class_token"] else found.pooler_output
        return normalize(found.flatten(1), dim=-1)

    @torch.no_grad()
    def embed(self, images: Sequence[Image.Image]) -> Tensor:
        return self(self.pixels(images))


def _from_torchvision(name: str) -> tuple[nn.Module, dict[str, Any]]:
    from torchvision import models

    weights = models.get_model_weights(name).DEFAULT
    try:
        state = weights.get_state_dict(check_hash=True, weights_only=True)
        network = models.get_model(name)
        network.load_state_dict(state)
    except (OSError, RuntimeError) as error:
        raise EmileError(f"could not load torchvision's {name} from {weights.url}: {_first_line(error)}") from error
    how = weights.transforms()
    return _headless(network), {"name": name, "mean": how.mean, "std": how.std, "side_px": how.crop_size[0]}


def _headless(network: nn.Module) -> nn.Module:
    """Without the last layer, which names ImageNet's classes."""
    linear = [name for name, module in network.named_modules() if isinstance(module, nn.Linear)]
    if not linear:
        raise UsageError(f"{type(network).__name__} does not end in a linear layer; choose another backbone")
    network.set_submodule(linear[-1], nn.Identity())
    return network


def _from_transformers(name: str) -> tuple[nn.Module, dict[str, Any]]:
    from transformers import AutoConfig, AutoModel
    from transformers.utils import logging

    folder, safely = model_folder(name), {"local_files_only": True, "trust_remote_code": False}
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        config = AutoConfig.from_pretrained(folder, **safely)
        config = getattr(config, "vision_config", config)
        network, report = AutoModel.from_pretrained(
            folder, config=config, use_safetensors=True, output_loading_info=True, **safely
        )
        if timm := getattr(config, "pretrained_cfg", None):
            mean, std, side_px = timm["mean"], timm["std"], timm["input_size"][-1]
        else:
            how = json.loads((folder / "preprocessor_config.json").read_bytes())
            mean, std = how["image_mean"], how["image_std"]
            side_px = how.get("crop_size", {}).get("height") or getattr(config, "image_size", 224)
    except (OSError, RuntimeError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise EmileError(f"could not load {name} as a backbone for pictures: {_first_line(error)}") from error
    finally:
        logging.enable_progress_bar()
    if any(not key.startswith("pooler.") for key in report["missing_keys"]):
        raise EmileError(f"{name} lacks weights that its architecture needs, such as {min(report['missing_keys'])}")
    if class_token := bool(report["missing_keys"]):  # a ViT that was trained to classify has no pooler
        network.pooler = None
    described = json.loads(config.to_json_string(use_diff=False))
    for key in ("_name_or_path", "id2label", "label2id", "label_names"):
        described.pop(key, None)
    plan = {"name": name, "mean": mean, "std": std, "side_px": side_px}
    return network, plan | {"config": described, "class_token": class_token}


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
