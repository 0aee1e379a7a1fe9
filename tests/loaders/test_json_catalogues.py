import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

WORKS = [{"id": "01", "title": "Pietà", "image": "a.jpg"}, {"id": 2}]
LINES = "\n".join(json.dumps(work, ensure_ascii=False) for work in WORKS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", WORKS),
        ("a.json", {"title": "Export", "date": "2020", "items": WORKS}),
        ("a.json", {"response": {"docs": WORKS}}),
        ("a.json", LINES),
        ("a.jsonl", LINES),
        ("a.jsonl", json.dumps(WORKS, indent=1)),
        ("a.jsonl", LINES.encode("utf-16")),
        ("a.ndjson", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
    ],
)
def test_records_are_found_in_any_wrapping(loaded, write, name, content):
    records, errors = loaded(write(name, content))
    assert [(r.artwork.id, r.artwork.title, len(r.pictures)) for r in records] == [("01", "Pietà", 1), ("2", "", 0)]
    assert errors == []


def test_nested_values(loaded, write):
    text = """{"acno": 1939.10, "title": "A\\ud800", "creators": [{"id": 1, "name": "B"}, "C"], "date": null,
        "images": [{"id": 3, "url": "a.jpg"}, "b.jpg"], "size": {"cm": [1, 2]},
        "subjects": {"name": "all", "children": [{"name": "things", "children": [{"id": 4, "name": "lily"}]}]}}"""
    (record,), _ = loaded(write("a.json", text))
    work = record.artwork
    assert (work.id, work.title, work.artist, work.subjects) == ("1939.10", "A?", "B; C", ("lily",))
    assert (work.fields, [p.name for p in record.pictures]) == ({"size": '{"cm": [1, 2]}'}, ["a.jpg", "b.jpg"])


def test_a_bad_line_costs_only_itself(loaded, write):
    records, errors = loaded(write("a.jsonl", '{"title": \n{"title": "A"}\n7\n{"title": "B"}\n'))
    assert [record.artwork.title for record in records] == ["A", "B"]
    assert [error.partition(", ")[2][:22] for error in errors] == ["line 1: not valid JSON", "line 3: not the record"]


def test_an_item_that_is_no_record_is_reported(loaded, write):
    records, (error,) = loaded(write("a.json", [{"title": "A"}, {"colour": "red"}]))
    assert len(records) == 1 and "record 2: not the record of an artwork" in error


def test_linked_art(loaded, write):
    def kind(number):
        return {"classified_as": [{"id": f"http://vocab.getty.edu/aat/{number}"}]}

    copies = [{"format": "image/jpeg", "access_point": [{"id": f"https://example.org/{n}.jpg"}]} for n in "ab"]
    work = {
        "type": "HumanMadeObject",
        "identified_by": [
            {"type": "Name", "content": "Other"},
            {"type": "Name", "content": "Annunciation", **kind(300404670)},
            {"type": "Identifier", "content": "007", **kind(300312355)},
        ],
        "produced_by": {
            "timespan": {"begin_of_the_begin": "1430-01-01T00:00:00Z", "end_of_the_end": "1432-12-31T23:59:59Z"},
            "part": [{"carried_out_by": [{"_label": "Jan"}]}, {"carried_out_by": [{"_label": "Hubert"}]}],
        },
        "current_owner": [{"_label": "Museum"}],
        "shows": [{"about": [{"id": "https://iconclass.org/11H%28JEROME%29"}], "represents": [{"_label": "Mary"}]}],
        "representation": [{"id": "https://example.org/visual", "digitally_shown_by": copies}],
    }
    (record,), _ = loaded(write("a.json", work))
    found = record.artwork
    assert (found.id, found.title, found.artist) == ("Museum/007", "Annunciation", "Jan; Hubert")
    assert (found.earliest, found.latest, found.subjects) == (1430, 1432, ("Mary", "11H(JEROME)"))
    assert [picture.location for picture in record.pictures] == ["https://example.org/a.jpg"]


KEYS = """id type title image items body metadata label value service width target selector sequences canvases images
    resource identified_by produced_by timespan representation shows children"""
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 1.5, "", "a", "Canvas", "Choice", "SpecificResource", "Image", "a\0", "//["]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["sc:Manifest", "sc:Canvas", "sc:Collection", "HumanMadeObject", ""]), VALUES)
def test_any_document_gives_a_record_or_a_message(loaded, write, type_, value):
    records, errors = loaded(write("a.json", {"@type": type_} | {key: value for key in KEYS.split() if key != "type"}))
    assert records or errors
