"""A tiny untrained encoder and generated pictures, for runs that try the pipeline and not what it recognises."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image


def tiny_encoder(folder: Path, seed: int = 0, side_px: int = 32) -> str:
    """A SigLIP with random weights and the real tokenizer, to pass as `--encoder`. Symbols need 128 px or more."""
    import torch
    from transformers import SiglipConfig, SiglipModel

    from emile.extractors.hub import model_folder
    from emile.extractors.weight_files import DEFAULT_ENCODER

    torch.manual_seed(seed)
    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = SiglipConfig(text_config={**tower, "vocab_size": 256_000}, vision_config={**tower, "image_size": side_px})
    SiglipModel(config).save_pretrained(folder)
    shutil.copyfile(model_folder(DEFAULT_ENCODER) / "tokenizer.json", folder / "tokenizer.json")
    return str(folder)


def paint(path: Path, seed: int, size_wh: tuple[int, int] = (96, 64)) -> Path:
    """Blots of colour, different for each seed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    blots = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    Image.fromarray(blots).resize(size_wh, Image.Resampling.BILINEAR).save(path)
    return path
