"""Loads pretrained models: from the local cache when they are there, so that only a first run needs the network."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Any

import torch

from emile.ontology.errors import EmileError

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
LOG_EVERY_S = 10
_FILES = ["config.json", "*.safetensors", "*.safetensors.index.json", "preprocessor_config.json", "tokenizer*.json"]


def model_folder(name: str) -> Path:
    """The folder of a Hugging Face model, which is downloaded once; `name` may itself be a folder."""
    if Path(name).is_dir():
        return Path(name)
    try:
        return _cached(name) or _download(name)
    except EmileError:
        raise
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise EmileError(f"could not download the model {name} from huggingface.co: {cause}") from error


def _cached(name: str) -> Path | None:
    """None too for a download that was cut short, or another program's that took no weights."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES, local_files_only=True))
    except LocalEntryNotFoundError:
        return None
    return folder if any(folder.glob("*.safetensors")) else None


def _download(name: str) -> Path:
    """File by file, since the client's own bars name no size and stay silent in a log."""
    from huggingface_hub import constants, get_cached_repo_tree, hf_hub_download, snapshot_download
    from huggingface_hub.utils import filter_repo_objects
    from tqdm import tqdm

    silent: Any = partial(tqdm, disable=True)
    bar: Any = partial(tqdm, mininterval=0.1 if sys.stderr.isatty() else LOG_EVERY_S)
    folder = Path(snapshot_download(name, allow_patterns="config.json", tqdm_class=silent))  # and the list of files
    files = list(filter_repo_objects(get_cached_repo_tree(name), allow_patterns=_FILES, key=lambda file: file.path))
    if not any(file.path.endswith(".safetensors") for file in files):
        raise EmileError(f"the model {name} has no safetensors weights, and Emile reads no other kind")
    size = sum(file.size for file in files if not (folder / file.path).exists())
    print(f"Downloading {name} ({size / 1e6:,.0f} MB) to {constants.HF_HUB_CACHE}. This happens once.", file=sys.stderr)
    for file in files:
        hf_hub_download(name, file.path, revision=folder.name, tqdm_class=bar if file.size > 1e6 else silent)
    return folder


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
