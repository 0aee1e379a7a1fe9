import re

import pytest
from playwright.sync_api import expect

from emile import Library
from emile.ontology.errors import UsageError


def test_a_report_needs_nothing_else(emile, museum, hostile, page, serious_faults, tmp_path):
    file, title = tmp_path / "class.html", hostile[1]
    chosen = "drawing-4.png", "drawing-3", hostile[0], "sitter", "drawing-4"
    said = emile("report", *chosen, "--title", title, "--output", file, "--library", museum).stderr
    assert "sitter.png has moved" in said
    assert not re.search(r'(?:src|href)="(?!data:|#)|url\("(?!data:)', file.read_text("utf-8").replace("src=x", ""))
    page.context.set_offline(True)
    page.goto(file.as_uri())
    expect(page.locator("h1")).to_have_text(title)
    expect(page.locator(".title")).to_have_text(["Saint Peter", "A visit", title, "sitter.png"])
    expect(page.locator(".ruled", has_text="Halo").locator("img")).to_have_count(2)
    assert page.locator(".picture").first.evaluate("image => image.naturalWidth") > 300
    page.locator("#work-2 [data-concept=halo]").hover()
    expect(page.locator(".area.lit")).to_have_text("halo")
    assert page.locator("#work-2 .area.lit").count() == 1 and serious_faults() == []


def test_a_page_of_the_collection_saves_as_a_report(client):
    answer = client.get("/report", params={"artist": "Émile Dürer", "century": 15})
    assert "attachment" in answer.headers["content-disposition"] and answer.text.count('class="chapter"') == 2


def test_a_wrong_call_leaves_the_file_as_it_was(museum, tmp_path):
    (file := tmp_path / "class.html").write_text("mine")
    with Library(museum) as library:
        for chosen, words in (((), "from 1 to 500"), (("drawing-1", "none"), "no artwork")):
            with pytest.raises(UsageError, match=words):
                library.report(file, *chosen)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
