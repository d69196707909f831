import csv
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pipeline import Opinion, read_answers
from pipeline.render.pages import answer_html

MARKUP = "</script><!--<script><img src=x onerror='window.ran=1'>"
PROOF = {
    "statement": "Bob is cold.",
    "verified": True,
    "nodes": [0, 1, 2],
    "edges": [[0, 1], [1, 2], [2, 1]],
    "sentences": {"0": "Bob is icy.", "1": "Icy things are cold.", "2": MARKUP},
}
EDGES = [
    {"head": "ice", "relation": MARKUP, "tail": "solid", "backwards": False},
    {"head": MARKUP, "relation": "IsA", "tail": "solid", "backwards": True},
]
PATH = {"option": "B", "text": MARKUP, "formula": MARKUP, "weight": 0.5, "edges": EDGES}


@pytest.fixture(scope="module")
def folder(make, run, write_jsonl, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    logic = Opinion([0, 1], paths=[PATH], proof=PROOF)
    records = [make(f"Which floats in lake {n}?", key="B", id=f"q{n}", metadata={MARKUP: MARKUP}) for n in range(150)]
    records += [make(MARKUP, [MARKUP, "ice"], id="=odd", margin=5, logic=logic), make("哪个是答案？", key="B", id="zh")]
    earlier = [
        make(r["question"]["stem"], key=r["key"], id=r["id"], margin=-1 if r["id"] == "q7" else 1) for r in records
    ]
    paths = write_jsonl(folder / "new.jsonl", records), write_jsonl(folder / "old.jsonl", earlier)
    assert run("pipeline.report", *paths, "-o", folder / "report.html").stderr == ""
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, folder):
    page, problems = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or problems.append(request.url))
    page.goto((folder / "report.html").as_uri())
    yield page
    assert not problems
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.close()


def test_filter_open_and_see_the_proof_by_keyboard(page):
    page.get_by_role("button", name="disputed key").press("Enter")
    expect(page.get_by_role("status")).to_have_text("1 of 152 questions")
    for key in "Tab", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".proof h4")).to_have_text("Proof verified")
    expect(page.locator(".proof svg").get_by_text("Icy things are cold.")).to_be_visible()
    expect(page.locator(".stem")).to_have_text(MARKUP)
    expect(page.locator(".relation")).to_have_text([MARKUP, "IsA"])


def test_search_sort_and_page(page):
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#list > details")).to_have_count(152)
    page.get_by_label("Order").select_option("doubt")
    expect(page.locator(".id").first).to_have_text("=odd")
    page.get_by_label("Search").fill("哪个")
    page.locator("#list > details > summary").click()
    expect(page.locator("mark").nth(1)).to_have_text("是答案")


def test_what_was_fixed_can_be_exported(page):
    page.get_by_role("button", name="fixed").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as CSV").click()
    assert [row["id"] for row in csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())] == ["q7"]


def test_markup_stays_text_in_a_notebook(folder):
    shown = answer_html(list(read_answers(folder / "new.jsonl"))[-2])
    assert "&lt;/script&gt;" in shown
    assert "<img" not in shown and "<script" not in shown


def test_a_run_without_keys_or_extras_has_a_report(run, tmp_path, write_jsonl):
    bare = {
        "id": "q",
        "answer": None,
        "confidence": 0,
        "key": None,
        "probabilities": {"A": 0.5, "B": 0.5},
        "solvers": {},
    }
    path = write_jsonl(tmp_path / "bare.jsonl", [bare])
    assert "<h1>1 answers</h1>" in run("pipeline.report", path).stdout
    assert "is also an input" in run("pipeline.report", path, "-o", path).stderr
