"""Tables that are drawn with a rule round every cell."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse.csgraph import connected_components

from indexes.corpus.pdf.page import Box, Page, Run, Table, rows_of

# In points: rules that are this close touch, or are one.
TOUCH = 3
# A page with more is a drawing.
MOST_RULES = 3000
MOST_LINES_IN_ONLY_ROW = 3


def with_grids(page: Page) -> list[Run]:
    """The page's runs, with one that holds the table in place of those of each grid."""
    runs = page.runs
    for rules in _touching([*page.across, *page.down]) if page.across and page.down else ():
        across = [rule for rule in rules if rule.right - rule.left > rule.bottom - rule.top]
        down = [rule for rule in rules if rule.right - rule.left <= rule.bottom - rule.top]
        xs = _edges([min(r.left for r in rules), max(r.right for r in rules), *(rule.left for rule in down)])
        ys = _edges([min(r.top for r in rules), max(r.bottom for r in rules), *(rule.top for rule in across)])
        inside = [run for run in runs if xs[0] < _centre(run)[0] < xs[-1] and ys[0] < _centre(run)[1] < ys[-1]]
        if len(xs) > 2 and len(ys) > 2 and (table := _table(inside, xs, ys, across, down)):
            first = min(inside, key=lambda run: run.baseline)
            taken = set(map(id, inside))
            runs = [run for run in runs if id(run) not in taken]
            runs.append(Run("table", xs[0], xs[-1], first.baseline, first.size, table=table))
    return runs


def _touching(rules: list[Box]) -> Iterator[list[Box]]:
    if len(rules) <= MOST_RULES:
        left, top, right, bottom = np.array(rules, np.float32).T
        reaches = (left[:, None] <= right + TOUCH) & (top[:, None] <= bottom + TOUCH)
        count, groups = connected_components(reaches & reaches.T)
        yield from ([rules[number] for number in np.flatnonzero(groups == group)] for group in range(count))


def _edges(positions: Iterable[float]) -> list[float]:
    edges: list[float] = []
    for position in sorted(positions):
        if not edges or position - edges[-1] > TOUCH:
            edges.append(position)
    return edges


def _centre(run: Run) -> tuple[float, float]:
    return (run.left + run.right) / 2, run.baseline - run.size / 3


def _table(runs: list[Run], xs: list[float], ys: list[float], across: list[Box], down: list[Box]) -> Table | None:
    if len(runs) < max(len(xs), len(ys), len(xs) * len(ys) / 8):
        return None
    # Where no rule parts two places, they are one cell, named by its first row and column.
    cells: dict[tuple[int, int], tuple[int, int]] = {}
    for row, column in np.ndindex(len(ys) - 1, len(xs) - 1):
        x, y = (xs[column] + xs[column + 1]) / 2, (ys[row] + ys[row + 1]) / 2
        if row and not any(abs(rule.top - ys[row]) <= TOUCH and rule.left < x < rule.right for rule in across):
            cells[row, column] = cells[row - 1, column]
        elif column and not any(abs(rule.left - xs[column]) <= TOUCH and rule.top < y < rule.bottom for rule in down):
            cells[row, column] = cells[row, column - 1]
        else:
            cells[row, column] = row, column
    held: dict[tuple[int, int], list[Run]] = defaultdict(list)
    for run in runs:
        x, y = _centre(run)
        held[cells[bisect(ys, y) - 1, bisect(xs, x) - 1]].append(run)
    lines = {cell: [" ".join(run.text for run in line) for line in rows_of(own)] for cell, own in held.items()}
    if len(ys) == 3 and len(lines.get((1, 0), [])) > MOST_LINES_IN_ONLY_ROW:
        return None  # Only the header is ruled off.
    rows = [[lines.get(cells[row, column], []) for column in range(len(xs) - 1)] for row in range(len(ys) - 1)]
    is_bold = [
        all(run.is_bold for (at, _), own in held.items() if at == row for run in own) for row in (0, len(rows) - 1)
    ]
    return Table(rows, is_bold[0] and not is_bold[1])
