"""Runs a function over many items on Ray Data, with the function's models loaded once on each worker."""

import io
import logging
import os
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stderr
from importlib.util import find_spec
from typing import Any, TypeVar

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.forks import refuse_fork
from reasoned_plumbing.hardware import cores

Item = TypeVar("Item")
Result = TypeVar("Result")

# Much of a chunk's work holds the interpreter lock, so a large node gets several workers. The number is not tuned.
MOST_CORES_PER_WORKER = 4
# Ray Data's own default is to repeat for ever a chunk that kills every worker.
RETRIES = 2


def map_on(
    address: str | None, function: Callable[[Item], Result], items: Iterable[Item], device: str
) -> Iterator[Result]:
    """The results in the items' order; with no address, from this process. Ray repeats the work of a lost worker."""
    refuse_fork()
    if address is None:
        return map(function, items)
    if not find_spec("ray"):
        raise UserError("--ray needs Ray; install it with pip install 'ray[data]'.")
    return _map_on_ray(address, function, items, device)


def _map_on_ray(
    address: str, function: Callable[[Item], Result], items: Iterable[Item], device: str
) -> Iterator[Result]:
    # The JVM uses segmentation signals in its normal work, and Ray's handler for them would end the process.
    os.environ["RAY_DISABLE_FAILURE_SIGNAL_HANDLER"] = "1"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray.data

    if not (rows := [{"item": pickle.dumps(item)} for item in items]):
        return
    if not ray.is_initialized():
        try:
            # So would Python's faulthandler, which Ray turns on wherever standard error is a real file.
            with redirect_stderr(io.StringIO()):
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise UserError(f"no Ray cluster answers at {address}; start one with ray start --head.") from error
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order, context.enable_progress_bars = True, False
    count, needs = _workers([node["Resources"] for node in ray.nodes() if node["Alive"]], device)
    # Ray means to drop the argument that limits retries, and has no other yet.
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
    dataset = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
        _Worker,
        fn_constructor_args=[function],
        compute=ray.data.ActorPoolStrategy(size=min(count, len(rows))),
        max_task_retries=RETRIES,
        **needs,
    )
    try:
        for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0):
            for result in map(pickle.loads, batch["result"]):
                if isinstance(result, UserError):
                    raise result
                yield result
    except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError) as error:
        raise UserError(
            f"a Ray worker died {RETRIES + 1} times on the same work; give the nodes more memory, or see Ray's logs."
        ) from error


def _workers(nodes: list[dict[str, float]], device: str) -> tuple[int, dict[str, Any]]:
    """How many workers fill the cluster, and what each reserves."""
    if device != "cpu" and (gpus := int(sum(node.get("GPU", 0) for node in nodes))):
        share = min(int(node.get("CPU", 0) // node["GPU"]) for node in nodes if node.get("GPU"))
        return gpus, {"num_gpus": 1, "num_cpus": share}
    if not (counts := [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]):
        raise UserError("the Ray cluster has no processors for work; add a worker node.")
    each = min(*counts, MOST_CORES_PER_WORKER)
    return sum(count // each for count in counts), {"num_cpus": each}


class _Worker:
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function
        # The tokenizers' threads, which unlike the others do not follow OMP_NUM_THREADS.
        os.environ.setdefault("RAYON_NUM_THREADS", str(cores()))

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        try:
            result = self._function(pickle.loads(row["item"]))
        except UserError as error:  # Ray would wrap it in a traceback.
            result = error
        return {"result": pickle.dumps(result)}
