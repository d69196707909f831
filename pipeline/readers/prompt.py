"""Lays out a question and its evidence for the reader, within the model's window."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from pipeline.core.contract import Passage
from pipeline.evidence import own_passage
from pipeline.evidence.candidates import Excerpt, text_of
from pipeline.questions import Question
from pipeline.readers.layouts import Layout

Order = Literal["rising", "falling", "rotated"]
"""Options by length: shortest first, longest first, or from the middle on."""

MOST_CONTEXT_TOKENS = 768
# "All of the above", "both A and C", "1 and 2 only": such options mean something only in their places.
REFERS_TO_OPTIONS = re.compile(
    r"(?i:\b(?:the above|above$|of these|of them|both$|neither$|options?|choices?|answers?)\b|^(?:all|none)\W*$)"
    r"|\b[A-Ha-h1-9]\)?,? (?:and|or|nor|&) \(?[A-Ha-h1-9]\b|^\(?[A-H]\)?$|以上"
)


@dataclass(frozen=True)
class Prompt:
    text: str
    order: list[int]
    """The question's options in the order of the prompt's letters."""
    passages: list[Passage]


def option_order(question: Question, order: Order) -> list[int]:
    """An order that depends on the options' texts alone, so that shuffling a question does not change its answer."""
    positions = list(range(len(question.options)))
    if any(REFERS_TO_OPTIONS.search(option) for option in question.options):
        return positions
    positions.sort(key=lambda p: (len(question.options[p]), question.options[p]), reverse=order == "falling")
    cut = len(positions) // 2 if order == "rotated" else 0
    return positions[cut:] + positions[:cut]


def make_prompt(
    question: Question,
    order: list[int],
    found: Sequence[Excerpt],
    found_tokens: int,
    count_tokens: Callable[[str], int],
    window: int,
    layout: Layout,
) -> Prompt | None:
    """Found passages give way first, then the question's own passage. None if the question alone is too long."""
    asking = layout.write(question.stem, [question.options[position] for position in order])
    room = window - count_tokens(f"\n\n{asking}")
    if room < 0:
        return None
    own = _own_passages(question, min(room, MOST_CONTEXT_TOKENS), count_tokens)
    room -= sum(count_tokens(passage.text) + 1 for passage in own)
    # The best excerpt may overrun the reading's share, or a corpus of long sentences would never be read.
    share = max([found_tokens, *(count_tokens(text_of(best)) + 1 for best in found[:1])])
    kept = [found[position] for position in fitting(list(map(text_of, found)), min(room, share), count_tokens)]
    evidence = " ".join([*map(text_of, reversed(kept)), *(passage.text for passage in own)])
    return Prompt(f"{evidence}\n\n{asking}".lstrip(), order, [*own, *(p for excerpt in kept for p in excerpt[::-1])])


def _own_passages(question: Question, room: int, count_tokens: Callable[[str], int]) -> list[Passage]:
    """The whole passage if it fits; else, in their order, the sentences that have most to do with the question."""
    if not question.context:
        return []
    if count_tokens(question.context) < room:
        return [Passage(question.context, own_passage.SOURCE, None)]
    ranked = own_passage.ranked_sentences(question, room)
    kept = sorted(ranked[rank] for rank in fitting([text for _, text in ranked], room, count_tokens))
    return [Passage(text, own_passage.SOURCE, None) for _, text in kept]


def fitting(texts: Sequence[str], room: int, count_tokens: Callable[[str], int]) -> list[int]:
    kept = []
    for position, text in enumerate(texts):
        if (cost := count_tokens(text) + 1) <= room:
            kept.append(position)
            room -= cost
    return kept
