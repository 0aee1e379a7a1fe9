import os
import shutil

import pytest

from emile.ontology.errors import InputError, UsageError
from emile.ontology.reasoner import check
from emile.ontology.triples import iri, link, term
from emile.ontology.vocabulary import Vocabulary


@pytest.fixture
def java():
    if not shutil.which("java"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("HermiT needs Java, and there is none on the PATH")


def test_the_schema_and_the_vocabulary_are_consistent(java, vocabulary):
    assert check(vocabulary) is None


def test_a_scene_as_a_saints_attribute_is_a_contradiction(java, vocabulary):
    planted = link(iri(vocabulary["peter"].iri), "has_attribute", iri(vocabulary["annunciation"].iri))
    with pytest.raises(InputError, match="contradicts the schema"):
        check(vocabulary, [planted])


def test_a_class_that_can_have_no_member_is_named(java):
    with pytest.raises(InputError, match="nothing can be a urn:emile:schema:Claim"):
        check(Vocabulary([]), [link(term("Claim"), "rdfs:subClassOf", term("Decision"))])


def test_without_java_the_error_says_what_to_install(vocabulary, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="install Java"):
        check(vocabulary)
