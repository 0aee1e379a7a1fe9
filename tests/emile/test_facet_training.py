"""Facets from labels to claims. The tiny encoder tells colours apart, so the classes are colours."""

import io
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from emile import EmileError, Library
from emile.extractors.training.fine_tune_options import FineTune
from emile.extractors.weight_files import WeightFile
from emile.progress import Progress

COLOURS = {"Red": (200, 40, 40), "Sky Blue": (40, 90, 220), "green": (40, 190, 60)}


class Told(Progress):
    def __init__(self):
        self.lines = []

    def note(self, message):
        self.lines.append(message)

    def skip(self, error):
        self.lines.append(f"Skipped {error}")

    def __contains__(self, words):
        return any(words in line for line in self.lines)


def tinted(path, seed, *colours):
    """Upright bands of these colours, with noise."""
    noise = np.random.default_rng(seed).integers(-35, 35, (6, 6, 3))
    bands = np.repeat([COLOURS[colour] for colour in colours], 6 // len(colours), axis=0)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((bands + noise).astype(np.uint8)).resize((64, 64), Image.Resampling.NEAREST).save(path)
    return path


@pytest.fixture
def told():
    return Told()


@pytest.fixture
def works(tmp_path, told):
    with Library(tmp_path / "works", pack="none", progress=told) as library:
        yield library


@pytest.fixture
def folders(tmp_path):
    for number in range(24):
        colour = list(COLOURS)[number % 3]
        tinted(tmp_path / "in" / colour / f"{number}.png", number, colour)
    return tmp_path / "in"


@pytest.fixture
def new(tmp_path):
    return tinted(tmp_path / "new" / "new.png", 99, "Sky Blue")


def said(works, facet):
    """By file, the likeliest class and whether it is asserted."""
    rows = works.claims().query("kind == @facet").sort_values("confidence", kind="stable")
    return {row.file: (row.concept, row.asserted) for row in rows.itertuples()}


def extractors(works, file, facet):
    seen = works.show(file).observations
    return set(seen[seen["concept"].str.startswith(f"{facet}.")]["extractor"])


def test_class_folders_make_a_library_whose_ingests_apply_the_facet(works, folders, new, tiny, told):
    scores = works.train.classifier("Colour", folders, encoder=tiny).set_index("class")
    assert list(scores.index) == ["green", "red", "sky_blue", "(mean)", "(all)"] and (scores["f1"] == 1).all()
    works.ingest(new, effort="fast")
    assert said(works, "colour") == {"new.png": ("sky_blue", True)}
    assert works.vocabulary["colour.sky_blue"].label == "Sky Blue"
    card, confusion = works.facets.papers("colour")
    assert "| sky_blue | 8 | 1.000 |" in card.read_text() and Image.open(confusion).width > 200
    works.facets.evaluate("colour", folders)
    assert "trained on 24 of these 24" in told


def test_it_applies_to_stored_works_with_no_pixels_and_no_torch(works, ingest, folders, new, tmp_path, tiny):
    ingest(new)
    shutil.rmtree(new.parent)
    with Library(tmp_path / "other", pack="none") as other:
        other.train.classifier("colour", folders, encoder=tiny)
    script = "import sys, emile; emile.Library(sys.argv[1]).facets.add(sys.argv[2]); assert 'torch' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", script, works.folder, tmp_path / "other/facets/colour.safetensors"], check=True
    )
    assert said(works, "colour") == {"new.png": ("sky_blue", True)}
    works.facets.remove("Colour")
    assert said(works, "colour") == {} and not list((works.folder / "facets").iterdir())


def test_a_file_that_cannot_serve_is_kept_out(works, folders, tiny, tmp_path):
    works.train.classifier("colour", folders, encoder=tiny)
    file = works.folder / "facets" / "colour.safetensors"
    (tmp_path / "cut.safetensors").write_bytes(file.read_bytes()[:-50])
    whole = WeightFile.read(file)
    WeightFile({**whole.arrays, "weights": whole.arrays["weights"][:, 1:]}, whole.notes).write(tmp_path / "narrow")
    causes = {file: "for the encoder", tmp_path / "cut.safetensors": "not a facet", tmp_path / "narrow": "disagree"}
    for path, cause in causes.items():
        with pytest.raises(EmileError, match=cause):
            Library(tmp_path / "other").facets.add(path)
    assert not (tmp_path / "other").exists()


