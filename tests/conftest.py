from pathlib import Path

import pytest
from hypothesis import settings

from emile.ontology.vocabulary import Vocabulary

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the labelled data in ../shared is not here")
    return folder


@pytest.fixture(scope="session")
def vocabulary():
    return Vocabulary.load()
