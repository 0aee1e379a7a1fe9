import pytest
from hypothesis import given
from hypothesis import strategies as st

from emile.loaders.dates import year_range

KNOWN = {
    (1480, 1480): [
        *("1480", "c. 1480", "c.1480", "c1480", "ca 1480", "circa 1480", "?c.1480", "1480 (?)", "[1480]", "um 1480"),
        *("1480-05-03", "1480-05", "3/5/1480", "03.05.1480", "3 May 1480", "May 3, 1480", "March 1480", "1480.0"),
        *("1480-05-03T00:00:00Z", "1480, printed 1981", "ca. 1480 (made)", "AD 1480", "published 1480", "3-May-1480"),
    ],
    (1475, 1480): ["1475-80", "1475–1480", "1475/80", "c. 1475 - c. 1480", "between 1475 and 1480", "1475 to 1480"],
    (1425, 1432): ["ca. 1425–32", "1425-01-01/1432-12-31"],
    (1847, 1848): ["?1847–8, exhibited 1848", "1847 or 1848"],
    (1498, 1502): ["1498–02", "1498-1502"],
    (1400, 1499): [
        *("15th century", "15th c.", "15th-century", "Fifteenth Century", "XVe siècle", "15e eeuw", "15. Jh."),
        *("XV secolo", "siglo XV", "1400s", "15ème siècle"),
    ],
    (1400, 1599): ["15th-16th century", "15th century-16th century", "15th or 16th c."],
    (1500, 1533): ["early 16th c.", "début du XVIe siècle", "Anfang 16. Jahrhundert", "early-16th century"],
    (1533, 1566): ["mid-16th century", "middle of the 16th century"],
    (1466, 1533): ["late 15th–early 16th century"],
    (1450, 1499): ["second half of the 15th century", "2. Hälfte 15. Jh."],
    (1875, 1899): ["fourth quarter 19th century"],
    (1480, 1489): ["1480s", "ca. 1480's", "1480er Jahre"],
    (1486, 1489): ["late 1480s"],
    (1480, 1499): ["1480s-90s"],
    (None, 1500): ["before 1500", "by 1500", "exhibited 1500", "avant 1500", "1500 or earlier"],
    (1500, None): ["after 1500", "after c. 1500", "1500 or later"],
    (-200, -200): ["200 BC", "c. 200 B.C.", "200 BCE", "200 v. Chr.", "-200"],
    (-520, -10): ["520-10 BC"],
    (-50, 50): ["50 BC–AD 50"],
    (-199, -100): ["2nd century BC"],
    (79, 79): ["79 AD"],
}
UNKNOWN = [
    *("", "n.d.", "undated", "date not known", "Renaissance", "15", "45123", "9999", "0000", "1500-1400", "1480-45"),
    *("AH 950", "950 H", "inv. 1890", "1939.1.218", "120 x 80 cm", "copy after a work of 1480", "3/5/80", "century"),
]


@pytest.mark.parametrize(("text", "years"), [(text, years) for years, texts in KNOWN.items() for text in texts])
def test_written_dates(text, years):
    assert year_range(text) == years


@pytest.mark.parametrize("text", UNKNOWN)
def test_no_guess(text):
    assert year_range(text) == (None, None)


@given(st.integers(1000, 2000), st.integers(1, 15), st.sampled_from(["", "c. ", "ca. "]), st.sampled_from("-–/"))
def test_a_shortened_range_equals_the_full_one(first, length, about, dash):
    last = first + length
    assert year_range(f"{about}{first}{dash}{last % 100:02}") == year_range(f"{first}{dash}{last}") == (first, last)


@given(
    st.lists(st.sampled_from(["1480", "80", "s", " ", "-", "BC", "c.", "late ", "5th", "²", "٣", "after "])) | st.text()
)
def test_any_text_gives_an_ordered_range(parts):
    first, last = year_range("".join(parts))
    assert first is None or last is None or first <= last
