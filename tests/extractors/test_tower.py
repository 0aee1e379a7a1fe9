"""Emile's own pass through SigLIP, against transformers', and the student that is taught from it."""

import json

import pytest
import torch
from PIL import Image
from transformers import SiglipTextModel, SiglipVisionConfig, SiglipVisionModel

from benchmarks.stand_ins import paint, tiny_encoder
from emile.extractors.encoding.checkpoint import Checkpoint
from emile.extractors.encoding.encoder import Encoder
from emile.extractors.encoding.text_tower import TextTower
from emile.extractors.encoding.tuning import tensors_of, tuned_tower
from emile.extractors.hub import DEVICE
from emile.extractors.training.tuning import STUDENT_GRID, distil, measure_channels, overshared
from emile.extractors.weight_files import WeightFile
from emile.ontology.errors import EmileError


def saved(folder, side_px=48, patch_px=16, dtype=torch.float32, **options):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    model = SiglipVisionModel(SiglipVisionConfig(**sizes, image_size=side_px, patch_size=patch_px)).eval()
    for parameter in model.requires_grad_(False).parameters():  # untrained norms and biases would hide a wrong fold
        parameter += torch.randn_like(parameter) * (0.3 if parameter.ndim == 1 else 0)
    model.to(dtype).save_pretrained(folder, **options)
    return model.float().to(DEVICE)


@pytest.fixture
def images(tmp_path):
    return [Image.open(paint(tmp_path / f"{seed}.png", seed)) for seed in range(6)]


@pytest.mark.parametrize(
    "how", [{}, {"side_px": 50, "patch_px": 14}, {"max_shard_size": "20KB"}, {"dtype": torch.bfloat16}], ids=str
)
def test_the_pass_is_that_of_transformers(tmp_path, images, how):
    model, encoder = saved(tmp_path, **how), Encoder(str(tmp_path))
    theirs = model(encoder.tower.pixels(images))
    assert encoder.side_px == model.config.image_size
    ours = encoder.encode(images)
    assert torch.allclose(torch.stack([one.tokens for one in ours]), theirs.last_hidden_state, atol=0.02)
    assert torch.allclose(encoder.embed(images), torch.nn.functional.normalize(theirs.pooler_output), atol=0.005)


def test_the_text_pass_is_that_of_transformers(tmp_path):
    tower = TextTower(tiny_encoder(tmp_path))
    texts = ["Saint Jerome", "", "a ship in a storm, " * 30]
    theirs = SiglipTextModel.from_pretrained(tmp_path)(tower.token_ids(texts)).pooler_output.detach()
    assert tower.embed(texts) == pytest.approx(torch.nn.functional.normalize(theirs).numpy(), abs=1e-3)
    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(EmileError, match="tokenizer"):
        TextTower(str(tmp_path))


def test_an_encoder_with_no_student_is_itself_at_the_fast_effort(tmp_path, images):
    saved(tmp_path)
    assert torch.equal(Encoder(str(tmp_path), fast=True).embed(images), Encoder(str(tmp_path)).embed(images))


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", "{", "could not load"),
        ("config.json", "[]", "not a SigLIP"),
        ("config.json", json.dumps({"model_type": "vit"}), "not a SigLIP"),
        ("config.json", json.dumps({"model_type": "siglip"}), "does not fit"),
        ("model.safetensors", "cut short", "could not load"),
        ("model.safetensors", None, "lack"),
    ],
)
def test_a_wrong_model_is_named(tmp_path, file, content, cause):
    saved(tmp_path)
    (tmp_path / file).write_text(content) if content else (tmp_path / file).unlink()
    with pytest.raises(EmileError, match=cause) as raised:
        Encoder(str(tmp_path))
    assert str(tmp_path) in str(raised.value)


def test_embeddings_that_were_drawn_toward_their_mean_are_set_apart_again():
    torch.manual_seed(0)
    wanted = torch.nn.functional.normalize(torch.randn(40, 64) + 1.3)
    shrunk = torch.nn.functional.normalize(wanted + wanted.mean(0) / 2)
    assert torch.cosine_similarity(shrunk - overshared(shrunk, wanted), wanted).min() > 0.999
    assert not overshared(wanted, wanted).any()


def test_a_student_comes_nearer_to_its_teacher_and_survives_its_file(tmp_path, images):
    saved(tmp_path, side_px=48, patch_px=4)
    teacher, checkpoint = Encoder(str(tmp_path)), Checkpoint(str(tmp_path))
    sizes, lesson = (
        tensors_of(measure_channels(checkpoint, images)),
        list(zip(images, teacher.encode(images), strict=True)),
    )

    def distance(steps):
        distil(teacher, sizes, [lesson] * steps, 40).write(tmp_path / "student")
        tower = tuned_tower(checkpoint, sizes, tensors_of(WeightFile.read(tmp_path / "student")))
        assert tower.grid == STUDENT_GRID < teacher.grid
        return float((teacher.pool(tower(images)[1]) - teacher.embed(images)).norm())

    assert distance(40) < 0.7 * distance(0)
