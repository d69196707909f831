import csv
import random
import string

import pypdfium2
import pytest
from playwright.sync_api import expect

from pipeline import report_html
from pipeline.render.pages import answer_html
from tests.analysis.records import judged, passage, unjudged
from tests.render.browsing import MARKUP, chromium, narrow_page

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
PATH = {"option": "B", "text": MARKUP, "edges": EDGES}
ODD = judged(MARKUP, [MARKUP, "ice"], "A", id="=odd", paths=[PATH] * 12, proof=PROOF, metadata={MARKUP: MARKUP})
STEMS = {
    3: "Who founded McDonald’s?",
    4: "What is the pH of rain?",
    5: "哪个是答案？",
    6: "Which café floats? " * 12,
    7: "Is C++ (or 10³) a word?",
}


def bank():
    """400 questions in 80 chapters. Every 20th key is wrong, and so is the last."""
    stems = [STEMS.get(n, f"Which phase floats in graph {n}?") for n in range(399)]
    records = [
        judged(stem, key="B" if n % 20 else "A", id=f"q{n}", metadata={"chapter": f"Chapter {n // 5 + 1}", "note": n})
        for n, stem in enumerate(stems)
    ]
    return [*records, ODD]


@pytest.fixture(scope="module")
def report(run, write_jsonl, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    earlier = [
        unjudged(r["question"]["stem"], key=r["key"], id=r["id"], margin=-1 if r["id"] == "q7" else 1) for r in bank()
    ]
    paths = write_jsonl(folder / "Midterm 2.jsonl", bank()), write_jsonl(folder / "old.jsonl", earlier)
    assert run("pipeline.report", *paths, "-o", folder / "report.html").stderr == ""
    return folder / "report.html"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, report):
    with narrow_page(browser, report.as_uri()) as page:
        yield page


def exported(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export as CSV").click()
    return [row["id"] for row in csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())]


def test_it_opens_on_what_to_fix_and_nothing_is_cut_off(page):
    expect(page.locator("h1")).to_have_text("Midterm 2")
    expect(page.get_by_text("Accuracy by solver")).to_be_hidden()
    reason = page.locator(".reason").first
    expect(reason).to_have_text("The text supports B (ice), but the key is A (iron).")
    expect(reason).to_be_in_viewport()
    expect(page.locator(".quote").first).to_have_text("“ice floats.” book.pdf › Water › Ice, page 74")
    page.get_by_text("Which café floats?").click()
    expect(page.locator(".chance")).to_have_text(["0%", "100%"])
    is_cut = "e => e.scrollWidth > e.clientWidth + 1 || e.getBoundingClientRect().right > innerWidth"
    assert not page.locator(".stem, .option, .chance").evaluate_all(f"all => all.some({is_cut})")
    assert (
        page.locator("#list summary").first.evaluate("e => getComputedStyle(e, '::before').borderRightWidth") == "2px"
    )


def test_the_filter_and_the_open_question_survive_reload_back_and_forward(page):
    page.get_by_role("button", name="Key disputed").click()
    page.get_by_text("graph 40?").click()
    expect(page.locator("mark")).to_have_text("ice floats.")
    for move in page.reload, lambda: (page.goto(page.url.replace("#", "?elsewhere#x")), page.go_back()):
        move()
        expect(page.get_by_label("Show")).to_have_value("key disputed")
        expect(page.get_by_role("status")).to_have_text("21 of 400 questions")
        expect(page.locator("#list > [open] .id")).to_have_text("q40")
    page.go_back()
    expect(page.get_by_label("Show")).to_have_value("")
    assert len(exported(page)) == 400
    page.go_forward()
    expect(page.get_by_label("Show")).to_have_value("key disputed")
    assert len(exported(page)) == 21


def test_a_link_opens_a_question_far_down_the_list(page):
    page.get_by_label("Search").fill("q333")
    page.locator("#list summary").click()
    link = page.get_by_role("link", name="Link to this question").evaluate("link => link.href")
    page.goto(link.replace("#", "?anew#"))
    expect(page.locator("#list > [open] .id")).to_have_text("q333")
    expect(page.locator("#list > [open] .options")).to_be_in_viewport()


