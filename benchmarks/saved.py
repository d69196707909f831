"""Keeps the slow steps' results under build/saved, so that a fit can be tried again in seconds.

Delete a suite's file after changing search or building, and a reader's after changing its prompts.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from more_itertools import chunked

from benchmarks import courses
from pipeline import Batch
from pipeline.core.reader import Claim, Judgement, ReadingTask
from pipeline.core.resources import Resources
from pipeline.engine.pipeline import CHUNK
from pipeline.evidence import ranker
from pipeline.evidence.candidates import candidates
from pipeline.readers.opening import open_reader

FOLDER = courses.BUILD / "saved"


def searched(suite: courses.Suite, resources: Resources) -> Batch:
    """The suite's questions, with their hits and candidates."""
    path = FOLDER / f"{suite.name}.pickle"
    if not path.exists():
        known: list[dict[Any, Any]] = [{} for _ in suite.questions]
        for positions in chunked(range(len(known)), CHUNK):
            Batch(resources, suite.questions, known).subset(positions).evidence(candidates)
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(known))
    return Batch(resources, suite.questions, pickle.loads(path.read_bytes()))


def ranker_without(course: str) -> Path:
    return FOLDER / f"ranker-without-{course}.safetensors"


@contextmanager
def leaving_out(course: str) -> Iterator[None]:
    """Within the block, sentences are ranked by a network that has not seen this course."""
    shipped = ranker.WEIGHTS
    ranker.WEIGHTS = ranker_without(course) if course in courses.COURSES else shipped
    try:
        yield
    finally:
        ranker.WEIGHTS = shipped


class RememberingReader:
    """Reads nothing twice."""

    def __init__(self, model: str) -> None:
        self._reader, self.name = open_reader(model), model
        self._path = FOLDER / f"{Path(model).name}.pickles"
        self._known: dict[str, Any] = {}
        self._path.touch()
        with self._path.open("rb") as stream:
            while stream.peek(1):
                self._known |= pickle.load(stream)

    def score(self, tasks: Sequence[ReadingTask]) -> list[Sequence[float] | None]:
        return self._recall(self._reader.score, tasks)

    def judge(self, claims: Sequence[Claim]) -> list[Judgement | None]:
        return self._recall(self._reader.judge, claims)

    def _recall(self, run: Callable[[list[Any]], Sequence[Any]], items: Sequence[Any]) -> list[Any]:
        for new in chunked({repr(item): item for item in items if repr(item) not in self._known}.values(), CHUNK):
            results = dict(zip(map(repr, new), run(new), strict=True))
            self._known |= results
            with self._path.open("ab") as stream:
                stream.write(pickle.dumps(results))
        return [self._known[repr(item)] for item in items]
