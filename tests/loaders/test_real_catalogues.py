import pytest

from emile.loaders.dates import year_range
from emile.ontology.errors import InputError


@pytest.fixture(autouse=True)
def offline(downloader, monkeypatch):
    def document(url, *_):
        raise InputError(url, "offline")

    monkeypatch.setattr(downloader, "document", document)


@pytest.mark.parametrize(
    ("name", "works", "pictures"),
    [
        ("catalogues/met/MetObjects_excel_resaved.csv", 150, 0),
        ("catalogues/wga/paintings_derived.csv", 150, 150),
        ("catalogues/yale/YUAG_OKeeffe.csv", 32, 28),
        ("catalogues/tate", 60, 59),
        ("catalogues/lido", 11, 14),
        ("catalogues/linked_art", 36, 59),
        ("paintings/commons.csv", 100, 100),
    ],
)
def test_samples_load(shared, loaded, name, works, pictures):
    records, errors = loaded(shared / name)
    assert (len(records), sum(len(record.pictures) for record in records), errors) == (works, pictures, [])
    assert all(record.catalogued and record.artwork.title for record in records)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nga/api_70182.json", "not valid JSON"),
        ("nga/constituents.csv", "not a catalogue of artworks"),
        ("nga/objects_header_only.csv", "a header but no rows"),
        ("nga/data_dictionary.txt", "no row near the top"),
        ("tate/artist_data.csv", "not a catalogue of artworks"),
    ],
)
def test_samples_are_refused(shared, loaded, name, cause):
    records, (error,) = loaded(shared / "catalogues" / name)
    assert not records and cause in error


def test_every_manifest_has_pictures_and_every_collection_has_links(shared, loaded):
    for path in (shared / "catalogues/iiif").glob("*/*.json"):
        records, errors = loaded(path)
        assert bool(records) != bool(errors), path
        assert all(error.endswith("offline") for error in errors), path
        assert all(record.artwork.id and record.artwork.title and record.pictures[0].canvas_wh for record in records), (
            path
        )


def test_written_dates_overlap_the_years_that_museums_state(shared, loaded):
    records, _ = loaded(*(shared / "catalogues" / name for name in ["met", "yale", "tate"]))
    for work in (record.artwork for record in records if any(map(str.isdigit, record.artwork.date))):
        first, last = year_range(work.date)
        assert last is not None, work.date
        if work.earliest is not None:
            assert (first or work.latest) <= work.latest and last >= work.earliest, work.date
