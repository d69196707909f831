"""Merges runs of characters into lines or cells, with their raised and lowered text."""

from collections import defaultdict
from itertools import pairwise

from more_itertools import split_when

from indexes.corpus.pdf.page import Box, Run, has_rule
from indexes.corpus.scripts import lowered, raised

# In ems, that is, in units of the size of the type.
WORD_GAP, COLUMN_GAP, SCRIPT_SHIFT, FARTHEST_SHIFT = 0.15, 0.75, 0.08, 0.62
# In points: only runs in nearby bands of the page are compared.
BAND = 8
NEAR_LINES = 8
# Keeps the place of text that is not read, so that no gap opens in its line.
UNREAD = "\0"


def _with_spaces_filled(runs: list[Run]) -> list[Run]:
    """A justified line's spaces can be wider than a gutter. They are all alike, and it ends where its neighbours do."""
    lines = list(
        split_when(runs, lambda a, b: b.left < a.left or abs(b.baseline - a.baseline) > FARTHEST_SHIFT * a.size)
    )
    gaps = [[gap for a, b in pairwise(line) if (gap := (b.left - a.right) / a.size) > 2 * WORD_GAP] for line in lines]
    is_plain = [max(own, default=0) <= COLUMN_GAP for own in gaps]
    for number, line in enumerate(lines):
        if is_plain[number] or max(gaps[number]) - min(gaps[number]) > 2 * WORD_GAP:
            continue
        near = (
            lines[other]
            for other in range(max(number - NEAR_LINES, 0), len(lines))[: 2 * NEAR_LINES]
            if is_plain[other]
        )
        size, is_words = line[0].size, not any(" " in run.text.strip() for run in line)
        if is_words and any(
            abs(other[-1].right - line[-1].right) < size / 4 and other[0].left < line[0].left + size for other in near
        ):
            for run, following in pairwise(line):
                if following.left - run.right > WORD_GAP * size:
                    run.text, run.right = f"{run.text} ", following.left
    return runs


def merged(runs: list[Run], rules: list[Box], dots: list[Box]) -> list[Run]:
    """Joins each run to the one that ends just left of it, in whatever order the file drew them."""
    groups: list[list[Run]] = []
    bands: dict[int, list[list[Run]]] = defaultdict(list)
    for run in sorted(_with_spaces_filled(runs), key=lambda run: run.left):
        reach = int(run.size // BAND) + 1
        band = int(run.baseline // BAND)
        near = (group for at in range(band - reach, band + reach + 1) for group in bands.get(at, ()))
        fitting = [group for group in near if _continues(group, run, rules)]
        if fitting:
            min(fitting, key=lambda group: abs(group[-1].baseline - run.baseline)).append(run)
        else:
            groups.append([run])
            bands[band].append(groups[-1])
    lines = [run for run in map(_as_one, groups) if run.text]
    for run in lines:
        for dot in dots:
            if 0 < run.left - dot.right < 2 * run.size and 0 < run.baseline - (dot.top + dot.bottom) / 2 < run.size / 2:
                run.text, run.left = f"• {run.text}", dot.left  # Browsers draw their bullets.
    return lines


def _continues(group: list[Run], run: Run, rules: list[Box]) -> bool:
    last = group[-1]
    main = max(group[-3:], key=lambda each: each.size)
    size = max(main.size, run.size)
    shift = abs(run.baseline - main.baseline) / size
    right = max(each.right for each in group[-2:])
    widest = COLUMN_GAP * min(main.size, run.size)
    if run.left - right > widest or shift > FARTHEST_SHIFT or size > 2.5 * min(main.size, run.size):
        return False
    if run.left < last.right - size and shift > SCRIPT_SHIFT and run.size >= main.size:
        return False
    return not has_rule(rules, right, run.left, run.baseline - size / 3)


def _as_one(group: list[Run]) -> Run:
    # Bold is sometimes made by printing twice.
    group = [run for before, run in zip([None, *group], group, strict=False) if not _repeats(before, run)]
    largest = max(run.size for run in group)
    main = max(group, key=lambda run: (run.size > 0.9 * largest, len(run.text)))
    pieces: list[tuple[int, str]] = []
    right = group[0].left
    for run in group:
        shift = (main.baseline - run.baseline) / main.size
        is_script = abs(shift) > (SCRIPT_SHIFT if run.size < 0.9 * main.size else 3 * SCRIPT_SHIFT)
        level = (1 if shift > 0 else -1) if is_script else 0
        text = " " * (run.left - right > WORD_GAP * main.size) + run.text.replace(UNREAD, "")
        if pieces and pieces[-1][0] == level:
            text = pieces.pop()[1] + text
        pieces.append((level, text))
        right = max(right, run.right)
    line = ""
    for level, text in pieces:
        line += " " * text.startswith(" ")
        line += raised(text.lstrip(), line) if level > 0 else lowered(text.lstrip(), line) if level else text
    line = " ".join(line.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split())
    worded = [run for run in group if any(map(str.isalpha, run.text))] or group
    is_bold, is_code = all(run.is_bold for run in worded), all(run.is_code for run in worded)
    return Run(line, group[0].left, right, main.baseline, main.size, is_bold, is_code)


def _repeats(before: Run | None, run: Run) -> bool:
    return before is not None and before.text == run.text and run.left - before.left < 0.1 * run.size
