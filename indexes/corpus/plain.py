"""Plain text, whether it has a fact on each line, a paragraph on each line, or lines wrapped at a margin."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

from indexes.corpus.paragraph import Paragraph
from indexes.sentences import CJK, ends_sentence
from reasoned_plumbing.files import open_text

LIST_MARK = re.compile(r"(?:[-*+•◦▪‣–]|\(?\d{1,3}[.)])\s+")
# A word that cannot end a statement.
DANGLING = re.compile(r"(?:,|\b(?:a|an|the|of|in|on|at|to|by|for|from|with|and|or|is|are|was|were|than|as|that))$")
CJK_END = re.compile(f"[{CJK}，、]$")
NARROWEST_MARGIN, WIDEST_MARGIN = 20, 160
LINES_AT_ONCE = 2000


def read(path: Path) -> Iterator[Paragraph]:
    with open_text(path) as lines:
        yield from map(Paragraph, unwrap(lines))


def unwrap(lines: Iterable[str]) -> Iterator[str]:
    """Joins the lines that a margin broke, and no others."""
    for filled, run in groupby((line.lstrip("\ufeff").strip() for line in lines), key=bool):
        while filled and (block := list(islice(run, LINES_AT_ONCE))):
            yield from _unwrap_block(block)


def _unwrap_block(block: list[str]) -> Iterator[str]:
    margin = max(map(len, block))
    # In wrapped prose, sentences end in mid-line or go on in lower case. In a list of facts they do neither.
    prose = any(". " in line[4:] or "。" in line or (line[0].islower() and ends_sentence(line)) for line in block)
    pieces: list[str] = []
    for before, line in zip(["", *block], block, strict=False):
        if pieces and not _continues(before, line, margin, prose):
            yield "".join(pieces)
            pieces = []
        if not pieces:
            pieces.append(line[mark.end() :] if (mark := LIST_MARK.match(line)) else line)
        else:
            tight = CJK_END.search(before[-1]) or (before.endswith("-") and before[-2:-1].isalpha())
            pieces.append(line if tight else f" {line}")
    yield "".join(pieces)


def _continues(before: str, line: str, margin: int, prose: bool) -> bool:
    if DANGLING.search(before[-8:]) and len(before) <= WIDEST_MARGIN:
        return True
    if not prose or LIST_MARK.match(line) or ends_sentence(before):
        return False
    if line[0].islower() and len(before) >= NARROWEST_MARGIN:
        return True
    # Proportional type fits varying numbers of characters on a line.
    next_word = 1 if CJK_END.match(line[0]) else len(line.split(maxsplit=1)[0])
    return NARROWEST_MARGIN <= len(before) <= WIDEST_MARGIN and len(before) + next_word >= 0.85 * margin
