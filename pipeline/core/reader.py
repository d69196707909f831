"""The contract of a reader. Prompts, letters and tokens lie behind it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable


class ReadingTask(NamedTuple):
    stem: str
    options: Sequence[str]
    passages: Sequence[str] = ()
    """The most useful first. A reader that has no room for all leaves out the last."""


class Claim(NamedTuple):
    """That `option` answers `stem`, according to `passage`."""

    stem: str
    option: str
    passage: str


class Judgement(NamedTuple):
    """Probabilities. What they leave is the probability that the passage does not say."""

    supported: float
    contradicted: float


@runtime_checkable
class Reader(Protocol):
    """It may also have a `name` for the records, and a `window`: how many tokens it can read at once."""

    def score(self, tasks: Sequence[ReadingTask]) -> Sequence[Sequence[float] | None]:
        """For each task, each option's log-probability, or None where the reader cannot read the question."""


@runtime_checkable
class Judge(Protocol):
    """A reader that can also say what a passage says of a claim. Without this, answers have no verdicts."""

    def judge(self, claims: Sequence[Claim]) -> Sequence[Judgement | None]: ...
