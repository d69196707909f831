import bz2
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from indexes.store import PassageStore
from pipeline import build_knowledge
from pipeline.knowledge.sources import MIRROR_VARIABLE, fetch_source, source_file
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.folders import HOME_VARIABLE

DUMP = bz2.compress(
    b'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/"><page><title>Ice</title><ns>0</ns><id>1</id>'
    b"<revision><text>Ice floats on water.</text></revision></page></mediawiki>"
)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, body, headers = self.server.replies.pop(0)
        self.server.replies.requests.append(self.headers)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Replies(list):
    def __init__(self):
        self.requests = []


@pytest.fixture
def replies(monkeypatch, tmp_path):
    """What a local mirror answers to each request in turn: status, body, and further headers."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.replies = Replies()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv(MIRROR_VARIABLE, f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path))
    yield server.replies
    server.shutdown()
    server.server_close()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        ((200, DUMP[:40], {"Content-Length": len(DUMP)}), "broke off"),
        ((200, DUMP[:40], {"Content-Length": None}), "cut short"),
        ((403, b"No", None), "HTTP 403 Forbidden"),
        ((200, b"<html>Please sign in</html>", None), "something other than"),
    ],
)
def test_a_failed_download_is_named_and_never_cached(replies, failure, cause):
    replies += [failure, (200, DUMP, None)]
    with pytest.raises(UserError, match=f"simplewiki.*{cause}"):
        fetch_source("simplewiki")
    for _ in range(2):
        assert fetch_source("simplewiki").read_bytes() == DUMP


@pytest.mark.parametrize(
    "second",
    [
        [(206, DUMP[40:], {"Content-Range": f"bytes 40-{len(DUMP) - 1}/{len(DUMP)}"})],
        [(200, DUMP, {"Content-Length": None})],
        [(416, b"", None), (200, DUMP, None)],
    ],
    ids=["same file", "new file", "no such range"],
)
def test_a_cut_download_goes_on(replies, second):
    replies += [(200, DUMP[:40], {"Content-Length": len(DUMP), "ETag": '"v1"'}), *second]
    with pytest.raises(UserError, match="run it again to go on"):
        fetch_source("simplewiki")
    assert fetch_source("simplewiki").read_bytes() == DUMP
    assert (replies.requests[1]["Range"], replies.requests[1]["If-Range"]) == ("bytes=40-", '"v1"')
    assert all(request["User-Agent"].startswith("reasoned-answers (") for request in replies.requests)


def test_an_archive_is_unpacked_and_its_licence_shown(replies, run):
    replies.append((200, zipped({"ARC/ARC_Corpus.txt": "Ice floats.", "ARC/Easy/Dev.jsonl": "{}"}), None))
    result = run("pipeline.fetch", "arc")
    assert "CC BY-SA 4.0" in result.stderr
    assert str(source_file("arc")).startswith(result.stdout.strip())
    assert source_file("arc").read_text() == "Ice floats."


def test_a_named_source_is_built_in_with_its_licence(replies, tmp_path):
    replies.append((200, zipped({"ARC/ARC_Corpus.txt": "Ice floats on water."}), None))
    knowledge = build_knowledge(tmp_path / "knowledge", sources=["arc"], dense=False, extract=False)
    assert list(PassageStore(knowledge.path("sentences"))) == ["Ice floats on water."]
    assert "CC BY-SA" in knowledge.parts["sentences"].settings["sources"][0]["licence"]
