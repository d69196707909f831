"""Puts a page's text in reading order: column by column, with tables kept as rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from indexes.corpus.passages import size_of
from indexes.corpus.pdf.grids import with_grids
from indexes.corpus.pdf.page import Page, Row, Run, Table, rows_of
from indexes.corpus.plain import LIST_MARK
from indexes.sentences import ends_sentence

Gap = tuple[float, float]

# In ems.
NARROWEST_GUTTER, MARK_REACH, ROW_SPACING = 0.25, 4, 3
LEAST_WORDS_IN_COLUMN, MOST_COLUMNS = 4, 8
# In lines. Where both sides have as many, each of several words, they are not taken for a table without rules.
LONG_COLUMN = 20


class Line(NamedTuple):
    run: Run
    margin: float
    """The right edge of its column."""


def in_order(page: Page) -> Iterator[Line | Table]:
    return _region([run for row in rows_of(with_grids(page)) for run in _with_marks(row)], page, MOST_COLUMNS)


def _with_marks(row: Row) -> Row:
    """A bullet or an item's number is no column."""
    joined: Row = []
    for run in row:
        mark = joined[-1] if joined else None
        if (
            mark
            and not run.table
            and LIST_MARK.fullmatch(f"{mark.text} ")
            and run.left - mark.right < MARK_REACH * run.size
        ):
            run = replace(run, text=f"{joined.pop().text} {run.text}", left=mark.left)
        joined.append(run)
    return joined


def _region(runs: list[Run], page: Page, depth: int) -> Iterator[Line | Table]:
    rows, start = rows_of(runs), 0
    margin = max((run.right for run in runs), default=0)
    while start < len(rows):
        end, gutter = _split_rows(rows, start) if depth else (start, None)
        divided = [run for row in rows[start:end] for run in row]
        if gutter and _is_running_text(divided, gutter, page):
            yield from _region([run for run in divided if run.left < gutter[0]], page, depth - 1)
            yield from _region([run for run in divided if run.left > gutter[0]], page, depth - 1)
        elif any(run.table for run in rows[start]):
            yield from (run.table or Line(run, margin) for run in rows[start])
            end = start + 1
        elif (count := _table_length(rows, start, page)) > 1:
            end = start + count
            yield _table(rows[start:end], page)
        else:
            row, end = rows[start], start + 1
            line = max(row, key=lambda run: len(run.text))
            text = " ".join(run.text for run in row)
            yield Line(replace(line, text=text, left=row[0].left, right=row[-1].right), margin)
        start = end


def _gaps(runs: Sequence[Run]) -> list[Gap]:
    """The upright strips between these runs that none of them enters."""
    gaps, reach = [], None
    for run in sorted(runs, key=lambda run: run.left):
        if reach is not None and run.left - reach >= NARROWEST_GUTTER * run.size:
            gaps.append((reach, run.left))
        reach = run.right if reach is None else max(reach, run.right)
    return gaps


def _split_rows(rows: list[Row], start: int) -> tuple[int, Gap | None]:
    """The gutter that runs farthest down from this row, and the row where it ends."""
    best: tuple[int, Gap | None] = (start, None)
    for left, right in _gaps([run for row in rows[start : start + 2] for run in row]):
        end = start
        while end < len(rows):
            pieces = [(left, right)]
            for run in rows[end]:
                pieces = [p for a, b in pieces for p in ((a, min(b, run.left)), (max(a, run.right), b)) if p[0] < p[1]]
            # A column's lines start at one place, and end anywhere.
            free = [piece for piece in pieces if piece[1] - piece[0] >= 2 * NARROWEST_GUTTER * rows[end][0].size]
            if not free:
                break
            (left, right), end = free[-1], end + 1
        if end > max(best[0], start + 1):
            best = end, ((left + right) / 2, right)
    return best


