"""The served reader, through the real client, against a mock on the loopback interface."""

import os
import pickle
import re
import threading

import numpy as np
import pytest

from benchmarks.mock_endpoint import Response, completion, serving, token
from pipeline.core.reader import Claim, ReadingTask
from pipeline.readers import endpoint, journal
from pipeline.readers.opening import open_reader
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.folders import HOME_VARIABLE
from reasoned_plumbing.messages import said

TASK = ReadingTask("What do zorbits eat?", ["moss", "copper", "salt"], ["Zorbits eat copper.", "Quillets eat moss."])
TASKS = [TASK._replace(stem=f"What does zorbit {number} eat?") for number in range(12)]
B = completion("B", token("B", {"B": 0.7, "A": 0.2, "C": 0.1}))
KEY = "sk-our-own-0123456789"
TOO_LONG = [
    "This model's maximum context length is 2048 tokens. However, you requested 2300 tokens.",
    "request (2300 tokens) exceeds the available context size (2048 tokens), try increasing it",
]


def refusal(status, message):
    return Response({"error": {"message": message}}, status, {"retry-after-ms": "1"})


@pytest.fixture
def mock(tmp_path, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path))
    monkeypatch.delenv(endpoint.KEY_VARIABLE, raising=False)
    said.clear()
    with serving(lambda _: B) as server:
        yield server


@pytest.fixture
def reader(mock):
    return open_reader("big", url=mock.url)


def test_options_get_their_letters_probabilities(mock, reader):
    np.testing.assert_allclose(np.exp(reader.score([TASK, TASK])), [[0.2, 0.7, 0.1]] * 2)
    [request] = mock.requests
    assert request.path == "/v1/chat/completions" and request.body["model"] == "big"
    assert "Zorbits eat copper.\n\nQuestion: What do zorbits eat?\nA. moss\nB. copper\nC. salt\n" in request.prompt


def test_claims_are_judged(mock, reader):
    mock.respond = lambda _: completion("No.", token("No", {"No": 0.6, "no": 0.1, "Yes": 0.1, "Unknown": 0.2}))
    judgements = reader.judge(
        [Claim(TASK.stem, "moss", "They eat copper."), Claim("They eat moss.", "", "They don't.")]
    )
    np.testing.assert_allclose(judgements, [[0.1, 0.7]] * 2)
    assert any("Claim: They eat moss." in request.prompt for request in mock.requests)


def test_the_run_says_once_where_text_goes_and_that_there_are_no_logprobs(mock, caplog):
    mock.respond = lambda _: completion("B")
    reader = pickle.loads(pickle.dumps(open_reader("big", url=mock.url)))
    assert set(np.argmax(reader.score(TASKS), axis=1)) == {1}
    going, rough = caplog.messages
    assert mock.url in going and "no log-probabilities" in rough


def test_a_model_that_thinks_first_is_given_room_from_then_on(mock, reader):
    def think(request):
        if request.body["max_tokens"] < 100:
            return completion(None, token("A"), finish="length", reasoning_content="A")
        return completion("B", token("A"), token("B"), token("B", {"B": 0.5, "C": 0.5}), reasoning_content="A B")

    mock.respond = think
    for task in TASKS[:3]:
        np.testing.assert_allclose(np.exp(reader.score([task])), [[0, 0.5, 0.5]], atol=1e-4)
    assert len(mock.requests) == 4


def test_a_reply_that_chooses_nothing_is_an_abstention(mock, reader, caplog):
    mock.respond = lambda _: completion("I cannot help with that.")
    assert reader.score([TASK]) == [None] and "choose nothing" in caplog.text


def test_refused_parameters_are_replaced(mock, reader):
    def strict(request):
        for name, advice in [("max_tokens", "Use 'max_completion_tokens'."), ("temperature", ""), ("logprobs", "")]:
            if name in request.body:
                return refusal(400, f"Unsupported parameter: '{name}'. {advice}")
        return completion("B")

    mock.respond = strict
    assert set(np.argmax(reader.score(TASKS), axis=1)) == {1}
    assert set(mock.requests[-1].body) == {"model", "messages", "max_completion_tokens"}


def test_requests_are_concurrent_and_the_answers_keep_their_order(mock, reader):
    together = threading.Barrier(4, timeout=30)

    def by_number(request):
        together.wait()
        return completion("ABC"[int(re.search(r"\d+", request.prompt)[0]) % 3])

    mock.respond = by_number
    assert np.argmax(reader.score(TASKS), axis=1).tolist() == [0, 1, 2] * 4


def test_a_busy_server_is_asked_again(mock, reader):
    responses = iter([refusal(429, "slow down"), refusal(500, "oops"), refusal(503, "loading"), B])
    mock.respond = lambda _: next(responses)
    assert np.argmax(reader.score([TASK])) == 1


def test_a_silent_server_times_out(mock, reader, monkeypatch):
    monkeypatch.setenv(endpoint.TIMEOUT_VARIABLE, "1")
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    over = threading.Event()
    mock.respond = lambda _: over.wait(30) and B
    with pytest.raises(UserError, match="did not reply in time"):
        reader.score([TASK])
    over.set()


