"""The real encoder, detector, MediaPipe and DETR."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from emile.extractors import detr
from emile.extractors.classifier import Classifier
from emile.extractors.concept_prompts import all_prompts, classifier_prompts
from emile.extractors.detector import concept_for, file_detector
from emile.extractors.encoding.text_tower import TextTower
from emile.extractors.hub import load_pretrained, model_folder
from emile.extractors.looking import Looker
from emile.extractors.prompts import embed_texts, prompt_key
from emile.extractors.region_namer import KEPT
from emile.extractors.versions import pose_is_installed
from emile.extractors.weight_files import DEFAULT_ENCODER, LARGER_ENCODER, SHIPPED, WeightFolders
from emile.extractors.yolo import ultralytics
from emile.loaders.pictures import decode
from emile.ontology.errors import InputError
from emile.ontology.values import Channel, Effort, Kind, Picture
from emile.ontology.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def looker(vocabulary):
    return Looker(vocabulary, WeightFolders(), Effort.STANDARD)


def see(looker, image):
    return looker.see(image, looker.encoder.encode([image])[0])


@pytest.fixture(scope="module")
def crucifixion(looker, drawings):
    return see(looker, decode(drawings[0]).image)


def test_every_built_in_prompt_ships_and_is_what_the_text_tower_gives(vocabulary):
    prompts = all_prompts(vocabulary)
    packs = [Vocabulary.load(base=pack) for pack in ("christian", "mixtec", "none")]
    every = [text for pack in packs for text in all_prompts(pack)]
    for encoder, texts in ((DEFAULT_ENCODER, every), (LARGER_ENCODER, classifier_prompts(vocabulary))):
        assert set(map(prompt_key, texts)) == set(WeightFolders(encoder).find("prompts").notes["keys"])
    assert embed_texts(prompts[:2], DEFAULT_ENCODER) == pytest.approx(
        TextTower(DEFAULT_ENCODER).embed(prompts[:2]), abs=3e-3
    )


def test_eight_bits_and_the_opened_up_pooling_give_the_models_own_embedding(looker, crucifixion):
    from transformers import SiglipVisionModel

    encoder, model = looker.encoder, load_pretrained(SiglipVisionModel, DEFAULT_ENCODER)
    own = torch.nn.functional.normalize(model(encoder.tower.pixels([crucifixion.image])).pooler_output)[0]
    everywhere = encoder.pool(crucifixion.encoding.tokens, torch.ones(1, encoder.grid**2).to(own))[0]
    assert float(own @ crucifixion.encoding.embedding) > 0.99
    assert float(everywhere @ crucifixion.encoding.embedding) > 0.999


@pytest.mark.skipif(torch.cuda.is_available(), reason="half precision rounds differently in another batch")
def test_a_picture_is_encoded_alike_whatever_shares_its_batch(looker, crucifixion):
    together = looker.encoder.embed([Image.new("RGB", (9, 9), "white"), crucifixion.image])
    assert together[1].tolist() == pytest.approx(crucifixion.encoding.embedding.tolist(), abs=1e-5)


def test_threads_that_share_a_looker_see_what_it_sees_alone(looker, drawings):
    images = [decode(path).image for path in drawings[:2]]
    with ThreadPoolExecutor(4) as pool:
        at_once = [sight.observations for sight in pool.map(partial(see, looker), images * 2)]
    assert at_once == [see(looker, image).observations for image in images] * 2


def test_a_drawn_crucifixion_gives_its_scene_its_people_and_its_cross(crucifixion, vocabulary):
    scenes = [o for o in crucifixion.observations if vocabulary[o.concept].kind == Kind.SCENE]
    assert max(scenes, key=lambda o: o.confidence).concept == "crucifixion"
    assert sum(person.asserted for person in crucifixion.people) >= 2
    cross = max((o for o in crucifixion.observations if o.concept in {"cross", "crucifix"}), key=lambda o: o.confidence)
    assert cross.box.x0 < 0.55 and cross.box.x1 > 0.45
    assert crucifixion.heat["crucifixion"].shape == (14, 14)
    assert crucifixion.heat["crucifixion"].max() == pytest.approx(1)
    assert sum(vocabulary[o.concept].kind == Kind.SYMBOL for o in crucifixion.observations) <= KEPT


def test_a_box_moves_with_its_symbol(looker, crucifixion):
    wide = Image.new("RGB", (2 * crucifixion.image.width, crucifixion.image.height), "grey")
    for left in (0, crucifixion.image.width):
        canvas = wide.copy()
        canvas.paste(crucifixion.image, (left, 0))
        found = [o for o in see(looker, canvas).observations if o.concept in {"cross", "crucifix"}]
        assert (max(found, key=lambda o: o.confidence).box.centre[0] > 0.5) == bool(left)


@pytest.mark.parametrize(("colour", "size"), [("white", (300, 400)), ("black", (1, 1)), ("red", (1024, 2))])
def test_nothing_is_asserted_of_a_blank_picture(looker, colour, size):
    found = see(looker, Image.new("RGB", size, colour)).observations
    assert not [o for o in found if o.asserted or o.extractor == "pose"]
    assert max(o.confidence for o in found if o.channel == Channel.WHOLE) < 0.3


def test_stored_embeddings_give_the_same_classification(crucifixion, vocabulary):
    reading = crucifixion.reading(Picture("", 1, 1, DEFAULT_ENCODER, Effort.STANDARD, ""))
    assert set(Classifier(vocabulary, WeightFolders()).again(reading).observations) == set(reading.observations)


def test_an_encoder_with_no_head_works_from_prompts(crucifixion, vocabulary, monkeypatch):
    monkeypatch.setattr(WeightFolders, "find", lambda *_: None)
    found = Classifier(vocabulary, WeightFolders()).classify(crucifixion.embedding, [], np.zeros((0, 768)))
    scenes = [o for o in found if vocabulary[o.concept].kind == Kind.SCENE]
    assert (scenes[0].concept, scenes[0].model) == ("crucifixion", f"{DEFAULT_ENCODER}+prompts")


@pytest.mark.skipif(not pose_is_installed(), reason="the pose extra is not installed")
def test_real_madonnas_are_seated_with_landmarks(looker, shared):
    rows = pd.read_csv(shared / "paintings" / "val.csv").query("scene == 'virgin_and_child'")["file"][:10]
    found = [o for file in rows for o in see(looker, decode(shared / "paintings" / file).image).observations]
    seated = [o for o in found if o.concept == "seated"]
    assert seated
    assert all(np.shape(json.loads(o.detail)) == (33, 3) and o.person is not None for o in seated)
    assert any(o.extractor == "cam" for o in found)


def test_thorough_adds_detr_and_a_closer_look(vocabulary, crucifixion):
    found = see(Looker(vocabulary, WeightFolders(), Effort.THOROUGH), crucifixion.image)
    assert {person.extractor for person in found.people} == {"detr"}
    assert any(o.extractor == "closer" for o in found.observations)


@pytest.mark.parametrize(
    ("name", "concept"),
    [("Person", "person"), ("teddy bear", None), ("car", None), ("crown_of_thorns", "crown_of_thorns")],
)
def test_class_names_are_matched_to_the_vocabulary(vocabulary, name, concept):
    assert concept_for(name, vocabulary) == concept


def test_any_ultralytics_model_can_be_the_detector(tmp_path, vocabulary, crucifixion):
    from ultralytics.nn.tasks import DetectionModel

    model = DetectionModel("yolo11n.yaml", nc=2, verbose=False)
    model.names = {0: "Lamb", 1: "toaster"}
    for branch in model.model[-1].cv3:  # untrained, it sees whatever its biases favour
        branch[-1].bias.data[:] = torch.tensor([2.0, 1.0])
    torch.save({"model": model, "train_args": {"imgsz": 96}}, tmp_path / "own.pt")
    found = file_detector(tmp_path / "own.pt", DEFAULT_ENCODER, vocabulary).observe(crucifixion)
    assert {(o.concept, o.model[:7], o.asserted) for o in found} == {("lamb", "own.pt+", False)}
    assert ultralytics.YOLO(tmp_path / "own.pt").names[1] == "toaster"


@pytest.mark.parametrize("name", ["broken.pt", "broken.safetensors"])
def test_a_broken_detector_is_named(tmp_path, vocabulary, name):
    (tmp_path / name).write_text("not a model")
    with pytest.raises(InputError, match=name):
        file_detector(tmp_path / name, DEFAULT_ENCODER, vocabulary)


def test_a_detector_file_cannot_run_code(tmp_path, vocabulary):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"model": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(InputError, match=r"trap\.pt"):
        file_detector(tmp_path / "trap.pt", DEFAULT_ENCODER, vocabulary)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["detector", "student"])
def test_the_shipped_networks_are_small(name):
    assert (SHIPPED / f"{name}.safetensors").stat().st_size < 10e6


def test_an_ingest_opens_no_connection_and_leaves_the_home_folder_alone(tmp_path, drawings, read_folder):
    script = f"""
import os, sys
def forbid(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print(event, arguments[1:], flush=True)
        os._exit(3)
sys.addaudithook(forbid)
os.environ["XDG_CONFIG_HOME"] = {str(tmp_path / "config")!r}
from emile import Library
Library({str(tmp_path / "library")!r}).ingest({str(drawings[0])!r}, effort="thorough")
from ultralytics.utils import AUTOINSTALL, ONLINE
assert not (AUTOINSTALL or ONLINE) and "YOLO_OFFLINE" not in os.environ
import numpy, torch
assert repr(numpy.ones(1)) == "array([1.])" and torch.save.__module__.startswith("torch")
"""
    for name in (detr.NAME, LARGER_ENCODER):  # the downloads, if they are still due
        model_folder(name)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not (tmp_path / "config" / "Ultralytics").exists()
