import csv
import os
import shutil
from contextlib import closing

import httpx
import pytest
from axe_playwright_python.sync_playwright import Axe
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from benchmarks.classed import add_works, write_models
from benchmarks.explorer import serving
from benchmarks.synthetic import fill
from emile import Library
from emile.kg.artworks import get_entry, put_entry
from emile.shelf import Shelf

HOSTILE = '=1+1 </title><img src=x onerror="window.hacked=1"><script>window.hacked=1</script> & {{ 7*7 }}'
ODD_ID = "box 7/a?b#c%20é"
SERIOUS = {"serious", "critical"}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def hostile():
    """The id, and the title and artist, of a work with no picture."""
    return ODD_ID, HOSTILE


@pytest.fixture(scope="session")
def museum(read_folder, drawings, tmp_path_factory):
    """The example drawings as the real models read them, and some seventy made-up works whose files are lost.

    `drawing-4` has a title that counts as evidence, and `diptych` has two pictures.
    """
    folder = shutil.copytree(read_folder, tmp_path_factory.mktemp("museum") / "library")
    titles = ["Calvary", "A mother", "A visit", "Saint Peter", "Fruit"]
    rows = [
        [path.stem, path, title, "Émile Dürer", 1410 + 60 * n]
        for n, (path, title) in enumerate(zip(drawings, titles, strict=True))
    ]
    rows += [["diptych", path, "Two panels", "", ""] for path in drawings[:2]] + [[ODD_ID, "", HOSTILE, HOSTILE, ""]]
    with (catalogue := folder.parent / "catalogue.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "file", "title", "artist", "date"], *rows])
    with Library(folder) as library:
        library.ingest(catalogue, pixels_only=True)
        write_models(folder)
        with closing(Shelf(folder)) as shelf:
            with shelf.store.writing():
                put_entry(shelf.store, get_entry(shelf.store, "drawing-4")._replace(pixels_only=False))
            library.status()
            fill(shelf.store, shelf.knowledge, 64)
            add_works(shelf.store, shelf.knowledge)
            shelf.store.rows(
                "UPDATE artwork SET knowledge = '' WHERE NOT pixels_only"
            )  # their titles are yet to be read
        library.status()
    return folder


@pytest.fixture(scope="session")
def site(museum):
    """The address of `emile serve`."""
    with serving(museum) as (address, _):
        yield address


@pytest.fixture(scope="session")
def client(site):
    with httpx.Client(base_url=site, timeout=300, trust_env=False) as client:
        yield client


@pytest.fixture(scope="session")
def newcomer(drawings, tmp_path_factory):
    """Makes a picture that is like the fourth drawing, and in no library."""

    def newcomer(name, side):
        path = tmp_path_factory.mktemp("new") / name
        with Image.open(drawings[3]) as image:
            image.convert("RGB").resize((side * image.width // image.height, side)).save(path)
        return path

    return newcomer


@pytest.fixture(scope="package")  # Playwright's event loop must be gone before other packages' tests start theirs
def tab(site):
    """One for all tests, since opening one takes longer than most of them; and the faults seen in it."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed; CHROMIUM may name it")
    faults, own = [], ("http://127.0.0.1:", "data:", "blob:", "file:")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        page = browser.new_page(base_url=site, reduced_motion="reduce")
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield page, faults
        browser.close()


@pytest.fixture
def page(tab):
    """The test fails if a script does, if the security policy is broken, or if anything is asked of another host."""
    page, faults = tab
    faults.clear()
    page.context.clear_cookies()
    page.context.set_offline(False)
    page.set_viewport_size({"width": 1100, "height": 700})
    page.emulate_media(color_scheme="light")
    yield page
    assert faults == []


@pytest.fixture
def serious_faults(page):
    """Those that axe-core finds in the page as it is now."""

    def faults():
        found = Axe().run(page).response["violations"]
        return [(v["id"], v["nodes"][0]["html"][:200]) for v in found if v["impact"] in SERIOUS]

    return faults