def test_a_server_that_has_stopped(mock):
    with serving(lambda _: B) as stopped:
        pass
    with pytest.raises(UserError, match="cannot be reached"):
        open_reader("big", url=stopped.url).score([TASK])


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (refusal(401, f"Incorrect API key: {KEY[:12]}***"), f"refused the key .*{endpoint.KEY_VARIABLE}"),
        (refusal(404, "not found"), "no model big.*it lists small"),
        (refusal(400, f"bad header Bearer {KEY}\x1b[2J"), "HTTP 400: bad header"),
        (refusal(500, f"crashed on {KEY}"), "goes on where it stopped"),
        (refusal(400, TOO_LONG[0]), "too long for the context window"),
        (Response(b"<html>", headers={"content-type": "text/html"}), "does not reply as a chat endpoint"),
        (Response(b"{"), "does not reply as a chat endpoint"),
        (Response({"choices": []}), "does not reply as a chat endpoint"),
        (Response({"error": {"message": "no credit"}}), "no credit"),
    ],
)
def test_each_failure_has_its_message_and_none_has_the_key(mock, reader, monkeypatch, response, message):
    monkeypatch.setenv(endpoint.KEY_VARIABLE, KEY)
    mock.respond, mock.models = lambda _: response, [{"id": "small"}]
    with pytest.raises(UserError, match=message) as raised:
        reader.score([TASK])
    assert KEY[:12] not in str(raised.value) and str(raised.value).isprintable()


@pytest.mark.parametrize("message", TOO_LONG)
def test_evidence_gives_way_and_one_long_question_does_not_stop_the_rest(mock, reader, caplog, message):
    mock.respond = lambda request: refusal(400, message) if re.search("Quillets|endless", request.prompt) else B
    fitting, endless = reader.score([TASK, TASK._replace(stem="An endless question")])
    assert np.argmax(fitting) == 1 and endless is None
    assert "less evidence" in caplog.text and "abstains" in caplog.text


@pytest.mark.parametrize("entry", [{"id": "big", "max_model_len": 600}, {"id": "x.gguf", "meta": {"n_ctx": 600}}])
def test_evidence_is_fitted_to_the_window_that_the_server_states(mock, reader, entry):
    mock.models = [entry]
    reader.score([TASK._replace(passages=["first " * 150, "second " * 150])])
    assert reader.window == 600 and "first" in mock.requests[0].prompt and "second" not in mock.requests[0].prompt


def test_nothing_is_sent_that_a_server_might_silently_cut(mock, reader):
    cut, endless = reader.score([TASK._replace(passages=["word " * 9000]), TASK._replace(stem="word " * 9000)])
    [request] = mock.requests
    assert cut and not endless and 1500 < request.prompt.count("word") < reader.window


@pytest.mark.parametrize("own_key", ["", KEY])
def test_nothing_that_is_meant_for_openai_is_sent(mock, reader, monkeypatch, own_key):
    for name in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", "theirs")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer theirs\nX-Token: theirs")
    monkeypatch.setenv(endpoint.KEY_VARIABLE, own_key)
    reader.score([TASK])
    assert "theirs" not in str(mock.requests)
    assert mock.requests[0].headers.get("authorization") == (f"Bearer {KEY}" if own_key else None)
    assert KEY.encode() not in pickle.dumps(reader) and KEY not in str(reader.settings)


def test_text_follows_neither_a_proxy_nor_a_redirect_from_this_machine(mock, reader, monkeypatch):
    with serving(lambda _: B) as elsewhere:
        for name in "http_proxy", "HTTP_PROXY":
            monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
        for name in "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        mock.respond = lambda _: Response({}, 307, {"location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(UserError, match="redirects"):
            reader.score([TASK])
    assert len(mock.requests) == 1 and not elsewhere.requests


def test_a_urls_query_is_sent_but_not_shown(mock, caplog):
    reader = open_reader("big", url=f"{mock.url}/chat/completions?key=secret")
    reader.score([TASK])
    assert mock.requests[0].path == "/v1/chat/completions?key=secret"
    assert reader.settings["endpoint"] == mock.url and "secret" not in caplog.text


@pytest.mark.parametrize(
    "url", ["", "localhost:8080/v1", "http://", "http://127.0.0.1:x", "http://me:secret@127.0.0.1"]
)
def test_a_bad_url_is_refused_at_once(url):
    with pytest.raises(UserError, match="URL") as raised:
        open_reader("big", url=url)
    assert "secret" not in str(raised.value)


def test_a_failed_run_pays_for_nothing_twice(mock, reader, tmp_path):
    paid = []

    def pay(request):
        paid.append(request.prompt)
        return B

    mock.respond = lambda request: refusal(400, "no") if "zorbit 7" in request.prompt else pay(request)
    with pytest.raises(UserError):
        reader.score(TASKS)
    kept = list(tmp_path.glob("cache/replies/*"))
    assert len(kept) == len(paid) >= 7 and not any("orbit" in path.read_text() for path in kept)
    mock.respond = pay
    assert set(np.argmax(open_reader("big", url=mock.url).score(TASKS), axis=1)) == {1}
    assert len(paid) == len(set(paid)) == len(TASKS)


@pytest.mark.parametrize("event", ["finished", "other model", "expired", "cut short"])
def test_kept_replies_are_not_used_when_they_may_be_wrong(mock, reader, tmp_path, event):
    reader.score([TASK])
    [kept] = tmp_path.glob("cache/replies/*")
    if event == "finished":
        reader.finish()
    elif event == "other model":
        mock.models = [{"id": "other.gguf"}]
    elif event == "expired":
        os.utime(kept, (0, kept.stat().st_mtime - journal.KEPT_SECONDS - 1))
    else:
        kept.write_text("[0.2, 0.")
    mock.respond = lambda _: completion("C")
    assert np.argmax(open_reader("big", url=mock.url).score([TASK])) == 2
