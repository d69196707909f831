"""Fits the network that ranks sentences, and for each course one that has not seen that course.

No sentence is labelled. The network spreads one unit of probability over every pair of option and sentence, and learns
to put it on the key's pairs: within the question's section, or on its gold fact, where the data names one.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import save_file

from benchmarks import courses, saved
from pipeline import Question, read_questions
from pipeline.core.forms import form_of
from pipeline.engine.resources import RunResources
from pipeline.evidence.candidates import Candidates, candidates
from pipeline.evidence.ranker import WEIGHTS
from reasoned_plumbing import command
from reasoned_plumbing.manifest import Knowledge

HIDDEN, EPOCHS, BATCH, RATE, DECAY = 16, 12, 64, 0.02, 1e-4
# How much a sentence outside the question's section counts as evidence for the key.
ELSEWHERE = 0.05
SCIENCE_QUESTIONS = 300


class Example(NamedTuple):
    features: np.ndarray
    key: int
    in_place: np.ndarray


def suites() -> list[courses.Suite]:
    facts = courses.course("openbookqa", "train.jsonl")
    arc = list(read_questions(courses.DATA / "questions/arc/ARC-Easy-Train.jsonl"))
    return [
        *map(courses.course, courses.COURSES),
        courses.notes("notes", courses.MEANING / "development"),
        replace(facts, questions=facts.questions[:SCIENCE_QUESTIONS]),
        courses.Suite("starter", courses.starter(), arc[:SCIENCE_QUESTIONS]),
    ]


def examples_of(suite: courses.Suite) -> list[Example]:
    batch = saved.searched(suite, RunResources(Knowledge.open(suite.knowledge)))
    return [
        Example(found.measured.features, question.labels.index(question.key), _in_place(question, found))
        for question, found in zip(suite.questions, batch.evidence(candidates), strict=True)
        if found and question.key and form_of(question.stem, question.options).name in ("plain", "blank")
    ]


def _in_place(question: Question, found: Candidates) -> np.ndarray:
    passages = [found.passages[passage].passage for passage, _ in found.places]
    if facts := question.metadata.get("facts"):
        return np.array([any(fact.casefold() in passage.text.casefold() for fact in facts) for passage in passages])
    section = question.metadata.get("section")
    return np.array([section is None or section in passage.headings for passage in passages])


def fit(examples: Sequence[Example]) -> dict[str, torch.Tensor]:
    torch.manual_seed(0)
    width = examples[0].features.shape[-1]
    hidden, output, direct = (torch.nn.Linear(*shape) for shape in ((width, HIDDEN), (HIDDEN, 1), (width, 1)))
    network = torch.nn.ModuleDict({"hidden": hidden, "output": output, "direct": direct})
    rows = [torch.from_numpy(example.features).flatten(end_dim=1) for example in examples]
    wanted = [torch.from_numpy(_wanted(example)).float().flatten() for example in examples]
    optimiser = torch.optim.Adam(network.parameters(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, EPOCHS)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(examples)).split(BATCH):
            features, credit = (torch.cat([each[n] for n in batch]) for each in (rows, wanted))
            owner = torch.arange(len(batch)).repeat_interleave(torch.tensor([len(rows[n]) for n in batch]))
            odds = (direct(features) + output(hidden(features).tanh()))[:, 0].double().exp()
            right, whole = (odds.new_zeros(len(batch)).index_add(0, owner, each) for each in (odds * credit, odds))
            optimiser.zero_grad()
            (whole / right).log().mean().backward()
            optimiser.step()
        schedule.step()
    return network.state_dict()


def _wanted(example: Example) -> np.ndarray:
    is_key = np.arange(len(example.features)) == example.key
    return np.outer(is_key, np.where(example.in_place, 1, ELSEWHERE))


def main() -> None:
    examples = {suite.name: examples_of(suite) for suite in suites()}
    for course in (*courses.COURSES, None):
        weights = fit([example for name, own in examples.items() if name != course for example in own])
        save_file(weights, saved.fitted(WEIGHTS.name, course) if course else WEIGHTS)


if __name__ == "__main__":
    command.run(main)
