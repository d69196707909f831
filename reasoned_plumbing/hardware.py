"""The machine's processor and memory."""

import ctypes
import os
import sys

# On macOS, Faiss and torch each bring their own OpenMP, and a process that loads both crashes.
CAN_LOAD_FAISS = sys.platform != "darwin"


def cores() -> int:
    """At most OMP_NUM_THREADS, which torch obeys too, and which Ray sets to each worker's share of its node."""
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(present, int(limit) or present) if limit.isdecimal() else present


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed, so that a long run would grow with nothing more in use."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))
