"""Joins lines into paragraphs, lists and headings, across columns and pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from indexes.corpus.blocks import INDENT, Block, Outline
from indexes.corpus.passages import size_of
from indexes.corpus.pdf.hyphens import Joiner
from indexes.corpus.pdf.layout import Line
from indexes.corpus.pdf.page import Run, Table
from indexes.corpus.plain import DANGLING, LIST_MARK, with_bullet
from indexes.corpus.tables import table_block
from indexes.sentences import ends_sentence, sentences_of

# As multiples of the size of the body's type.
HEADING_SIZE, NOTE_SIZE, SAME_SIZE = 1.12, 0.92, 0.06
# In ems.
WIDEST_SPACING, INDENTED, CODE_CHARACTER = 2.6, 0.7, 0.6
PARAGRAPH_SPACING = 1.2
MOST_WORDS_IN_HEADING, LEAST_WORDS_IN_FULL_LINE = 20, 4
NOTE_MARK = re.compile(r"\^(\d{1,3}) ?(?=\D)")


@dataclass
class Paragraph:
    text: str
    page: str
    first: Run
    last: Line
    lines: int = 1


class Cells(NamedTuple):
    rows: list[list[str]]
    page: str
    is_headed: bool


def paragraphs_of(pages: Sequence[tuple[str, list[Line | Table]]], body: float) -> Iterator[Paragraph | Cells]:
    lines = [item.run for _, items in pages for item in items if isinstance(item, Line)]
    joiner, spacing = Joiner(run.text for run in lines), _usual_spacing(lines, body)
    current: Paragraph | None = None
    notes: list[Paragraph] = []
    for label, items in pages:
        items, footnotes = _without_notes(items, body)
        for item in items:
            if current and isinstance(item, Line) and _continues(current, item, spacing, item is items[0]):
                current.text, current.last = joiner.join(current.text, item.run.text), item
                current.lines += 1
                # Once the sentence that ran over the end of a page has ended, what follows has the new page.
                if current.page != label and (rest := _after_first_end(item.run.text)) is not None:
                    current.text = current.text.removesuffix(rest).rstrip()
                    yield current
                    current = Paragraph(rest, label, current.first, item, current.lines) if rest else None
                continue
            if current:
                yield current
            yield from notes
            current, notes = None, []
            if isinstance(item, Table):
                rows = [[reduce(joiner.join, cell) if cell else "" for cell in row] for row in item.rows]
                yield Cells(rows, label, item.is_headed)
            else:
                current = Paragraph(item.run.text, label, item.run, item)
        for note in footnotes:
            if notes and notes[-1].page == label and not NOTE_MARK.match(note.run.text):
                notes[-1].text = joiner.join(notes[-1].text, note.run.text)
            else:
                notes.append(Paragraph(NOTE_MARK.sub("", note.run.text, 1), label, note.run, note))
    if current:
        yield current
    yield from notes


def _after_first_end(line: str) -> str | None:
    first, *others = sentences_of(line)
    return line[len(first) :].strip() if others or ends_sentence(first) else None


def _usual_spacing(lines: Sequence[Run], body: float) -> float:
    """In ems, between lines that belong to one paragraph."""
    steps = sorted(
        (below.baseline - run.baseline) / run.size
        for run, below in pairwise(lines)
        if abs(run.size / body - 1) < SAME_SIZE and not ends_sentence(run.text) and below.text[0].islower()
    )
    steps = [step for step in steps if 0.8 < step < WIDEST_SPACING]
    return steps[len(steps) // 2] if steps else WIDEST_SPACING / 2


def _without_notes(items: list[Line | Table], body: float) -> tuple[list[Line | Table], list[Line]]:
    """Parts the small type at the foot of a page from its text, and takes the notes' marks out of that."""
    notes: list[Line] = []
    for item in reversed(items):
        if not isinstance(item, Line) or item.run.size > NOTE_SIZE * body or item.run.is_code:
            break
        notes.insert(0, item)
    numbers = {mark[1] for note in notes if (mark := re.match(r"\^?(\d{1,3})", note.run.text))}
    if not numbers or len(notes) == len(items):
        return items, []
    items = items[: -len(notes)]
    lines = [item.run for item in items if isinstance(item, Line)]
    for number in numbers:
        # Where 10^2 and a mark 2 share a page, the mark is the one after a word, a year or a full stop.
        for pattern in rf"\[{number}\]", rf"(?<=[a-z]{{3}})\^{number}\b|(?<=\))\^{number}\b":
            if marked := next((run for run in lines if re.search(pattern, run.text[1:])), None):
                marked.text = marked.text[0] + re.sub(pattern, "", marked.text[1:], count=1)
                break
    return items, notes