def _is_running_text(runs: list[Run], gutter: Gap, page: Page) -> bool:
    """Whether the gutter parts columns of text, and not those of a table."""
    sides = [run for run in runs if run.left < gutter[0]], [run for run in runs if run.left > gutter[0]]
    if min(map(len, sides)) < 2:
        return False
    top, bottom = runs[0].baseline, runs[-1].baseline
    crossing = [rule for rule in page.across if top < rule.top < bottom and rule.left < gutter[0] < rule.right]
    if len(crossing) > len(runs) / 20:
        return False
    words = [median(size_of(run.text) for run in side) for side in sides]
    if min(words) < LEAST_WORDS_IN_COLUMN:
        # A table's cells start on the same lines.
        heights = {round(run.baseline) for run in sides[1]}
        level = sum(round(run.baseline) in heights for run in sides[0])
        return max(words) >= LEAST_WORDS_IN_COLUMN and level < min(map(len, sides)) / 2
    if min(map(len, sides)) >= LONG_COLUMN:
        return True
    return all(_wraps(side) or sum(ends_sentence(run.text) for run in side) > len(side) / 2 for side in sides)


def _wraps(runs: list[Run]) -> bool:
    """Whether sentences go on from line to line."""
    lines = [row[0].text for row in rows_of(runs)]
    going_on = sum(not ends_sentence(line) and not below[0].isupper() for line, below in pairwise(lines))
    return going_on >= len(lines) / 4 and any("." in line or "。" in line for line in lines)


def _table_length(rows: list[Row], start: int, page: Page) -> int:
    """The rows from here whose cells line up. A lone cell belongs if it is the rest of one above it."""
    if len(rows[start]) < 2 or all(run.is_code for run in rows[start]):
        return 0
    cells, end, full_rows = list(rows[start]), start + 1, 1
    while end < len(rows):
        row, gaps = rows[end], _gaps(cells)
        spacing = (row[0].baseline - rows[end - 1][0].baseline) / row[0].size
        if len(_gaps([*cells, *row])) < len(gaps) or not gaps or any(run.table for run in row):
            break
        is_ruled = _is_ruled(rows[end - 1], row, page)
        is_rest = row[0].left > gaps[0][0] or (row[0].text[0].islower() and spacing < ROW_SPACING / 2)
        if not is_ruled and (spacing > ROW_SPACING or (len(row) == 1 and not is_rest)):
            break
        cells += row
        end, full_rows = end + 1, full_rows + (len(row) > 1)
    return end - start if full_rows > 1 else 0


def _is_ruled(above: Row, row: Row, page: Page) -> bool:
    """Whether upright rules pass both rows."""
    heights = [each[0].baseline - each[0].size / 3 for each in (above, row)]
    return all(any(rule.top < height < rule.bottom for rule in page.down) for height in heights) and (
        heights[1] - heights[0] < 2 * ROW_SPACING * row[0].size
    )


def _table(rows: list[Row], page: Page) -> Table:
    edges = [left for left, _ in _gaps([run for row in rows for run in row])]
    parted = [_rules_between(above, row, page) for above, row in pairwise(rows)]
    # Three rules are a table's frame and header. With more, each row has its own.
    by_rules = sum(map(bool, parted)) > 1 or (any(parted) and _is_ruled(rows[0], rows[1], page) and len(rows) < 4)
    table: list[list[list[str]]] = []
    for row, has_rule in zip(rows, [True, *parted], strict=True):
        cells = [""] * (len(edges) + 1)
        for run in row:
            column = sum(run.left > edge for edge in edges)
            cells[column] = f"{cells[column]} {run.text}".strip()
        is_rest = not cells[0] or (len(row) < len(cells) and cells[0][0].islower())
        if has_rule or not (by_rules or is_rest):
            table.append([[cell] if cell else [] for cell in cells])
        else:
            table[-1] = [[*old, new] if new else old for old, new in zip(table[-1], cells, strict=True)]
    is_bold = all(run.is_bold for run in rows[0]) and not all(run.is_bold for run in rows[-1])
    return Table(table, is_bold or (len(rows) > 2 and parted[0] and not any(parted[1:])))


def _rules_between(above: Row, row: Row, page: Page) -> bool:
    low, high = above[0].baseline + 0.15 * above[0].size, row[0].baseline - row[0].size / 2
    return any(
        low < rule.top < high and rule.left < row[-1].right and rule.right > row[-1].left for rule in page.across
    )
