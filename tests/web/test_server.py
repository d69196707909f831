"""The real command with a small reader: over HTTP, and in a browser."""

import io
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from playwright.sync_api import expect

from pipeline import Pipeline, build_knowledge, read_questions
from pipeline.web import limits
from pipeline.web.reviews import About, Review, Upload
from tests.analysis.records import judged
from tests.render.browsing import MARKUP, chromium, narrow_page

# Long enough for a build on a busy machine.
PATIENCE = 300
NOTES = b"# Animals\n\nThe zorbit eats only copper.\n\n# Birds\n\nThe quillet eats only moss.\n"
BANK = """::zorbit:: What does the zorbit eat? {=moss ~copper ~salt}

::quillet:: What does the quillet eat? {=moss ~copper ~salt}

::essay:: Describe the zorbit. {}
"""


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    return tmp_path_factory.mktemp("reviews")


@pytest.fixture(scope="module")
def knowledge(creature_knowledge, tmp_path_factory):
    return shutil.copytree(creature_knowledge, tmp_path_factory.mktemp("served") / "knowledge")


@pytest.fixture(scope="module")
def address(pytestconfig, reviews, knowledge, small_reader):
    options = ["--port", "0", "--reviews", reviews, "--knowledge", knowledge, "--reader", small_reader]
    command = [sys.executable, "-m", "pipeline.serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=pytestconfig.rootpath) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http://127.0.0.1:\d+/", line)))
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


@pytest.fixture(scope="module")
def client(address):
    with httpx2.Client(base_url=address, timeout=PATIENCE, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, address):
    with narrow_page(browser, address) as page:
        yield page


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def downloaded(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_many_clients_get_the_librarys_answers(client, knowledge, creature_questions, small_reader):
    rows = creature_questions[::3]
    expected = [(r["id"], r["answer"]) for r in Pipeline.load(knowledge, reader=small_reader).answer(rows)]
    with ThreadPoolExecutor(len(rows)) as pool:
        alone = list(pool.map(lambda row: client.post("/answer", json={"questions": [row]}).json()["answers"][0], rows))
    together = client.post("/answer", json={"questions": rows}).json()["answers"]
    assert [(r["id"], r["answer"]) for r in alone] == [(r["id"], r["answer"]) for r in together] == expected
    assert client.get("/health").json() == {"status": "ok"}
    description = client.get("/openapi.json").json()
    assert description["paths"].keys() == {"/health", "/answer"}
    assert set(description["components"]["schemas"]["Answer"]["required"]) <= together[0].keys()


def test_a_rebuilt_folder_is_taken_up(client, knowledge, tmp_path):
    (added := tmp_path / "news.md").write_text("The wombler eats only chalk.")
    build_knowledge(knowledge, add=[added])
    asked = {"questions": [{"question": "What does the wombler eat?", "choices": ["moss", "chalk"]}]}
    [record] = client.post("/answer", json=asked).json()["answers"]
    assert "news.md" in [passage["file"] for passage in record["evidence"]["passages"]]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not valid JSON"),
        (b"\xff\xff\xff", 400, "not valid JSON"),
        (b"[]", 400, "no list of questions"),
        (b'{"questions": "examples/questions.jsonl"}', 400, "no list of questions"),
        (b'{"questions": [], "effort": "best"}', 400, "unknown field 'effort'"),
        (b'{"questions": [{"question": "Why?", "choices": ["a", "b"]}, {"question": "How?"}]}', 400, "question 2"),
        (b'{"questions": [3]}', 400, "question 1"),
        pytest.param(b" " * (limits.LARGEST_JSON + 1), 413, "10 MB", id="declared size"),
        pytest.param([b" " * limits.MEGABYTE] * 11, 413, "10 MB", id="streamed size"),
    ],
)
def test_a_bad_request_is_told_its_cause(client, body, status, cause):
    response = client.post("/answer", content=body)
    assert response.status_code == status and cause in response.json()["detail"]


def test_another_site_cannot_drive_it(client):
    assert client.post("/answer", json={"questions": []}, headers={"Origin": "http://other.example"}).status_code == 403
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_from_upload_with_a_damaged_file_to_a_bank_with_one_key_corrected(page, reviews, tmp_path):
    page.get_by_label("Your documents").set_input_files([file("My notes.md", NOTES), file("scan.pdf", b"%PDF-1.7 cut")])
    page.get_by_label("Your question bank").set_input_files(file("Quiz.xlsx", b"PK\x03\x04 cut"))
    page.get_by_role("button", name="Start the review").click()
    expect(page.locator("#upload .failed")).to_have_text(re.compile(r"^Quiz\.xlsx "), timeout=PATIENCE * 1000)
    assert not list(reviews.iterdir())

    page.get_by_label("Your question bank").set_input_files(file("Quiz 1.gift", BANK.encode()))
    page.get_by_role("button", name="Start the review").click()
    expect(page.locator("#progress .failed")).to_have_text(re.compile(r"^scan\.pdf "), timeout=PATIENCE * 1000)
    page.get_by_role("button", name="Go on without scan.pdf").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(page.locator("#count")).to_have_text("2 of 2 questions", timeout=PATIENCE * 1000)

    page.get_by_text("What does the zorbit eat?").click()
    expect(page.locator("figure cite").first).to_contain_text("My notes.md")
    page.get_by_role("radio", name="B").check()
    expect(page.get_by_text("1 key changed")).to_be_visible()
    page.reload()
    expect(page.get_by_role("radio", name="B")).to_be_checked()
    bank = downloaded(page, tmp_path)
    assert bank.name == "Quiz 1-reviewed.gift" and "Describe the zorbit." in bank.read_text()
    assert [question.key for question in read_questions(bank)] == ["B", "A"]

    page.get_by_role("link", name="All reviews").click()
    page.get_by_label("Question", exact=True).fill(f"What does the quillet eat? {MARKUP}")
    page.get_by_label("Options, one on each line").fill("copper\nmoss\n")
    page.get_by_label("Answer from").select_option(label="My notes.md")
    page.get_by_role("button", name="Ask").press("Enter")
    expect(page.locator("#answer")).to_contain_text("The quillet eats only moss.", timeout=PATIENCE * 1000)
    expect(page.locator("#answer cite").first).to_contain_text("My notes.md")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete Quiz 1.gift").click()
    expect(page.get_by_text("Your reviews")).to_be_hidden()
    assert not list(reviews.iterdir())


def test_a_key_changes_only_when_she_says_so(page, address, reviews, tmp_path, write_jsonl):
    bank = Upload(f"../../{MARKUP[9:]}.csv", io.BytesIO(b"question,A,B,answer\nWhich floats?,iron,ice,A\n"))
    review = Review.create(reviews, bank, [], About())
    write_jsonl(review.answers, [judged(key="A")])
    assert [path.name for path in reviews.rglob("*.csv")] == ["upload-0000.csv"]
    page.goto(f"{address}reviews/{review.id}")
    expect(page.locator("h1")).to_have_text(f"{MARKUP[9:]}.csv")
    page.get_by_text("Which floats?").click()
    for button, count, key in [
        ("Keep A", "No keys", "A"),
        ("Change the key to B", "1 key", "B"),
        ("Undo", "No keys", "A"),
    ]:
        page.get_by_role("button", name=button).press("Enter")
        assert [question.key for question in read_questions(downloaded(page, tmp_path))] == [key]
        expect(page.locator("#changed")).to_have_text(f"{count} changed")
    review.delete()