def _continues(paragraph: Paragraph, line: Line, spacing: float, is_new_page: bool) -> bool:
    above, run = paragraph.last.run, line.run
    step = (run.baseline - above.baseline) / above.size
    is_next_column = is_new_page or step < 0
    if run.is_code and paragraph.first.is_code:
        return False
    if abs(run.size / above.size - 1) > SAME_SIZE and not (run.is_code or above.is_code):
        return False
    is_open = not ends_sentence(above.text) and not above.text.endswith((":", "："))
    first_word = (
        (run.right - run.left)
        * (len(run.text.split()[0]) + 1 if " " in run.text or run.text.isascii() else 2)
        / len(run.text)
    )
    is_full = above.right + first_word + above.size > paragraph.last.margin
    is_full = is_full and size_of(above.text) >= LEAST_WORDS_IN_FULL_LINE
    must_go_on = is_open and bool(DANGLING.search(above.text[-8:]) or above.text.endswith("-"))
    if mark := LIST_MARK.match(run.text):
        return must_go_on and not mark[1] and not LIST_MARK.match(paragraph.text)
    if not is_next_column and step > PARAGRAPH_SPACING * spacing:
        return must_go_on and step < WIDEST_SPACING and run.text[0].islower()
    if above.is_bold != run.is_bold and not (must_go_on or run.text[0].islower()):
        return False
    if is_open:
        is_long = size_of(above.text) >= LEAST_WORDS_IN_FULL_LINE
        # Lines that each state a fact have no full stops, and one of them is the longest.
        is_prose = paragraph.lines > 1 or "." in above.text + run.text or "。" in above.text + run.text
        is_lower = run.text[0].islower() and is_long and (is_full or not is_next_column or paragraph.lines == 1)
        return must_go_on or is_lower or (is_full and (is_prose or above.is_bold))
    is_indented = run.left - above.left > INDENTED * run.size and not LIST_MARK.match(above.text)
    has_left_item = bool(LIST_MARK.match(paragraph.text)) and run.left < paragraph.first.left + INDENTED * run.size
    return is_full and not is_next_column and not is_indented and not has_left_item


def blocks_of(parts: list[Paragraph | Cells], body: float) -> Iterator[Block]:
    headings = [part for part in parts if isinstance(part, Paragraph) and _is_heading(part, body)]
    sizes = sorted({round(heading.first.size) for heading in headings}, reverse=True)
    outline, indents, code_left, page = Outline(), list[float](), None, None
    names: list[str] = []
    for part in parts:
        if not isinstance(part, Paragraph):
            # A table that goes on from the page before keeps its header.
            rows = [names, *part.rows] if len(names) == len(part.rows[0]) and not part.is_headed else part.rows
            is_headed = part.is_headed or rows is not part.rows
            names = rows[0] if is_headed else []
            yield table_block(rows, int(is_headed), "", outline.place(part.page))
            continue
        run, names = part.first, []
        if _is_heading(part, body):
            yield from outline.enter(1 + sizes.index(round(run.size)), part.text, page)
        elif run.is_code and part.lines == 1:
            code_left = run.left if code_left is None else min(code_left, run.left)
            indent = " " * round((run.left - code_left) / (CODE_CHARACTER * run.size))
            yield Block("code", [indent + part.text], outline.place(part.page))
        elif LIST_MARK.match(part.text):
            indents = [*(left for left in indents if left < run.left - INDENTED * run.size), run.left]
            yield Block("list", [INDENT * (len(indents) - 1) + with_bullet(part.text)], outline.place(part.page))
        else:
            indents = []
            yield Block("paragraph", [part.text], outline.place(part.page))
        code_left, page = code_left if run.is_code else None, part.page
    yield from outline.finish(page)


def _is_heading(paragraph: Paragraph, body: float) -> bool:
    run, text = paragraph.first, paragraph.text
    is_large = run.size >= HEADING_SIZE * body
    is_bold = run.is_bold and paragraph.last.run.is_bold and not text.startswith(("•", "Table ", "Figure "))
    is_title = size_of(text) <= MOST_WORDS_IN_HEADING and any(map(str.isalpha, text)) and not text.endswith((".", "。"))
    return is_title and (is_large or is_bold)
