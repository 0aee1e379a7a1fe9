import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.loaders import corpus
from emile.loaders.corpus import PASSAGE_CHARACTERS, read_passages, split_passages

PAGE = "St. Thérèse’s _roses_{12} lie[3]\non the altar.\n\nA second paragraph.\n"
CLEAN = ["St. Thérèse’s roses lie on the altar.", "A second paragraph."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    (tmp_path / "A.TXT").write_text(PAGE, encoding, newline=newline)
    assert [passage.text for passage in read_passages([tmp_path], pytest.fail)] == CLEAN


def test_a_folder_gives_each_text_once_in_order(tmp_path):
    for name in ("b.txt", "a/z.md", ".git/c.txt", "table.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    passages = read_passages([tmp_path, tmp_path / "b.txt"], pytest.fail)
    assert [passage.text for passage in passages] == ["a/z.md", "b.txt"]


def test_bad_files_are_named_and_the_rest_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_FILE_BYTES", 100)
    files = {"blank.txt": b" \n", "book.pdf": b"%PDF-1.4 words", "huge.txt": b"a" * 101, "good.txt": b"words"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "folder").mkdir()
    errors = []
    paths = [tmp_path / name for name in ("missing.txt", "folder", *files)]
    assert [passage.text for passage in read_passages(paths, errors.append)] == ["words"]
    causes = ["No such file", "holds no file", "is empty", "not plain text", "over the limit"]
    for error, path, cause in zip(errors, paths[:-1], causes, strict=True):
        assert error.source == str(path)
        assert cause in error.cause


def test_a_long_paragraph_is_cut_between_sentences():
    passages = list(split_passages("Here stands St. Peter with his keys. " * 100))
    assert len(passages) > 1
    assert all(passage.endswith("keys.") for passage in passages)


@given(st.text("abc .\n", max_size=40), st.integers(1, 200))
def test_splitting_loses_no_letter(text, times):
    passages = list(split_passages(text * times))
    assert all(0 < len(passage) <= PASSAGE_CHARACTERS for passage in passages)
    assert "".join(passages).replace(" ", "") == "".join((text * times).split())
