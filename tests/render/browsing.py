"""A real browser, for the tests of the report and of the server's page."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

NARROW = 390
MARKUP = "</script><!--<script><img src=x onerror='window.ran=1'>"


@contextmanager
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def narrow_page(browser, address):
    """Fails on a script error, a request to anywhere else, markup that came alive, or a page that is too wide."""
    page, problems = browser.new_page(viewport={"width": NARROW, "height": 800}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith((address, "blob:")) or problems.append(request.url))
    page.goto(address)
    yield page
    assert not problems
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW
    page.close()
