"""The server under load: many clients against the batch command, one client's latency, and memory over time."""

import json
import re
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from urllib.request import urlopen

import psutil
from more_itertools import divide

from benchmarks.timing import run_python
from pipeline.questions import read_questions
from reasoned_plumbing.lines import json_line

Row = dict[str, Any]
MEMORY_READINGS = 8


@contextmanager
def server(settings: Sequence[str]) -> Iterator[tuple[str, int]]:
    with TemporaryDirectory() as reviews:
        command = [sys.executable, "-m", "pipeline.serve", "--port", "0", "--reviews", reviews, *settings]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            try:
                address = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+:\d+/ ", line)))
                Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
                yield address.strip(), process.pid
            finally:
                process.terminate()
                process.wait()


def ask(address: str, *rows: Row) -> list[Row]:
    with urlopen(f"{address}answer", json.dumps({"questions": rows}).encode()) as response:
        return json.load(response)["answers"]


def seconds_to_ask(address: str, row: Row) -> float:
    started = time.perf_counter()
    ask(address, row)
    return time.perf_counter() - started


def from_clients(address: str, rows: Sequence[Row], clients: int) -> list[Row]:
    with ThreadPoolExecutor(clients) as pool:
        return [record for [record] in pool.map(partial(ask, address), rows)]


def batch_command(rows: Sequence[Row], settings: Sequence[str]) -> tuple[float, list[Row]]:
    with TemporaryDirectory() as folder:
        (bank := Path(folder) / "bank.jsonl").write_text("".join(map(json_line, rows)), encoding="utf-8")
        run = run_python(["-m", "pipeline.answer", bank, *settings])
    return run.seconds, [json.loads(line) for line in run.output.split("\n") if line]


def throughput(rows: Sequence[Row], settings: Sequence[str], clients: int) -> None:
    """A server has loaded its models already, so the command's start is measured with one question and taken off."""
    start = min(batch_command(rows[:1], settings)[0] for _ in range(2))
    whole, expected = batch_command(rows, settings)
    with server(settings) as (address, _):
        started = time.perf_counter()
        served = from_clients(address, rows, clients)
        rate = len(rows) / (time.perf_counter() - started)
    batch_rate = (len(rows) - 1) / (whole - start)
    pairs = list(zip(expected, served, strict=True))
    print(f"batch command: {len(rows) / whole:.2f} questions a second, or {batch_rate:.2f} without its start")
    print(f"{clients} clients: {rate:.2f} a second, {rate / batch_rate:.0%} of the latter")
    print(f"the same answer to {sum(a['answer'] == b['answer'] for a, b in pairs)} of {len(rows)} questions")
    print(f"largest difference in confidence: {max(abs(a['confidence'] - b['confidence']) for a, b in pairs):.4f}")


def latency(address: str, rows: Sequence[Row], bank: Sequence[Row]) -> None:
    waits = [seconds_to_ask(address, row) for row in rows]
    print(f"one client, {len(waits)} questions: median {median(waits):.2f} s, 95th {quantiles(waits, n=20)[-1]:.2f} s")
    with ThreadPoolExecutor(1) as pool:
        long, waits = pool.submit(ask, address, *bank), []
        while not (waits and long.done()):
            waits.append(seconds_to_ask(address, rows[len(waits) % len(rows)]))
        long.result()
    print(
        f"beside a bank of {len(bank)}, {len(waits)} questions: median {median(waits):.2f} s, most {max(waits):.2f} s"
    )


def memory(address: str, pid: int, rows: Sequence[Row], requests: int, clients: int) -> None:
    sent = 0
    for part in map(list, divide(MEMORY_READINGS, islice(cycle(rows), requests))):
        sent += len(from_clients(address, part, clients))
        print(f"after {sent:,} requests: {psutil.Process(pid).memory_info().rss / 1e6:,.0f} MB", flush=True)


def main() -> None:
    parser = ArgumentParser(
        description=__doc__, epilog="Other options, such as --reader, go to the server and the command."
    )
    parser.add_argument("questions", type=Path)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--throughput", type=int, default=256, metavar="N", help="questions; 0 leaves a part out")
    parser.add_argument("--latency", type=int, default=40, metavar="N", help="questions")
    parser.add_argument("--memory", type=int, default=0, metavar="N", help="requests, such as 2000")
    arguments, settings = parser.parse_known_args()
    rows = [
        {"id": q.id, "question": q.stem, "choices": dict(zip(q.labels, q.options, strict=True)), "context": q.context}
        for q in read_questions(arguments.questions)
    ]
    if arguments.throughput:
        throughput(rows[: arguments.throughput], settings, arguments.clients)
    if arguments.latency or arguments.memory:
        with server(settings) as (address, pid):
            if arguments.latency:
                latency(address, rows[: arguments.latency], rows[-2 * arguments.latency :])
            if arguments.memory:
                memory(address, pid, rows, arguments.memory, arguments.clients)


if __name__ == "__main__":
    main()
