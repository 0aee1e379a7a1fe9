import shutil

import numpy as np
import pytest
from PIL import Image

from benchmarks.doodles import doodle, write_set
from emile.loaders.part_sets import UNKNOWN, read_mask, read_part_set
from emile.ontology.errors import InputError, UsageError

SIZE = (200, 200)
COLOURS = np.array([[255, 255, 255], [255, 136, 0], [0, 0, 255]], np.uint8)


@pytest.fixture
def trees(tmp_path):
    return write_set(tmp_path / "trees", ("tree",), 1)


def trained_on(folder):
    return next(one for one in read_part_set(folder) if not one.is_test)


def test_folders_name_the_split_and_the_category(tmp_path):
    found = read_part_set(write_set(tmp_path, ("tree", "boat"), 1))
    assert [(one.category.key, one.is_test) for one in found] == [
        ("boat", True), ("tree", True), ("boat", False), ("tree", False),
    ]  # fmt: skip
    assert list(found[0].category.parts) == ["sail", "hull", "mast"]
    assert found[0].category.group != found[1].category.group
    assert np.array_equal(read_mask(found[3], SIZE), doodle("tree", 0))


def test_a_flat_folder_is_one_category_of_its_own_name(tmp_path, trees):
    folder = tmp_path / "Oak trees"
    for kind, name in (("images", "A.JPG"), ("masks", "a.png")):
        (folder / kind.title()).mkdir(parents=True)
        shutil.copy(trees / kind / "train/tree/0.png", folder / kind.title() / name)
    (folder / "Parts.CSV").write_text("My parts\n\nValue;Part\n0;Background\n1;Leafy crown\n\n2,0;trunk\n")
    [one] = read_part_set(folder)
    assert (one.category.key, dict(one.category.parts)) == (
        "oak_trees",
        {"leafy_crown": "Leafy crown", "trunk": "trunk"},
    )
    assert np.array_equal(read_mask(one, SIZE), doodle("tree", 0))


def test_a_table_lists_files_and_like_parts_share_a_group(trees):
    (trees / "parts.csv").write_text("value,part\n1,crown\n2,trunk\n")
    (trees / "labels.csv").write_text(
        "File,Mask,Category,Split\nimages\\train\\tree\\0.png,,Oak,\nimages/test/tree/1.png,masks/train/tree/0.png,elm,Val"
    )
    oak, elm = read_part_set(trees)
    assert (oak.is_test, elm.is_test, oak.mask) == (False, True, elm.mask)
    assert oak.category.group == elm.category.group


@pytest.mark.parametrize("mode", ["P", "RGB", "RGBA", "I;16"])
def test_masks_as_editors_save_them(trees, mode):
    one, mask = trained_on(trees), doodle("tree", 0)
    image = Image.fromarray(mask.astype(np.uint16)) if mode == "I;16" else Image.fromarray(mask).convert(mode)
    image.resize((400, 400), Image.Resampling.NEAREST).save(one.mask)
    assert np.array_equal(read_mask(one, SIZE), mask)


def test_colours_name_parts_and_a_part_may_be_ignored(trees):
    (trees / "parts.csv").write_text("value,part\n#FF8800,crown\n#0000ff,don't care\n")
    one, mask = trained_on(trees), doodle("tree", 0)
    Image.fromarray(COLOURS[mask]).save(one.mask)
    assert np.array_equal(read_mask(one, SIZE), np.where(mask == 2, UNKNOWN, mask))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:200]), "sound PNG"),
        (lambda path: Image.open(path).save(path, "JPEG"), "sound PNG"),
        (lambda path: Image.new("L", (200, 100), 1).save(path), "has not the shape"),
        (lambda path: Image.new("L", SIZE, 7).save(path), "value 7, which is no part of tree"),
        (lambda path: Image.new("RGB", SIZE, "red").save(path), "value #ff0000"),
    ],
)
def test_a_bad_mask_is_named_with_its_cause(trees, spoil, cause):
    one = trained_on(trees)
    spoil(one.mask)
    with pytest.raises(InputError, match=f"0.png: .*{cause}"):
        read_mask(one, SIZE)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("value,part\nred,crown", "row 2: the value must be"),
        ("value,part\n1,crown\n1,trunk", "row 3: the value 1 already stands for"),
        ("value,part\n1,", "row 2: has no part"),
        ("value,part\n1,???", "needs a name"),
        ("category,value,part\nboat,1,sail", "names no parts of tree"),
    ],
)
def test_a_bad_table_of_parts(trees, table, cause):
    (trees / "parts.csv").write_text(table)
    with pytest.raises(InputError, match=cause):
        read_part_set(trees)


def test_what_is_no_set(trees):
    with pytest.raises(UsageError, match="no such folder"):
        read_part_set(trees / "parts.csv")
    with pytest.raises(InputError, match=r"has no parts\.csv"):
        read_part_set(trees / "images")
    shutil.rmtree(trees / "images" / "train")
    with pytest.raises(InputError, match="no pictures to train on"):
        read_part_set(trees)


def test_the_published_sets(shared):
    people = read_part_set(shared / "sketches" / "pascal_person_parts")
    assert (len(people), sum(one.is_test for one in people), len(people[0].category.parts)) == (450, 85, 6)
    sketches = read_part_set(shared / "sketches" / "spg")
    assert len({one.category.group for one in sketches}) == 6
    groups = {one.category.key: one.category.group for one in read_part_set(shared / "sketches" / "sketchparse_20")}
    assert groups["cow"] == groups["horse"] != groups["bus"]
