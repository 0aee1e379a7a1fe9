"""Each page in real Chromium, as a visitor uses it."""

import csv
import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from emile import Library

PHONE = {"width": 360, "height": 740}
EVERY_PAGE = [
    "/?concept=halo", "/artworks/drawing-4?show=boxes", "/artworks/page", "/concepts?kind=symbol", "/concepts/peter",
    "/graph", "/review", "/query?starter=who_is_depicted", "/read", "/sketch", "/nowhere",
]  # fmt: skip


def opacity(locator):
    return locator.evaluate("element => getComputedStyle(element).opacity")


def tab_to(page, locator):
    element = locator.element_handle()
    for _ in range(60):
        page.keyboard.press("Tab")
        if element.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("the Tab key does not reach it")


@pytest.mark.parametrize("address", EVERY_PAGE)
def test_a_page_is_accessible_and_fits_a_phone(page, serious_faults, address):
    page.goto(address, wait_until="networkidle")
    assert serious_faults() == []
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_dark_colours_are_accessible_too(page, serious_faults):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    page.goto("/review?artwork=drawing-4")
    assert serious_faults() == []


def test_filters_narrow_the_collection_as_their_counts_say_and_have_addresses(page):
    page.goto("/")
    expect(page.locator(".card")).to_have_count(60)
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 2")
    for name in ("symbol", "figure", "century", "artist"):
        choice = page.locator(f"[data-filter={name}] a").first
        promised = int(choice.locator(".count").inner_text())
        with page.expect_navigation():
            choice.click()
        expect(page.locator(".card")).to_have_count(promised)
    page.goto(page.url)
    expect(page.locator(".chips .chosen")).to_have_count(4)
    page.locator(".chips .chosen").first.click()
    expect(page.locator(".chips .chosen")).to_have_count(3)


def test_from_the_search_box_to_a_lit_reason_by_keyboard(page):
    page.goto("/")
    tab_to(page, page.get_by_role("searchbox"))
    page.keyboard.type("durer st peter\n")
    expect(page.locator(".card")).to_have_count(1)
    tab_to(page, page.get_by_role("link", name="Skip to the works"))
    page.keyboard.press("Enter")
    tab_to(page, page.locator(".card a"))
    with page.expect_navigation():
        page.keyboard.press("Enter")
    tab_to(page, page.locator(".stage"))
    width = page.locator(".picture").bounding_box()["width"]
    page.keyboard.type("++")
    zoomed = page.locator(".picture").bounding_box()
    assert zoomed["width"] > 2 * width
    page.keyboard.press("ArrowDown")
    assert page.locator(".picture").bounding_box()["y"] < zoomed["y"]
    page.keyboard.press("0")
    tab_to(page, page.get_by_label("Show keys").first)
    expect(page.locator(".area.lit")).to_have_text("keys")


def test_pointing_at_a_reason_lights_its_box_where_the_claim_has_it(page, client):
    areas = client.get("/api/artworks/drawing-4").json()["plates"][0]["areas"]
    page.goto("/artworks/drawing-4")
    reason = page.locator("[data-concept=peter] .reasons li[data-lights]", has_text="shows").first
    box = next(area["box"] for area in areas if f'"{area["mark"]}"' in reason.get_attribute("data-lights"))
    assert {opacity(area) for area in page.locator(".area").all()} == {"0"}
    reason.hover()
    lit, picture = page.locator(".area.lit"), page.locator(".picture").bounding_box()
    assert opacity(lit) == "1"
    assert (lit.bounding_box()["x"] - picture["x"]) / picture["width"] == pytest.approx(box["x0"], abs=0.01)
    assert lit.bounding_box()["height"] / picture["height"] == pytest.approx(box["y1"] - box["y0"], abs=0.01)
    reason.click()
    page.mouse.move(0, 0)
    expect(lit).to_have_count(1)
    page.keyboard.press("Escape")
    expect(lit).to_have_count(0)
    page.locator("[data-concept=peter] .reasons li", has_text="whole picture").hover()
    assert opacity(page.locator(".heat[data-label='Saint Peter']")) == "1"


