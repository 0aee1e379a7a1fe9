"""The real loaders and the real loop, on small networks with random weights."""

import json
from urllib.parse import urlparse

import numpy as np
import pytest
import torch
from PIL import Image

from benchmarks.stand_ins import paint
from emile.extractors.facets.backbones import Backbone
from emile.extractors.facets.probe import attention_map
from emile.extractors.training.facet_head import Targets
from emile.extractors.training.fine_tune_options import FineTune
from emile.extractors.training.fine_tuning import PATIENCE, FineTuner
from emile.extractors.weight_files import WeightFile
from emile.ontology.errors import EmileError


def transformer(folder, kind):
    import transformers as hf

    torch.manual_seed(0)
    tower = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2}
    tower |= {"image_size": 32, "patch_size": 8}
    made = {
        "vit": lambda: hf.ViTForImageClassification(hf.ViTConfig(**tower)),
        "siglip": lambda: hf.SiglipModel(hf.SiglipConfig(text_config={**tower, "vocab_size": 9}, vision_config=tower)),
        "resnet": lambda: hf.ResNetModel(hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])),
    }
    made[kind]().save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.5] * 3}))
    return str(folder)


def from_timm(folder, _):
    import timm

    timm.models._hub.save_for_hf(timm.create_model("test_resnet"), folder, safe_serialization=True)
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps({k: v for k, v in config.items() if k != "model_args"}))
    return str(folder)


def from_torchvision(folder, name, monkeypatch):
    """The weights lie where torchvision keeps those that it has downloaded."""
    from torchvision import models

    monkeypatch.setenv("TORCH_HOME", str(folder))
    path = folder / "hub" / "checkpoints" / urlparse(models.get_model_weights(name).DEFAULT.url).path.split("/")[-1]
    path.parent.mkdir(parents=True)
    torch.save(models.get_model(name).state_dict(), path)
    return name


@pytest.mark.parametrize("kind", ["vit", "siglip", "resnet", "timm", "resnet18"])
def test_a_backbone_is_built_again_from_its_file_alone(kind, tmp_path, monkeypatch):
    folder = tmp_path / "model"
    make = {"timm": from_timm, "resnet18": lambda *given: from_torchvision(*given, monkeypatch)}.get(kind, transformer)
    backbone, image = Backbone.pretrained(make(folder, kind)), Image.open(paint(tmp_path / "a.png", 0))
    WeightFile(backbone.arrays, backbone.plan).write(tmp_path / "file")
    folder.rename(tmp_path / "gone")
    file = WeightFile.read(tmp_path / "file")
    [before], [after] = backbone.embed([image]), Backbone.rebuilt(file.notes, file.arrays).embed([image])
    assert before @ after == pytest.approx(1, abs=1e-3)
    assert attention_map(backbone, image, before.numpy()[::-1].copy()).shape[0] > 1
    tuned = backbone.unfrozen(1)
    assert tuned[0] is next(backbone.blocks[-1].parameters()) and len(tuned) < len(list(backbone.parameters()))


def test_what_is_no_backbone_is_refused(tmp_path):
    for name, cause in (("resnet5000", "torchvision has no model"), (str(tmp_path), "could not load")):
        with pytest.raises(EmileError, match=cause):
            Backbone.pretrained(name)


@pytest.fixture
def tune(tmp_path):
    folder = transformer(tmp_path / "vit", "vit")
    shades = np.random.default_rng(0).integers(60, 190, (60, 3))

    def tune(classes, checkpoint, **options):
        backbone, targets = Backbone.pretrained(folder), Targets(np.eye(2, dtype=bool)[classes(shades) * 1], False)
        how, picture = FineTune(folder, **options), lambda n: Image.new("RGB", (32, 32), tuple(shades[n]))
        tuner = FineTuner(backbone, how, picture, targets, False, lambda *_: None)
        return tuner.run(np.arange(40), np.arange(40, 60), tmp_path / checkpoint), backbone.arrays

    tune.untouched = Backbone.pretrained(folder).arrays
    return tune


def redder(shades):
    return shades[:, 0] > shades[:, 2]


def test_only_the_last_layers_learn_and_an_interrupted_run_ends_the_same(tune):
    losses, arrays = tune(redder, "whole", layers=1, epochs=4, learning_rate=3e-3)
    changed = {name for name, array in arrays.items() if not np.array_equal(array, tune.untouched[name])}
    assert min(losses) < losses[0] and changed and not any(".0." in name or ".1." in name for name in changed)
    tune(redder, "broken", layers=1, epochs=2, learning_rate=3e-3)
    again, resumed = tune(redder, "broken", layers=1, epochs=4, learning_rate=3e-3)
    assert again == losses and all(np.array_equal(arrays[name], resumed[name]) for name in arrays)


def test_it_stops_early_and_keeps_the_best(tune):
    """The pictures that check it are labelled the other way round, so all learning makes them worse."""
    losses, arrays = tune(lambda shades: redder(shades) ^ (np.arange(60) >= 40), "file", learning_rate=3e-3)
    assert len(losses) == 1 + PATIENCE
    assert all(np.array_equal(array, tune.untouched[name]) for name, array in arrays.items())
