"""Refits the fusions that ship in the package, and for each course one that has not seen that course.

The mix has the five courses, the same with half of their chapters, pages of notes, stories as the questions' own
passages, a graph alone, and ARC dev. FLAN-T5 was trained on ARC's and OpenBookQA's training splits, so those stay out.
"""

import pickle
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import courses, saved
from pipeline import Opinion, Pipeline
from pipeline.core.rounds import Round
from pipeline.engine.records import votes_of
from pipeline.fusion.model import Fusion
from pipeline.fusion.stored import DEFAULTS, write_fusions
from pipeline.learning.fusion import Example, fit_fusion
from pipeline.models.names import DEFAULT_READER, LIGHT_READER
from reasoned_plumbing import command
from reasoned_plumbing.messages import log

# Default effort does not go on with such a question, so to save time only one in five of them gets the later rounds.
SURE_READING, SURE_CHECK, SURE_STRIDE = 0.9, 0.7, 5
EXHAUSTIVE_STRIDE = 10
LIGHT_STRIDE = 5


def mix() -> list[courses.Suite]:
    starter = courses.starter()
    return [
        *map(courses.course, courses.COURSES),
        courses.notes("notes", courses.MEANING / "development"),
        courses.families("train.jsonl").every(24),
        courses.own_passages("mctest", starter).every(8),
        courses.arc("Dev", starter).every(3),
        *(courses.half_course(name).every(5) for name in courses.COURSES),
    ]


def examples_of(suite: courses.Suite, reader: saved.RememberingReader, stride: int = 1) -> list[Example]:
    path = saved.FOLDER / f"votes-{Path(reader.name).name}-{suite.name}.pickle"
    if not path.exists():
        log.info("Scoring %s.", suite.name)
        with saved.leaving_out(suite.course):
            path.write_bytes(pickle.dumps(_score(suite, reader, stride)))
    return pickle.loads(path.read_bytes())


def _score(suite: courses.Suite, reader: saved.RememberingReader, stride: int) -> list[Example]:
    pipeline = Pipeline.load(suite.knowledge, reader=reader)
    batch = saved.searched(suite, pipeline.resources)
    opinions: dict[int, dict[str, Opinion | None]] = {n: {} for n in range(0, len(suite.questions), stride)}
    for name, column in sorted(pipeline.columns.items(), key=lambda item: item[1].round):
        asked = [n for n, own in opinions.items() if _goes_on(n // stride, column.round, own)]
        for position, opinion in zip(asked, column.solver.solve(batch.subset(asked)), strict=True):
            opinions[position][name] = opinion
    questions = suite.questions[::stride]
    return [
        Example(votes_of(question, own), question.labels.index(question.keys[0]) if question.keys else None)
        for question, own in zip(questions, opinions.values(), strict=True)
    ]


def _goes_on(number: int, round_: Round, opinions: dict[str, Opinion | None]) -> bool:
    if round_ == Round.EXHAUSTIVE:
        return number % EXHAUSTIVE_STRIDE == 0
    if round_ <= Round.CHECK or number % SURE_STRIDE == 0:
        return True
    reading, check = opinions["reader:topical"], opinions["reader:check"]
    is_sure = reading and check and np.exp(max(reading.scores)) > SURE_READING and check.grounds > SURE_CHECK
    return not is_sure


def _fit(examples: Sequence[tuple[str, list[Example]]], reader: str, left_out: str | None = None) -> Fusion:
    return fit_fusion([one for course, own in examples if course != left_out for one in own], reader, ["reader"])


def main() -> None:
    ArgumentParser(description=__doc__).parse_args()
    suites, large, light = mix(), *map(saved.RememberingReader, (DEFAULT_READER, LIGHT_READER))
    examples = [(suite.course, examples_of(suite, large)) for suite in suites]
    for course in courses.COURSES:
        write_fusions(saved.fitted("fusion.json", course), [_fit(examples, large.name, course)])
    light_examples = [(suite.course, examples_of(suite, light, LIGHT_STRIDE)) for suite in suites]
    write_fusions(DEFAULTS, [_fit(examples, large.name), _fit(light_examples, light.name)])


if __name__ == "__main__":
    command.run(main)
