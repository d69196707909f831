"""Whole-process measurements."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile


@dataclass(frozen=True)
class Run:
    seconds: float
    gigabytes: float
    """The peak resident memory, which counts mapped files."""
    output: str


def run_python(arguments: Sequence[str | int | Path]) -> Run:
    with TemporaryFile("w+", encoding="utf-8") as output, TemporaryFile("w+", encoding="utf-8") as messages:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        output.seek(0)
        messages.seek(0)
        if status:
            raise RuntimeError(f"{arguments} failed:\n{messages.read()}")
        return Run(seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024), output.read())
