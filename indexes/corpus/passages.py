"""Cuts blocks into passages: the pieces that are searched, read and cited."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from indexes.corpus.blocks import BULLET, Block, Content, Kind, LeftOut, Place
from indexes.sentences import CJK, ends_sentence, normalise, sentences_of, storable

MOST_WORDS = 90
# A reader has no room for a sentence that is longer, so it is cut between words.
MOST_WORDS_IN_SENTENCE = 180
SHORT_PARAGRAPH, SHORT_LEAD, SHORT_ITEM, FRAGMENT = 30, 30, 4, 2
LONGEST_HEADING = 300
WORDS_PER_CJK_CHARACTER, MOST_CHARACTERS_PER_WORD = 0.6, 9
CJK_RUN = re.compile(f"[{CJK}]+")
CAPTION = re.compile(r"(?:Table|表) ?[\d:]")
SPEECH = re.compile(r"""["“‘「『—]|.*["”’」』]$""")
LEANING = re.compile(
    r"(?:It|Its|This|These|They|Their|That|Those|He|She|His|Her|I|We|But|And|So|Then|However|Such|For example)\b|[a-z(]"
)
CUT_SENTENCES = f"sentences of over {MOST_WORDS_IN_SENTENCE} words were cut into pieces"


class Passage(NamedTuple):
    text: str
    place: Place
    kind: Kind


def passages_of(contents: Iterable[Content]) -> Iterator[Passage | LeftOut]:
    held: Block | None = None
    for content in contents:
        if isinstance(content, LeftOut):
            yield content
        elif (block := _cleaned(content)).lines:
            if held and held.place == block.place:
                held, block = _joined(held, block)
            if held:
                yield from _cut(held)
            held = block
    if held:
        yield from _cut(held)


def size_of(text: str) -> float:
    """In words, or in as much code or Chinese as takes a model the same number of tokens."""
    chinese = 0 if text.isascii() else sum(map(len, CJK_RUN.findall(text)))
    return max(text.count(" ") + 1 + WORDS_PER_CJK_CHARACTER * chinese, len(text) / MOST_CHARACTERS_PER_WORD)


def _cleaned(block: Block) -> Block:
    if block.kind in ("code", "list"):
        lines = [storable(line).rstrip() for line in block.lines]
    else:
        lines = [normalise(line) for line in block.lines]
    place = block.place._replace(headings=tuple(normalise(title[:LONGEST_HEADING]) for title in block.place.headings))
    lines, lead = list(filter(None, lines)), "\n".join(map(normalise, block.lead.splitlines()))
    if lead and (not lines or size_of(lead) > MOST_WORDS):
        lines, lead = [lead, *lines], ""
    return Block(block.kind, lines, place, lead)


def _joined(before: Block, block: Block) -> tuple[Block | None, Block]:
    """Moves into `block` what of the block before it is needed to understand it, and gives what is left of both."""
    if before.kind == block.kind and block.kind in ("list", "code") and not block.lead:
        before.lines.extend(block.lines)
        return None, before
    if before.kind not in ("paragraph", "line"):
        return before, block
    text = before.lines[-1]
    if block.kind in ("list", "table", "code"):
        introduces = text.endswith((":", "：")) or (block.kind == "table" and CAPTION.match(text))
        is_short = size_of(text) <= SHORT_LEAD
        if not (introduces or (is_short and block.kind == "list")):
            return before, block
        lead = text if is_short else sentences_of(text)[-1]
        if size_of(lead + block.lead) > MOST_WORDS:
            return before, block
        rest = [line for line in (*before.lines[:-1], text.removesuffix(lead).rstrip()) if line]
        return (before._replace(lines=rest) if rest else None), block._replace(lead=f"{lead}\n{block.lead}".rstrip())
    if block.kind in ("paragraph", "line") and _goes_on(before, block):
        return None, before._replace(lines=[*before.lines, *block.lines])
    return before, block


def _goes_on(before: Block, block: Block) -> bool:
    """Dialogue and short notes are joined. Facts that stand alone stay apart, to be found one by one."""
    first, second = before.lines[-1], block.lines[0]
    if sum(map(size_of, [*before.lines, second])) > MOST_WORDS:
        return False
    if first.endswith((":", "：", "?", "？")):
        return True
    if "line" in (before.kind, block.kind) or min(size_of(first), size_of(second)) > SHORT_PARAGRAPH:
        return False
    is_fragment = any(size_of(text) <= FRAGMENT and not ends_sentence(text) for text in (first, second))
    leans = LEANING.match(second) and not first[0].islower()
    return bool(is_fragment or leans or SPEECH.match(first) or SPEECH.match(second))


def _cut(block: Block) -> Iterator[Passage | LeftOut]:
    lead, lines = block.lead, block.lines
    if block.kind == "list" and (words := _as_one_sentence(lines)):
        lead, lines = "", [f"{lead} {words}" if lead.endswith((":", "：")) else f"{lead}\n{words}".lstrip()]
    if sum(map(size_of, [lead, *lines])) <= MOST_WORDS + 1:
        yield Passage("\n".join([lead, *lines] if lead else lines), block.place, block.kind)
        return
    if block.kind == "definition" and size_of(term := lines[0].partition(": ")[0]) <= SHORT_LEAD:
        lead, lines = f"{term}:", [lines[0].removeprefix(f"{term}: ")]
    room = max(MOST_WORDS - size_of(lead), MOST_WORDS / 2)
    # Each piece starts with what separates it from the one before, and knows its line.
    pieces: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        is_prose = block.kind in ("paragraph", "line", "definition")
        for sentence in _with_gaps(line) if is_prose or size_of(line) > room else [f"\n{line}"]:
            if (size := size_of(sentence)) > MOST_WORDS_IN_SENTENCE:
                yield LeftOut(CUT_SENTENCES)
                width = math.ceil(len(sentence) * room / size)
                pieces += [(number, f" {part}") for part in textwrap.wrap(sentence, width, break_on_hyphens=False)]
            else:
                pieces.append((number, sentence))
    for start, end in _even_runs([size_of(text[1:]) for _, text in pieces], room):
        number, opening = pieces[start]
        above = _context(block.kind, lines, number, is_cut=not opening.startswith("\n"))
        text = "".join(text for _, text in pieces[start:end]).lstrip(" ").lstrip("\n")
        yield Passage("\n".join(filter(None, [lead, *above, text])), block.place, block.kind)


def _as_one_sentence(items: Sequence[str]) -> str | None:
    """`helium, neon, argon`, if the list is flat, unnumbered and of a few words an item."""
    words = [item.removeprefix(f"{BULLET} ") for item in items]
    is_flat = all(item.startswith(BULLET) for item in items)
    if is_flat and all(size_of(word) <= SHORT_ITEM and not ends_sentence(word) for word in words):
        sentence = ("; " if any("," in word or ":" in word for word in words) else ", ").join(words)
        return sentence if size_of(sentence) <= MOST_WORDS - SHORT_LEAD else None
    return None


def _with_gaps(line: str) -> Iterator[str]:
    done = 0
    for sentence in sentences_of(line):
        end = line.index(sentence, done) + len(sentence)
        yield line[done:end] if done else f"\n{line[:end]}"
        done = end


def _context(kind: Kind, lines: Sequence[str], number: int, is_cut: bool) -> list[str]:
    """For a passage that starts at this line: the items that it lies under, or the first cell of its row."""
    if kind == "table" and is_cut:
        return [_opening(lines[number].partition("; ")[0])]
    if kind != "list":
        return []
    above, depth = [], _depth(lines[number]) + is_cut
    while depth and number >= 0:
        if _depth(lines[number]) < depth:
            depth = _depth(lines[number])
            above.append(" " * depth + _opening(lines[number]))
        number -= 1
    return above[::-1]


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _opening(text: str) -> str:
    return textwrap.shorten(sentences_of(text[:LONGEST_HEADING])[0], LONGEST_HEADING // 2, placeholder=" …")


def _even_runs(sizes: Sequence[float], room: float) -> list[tuple[int, int]]:
    """As few runs as fit the room, with the largest as small as it can be."""

    def starts_within(limit: float) -> list[int]:
        starts, filled = [0], 0.0
        for position, size in enumerate(sizes):
            if filled and filled + size > limit:
                starts.append(position)
                filled = 0
            filled += size
        return starts

    best = starts_within(room)
    low, high = sum(sizes) / len(best), room
    while high - low > 1:
        middle = (low + high) / 2
        if len(starts := starts_within(middle)) <= len(best):
            best, high = starts, middle
        else:
            low = middle
    return list(zip(best, [*best[1:], len(sizes)], strict=True))
