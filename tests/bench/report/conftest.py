import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a folder's page. The test fails on any console message or request beyond files."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(10_000)
    for event in "console", "pageerror", "dialog":
        page.on(event, lambda fault: faults.append(str(fault)))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))

    def open_page(folder, query=""):
        page.goto((folder / "index.html").as_uri() + query)
        return page

    yield open_page
    page.close()
    assert not faults
