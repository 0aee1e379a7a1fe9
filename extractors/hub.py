"""Loads pretrained models: from the local cache when they are there, so that only a first run needs the network."""

import os
import sys
from pathlib import Path
from typing import Any

import torch

from emile.ontology.errors import EmileError

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_FILES = ["config.json", "*.safetensors", "*.safetensors.index.json", "preprocessor_config.json", "tokenizer*.json"]


def model_folder(name: str) -> Path:
    """The folder of a Hugging Face model, downloaded once with a progress bar; `name` may itself be a folder."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name)
    try:
        weights = try_to_load_from_cache(name, "model.safetensors")
        if isinstance(weights, str) and Path(weights).with_name("preprocessor_config.json").exists():
            return Path(weights).parent
        print(f"Downloading {name} from huggingface.co. This happens once.", file=sys.stderr)
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        raise EmileError(f"could not download the model {name}: {str(error).strip().splitlines()[0]}") from error


def load_pretrained(architecture: Any, name: str) -> Any:
    """A frozen model on the best device."""
    from transformers.utils import logging

    # Loading one tower of a two-tower model otherwise prints a table of the other's weights.
    logging.set_verbosity_error()
    folder = model_folder(name)
    logging.disable_progress_bar()
    try:
        model, report = architecture.from_pretrained(folder, local_files_only=True, output_loading_info=True)
    except (OSError, RuntimeError, ValueError) as error:
        raise EmileError(f"could not load the model {name}: {str(error).strip().splitlines()[0]}") from error
    finally:
        logging.enable_progress_bar()
    if report["missing_keys"]:
        raise EmileError(f"{name} is not a model of the kind {architecture.__name__}")
    return model.eval().requires_grad_(False).to(DEVICE)
