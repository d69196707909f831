import socket

import pytest
from fastapi import FastAPI, HTTPException
from fastapi.testclient import TestClient

from pipeline.web import limits
from pipeline.web.guard import Guard

TOKEN = "a long enough token"


def client(token):
    app = FastAPI()
    app.add_middleware(Guard, token=token)
    for path in "/answer", "/health":
        app.post(path)(lambda: "ok")
    return TestClient(app, "http://127.0.0.1:8000")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "LocalHost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "other.example:8000", "Origin": "http://other.example:8000"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://127.0.0.1:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_this_machine_and_its_own_page_are_served(headers, status):
    assert client(None).post("/answer", headers=headers).status_code == status


def test_a_token_is_sent_by_a_program_or_as_a_password():
    post = client(TOKEN).post
    assert post("/answer", headers={"Authorization": f"Bearer {TOKEN}", "Host": "qa.example"}).status_code == 200
    assert post("/answer", auth=("anyone", TOKEN)).status_code == post("/health").status_code == 200
    assert post("/answer", auth=("anyone", TOKEN), headers={"Origin": "http://other.example"}).status_code == 403
    for wrong in "", "Bearer ", f"Bearer {TOKEN}x", "Basic ?", TOKEN:
        assert post("/answer", headers={"Authorization": wrong}).status_code == 401


def test_an_open_address_without_a_token_and_a_taken_port_are_refused(run):
    assert "set a token" in run("pipeline.serve", "--host", "0.0.0.0", "--port", "0", timeout=60).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "change --host or --port" in run("pipeline.serve", "--port", taken.getsockname()[1], timeout=60).stderr


def test_an_overload_is_refused_until_there_is_room():
    admission = limits.Admission()
    most = limits.MOST_QUESTIONS
    with pytest.raises(HTTPException) as refused, admission.admit(most), admission.admit(most), admission.admit(1):
        pass
    assert (refused.value.status_code, "Retry-After" in refused.value.headers) == (429, True)
    with admission.admit(most):
        pass
