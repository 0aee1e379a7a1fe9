import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.synthetic import fill
from emile import Library
from emile.kg.store import Store
from emile.ontology.knowledge import Knowledge
from emile.ontology.vocabulary import Vocabulary

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items if config.pluginmanager.hasplugin("xdist") else ():
        item.add_marker(pytest.mark.xdist_group(item.path.relative_to(ROOT).parts[1]))


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the labelled data in ../shared is not here")
    return folder


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.load()


@pytest.fixture(scope="session")
def knowledge():
    return Knowledge.load()


@pytest.fixture(scope="session")
def synthetic_folder(knowledge, tmp_path_factory):
    folder = tmp_path_factory.mktemp("synthetic")
    with closing(Store(folder, create=True)) as store:
        fill(store, knowledge, 60)
    return folder


@pytest.fixture
def store(synthetic_folder, tmp_path):
    """A library of its own with 60 made-up works, `work-000000` and on."""
    with closing(Store(shutil.copytree(synthetic_folder, tmp_path / "library"))) as store:
        yield store


@pytest.fixture(autouse=True)
def _no_library_from_the_environment(monkeypatch):
    for name in ("EMILE_LIBRARY", "EMILE_NEO4J_URI"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def drawings():
    return sorted((ROOT / "examples" / "drawings").glob("*.png"))


@pytest.fixture(scope="session")
def read_folder(drawings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("read")
    with Library(folder) as library:
        library.ingest(*drawings, pixels_only=True)
    return folder


@pytest.fixture
def library(read_folder, tmp_path):
    """A library of its own in which the real models have read the example drawings, from pixels alone."""
    with Library(shutil.copytree(read_folder, tmp_path / "read")) as library:
        yield library


@pytest.fixture(scope="session")
def emile():
    """Runs the real command in a process of its own."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "emile", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stderr
        return done

    return run
