import io
import re

import pytest

from emile import Library
from emile.kg.exports import FORMATS
from emile.ontology.errors import UsageError
from emile.ontology.values import Kind

CHRISTIAN = re.compile(r"christian|virgin|jesus|\bsaint|annunciation|\blily|jerome|\bangel\b", re.IGNORECASE)


@pytest.fixture(scope="module")
def codex(drawings, tmp_path_factory):
    """Christian pictures, so that anything Christian that is wired in has every reason to show."""
    folder = tmp_path_factory.mktemp("codex")
    (folder / "pages.csv").write_text(
        f"id,file,title,subject\none,{drawings[0]},Marriage of Lord 8 Deer,mat\ntwo,{drawings[2]},Lord 8 Deer,mat\n"
    )
    with Library(folder / "library", pack="Mixtec") as library:
        assert not library.ingest(folder / "pages.csv").skipped
    with Library(folder / "library") as library:
        yield library


def test_only_the_catalogue_asserts_what_an_uncalibrated_pack_names(codex):
    claims = codex.claims().query("asserted == True and kind != 'person'")
    assert set(claims["concept"]) == {"lord_8_deer", "marriage", "mat"}
    assert set(claims["source"]) == {"catalogue"}


def test_no_answer_mentions_anything_christian(codex):
    answers = [codex.related("one", by=by) for by in ("symbols", "figure", "scene", "pose", "look")]
    answers += [codex.concept("skirt"), codex.questions(), codex.path("one", "two"), codex.status(), codex.check()]
    answers += [codex.cypher("MATCH (c:Concept) RETURN c.id, c.label"), codex.ask("figure_counts")]
    assert not CHRISTIAN.findall("".join(answer.to_csv() for answer in answers))
    assert set(codex.search("Eight Deer")["artwork"]) == {"one", "two"}
    assert len(codex.sparql("SELECT ?work { ?work emile:depicts mixtec:lord_8_deer }")) == 2
    assert codex.show("one").artwork.id == "one"
    with pytest.raises(UsageError, match="no concept is called 'lily'"):
        codex.concept("lily")


@pytest.mark.parametrize("format", FORMATS)
def test_no_export_mentions_anything_christian(codex, format):
    codex.export(format, out := io.BytesIO())
    assert out.getvalue()
    assert not CHRISTIAN.findall(out.getvalue().decode())


def test_an_export_brings_its_pack_into_a_new_library(codex, tmp_path):
    codex.export("turtle", tmp_path / "codex.ttl")
    with Library(tmp_path / "copy") as copy:
        copy.import_rdf(tmp_path / "codex.ttl")
        assert copy.vocabulary.base == "mixtec"
        assert copy.claims().equals(codex.claims())


def test_a_library_on_another_pack_is_refused_and_left_alone(codex, store, drawings):
    for folder, wanted, has in ((codex.folder, "christian", "mixtec"), (store.folder, "mixtec", "christian")):
        with Library(folder, pack=wanted) as library, pytest.raises(UsageError, match=f"stands on the pack {has}"):
            library.ingest(drawings[0])
    assert not (store.folder / "vocabulary").exists()


def test_a_wrong_call_makes_no_library(tmp_path):
    with Library(tmp_path / "new", pack="mixtec") as library:
        assert library.concept("quechquemitl")["relation"][0] == "is_symbol"
        with pytest.raises(UsageError):
            library.ingest(tmp_path / "missing.jpg")
    assert not (tmp_path / "new").exists()


def test_a_library_on_no_pack_starts_empty_and_takes_the_users_tables(drawings, tmp_path):
    with Library(tmp_path, pack="none") as library:
        assert not library.ingest(drawings[0], drawings[3]).skipped
        assert set(library.claims()["kind"]) <= {Kind.PERSON}
        assert library.show(drawings[0]).artwork.id
        assert library.related(drawings[0]).empty
        (tmp_path / "vocabulary" / "figures.csv").write_text("id,label\nwoman,a painted figure of a woman\n")
        (tmp_path / "vocabulary" / "pack.toml").write_text('extends = "none"\n[prompts]\nsubject = ["{label}"]')
        found = library.claims().query("kind == 'figure'")
        assert (set(found["concept"]), set(found["asserted"])) == ({"woman"}, {False})
