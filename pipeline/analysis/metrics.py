"""Accuracy of a run and of each solver alone, and the paired difference between two runs."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.core.record import Record
from pipeline.core.statistics import accuracy, calibration_error, mcnemar, paired_interval, percent
from reasoned_plumbing.errors import UserError


def keys_of(record: Record) -> list[str]:
    key = record["key"]
    return [key] if isinstance(key, str) else key or []


def answers_of(record: Record) -> list[str]:
    """Every option chosen; none where the answer was withheld."""
    return [] if record["answer"] is None else record.get("answers") or [record["answer"]]


def is_right(record: Record) -> bool:
    """Where several options are right, all of them must be chosen, and no other."""
    return record["answer"] is not None and set(answers_of(record)) == set(keys_of(record))


def best_options(scores: Mapping[str, float]) -> list[str]:
    top = max(scores.values())
    return [label for label, score in scores.items() if score == top]


def sole_best(scores: Mapping[str, float] | None) -> str | None:
    """A solver's choice. None where it abstained or has a tie."""
    best = best_options(scores) if scores else []
    return best[0] if len(best) == 1 else None


def credit(scores: Mapping[str, float] | None, keys: Collection[str], options: int) -> float:
    """The share of a solver's best options that are right. An abstention is a tie of all the options."""
    if scores is None:
        return len(keys) / options
    best = best_options(scores)
    return sum(label in keys for label in best) / len(best)


@dataclass
class Tally:
    """The running count of a run."""

    questions: int = 0
    keyed: int = 0
    right: int = 0
    with_expert: int = 0

    def add(self, record: Record) -> Record:
        self.questions += 1
        self.keyed += record["key"] is not None
        self.right += is_right(record)
        self.with_expert += "expert" in record["solvers"]
        return record

    def summary(self) -> str:
        if not self.keyed:
            return f"{self.questions:,} question(s), with no keys."
        return (
            f"{self.right:,} of the {self.keyed:,} with a key are right: {percent(accuracy(self.right, self.keyed))}."
        )


def evaluate_answers(records: Iterable[Record]) -> dict[str, Any]:
    """Figures over the records that have a key. A solver's figures are over those on which it was run."""
    total, answered, right = 0, [], []
    credits: dict[str, list[float]] = defaultdict(list)
    abstentions: Counter[str] = Counter()
    for record in records:
        total += 1
        if record["key"] is None:
            continue
        right.append(is_right(record))
        if record["answer"] is not None:
            answered.append((record["confidence"], right[-1]))
        for solver, scores in record["solvers"].items():
            credits[solver].append(credit(scores, keys_of(record), len(record["probabilities"])))
            abstentions[solver] += scores is None
    if not right:
        raise UserError("no answer has a key to be measured against; answer questions that have keys.")
    return {
        "questions": len(right),
        "without_key": total - len(right),
        "unanswered": len(right) - len(answered),
        **accuracy(sum(right), len(right)),
        "calibration_error": calibration_error(*zip(*answered, strict=True)) if answered else 0.0,
        "solvers": {
            solver: {"questions": len(own), **accuracy(sum(own), len(own)), "abstained": abstentions[solver] / len(own)}
            for solver, own in credits.items()
        },
    }


def pair_answers(first: Iterable[Record], second: Iterable[Record]) -> list[tuple[Record, Record]]:
    """The keyed questions that both runs answered. Sets often share ids, so the stem must agree too."""

    def identity(record: Record) -> tuple[str, str | None]:
        return record["id"], record.get("question", {}).get("stem")

    waiting: dict[tuple[str, str | None], list[Record]] = defaultdict(list)
    for record in second:
        waiting[identity(record)].append(record)
    pairs = [(record, waiting[identity(record)].pop(0)) for record in first if waiting[identity(record)]]
    return [pair for pair in pairs if all(record["key"] is not None for record in pair)]


def compare_answers(first: Iterable[Record], second: Iterable[Record]) -> dict[str, Any]:
    """The first run's accuracy less the second's, on the questions that they share."""
    outcomes = Counter((is_right(one), is_right(other)) for one, other in pair_answers(first, second))
    if not outcomes:
        raise UserError("the two runs share no question that has a key; answer the same questions in both.")
    gained, lost, count = outcomes[True, False], outcomes[False, True], outcomes.total()
    return {
        "questions": count,
        "difference": (gained - lost) / count,
        "interval": paired_interval(gained, lost, count),
        "only_first_right": gained,
        "only_second_right": lost,
        "p_value": mcnemar(gained, lost),
    }
