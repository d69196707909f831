"""Plain text, whether it has a fact on each line, a paragraph on each line, or lines wrapped at a margin."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from more_itertools import constrained_batches, peekable

from indexes.corpus.blocks import BULLET, Block, Kind, Outline, Place
from indexes.sentences import CJK, ends_sentence
from reasoned_plumbing.files import text_lines

LIST_MARK = re.compile(r"(?:([-*+•◦▪‣–●○■·\x7f\uf0a7\uf0b7\uf0d8\uf0fc])|\(?\d{1,3}[.)]|\(?[a-z]\))\s+")
UNDERLINE = re.compile(r"={3,}|-{3,}")
MARKED_HEADING = re.compile(r"(#{1,6}) +(.+)")
MOST_WORDS_IN_TITLE, TITLE_LEVEL = 6, 7
# A word that cannot end a statement.
DANGLING = re.compile(r"(?:,|\b(?:a|an|the|of|in|on|at|to|by|for|from|with|and|or|is|are|was|were|than|as|that))$")
CJK_END = re.compile(f"[{CJK}，、]$")
NARROWEST_MARGIN, WIDEST_MARGIN = 20, 160
CHARACTERS_AT_ONCE = 200_000


def read(path: Path) -> Iterator[Block]:
    outline, runs = Outline(), peekable(_runs(text_lines(path)))
    for run in runs:
        if heading := _heading(run, runs.peek([])):
            level, title, length = heading
            yield from outline.enter(level, title)
            del run[:length]
        if run:
            yield from blocks_of_lines(run, outline.place(), apart="line")
    yield from outline.finish()


def _heading(run: list[str], following: list[str]) -> tuple[int, str, int] | None:
    """The level, the title and the number of lines of a heading that opens the run."""
    title = run[0]
    if marked := MARKED_HEADING.fullmatch(title):
        return len(marked[1]), marked[2], 1
    if len(run) > 1 and UNDERLINE.fullmatch(run[1]) and len(title) <= WIDEST_MARGIN:
        return 1 if run[1][0] == "=" else 2, title, 2
    # A few words on their own, over full sentences.
    words = title.split()
    is_title = len(words) <= MOST_WORDS_IN_TITLE and title[0].isupper() and title[-1].isalnum() and ":" not in title
    # "Metals conduct heat" is a fact.
    is_title = is_title and (len(words) <= 2 or all(len(word) <= 3 or not word[0].islower() for word in words))
    if len(run) == 1:
        is_title = is_title and bool(following) and ends_sentence(following[-1])
    else:
        is_title = is_title and title.istitle() and run[1][0].isupper() and len(run[1]) > 2 * len(title)
        is_title = is_title and ends_sentence(run[-1])
    return (TITLE_LEVEL, title, 1) if is_title else None


def blocks_of_lines(lines: Iterable[str], place: Place, apart: Kind = "paragraph") -> Iterator[Block]:
    """Paragraphs, and lists of the lines that have marks. Lines that no blank one separates are of kind `apart`."""
    for run in _runs(lines):
        texts = list(_unwrap_block(run)) if len(run) > 1 else run
        kind = apart if len(texts) > 1 else "paragraph"
        for is_marked, group in groupby(texts, lambda text: bool(LIST_MARK.match(text))):
            if is_marked and len(texts) > 1:
                yield Block("list", [with_bullet(text) for text in group], place)
            else:
                yield from (Block(kind, [text], place) for text in group)


def with_bullet(item: str) -> str:
    """All bullets become one, and numbers stay."""
    mark = LIST_MARK.match(item)
    return f"{BULLET} {item[mark.end() :]}" if mark and mark[1] else item


def unwrap(lines: Iterable[str]) -> Iterator[str]:
    """Joins the lines that a margin broke, and no others."""
    for run in _runs(lines):
        yield from _unwrap_block(run)


def _runs(lines: Iterable[str]) -> Iterator[list[str]]:
    """The lines between blank ones, a bounded number at a time."""
    for filled, run in groupby((line.lstrip("\ufeff").strip() for line in lines), key=bool):
        if filled:
            yield from map(list, constrained_batches(run, CHARACTERS_AT_ONCE, strict=False))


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
            pieces.append(line)
        else:
            tight = CJK_END.search(before[-1]) or (before.endswith("-") and before[-2:-1].isalpha())
            pieces.append(line if tight else f" {line}")
    yield "".join(pieces)


def _continues(before: str, line: str, margin: int, prose: bool) -> bool:
    if DANGLING.search(before[-8:]) and len(before) <= WIDEST_MARGIN and not LIST_MARK.match(line):
        return True
    if not prose or LIST_MARK.match(line) or ends_sentence(before):
        return False
    if line[0].islower() and len(before) >= NARROWEST_MARGIN:
        return True
    # Proportional type fits varying numbers of characters on a line.
    next_word = 1 if CJK_END.match(line[0]) else len(line.split(maxsplit=1)[0])
    return NARROWEST_MARGIN <= len(before) <= WIDEST_MARGIN and len(before) + next_word >= 0.85 * margin
