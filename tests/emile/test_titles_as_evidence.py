import io

import pandas as pd
from PIL import ExifTags, Image


def stated(works, name):
    store = works._shelf.store
    return set(store.rows("SELECT concept, extractor FROM statement WHERE artwork = ?", works._id(name)))


def captioned(path, caption):
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = caption
    with Image.open(path) as image:
        image.save(path, exif=exif)
    return path


def test_pixels_only_goes_on_and_off_without_reading_again(works, ingest, picture, table):
    picture("a.png", 1)
    catalogue = table("id;file;title;subject", "1;a.png;Saint Jerome;lion")
    ingest(catalogue, pixels_only=True)
    alone = works.show("1").claims
    assert set(alone["source"]) == {"pixels"} and works.show("1").artwork.title == "Saint Jerome"
    assert ingest(catalogue).pictures_read == 0
    jerome = works.show("1").claims.set_index("concept").loc["jerome"]
    assert jerome["source"] == "catalogue" and jerome["confidence"] > jerome["pixels_confidence"]
    ingest(catalogue, pixels_only=True)
    pd.testing.assert_frame_equal(works.show("1").claims, alone)


def test_file_names_and_captions_speak_only_for_a_work_with_no_title(works, ingest, picture, table):
    path = captioned(picture("Saint_Jerome-1480.jpg", 1), "The Annunciation")
    ingest(path)
    assert stated(works, path) == {("jerome", "file_name"), ("annunciation", "caption")}
    ingest(path, pixels_only=True)
    assert stated(works, path) == set()
    ingest(table("file;title", f"{path.name};Saint Peter"))
    assert stated(works, path) == {("peter", "title")}


def test_a_large_scan_keeps_its_caption(works, ingest, picture, monkeypatch):
    path = captioned(picture("scan.jpg", 1), "Saint Peter")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    ingest(path)
    assert stated(works, path) == {("peter", "caption")}


def test_a_record_with_no_picture_is_read_from_its_words(works, table):
    works.ingest(table("id;title;Iconclass", "1;Sant'Antonio da Padova;", "2;Panel;73A52", "3;Antonello da Messina;"))
    sure = works.claims().query("asserted and kind in ['figure', 'scene']").groupby("artwork")["concept"].agg(set)
    assert sure["1"] == {"anthony_of_padua"} and "annunciation" in sure["2"] and "3" not in sure


def test_a_symbol_that_the_catalogue_asserts_is_asserted_in_the_export(library, drawings, table):
    rows = library.claims().query("kind == 'symbol' and file == @drawings[0].name")
    hinted = sorted(set(rows["concept"]) - set(rows.query("asserted")["concept"]))[0]
    library.ingest(table("id;file;subject", f"1;{drawings[0]};{library.vocabulary[hinted].label}"))
    library.export("csv", written := io.BytesIO())
    rows = pd.read_csv(io.BytesIO(written.getvalue()), dtype=str).query("artwork == '1' and concept == @hinted")
    assert rows.query("asserted == 'true'")["source"].tolist() == ["catalogue"] and len(rows) > 1


def test_the_works_where_picture_and_catalogue_disagree_are_listed(library, drawings, table, emile):
    seen = library.show(drawings[0]).claims.query("concept == 'crucifixion'")["pixels_confidence"].item()
    rows = f"wrong;{drawings[0]};The Annunciation", f"right;{drawings[0]};The Crucifixion"
    library.ingest(table("id;file;title", *rows))
    asked = "queries", "catalogue_disagrees", f"sure={seen / 2:f}", "--format", "csv", "--library", library.folder
    found = pd.read_csv(io.StringIO(emile(*asked).stdout))
    assert set(found["artwork"]) == {"wrong"}
    assert found.loc[0, ["catalogue", "picture"]].tolist() == ["annunciation", "crucifixion"]