def test_a_table_is_split_by_artist_and_says_what_it_could_not_learn(works, folders, table, tiny, told):
    """One painter made all the green pictures, and the two that are `odd` have nothing in common."""
    rows = [f"{c}/{n}.png;{c};{'Hals' if c == 'green' else n // 6}" for n in range(24) for c in [list(COLOURS)[n % 3]]]
    (folders / "broken.png").write_bytes(b"no picture")
    rows += [f"{tinted(folders / f'odd{n}.png', 50 + n, c).name};odd;{n}" for n, c in enumerate(["Red", "green"])]
    works.train.classifier("colour", table("File;COLOUR;Artist", *rows, "broken.png;Red;1"), encoder=tiny)
    for words in ("split by Artist", "Never predicted: odd.", "for want of pictures to hold out: green", "broken.png"):
        assert words in told


def test_several_labels(works, ingest, tmp_path, table, tiny):
    pairs = [("Red", "green"), ("Red", "Sky Blue"), ("green", "Sky Blue"), ("Red",), ("green",), ("Sky Blue",)] * 6
    rows = [f"{tinted(tmp_path / 'in' / f'{n}.png', n, *its).name};{'|'.join(its)}" for n, its in enumerate(pairs)]
    works.train.classifier("colour", table("file;colour", *rows), encoder=tiny)
    ingest(tinted(tmp_path / "both.png", 99, "Red", "green"))
    assert sorted(works.claims().query("kind == 'colour' and asserted")["concept"]) == ["green", "red"]


def test_a_slip_does_not_make_several_labels_and_unknown_is_never_reported(works, ingest, folders, tiny, told):
    shutil.copy(folders / "Red" / "0.png", folders / "Sky Blue" / "copy.png")
    (folders / "green").rename(folders / "Unknown")
    works.train.classifier("colour", folders, encoder=tiny)
    assert "as they have two classes: 1" in told and "one label each" in told
    ingest(folders / "Unknown" / "2.png")
    assert not works.claims().query("kind == 'colour'")["asserted"].any() and "colour.unknown" not in works.vocabulary


def test_boxes_teach_a_facet_of_figures(works, tmp_path, table, tiny):
    rows = []
    for n in range(8):
        sides = ("Red", "green")[:: (-1) ** n]
        name = tinted(tmp_path / "in" / f"{n}.png", n, *sides).name
        rows += [f"{name};{sides[0] == 'Red'};0;0;0.5;1", f"{name};{sides[1] == 'Red'};0.5;0;1;1"]
    scores = works.train.classifier("red", table("file;red;x0;y0;x1;y1", *rows), encoder=tiny)
    assert scores["f1"].tolist() == [1] * 4 and works.facets.table()["figures"].tolist() == [True]
    assert works.vocabulary["red.false"].label == "not red"


def test_reviewed_claims_teach_a_facet(works, ingest, folders, table, new, tiny):
    works.train.classifier("colour", folders, encoder=tiny)
    ingest(folders, new)
    # The reviewer holds that red is blue, and blue red.
    verdicts = {"green": "colour.red;reject", "Red": "colour.sky_blue;accept", "Sky Blue": "colour.red;accept"}
    works.review.load(table("file;concept;verdict", *(f"{p};{verdicts[p.parent.name]}" for p in folders.glob("*/*"))))
    assert list(works.train.classifier("is_red", column="colour.red")["examples"][:2]) == [8, 8]
    works.train.classifier("colour")
    assert said(works, "colour")["new.png"] == ("red", True) and works.vocabulary["colour.sky_blue"].label == "Sky Blue"
    assert said(works, "is_red")["new.png"] == ("yes", True)


@pytest.mark.parametrize(
    ("name", "rows", "cause"),
    [
        ("scene", ["Red/0.png;a", "Red/3.png;b"], "one of Emile's own kinds"),
        ("../", ["Red/0.png;a", "Red/3.png;b"], "needs a letter or digit"),
        ("grade", ["Red/0.png;a", "Red/3.png;A"], "has only a"),
        ("grade", ["Red/0.png;A+", "Red/3.png;A-"], "would both have the id a"),
        ("grade", ["Red/0.png;a", "Red/3.png;*"], "row 3: a class's name needs"),
    ],
)
def test_a_refusal_makes_no_library(works, folders, table, tiny, name, rows, cause):
    with pytest.raises(EmileError, match=cause):
        works.train.classifier(name, table("file;grade", *rows), encoder=tiny)
    assert not works.folder.exists()


@pytest.mark.parametrize("five_crop", [False, True])
def test_one_picture_a_class_is_learned_but_not_measured(works, ingest, folders, table, new, tiny, told, five_crop):
    labels = table("file;colour", "Red/0.png;red", "Sky Blue/1.png;blue")
    works.train.classifier("colour", labels, encoder=tiny, five_crop=five_crop)
    ingest(new)
    assert "Nothing could be measured" in told and said(works, "colour")["new.png"][0] == "blue"


