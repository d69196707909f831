"""Runs Numba kernels on all cores. They release the interpreter lock, so threads are enough, and nothing forks."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from reasoned_plumbing.hardware import cores
from reasoned_plumbing.jit import inlined

Job = TypeVar("Job")
Result = TypeVar("Result")


def workers() -> int:
    limit = os.environ.get("NUMBA_NUM_THREADS", "")
    return max(1, int(limit)) if limit.isdigit() else cores()


def on_all_cores(work: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
    with ThreadPoolExecutor(workers()) as pool:
        return list(pool.map(work, jobs))


def random_state(*seeds: int) -> np.ndarray:
    """The state for `below`. A job with its own state draws the same numbers on whichever thread it runs."""
    return np.random.SeedSequence(seeds).generate_state(1, np.uint64)


@inlined
def below(state: np.ndarray, limit: int) -> np.int64:
    """A random integer under `limit`, from the high bits of Knuth's 64-bit congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((state[0] >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))
