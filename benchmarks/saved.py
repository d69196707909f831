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
from pipeline import Batch, Pipeline, Record
from pipeline.core.reader import Claim, Judgement, Reader, ReadingTask
from pipeline.core.resources import Resources
from pipeline.engine.pipeline import CHUNK
from pipeline.evidence import ranker, verdicts
from pipeline.evidence.candidates import candidates
from pipeline.fusion.stored import read_fusions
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


def fitted(name: str, without: str) -> Path:
    """Where the weights lie that were fitted with this course left out."""
    return FOLDER / f"{Path(name).stem}-without-{without}{Path(name).suffix}"


@contextmanager
def leaving_out(course: str) -> Iterator[None]:
    """Within the block, the ranker and the verdicts use weights that have not seen this course."""
    shipped = ranker.WEIGHTS, verdicts.MODELS
    held_out = [fitted(path.name, course) for path in shipped]
    ranker.WEIGHTS, verdicts.MODELS = (
        own if own.exists() else path for own, path in zip(held_out, shipped, strict=True)
    )
    try:
        yield
    finally:
        ranker.WEIGHTS, verdicts.MODELS = shipped


def answered(
    suite: courses.Suite, reader: Reader, effort: str = "default", without: Sequence[str] = ()
) -> tuple[list[Record], Batch]:
    """By the real pipeline, less the solvers named, with the suite's course left out of every fit."""
    pipeline = Pipeline.load(suite.knowledge, reader=reader, effort=effort)
    pipeline.columns = {name: column for name, column in pipeline.columns.items() if name not in without}
    if suite.course in courses.COURSES:
        [pipeline.fusion] = read_fusions(fitted("fusion.json", suite.course))
    with leaving_out(suite.course):
        batch = searched(suite, pipeline.resources)
        return pipeline.answer_batch(batch, suite.questions), batch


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
