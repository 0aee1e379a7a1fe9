import pandas as pd

from emile import Library

FILES = [f"drawing-{number}.png" for number in range(1, 6)]


def answers(library, files):
    tables = [library.search("halo", confidence=0.1)]
    for file in files:
        tables += [library.show(file).terms, library.related(file), library.related(file, by="figure")]
    return tables


def test_an_open_library_answers_as_a_fresh_one_after_each_change_by_another(library, drawings):
    with Library(library.folder) as other:
        edits = [
            (lambda: other.review.accept(FILES[2], "crucifixion"), FILES[:2]),
            (lambda: other.review.reject(FILES[0], "virgin_mary"), FILES[:3]),
            (lambda: other.remove(FILES[1]), FILES[:1]),
            (lambda: other.ingest(drawings[0].parent.with_suffix(".csv")), FILES[:2]),
        ]
        answers(library, FILES[:2])
        for edit, files in edits:
            edit()
            with Library(library.folder) as fresh:
                for kept, anew in zip(answers(library, files), answers(fresh, files), strict=True):
                    pd.testing.assert_frame_equal(kept, anew)
    assert not (library.folder / "index" / "cypher").exists()
