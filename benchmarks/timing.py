"""Whole-process measurements."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event

SECONDS_PER_SAMPLE = 0.1


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    """The peak resident memory, which counts mapped files."""
    own_gigabytes: float
    """The peak without them, since the system takes them back when it needs to. It is sampled, on Linux only."""
    output: str


def run_python(arguments: Sequence[str | int | Path]) -> Run:
    with TemporaryFile("w+", encoding="utf-8") as output, TemporaryFile("w+", encoding="utf-8") as messages:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=output, stderr=messages)
        with ThreadPoolExecutor(1) as pool:
            own = pool.submit(_own_peak, process.pid, ended := Event())
            try:
                _, status, usage = os.wait4(process.pid, 0)
            finally:
                ended.set()
        seconds, process.returncode = time.perf_counter() - started, status
        output.seek(0)
        messages.seek(0)
        if status:
            raise RuntimeError(f"{arguments} failed:\n{messages.read()}")
        resident = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
        return Run(seconds, resident, own.result(), output.read())


def _own_peak(pid: int, ended: Event) -> float:
    peak = 0
    while not ended.wait(SECONDS_PER_SAMPLE):
        with suppress(OSError):
            peak = max([peak, *map(int, re.findall(r"RssAnon:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))])
    return peak * 1024 / 1e9
