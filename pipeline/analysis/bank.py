"""What an exam writer wants to know of each question: a doubtful key, no cover, or an answer by keywords alone."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline.analysis.metrics import keys_of
from pipeline.core.record import Record
from reasoned_plumbing.lines import csv_line

CONFIDENT = 0.8
KEYWORD_SOLVERS = ("retrieval", "match")
# The share of its score by which the key must lead every other option.
CLEAR_LEAD = 0.1
CSV_HEADER = ["id", "question", "key", "answer", "confidence", "doubt", "disputed", "not covered", "keywords suffice"]


class Findings(NamedTuple):
    doubt: float
    """The probability of the answer less that of the key: 0 where they agree, and near 1 where the key looks wrong."""
    disputed: bool
    not_covered: bool
    keywords_suffice: bool


def examine(record: Record) -> Findings:
    key, probabilities = next(iter(keys_of(record)), None), record["probabilities"]
    doubt = 0.0 if key is None else max(probabilities.values()) - probabilities[key]
    return Findings(
        doubt=round(doubt, 6),
        disputed=doubt > 0 and record["confidence"] >= CONFIDENT,
        not_covered=record.get("supported") is False or not any(record["solvers"].values()),
        keywords_suffice=key is not None and any(_leads(record["solvers"].get(name), key) for name in KEYWORD_SOLVERS),
    )


def by_doubt(records: Iterable[Record]) -> list[Record]:
    """The questions whose keys most deserve a second look come first."""
    return sorted(records, key=lambda record: -examine(record).doubt)


def findings_csv(records: Iterable[Record]) -> Iterator[str]:
    yield csv_line(CSV_HEADER)
    yield from map(findings_line, by_doubt(records))


def findings_line(record: Record) -> str:
    doubt, *flags = examine(record)
    verdict = record["key"], record["answer"], record["confidence"]
    return csv_line([str(record["id"]), record["question"]["stem"], *verdict, doubt, *map(int, flags)])


def _leads(scores: dict[str, float] | None, key: str) -> bool:
    return bool(scores and all(s < (1 - CLEAR_LEAD) * scores[key] for label, s in scores.items() if label != key))
