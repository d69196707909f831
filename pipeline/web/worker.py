"""The one thread that answers. It gathers short requests into batches, and long ones take turns in slices."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread

from pipeline.core.question import Question
from pipeline.core.record import Record
from pipeline.engine.pipeline import Pipeline

# A request of up to this many questions is short: it is answered whole, together with others.
SHORT = 4
LARGEST_BATCH, LARGEST_SLICE = 32, 128
# Clients that got their answers together ask again together, a moment apart.
GATHER_SECONDS = 0.01
# A slice is sized to take about this long, which is then how long it can keep a short request waiting.
SLICE_SECONDS = 2.0


@dataclass
class _Request:
    pipeline: Pipeline
    questions: Sequence[Question]
    is_slice: bool
    records: Future[list[Record]] = field(default_factory=Future)
    seconds: float = SLICE_SECONDS


class Worker:
    def __init__(self) -> None:
        self._waiting: SimpleQueue[_Request | None] = SimpleQueue()
        self._thread = Thread(target=self._work, name="answering", daemon=True)
        self._thread.start()

    def answer(self, pipeline: Pipeline, questions: Sequence[Question]) -> Iterator[Future[list[Record]]]:
        """The records, slice by slice. Wait for each before taking the next, so that others get their turn."""
        start, size = 0, SHORT
        while start < len(questions):
            request = _Request(pipeline, questions[start : start + size], is_slice=len(questions) > SHORT)
            self._waiting.put(request)
            yield request.records
            start += size
            fitting = int(size * SLICE_SECONDS / max(request.seconds, GATHER_SECONDS))
            size = max(1, min(fitting, 2 * size, LARGEST_SLICE))

    def stop(self) -> None:
        """Finishes what is waiting."""
        self._waiting.put(None)
        self._thread.join()

    def _work(self) -> None:
        while self._take_turn():
            pass

    def _take_turn(self) -> bool:
        """Answers the short requests that are waiting, and then the slices. False once it is told to stop."""
        arrived = [self._waiting.get()]
        with suppress(Empty):
            while sum(len(r.questions) for r in arrived if r and not r.is_slice) < LARGEST_BATCH:
                arrived.append(self._waiting.get(timeout=GATHER_SECONDS))
        requests = [request for request in arrived if request and request.records.set_running_or_notify_cancel()]
        short: dict[Pipeline, list[_Request]] = defaultdict(list)
        for request in requests:
            if not request.is_slice:
                short[request.pipeline].append(request)
        for batch in [*short.values(), *([request] for request in requests if request.is_slice)]:
            _answer_together(batch)
        return None not in arrived


def _answer_together(batch: Sequence[_Request]) -> None:
    started = time.perf_counter()
    try:
        records = iter(batch[0].pipeline.answer([question for request in batch for question in request.questions]))
    except Exception as error:  # noqa: BLE001 (it is raised again in whoever waits for the records)
        if len(batch) == 1:
            batch[0].records.set_exception(error)
            return
        # One client's question must not cost the others their answers.
        for request in batch:
            _answer_together([request])
        return
    for request in batch:
        request.seconds = time.perf_counter() - started
        request.records.set_result(list(islice(records, len(request.questions))))
