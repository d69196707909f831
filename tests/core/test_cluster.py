import json
import os
import secrets
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from pipeline import Pipeline, UserError, build_knowledge
from pipeline.core.cluster import _workers, map_on
from pipeline.engine.pipeline import CHUNK


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A cluster with room for two workers, on this machine alone."""
    from huggingface_hub.constants import HF_HOME

    home = tmp_path_factory.mktemp("ray")
    # Without this file, Ray's head asks the cloud providers' metadata services where it is running.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    start = [sys.executable, "-m", "ray.scripts.scripts", "start", "--head", "--block", f"--port={port}"]
    options = ["--num-cpus=8", "--include-dashboard=false", "--disable-usage-stats", "--object-store-memory=200000000"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        # This makes Ray use the loopback address.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        environment = os.environ | {"HOME": str(home), "HF_HOME": HF_HOME, "PYTHONUNBUFFERED": "1"}
        # The workers have fewer cores than they are told.
        environment |= {
            "OMP_NUM_THREADS": "1",
            "RAY_worker_niceness": "0",
            "RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S": "0",
        }
        with subprocess.Popen([*start, *options], env=environment, stdout=subprocess.PIPE, text=True) as head:
            try:
                assert any("--block" in line for line in head.stdout)
                yield f"127.0.0.1:{port}"
            finally:
                if "ray" in sys.modules:
                    sys.modules["ray"].shutdown()
                head.terminate()


def test_the_command_gives_the_same_answers_in_the_same_order(
    address, run, write_jsonl, creature_knowledge, creature_questions, tmp_path
):
    rows = [row | {"id": f"{copy}-{row['id']}"} for copy in range(6) for row in creature_questions]
    assert len(rows) > 2 * CHUNK
    questions, solvers = write_jsonl(tmp_path / "questions.jsonl", rows), ["retrieval", "match", "dense"]
    options = "--knowledge", creature_knowledge, "--solvers", ",".join(solvers), "--ray", address
    result = run("pipeline.answer", questions, *options)
    local = Pipeline.load(creature_knowledge, solvers=solvers).answer(questions)
    assert list(map(json.loads, result.stdout.splitlines())) == local, result.stderr


def test_embedding_gives_the_same_index(address, creature_corpus, creature_knowledge, tmp_path):
    built = build_knowledge(tmp_path, [creature_corpus], extract=False, ray=address).path("dense")
    np.testing.assert_array_equal(np.load(built / "codes.npy"), np.load(creature_knowledge / built.name / "codes.npy"))


def test_nothing_is_lost_when_a_worker_is_killed(address, tmp_path):
    marker = tmp_path / "killed"

    def square(number):
        if number == 5:
            with suppress(FileExistsError):
                marker.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        if number == 12:
            raise UserError("twelve is refused.")
        return number**2

    results = map_on(address, square, range(13), "cpu")
    assert [next(results) for _ in range(12)] == [number**2 for number in range(12)]
    assert marker.exists()
    with pytest.raises(UserError, match=r"^twelve is refused\.$"):
        next(results)


def test_work_that_kills_every_worker_is_given_up(address):
    with pytest.raises(UserError, match="died 3 times"):
        list(map_on(address, lambda _: os.kill(os.getpid(), signal.SIGKILL), [0], "cpu"))


def test_workers_fill_the_cluster():
    nodes = [{"memory": 1}, {"CPU": 16, "GPU": 2}, {"CPU": 6}]
    assert _workers(nodes, "auto") == (2, {"num_gpus": 1, "num_cpus": 8})
    assert _workers(nodes, "cpu") == (5, {"num_cpus": 4})
