"""A run's accuracy from several sides: by metadata, by confidence, and by pairs of solvers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from pipeline.analysis.bank import examine
from pipeline.analysis.causes import error_causes
from pipeline.analysis.metrics import is_right, keys_of, sole_best
from pipeline.core.record import Record
from pipeline.core.statistics import accuracy, confidence_bin

if TYPE_CHECKING:
    import pandas

# A column with more distinct values than this share of its rows holds names or notes, not groups.
MOST_DISTINCT = 0.9
COVERAGE_STEPS = 50


def metadata_groups(records: Sequence[Record]) -> dict[str, dict[str, list[int]]]:
    """For each metadata column that forms groups: the positions of each group's records, chapter 2 before 10."""
    columns: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, record in enumerate(records):
        for name, value in record.get("metadata", {}).items():
            if isinstance(value, str | int | float) and value != "":
                columns[name][str(value)].append(position)
    return {
        name: {value: groups[value] for value in sorted(groups, key=_in_natural_order)}
        for name, groups in columns.items()
        if len(groups) <= MOST_DISTINCT * sum(map(len, groups.values()))
    }


def by_metadata(records: Sequence[Record]) -> dict[str, dict[str, dict[str, Any]]]:
    """For each metadata column that forms groups: each group's accuracy."""
    keyed = _keyed(records)
    return {
        name: {value: _figures([keyed[position] for position in positions]) for value, positions in groups.items()}
        for name, groups in metadata_groups(keyed).items()
    }


def reliability(records: Sequence[Record]) -> list[dict[str, Any]]:
    """For each tenth of the confidence scale: the mean confidence, and the accuracy."""
    bins: dict[int, list[Record]] = defaultdict(list)
    for record in _keyed(records):
        if record["answer"] is not None:
            bins[confidence_bin(record["confidence"])].append(record)
    return [
        {"confidence": float(np.mean([record["confidence"] for record in bins[number]])), **_figures(bins[number])}
        for number in sorted(bins)
    ]


def accuracy_by_coverage(records: Sequence[Record]) -> list[dict[str, Any]]:
    """The accuracy when only the most confident share of the questions is answered."""
    ranked = sorted(_keyed(records), key=lambda record: -record["confidence"])
    right = np.cumsum([is_right(record) for record in ranked]).tolist()
    counts = np.unique(np.linspace(0, len(ranked), COVERAGE_STEPS + 1).astype(int))[1:].tolist()
    return [
        {"coverage": n / len(ranked), "confidence": ranked[n - 1]["confidence"], **accuracy(right[n - 1], n)}
        for n in counts
    ]


def solver_pairs(records: Sequence[Record]) -> list[dict[str, Any]]:
    """Where both solvers scored: how often they choose alike, and how often each is right without the other."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for record in _keyed(records):
        choices = {solver: sole_best(scores) for solver, scores in sorted(record["solvers"].items()) if scores}
        for (first, one), (second, other) in combinations(choices.items(), 2):
            first_right, second_right = one in keys_of(record), other in keys_of(record)
            counts[first, second].update(
                questions=1,
                agree=int(one == other and one is not None),
                only_first=int(first_right and not second_right),
                only_second=int(second_right and not first_right),
                either=int(first_right or second_right),
            )
    return [
        {"first": first, "second": second}
        | {name: count if name == "questions" else count / tally["questions"] for name, count in tally.items()}
        for (first, second), tally in counts.items()
    ]


def cause_counts(records: Sequence[Record]) -> dict[str, int]:
    """An error counts under every cause that applies."""
    return dict(Counter(cause for record in records for cause in error_causes(record)).most_common())


def answers_frame(records: Iterable[Record]) -> "pandas.DataFrame":
    """A row for each question, with each solver's choice, the findings, the error causes and the metadata."""
    import pandas

    def row(record: Record) -> dict[str, Any]:
        own = {
            "id": record["id"],
            "question": record["question"]["stem"],
            **{name: record.get(name) for name in ("answer", "key", "confidence", "supported")},
            "right": None if record["key"] is None else is_right(record),
            **{solver: sole_best(scores) for solver, scores in record["solvers"].items()},
            **examine(record)._asdict(),
            "causes": list(error_causes(record)),
        }
        return own | {f"metadata {k}" if k in own else k: v for k, v in record.get("metadata", {}).items()}

    return pandas.DataFrame(map(row, records)).astype({"right": "boolean"})


def _in_natural_order(text: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), text.casefold())


def _keyed(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record["key"] is not None]


def _figures(records: Sequence[Record]) -> dict[str, Any]:
    return {"questions": len(records), **accuracy(sum(map(is_right, records)), len(records))}
