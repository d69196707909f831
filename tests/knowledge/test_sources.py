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
        status, body, length = self.server.replies.pop(0)
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def replies(monkeypatch, tmp_path):
    """What a local mirror answers to each request in turn: status, body, and the length that it claims."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.replies = []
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
    "failure", [(200, DUMP[:40], len(DUMP)), (404, b"Not found", None), (200, b"<html>Please sign in</html>", None)]
)
def test_a_failed_download_is_named_and_never_cached(replies, failure):
    replies += [failure, (200, DUMP, None)]
    with pytest.raises(UserError, match="simplewiki"):
        fetch_source("simplewiki")
    for _ in range(2):
        assert fetch_source("simplewiki").read_bytes() == DUMP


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