def test_eighty_chapters_can_be_filtered_and_are_broken_down(page):
    page.get_by_label("Chapter").select_option(label="Chapter 70 (5)")
    expect(page.locator(".id")).to_have_text([f"q{n}" for n in range(345, 350)])
    page.get_by_role("button", name="Statistics").click()
    chapters = page.locator(".card", has_text="Accuracy by chapter").locator("td:first-child")
    expect(chapters).to_have_text([f"Chapter {n}" for n in range(1, 81)])
    expect(page.get_by_text("not broken down by them: note")).to_be_visible()


def test_search_finds_words_as_people_type_them(page):
    for search, found in {
        "McDonald's": "q3",
        "pH": "q4",
        "答案": "q5",
        "CAFE": "q6",
        "c++ (or": "q7",
        "found": "q3",
    }.items():
        page.get_by_label("Search").fill(search)
        expect(page.locator(".id")).to_have_text([found])


def test_more_rows_and_another_order(page):
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#list > details")).to_have_count(200)
    page.get_by_label("Order").select_option("file")
    expect(page.locator(".id").nth(1)).to_have_text("q1")


def test_a_verified_proof_by_keyboard_and_on_one_printed_page(page):
    page.get_by_label("Show").select_option("has a verified proof")
    page.get_by_role("button", name="Export as CSV").focus()
    for key in "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".proof h4")).to_have_text("Proof verified")
    expect(page.locator(".proof svg").get_by_text("Icy things are cold.")).to_be_visible()
    expect(page.locator(".stem")).to_have_text(MARKUP)
    assert len(pypdfium2.PdfDocument(page.pdf())) == 1
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator(".relation").first).to_be_visible()
    expect(page.locator(".relation")).to_have_text([MARKUP, "IsA"] * 12)
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("Solvers' scores")


def test_what_was_fixed_since_the_other_run_can_be_exported(page):
    page.get_by_role("button", name="Statistics").click()
    page.get_by_role("button", name="fixed").click()
    assert exported(page) == ["q7"]


def test_a_run_without_keys_or_verdicts_has_a_report(browser, run, tmp_path, write_jsonl):
    bare = {
        "id": "q",
        "answer": None,
        "confidence": 0,
        "key": None,
        "probabilities": {"A": 0.5, "B": 0.5},
        "solvers": {},
    }
    path = write_jsonl(tmp_path / "bare.jsonl", [bare, unjudged("哪个是答案？", key=None)])
    assert run("pipeline.report", path, "-o", tmp_path / "report.html").stderr == ""
    with narrow_page(browser, (tmp_path / "report.html").as_uri()) as page:
        expect(page.get_by_text("The bank has no keys.")).to_be_visible()
        expect(page.locator(".about")).to_have_text(["q@1not covered", "q@2answer B"])
        page.get_by_text("哪个是答案？").click()
        expect(page.locator("mark").nth(1)).to_have_text("是答案")


def test_a_report_replaces_only_a_report(run, report, tmp_path, write_jsonl):
    path = write_jsonl(tmp_path / "answers.jsonl", [judged()])
    (earlier := tmp_path / "earlier.html").write_bytes(report.read_bytes())
    (notes := tmp_path / "notes.html").write_text("<!doctype html><p>My notes")
    assert run("pipeline.report", path, "-o", earlier).returncode == 0
    assert "another kind" in run("pipeline.report", path, "-o", notes).stderr
    assert "is also an input" in run("pipeline.report", path, "-o", path).stderr


def test_markup_stays_text_in_a_notebook():
    shown = answer_html(ODD)
    assert "&lt;/script&gt;" in shown
    assert "<img" not in shown and "<script" not in shown


def test_an_answer_takes_under_its_share_of_15_megabytes_for_3548():
    generator = random.Random(0)
    words = ["".join(generator.choices(string.ascii_lowercase, k=5)) for _ in range(1500)]

    def text(length):
        return " ".join(generator.choices(words, k=length))

    records = [
        judged(text(20), [text(4) for _ in "ABCD"], passages=[passage(text(100)) for _ in range(6)], paths=[PATH] * 12)
        for _ in range(200)
    ]
    assert len(report_html(records).encode()) / len(records) < 15e6 / 3548