def test_layers_switch_on_and_are_kept_in_the_address(page):
    page.goto("/artworks/diptych")
    page.get_by_label("Picture", exact=True).select_option(index=1)
    shown = page.locator(".stage:visible")
    for name, drawn in (("Boxes", ".area.listed"), ("Heat map", ".heat"), ("Poses", ".skeleton")):
        layer = page.locator(f".stage {drawn}" if name == "Poses" else f".stage:visible {drawn}").first
        if name == "Poses" and not layer.count():  # the `pose` extra is not installed
            expect(page.get_by_role("button", name=name)).to_be_disabled()
            continue
        assert opacity(layer) == "0"
        page.get_by_role("button", name=name).click()
        assert opacity(layer) == "1"
    source = shown.locator(".picture").get_attribute("src")
    page.goto(page.url)
    expect(page.get_by_role("button", name="Heat map")).to_have_attribute("aria-pressed", "true")
    expect(shown.locator(".picture")).to_have_attribute("src", source)


def test_the_reading_tells_sure_from_guessed_and_catalogue_from_machine(page):
    page.goto("/artworks/drawing-4")
    peter = page.locator(".finding[data-concept=peter]")
    expect(peter).to_contain_text(re.compile("Sure.*Named in the catalogue.*from the picture alone", re.S))
    expect(peter).to_have_css("border-left-style", "solid")
    expect(page.locator(".runner-up").first).to_contain_text("Saint Peter comes before")
    expect(page.locator(".pairs img").first).to_be_visible()
    page.goto("/review")
    page.locator(".byline a").click()
    expect(page.locator(".finding.guess.machine").first).to_have_css("border-left-style", "dashed")


def test_facets_parts_and_cut_out_figures_are_shown(page):
    page.goto("/artworks/view")
    expect(page.locator("[data-concept='place.old_bridge']")).to_contain_text("Sure")
    expect(page.locator("[data-concept='sort.landscape']")).to_contain_text("Perhaps")
    expect(page.locator(".lost")).to_contain_text("view.png has moved")
    page.goto("/artworks/page")
    page.locator(".signs li", has_text="Figure 3, fragment").hover()
    expect(page.locator(".area.lit")).to_have_text("3")
    page.goto("/artworks/sketch?show=boxes")
    assert [opacity(outline) for outline in page.locator(".outline").all()] == ["1"] * 3
    page.goto("/")
    page.locator("[data-filter=place] a").click()
    expect(page.locator(".card")).to_have_text(re.compile("view.png"))


def test_a_title_stays_text_everywhere(page, hostile):
    id_, title = hostile
    query = quote("MATCH (a:Artwork) WHERE a.id STARTS WITH 'box' RETURN a, a.title")
    for address in (f"/?q={quote(title)}", f"/?artist={quote(title)}", f"/query?language=cypher&query={query}"):
        page.goto(address)
        expect(page.locator("main .name")).to_have_text(title)
        assert page.locator("main script, img[src=x]").count() == 0
    page.locator("td .work").click()
    expect(page.locator("h1")).to_have_text(title)
    expect(page.locator(".stage")).to_have_text("This work has no picture.")
    assert page.title() == f"{title} · Emile"
    page.get_by_role("link", name="See it in the graph").click()
    expect(page.locator(".node")).to_have_text(title)
    assert quote(id_[-8:], safe="") in page.url and page.evaluate("window.hacked") is None


def test_a_symbol_has_its_meanings_crops_and_chart(page):
    page.goto("/concepts?kind=symbol")
    page.get_by_role("link", name=re.compile("^Halo")).click()
    expect(page.get_by_role("heading", name="What it means")).to_be_visible()
    expect(page.locator("a[href^='http://iconclass.org/']")).to_have_count(1)
    page.locator("#wall").scroll_into_view_if_needed()
    page.wait_for_function("() => [...document.querySelectorAll('#wall img')].some(image => image.naturalWidth)")
    bar = page.locator(".chart a").first
    count = int(bar.locator("b").inner_text())
    bar.click()
    expect(page.locator(".card")).to_have_count(count)


def test_the_graph_grows_and_no_node_covers_another(page):
    page.goto("/graph?artwork=drawing-2")
    nodes, status = page.locator(".node"), page.get_by_role("status")
    expect(status).to_contain_text("Works")
    first = nodes.count()
    for kind in ("symbol", "artwork", "artwork", "symbol", "artwork"):
        page.locator(f".node.{kind}:not(.grown)").last.press("Enter")
        expect(status).not_to_contain_text("Looking")
        boxes = nodes.evaluate_all("nodes => nodes.map(node => node.getBoundingClientRect().toJSON())")
        assert len(boxes) <= 52
        assert not [
            (a, b) for n, a in enumerate(boxes) for b in boxes[:n]
            if a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]
        ]  # fmt: skip
    labels = sorted(nodes.all_inner_texts())
    assert len(labels) > first
    page.goto(page.url)
    expect(status).not_to_have_text(re.compile("^(Looking.*)?$"))
    assert sorted(nodes.all_inner_texts()) == labels


