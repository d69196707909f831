"""What goes into a solver and what comes out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from pipeline.core.question import Question
from pipeline.core.resources import Resources

Evidence = TypeVar("Evidence")


class Passage(NamedTuple):
    text: str
    source: str
    option: int | None
    """The position of the option for which it was found."""
    file: str | None = None
    headings: tuple[str, ...] = ()
    page: str | None = None


@dataclass(frozen=True)
class Opinion:
    scores: Sequence[float]
    """One finite number per option, on any scale. Higher is better."""
    passages: Sequence[Passage] = ()
    paths: Sequence[Mapping[str, Any]] = ()
    entities: Mapping[str, Any] | None = None
    proof: Mapping[str, Any] | None = None
    decisive: bool = False
    """Whether the best option is certain, so that it overrides every other solver."""
    grounds: float = 1.0
    """From 0 to 1: how much the solver has to go on for this question. Its vote is scaled by this."""


class Batch:
    """Questions without their keys, and the evidence that has been gathered for them so far."""

    def __init__(
        self, resources: Resources, questions: Sequence[Question], known: list[dict[Any, Any]] | None = None
    ) -> None:
        self.resources = resources
        self.questions = [question.without_key() for question in questions]
        self._known = known or [{} for _ in questions]

    def subset(self, positions: Sequence[int]) -> "Batch":
        return Batch(self.resources, [self.questions[p] for p in positions], [self._known[p] for p in positions])

    def evidence(self, gather: "Callable[[Batch], Sequence[Evidence]]") -> list[Evidence]:
        """What `gather` gives for each question. It runs at most once per question, whichever solver asks."""
        if missing := [position for position, known in enumerate(self._known) if gather not in known]:
            for position, found in zip(missing, gather(self.subset(missing)), strict=True):
                self._known[position][gather] = found
        return [known[gather] for known in self._known]


@runtime_checkable
class Solver(Protocol):
    def solve(self, batch: Batch) -> Sequence[Opinion | None]:
        """An opinion on each question, or None to abstain."""


@runtime_checkable
class Explainer(Protocol):
    """A solver may also have this step, which runs once the answers are known."""

    def explain(self, batch: Batch, answers: Sequence[int]) -> Sequence[Mapping[str, Any] | None]:
        """A proof of each question's answer, which is given by its position, or None."""


def solver_of(column: str) -> str:
    """A solver may give several columns of scores: `reader:memory` is one of the solver `reader`."""
    return column.partition(":")[0]
