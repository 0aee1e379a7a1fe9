import getpass

import pytest

from emile import Library, Progress
from emile.ontology.errors import InputError, UsageError

WORK = "1939.1.218"


class Listener(Progress):
    def __init__(self):
        self.skipped = []

    def skip(self, error):
        self.skipped.append(str(error))


@pytest.fixture
def made_up(tmp_path, tiny, picture, table):
    picture(f"{WORK}.jpg", 1)
    with Library(tmp_path / "made up", progress=Listener()) as library:
        library.ingest(table("id;file", f"{WORK};{WORK}.jpg"), effort="fast", encoder=tiny)
        yield library


def claim(library, concept, artwork=WORK):
    rows = library.claims().query("artwork == @artwork and concept == @concept")
    return tuple(rows.iloc[0][["asserted", "source"]]) if len(rows) else None


def test_decisions_outrank_the_machine_and_undo_in_turn(made_up):
    before, review = made_up.claims(), made_up.review
    first = review.accept(WORK, "Sant'Agata", note="the dish").iloc[0]
    assert first[["concept", "verdict", "who", "note"]].tolist() == ["agatha", "accept", getpass.getuser(), "the dish"]
    assert claim(made_up, "agatha") == (True, "review")
    review.reject(WORK, "agatha", who="Ada")
    assert claim(made_up, "agatha") == (False, "review")
    assert review.undo()["who"].item() == "Ada" and claim(made_up, "agatha") == (True, "review")
    review.undo(int(first["number"]))
    assert made_up.claims().equals(before) and review.history(WORK)["undone"].notna().tolist() == [True, True]
    with pytest.raises(UsageError, match="no decision to undo"):
        review.undo()


@pytest.mark.parametrize(
    ("artwork", "concept", "cause"),
    [("nothing.jpg", "peter", "no artwork"), (WORK, "zzzz", "zzzz"), (WORK, "person", "is a person")],
)
def test_a_wrong_decision_is_refused(made_up, artwork, concept, cause):
    with pytest.raises(UsageError, match=cause):
        made_up.review.accept(artwork, concept)
    assert made_up.review.history().empty


def test_a_table_is_loaded_once_and_its_bad_rows_are_named(made_up, table):
    decisions = table(
        "File;Concept;Verdict;Who;When",
        f"{WORK}.jpg;peter;Reject;Ada;",
        f"{WORK}.jpg;Saint Peter;accept;Ada;3 May 2024",
        f"{WORK}.jpg;paul;;;",
        f"{WORK}.jpg;paul;perhaps;;",
        f"{WORK}.jpg;paul;no;;01/02/2024",
        "nothing.jpg;paul;no;;",
    )
    loaded = made_up.review.load(decisions)
    assert loaded[["concept", "verdict", "when"]].to_numpy().tolist() == [
        ["peter", "accept", "2024-05-03T00:00:00+00:00"]
    ]
    for message, cause in zip(
        made_up._progress.skipped, ["row 5: the verdict", "row 6: '01/02", "row 7: no"], strict=True
    ):
        assert cause in message
    assert made_up.review.load(decisions).empty
    with pytest.raises(InputError, match="no row has a `verdict`"):
        made_up.review.load(table("artwork;concept", f"{WORK};peter"))


def test_the_history_loads_back_without_what_was_undone(made_up, emile, tmp_path):
    where = "--format", "csv", "--library", made_up.folder
    emile("review", "add", WORK, "peter", "--who", "Ada", "--note", "keys, =two", *where)
    made_up.review.accept(WORK, "paul")
    made_up.review.undo()
    (saved := tmp_path / "history.csv").write_text(emile("review", "history", *where).stdout)
    kept = made_up.review.undo()
    columns = ["artwork", "concept", "verdict", "who", "when", "note"]
    assert made_up.review.load(saved)[columns].equals(kept[columns])


def test_decisions_survive_another_model_and_another_vocabulary(works, ingest, picture):
    path = picture("a.png", 1)
    works.ingest(path, effort="fast")
    works.review.accept(path, "agatha")
    assert ingest(path).pictures_read == 1
    (own := works.folder / "vocabulary").mkdir()
    (own / "figures.csv").write_text("id,label\ngenevieve,Saint Genevieve\n")
    works.review.accept(path, "genevieve")
    assert claim(works, "agatha", works._id(path)) == claim(works, "genevieve", works._id(path)) == (True, "review")
    (own / "figures.csv").rename(aside := works.folder / "figures.csv")
    assert (
        claim(works, "genevieve", works._id(path)) is None and "genevieve are kept" in works.check()["problem"].item()
    )
    aside.rename(own / "figures.csv")
    assert claim(works, "genevieve", works._id(path)) == (True, "review")