def test_review_by_keyboard_with_undo(page, client):
    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    before = client.get("/api/review").json()
    first = before["questions"][0]
    page.goto("/review")
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_label("A note").press_sequentially("as usual\n")  # these keys decide nothing
    page.keyboard.press("Escape")
    press("a")
    expect(page.locator(".decided")).to_contain_text(f"Accepted {first['concept']['label']}")
    asked = page.locator("h1").inner_text()
    press("s")
    press("b")
    expect(page.locator("h1")).to_have_text(asked)
    press("r")
    page.goto(first["work"]["url"])
    accepted = page.locator(f".finding.review[data-concept={first['concept']['id']}]")
    expect(accepted).to_contain_text(re.compile("Accepted by Zoë.*as usual", re.S))
    page.goto("/review")
    press("u")
    press("u")
    expect(page.locator(".decided")).to_have_count(0)
    assert client.get("/api/review").json() == before


def test_a_question_is_edited_run_and_downloaded(page):
    page.goto("/query?language=cypher")
    page.get_by_role("link", name="appear with a concept").click()
    page.get_by_label("$concept").fill("Saint Peter")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("link", name="halo", exact=True)).to_be_visible()
    editor = page.get_by_label("The query")
    editor.fill("MATCH (a:Artwork {id: $id}) RETURN a.id, '=1+1' AS formula, 2 AS two")
    page.get_by_label("$id").fill("drawing-3")
    page.get_by_role("button", name="Run").click()
    expect(page.locator("td .work")).to_contain_text("A visit")
    page.wait_for_function("() => document.querySelector('td img').naturalWidth")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert list(csv.reader(download.value.path().read_text().splitlines()))[1] == ["drawing-3", "'=1+1", "2"]
    editor.fill("MATCH (a) DETACH DELETE a")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("refused")


def test_a_dropped_picture_is_read_and_then_added(page, client, serious_faults, newcomer, museum):
    held = client.get("/api/artworks").json()["held"]
    page.goto("/read")
    page.locator("[type=file]").set_input_files({"name": "notes.png", "mimeType": "image/png", "buffer": b"notes"})
    expect(page.get_by_role("alert")).to_contain_text("notes.png: not a picture")
    page.evaluate(
        """bytes => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], "holiday.jpg"));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
        }""",
        list(newcomer("holiday.jpg", 1800).read_bytes()),
    )
    page.locator("[data-concept=halo]").hover()
    expect(page.locator(".area.lit")).to_have_text("halo")
    expect(page.locator(".card").first).to_contain_text("Saint Peter")
    assert serious_faults() == [] and client.get("/api/artworks").json()["held"] == held
    page.get_by_text("Add it to the collection").click()
    page.get_by_label("Title").fill("San Pietro")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("h1")).to_have_text("San Pietro")
    expect(page.locator("[data-concept=peter]")).to_contain_text("Named in the catalogue")
    expect(page.locator(".picture")).to_have_js_property("naturalHeight", 1600)
    page.wait_for_load_state()
    for _ in range(2):
        page.locator(".stage").dblclick()
    expect(page.locator(".picture")).to_have_js_property("naturalHeight", 1800)
    with Library(museum) as library:
        library.remove("holiday.jpg")


def test_the_drawing_pad_searches_and_its_strokes_have_an_address(page):
    page.goto("/sketch")
    pad = page.locator("canvas").bounding_box()
    for stroke in (((0.5, 0.1), (0.5, 0.9)), ((0.2, 0.3), (0.8, 0.3))):
        for number, (x, y) in enumerate(stroke):
            page.mouse.move(pad["x"] + x * pad["width"], pad["y"] + y * pad["height"], steps=4)
            (page.mouse.up if number else page.mouse.down)()
    expect(page.locator(".card .fit").first).to_be_visible()
    assert page.url.count("-") == 1
    page.reload()
    expect(page.locator(".card").first).to_be_visible()
    page.get_by_role("button", name="Clear").click()
    expect(page.locator(".card")).to_have_count(0)
