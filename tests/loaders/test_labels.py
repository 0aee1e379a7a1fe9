import pytest
from PIL import Image

from emile.loaders.embedded_captions import embedded_caption
from emile.loaders.labels import label_rows, read_yolo
from emile.ontology.errors import InputError
from emile.ontology.values import Box


def data_set(folder, label, settings="train: images/train\nnames: [person, lamb]\n"):
    for part in ("images", "labels"):
        (folder / part / "train").mkdir(parents=True)
    (folder / "images/train/a.1.JPG").touch()
    if label is not None:
        (folder / "labels/train/a.1.txt").write_text(label)
    (folder / "data.yaml").write_text(settings)
    return read_yolo(folder / "data.yaml").train[0]


@pytest.mark.parametrize(
    ("label", "boxes"),
    [
        (None, []),
        ("1 0.5 0.5 0.2 0.4\r\n\r\n", [("lamb", Box(0.4, 0.3, 0.6, 0.7))]),
        ("0 0.1 0.2 0.5 0.1 0.3 0.9", [("person", Box(0.1, 0.1, 0.5, 0.9))]),
    ],
)
def test_boxes_and_polygons(tmp_path, label, boxes):
    assert data_set(tmp_path, label).boxes == boxes


def test_roboflows_relative_paths_and_numbered_names(tmp_path):
    found = data_set(tmp_path, "3 0.5 0.5 1 1", "train: ../images/train\nnames: {3: dove}\n")
    assert found.boxes == [("dove", Box(0, 0, 1, 1))]


@pytest.mark.parametrize(
    ("label", "message"),
    [("5 0.5 0.5 0.1 0.1", "not the number of a class"), ("0 120 80 30 30", "not a fraction"), ("0 0.5", "expected")],
)
def test_a_bad_label_file_is_named(tmp_path, label, message):
    problem = str(data_set(tmp_path, label))
    assert "a.1.txt, line 1" in problem
    assert message in problem


def test_a_data_set_without_names_is_refused(tmp_path):
    with pytest.raises(InputError, match="`names`"):
        data_set(tmp_path, None, "train: images/train\n")


def test_rows_can_be_left_out_and_flags_are_checked(tmp_path):
    (tmp_path / "labels.csv").write_text("File;Right;Source\nart\\a.jpg;Yes;mine\nb.jpg;no;ArtDL\nc.jpg;maybe;mine\n")
    first, last = label_rows(tmp_path / "labels.csv", {"right"}, without=["artdl"])
    assert (first.path, first.flag("right")) == (tmp_path / "art" / "a.jpg", True)
    with pytest.raises(InputError, match="row 4: right must be yes or no"):
        last.flag("right")


def test_a_caption_comes_from_xmp_before_exif(tmp_path):
    exif, image = Image.Exif(), Image.new("RGB", (8, 8))
    exif[270] = "Saint Paul"
    xmp = (
        b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="urn:r"><r:Description xmlns:dc="urn:dc"><dc:title><r:Alt>'
        b'<r:li xml:lang="x-default">Saint Peter</r:li></r:Alt></dc:title></r:Description></r:RDF></x:xmpmeta>'
    )
    for options, caption in (({}, ""), ({"exif": exif}, "Saint Paul"), ({"exif": exif, "xmp": xmp}, "Saint Peter")):
        image.save(tmp_path / "a.jpg", **options)
        assert embedded_caption(tmp_path / "a.jpg") == caption
