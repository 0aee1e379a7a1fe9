import csv
from functools import partial

import pytest

from benchmarks.stand_ins import paint, tiny_encoder
from emile import Library


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    tiny_encoder(folder / "encoder")
    return folder


@pytest.fixture
def tiny(tiny_folder, monkeypatch):
    """An untrained encoder, for tests of what is kept rather than of what is recognised."""
    monkeypatch.setenv("EMILE_CACHE", str(tiny_folder / "cache"))
    return str(tiny_folder / "encoder")


@pytest.fixture
def works(tmp_path):
    """A library that is yet to be made."""
    with Library(tmp_path / "works") as library:
        yield library


@pytest.fixture
def ingest(works, tiny):
    return partial(works.ingest, effort="fast", encoder=tiny)


@pytest.fixture
def picture(tmp_path):
    """Paints a file under `in/`. The same seed gives the same bytes."""
    return lambda name, seed: paint(tmp_path / "in" / name, seed)


@pytest.fixture
def table(tmp_path):
    """Writes a CSV file under `in/`, from rows whose cells are separated by semicolons."""

    def table(*rows, name="catalogue.csv"):
        path = tmp_path / "in" / name
        path.parent.mkdir(exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(row.split(";") for row in rows)
        return path

    return table
