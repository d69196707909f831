"""What is known of a PDF page. Lengths are in points, and heights are measured downwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# In ems.
SAME_ROW = 0.35


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Table(NamedTuple):
    rows: list[list[list[str]]]
    """The lines of each cell."""
    is_headed: bool


@dataclass
class Run:
    """Characters on one baseline in one font or, once merged, with no wide gap between them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    is_code: bool = False
    table: Table | None = None
    """A ruled table takes its place among the lines as one run."""


Row = list[Run]


@dataclass
class Page:
    height: float
    runs: list[Run] = field(default_factory=list)
    across: list[Box] = field(default_factory=list)
    """The horizontal rules."""
    down: list[Box] = field(default_factory=list)
    pictures: int = 0
    slanted: int = 0
    """The runs that do not go the way of the rest: watermarks, stamps and the labels of axes."""


def rows_of(runs: Sequence[Run]) -> list[Row]:
    rows: list[Row] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        if rows and run.baseline - rows[-1][0].baseline <= SAME_ROW * run.size:
            rows[-1].append(run)
        else:
            rows.append([run])
    return [sorted(row, key=lambda run: run.left) for row in rows]


def has_rule(upright: list[Box], left: float, right: float, height: float) -> bool:
    """Whether one of these rules stands in a gap at this height."""
    return any(
        left - 1 <= rule.right and rule.left <= right + 1 and rule.top < height < rule.bottom for rule in upright
    )
