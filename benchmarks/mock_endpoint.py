"""A mock OpenAI-compatible endpoint on the loopback interface, for tests and benchmarks."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any, NamedTuple


class Request(NamedTuple):
    path: str
    headers: Mapping[str, str]
    body: dict[str, Any]

    @property
    def prompt(self) -> str:
        return self.body["messages"][-1]["content"]


class Response(NamedTuple):
    body: object
    status: int = 200
    headers: Mapping[str, str] = {}


@dataclass
class Mock:
    respond: Callable[[Request], Response]
    url: str = ""
    models: list[dict[str, Any]] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)


def token(text: str, alternatives: Mapping[str, float] | None = None) -> dict[str, Any]:
    """A token of a reply, with the probabilities of the likeliest tokens in its place."""
    top = [{"token": other, "logprob": math.log(p)} for other, p in (alternatives or {text: 1}).items()]
    return {"token": text, "logprob": math.log((alternatives or {}).get(text, 1)), "top_logprobs": top}


def completion(content: str | None, *tokens: dict[str, Any], finish: str = "stop", **message: str) -> Response:
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish,
        "logprobs": {"content": tokens} if tokens else None,
    }
    return Response({"object": "chat.completion", "choices": [choice]})


@contextmanager
def serving(respond: Callable[[Request], Response]) -> Iterator[Mock]:
    mock = Mock(respond)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send(Response({"object": "list", "data": mock.models}))

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            request = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
            mock.requests.append(request)
            self.send(mock.respond(request))

        def send(self, response: Response) -> None:
            content = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
            with suppress(ConnectionError):  # The client has timed out.
                self.send_response(response.status)
                for name, value in {"content-type": "application/json", **response.headers}.items():
                    self.send_header(name, value)
                self.send_header("content-length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        mock.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield mock
        finally:
            server.shutdown()
