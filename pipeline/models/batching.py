"""Groups sequences into batches by token count, and spreads the batches over the processor."""

from collections.abc import Callable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item", bound=Sized)
Result = TypeVar("Result")

# Many more threads would mostly wait for the interpreter lock. The number is not tuned.
MOST_WORKERS = 32


def map_batches(
    run: Callable[[list[Item]], Sequence[Result] | torch.Tensor],
    items: Sequence[Item],
    batch_tokens: int,
    threaded: bool = True,
) -> list[Result]:
    """One result per item, in the items' order. `run` is given items of like length, longest first.

    Threads that each run a batch of their own beat threads that share every product: they never wait for each
    other, and the steps between the products use every core too.
    """
    batches = by_length([len(item) for item in items], batch_tokens)
    threads = torch.get_num_threads()
    workers = max(1, min(threads, MOST_WORKERS, len(batches))) if threaded else 1
    results: dict[int, Result] = {}

    @torch.inference_mode()
    def work(batch: list[int]) -> None:
        results.update(zip(batch, run([items[index] for index in batch]), strict=True))

    def take_share_of_cores() -> None:
        torch.get_num_threads()  # A thread's first call takes the process's count, which would undo the next line.
        torch.set_num_threads(threads // workers)

    pool = ThreadPoolExecutor(workers, initializer=take_share_of_cores)
    try:
        list(pool.map(work, batches))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
    return [results[index] for index in range(len(items))]


def by_length(lengths: Sequence[int], batch_tokens: int) -> list[list[int]]:
    """Batches of positions, longest first, each within `batch_tokens` when it is padded."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if not batches or (len(batches[-1]) + 1) * lengths[batches[-1][0]] > batch_tokens:
            batches.append([])
        batches[-1].append(index)
    return batches