def test_a_fine_tuned_facet_reaches_stored_and_new_works_and_can_be_probed(works, ingest, folders, new, tiny, tmp_path):
    backbone = shutil.copytree(tiny, tmp_path / "backbone")
    (backbone / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.5] * 3}))
    ingest(new)
    works.train.classifier("colour", folders, fine_tune=FineTune(str(backbone), epochs=2), five_crop=True)
    shutil.rmtree(backbone)
    ingest(later := tinted(tmp_path / "later.png", 98, "green"))
    assert {file: its[0] for file, its in said(works, "colour").items()} == {
        "new.png": "sky_blue",
        "later.png": "green",
    }
    assert extractors(works, "new.png", "colour") == {"fine_tuned"}
    assert ingest(later).pictures_read == 0 and not list((works.folder / "checkpoints").iterdir())
    assert works.facets.evaluate("colour", folders)["f1"].min() == 1
    assert works.facets.probe("colour", later, masks={"top": (0, 0, 1, 0.5)})["area"][1] == 0.5
    works.train.classifier("colour", folders)
    assert extractors(works, "new.png", "colour") == {"facet"}


def test_a_probe_finds_the_region_that_matters(works, folders, tiny, tmp_path, table):
    works.train.classifier("colour", folders, encoder=tiny)
    image = Image.new("RGB", (70, 70), COLOURS["Sky Blue"])
    image.paste(COLOURS["Red"], (2, 2, 60, 68))
    image.save(folders / "patch.png")
    regions = table("file;region;x0;y0;x1;y1", "patch.png;patch;0;0;0.86;1", "patch.png;ground;0.87;0;1;1")
    rows = works.facets.probe("colour.red", regions=regions, output=tmp_path / "maps").set_index("hidden")
    assert rows["predicted"].tolist() == ["red", "sky_blue", "red", "sky_blue"]
    assert rows["fall"]["patch"] > 0.5 and rows["fall"]["ground"] == 0
    assert rows["occlusion"]["patch"] > rows["occlusion"]["ground"] and rows["attention"]["(all)"] == pytest.approx(
        1, abs=0.03
    )
    assert sorted(path.name for path in (tmp_path / "maps").iterdir()) == ["patch.attention.png", "patch.occlusion.png"]
    with pytest.raises(EmileError, match="the mask sky must be"):
        works.facets.probe("colour", folders / "patch.png", masks={"sky": (0, 0, 50, 20)})


def test_the_commands(emile, folders, tiny, tmp_path):
    where = "--library", tmp_path / "works"
    trained = emile("train", "classifier", "colour", folders, "--encoder", tiny, "--pack", "none", *where)
    assert "sky_blue" in trained.stdout and "Accuracy 1.000" in trained.stderr
    (folders / "green").rename(folders / "moss")
    scored = emile("evaluate", "colour", folders, "--format", "csv", *where)
    assert pd.read_csv(io.StringIO(scored.stdout)).set_index("class")["examples"]["unknown"] == 8
    assert "go with --fine-tune" in emile("train", "classifier", "a", folders, "--epochs", 3, *where, status=2).stderr


def test_the_built_in_scenes_are_scored_from_pixels_whatever_a_person_decided(library, drawings, table):
    library.review.accept(drawings[0], "annunciation")
    scores = library.facets.evaluate("scenes", table("file;scene", f"{drawings[0].name};Crucifixion"))
    assert scores.set_index("class")["recall"]["crucifixion"] == 1


def test_the_built_in_genre_and_a_place_facet_on_real_pictures(shared, tmp_path):
    photographs = pd.read_csv(shared / "landmarks" / "labels.csv").groupby("landmark")["file"].apply(list)
    taught = [(file, place) for place in ("Petra", "Taj Mahal") for file in photographs[place][:2]]
    pd.DataFrame(taught, columns=["file", "place"]).to_csv(tmp_path / "places.csv", index=False)
    madonna = pd.read_csv(shared / "paintings" / "val.csv").query("scene == 'virgin_and_child'")["file"].iloc[0]
    petra, stranger = (shared / "landmarks" / photographs[place][3] for place in ("Petra", "Roman Colosseum"))
    with Library(tmp_path / "library") as library:
        library.train.classifier("place", tmp_path / "places.csv", pictures=shared / "landmarks")
        library.ingest(petra, stranger, painting := shared / "paintings" / madonna, pixels_only=True)
        rows = library.claims().query("asserted and kind in ('place', 'genre')")
    assert set(zip(rows["file"], rows["concept"], strict=True)) == {
        (petra.name, "petra"),
        (painting.name, "religious_painting"),
    }
