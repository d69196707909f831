"""Trims passages to the sentences that bear on a question, within a number of words."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from kb.words import English
from pipeline.core.contract import Passage
from pipeline.evidence.analysed import Analysed
from pipeline.evidence.candidates import Candidates
from pipeline.evidence.features import DIGEST, is_digest
from pipeline.evidence.terms import words

LEANING = re.compile(r"\W*(?:It|Its|This|These|They|Their|That|Those|He|She|His|Her|Such|However|Instead|But)\b")
# Kinds of passage whose first line says what the others are.
LED_IN = ("list", "table")
# The share of a sentence's worth that its neighbours get, since an answer often runs on into the next sentence.
NEIGHBOUR_SHARE = 0.25
# Above the first cosine a sentence starts to repeat one that was taken, and at the second it says nothing new.
ALIKE, SAME = 0.7, 0.95
# Below this share of the best sentence's worth, a sentence is left out even where there is room.
LEAST_WORTH = 0.01
# In log-odds: how much better a glossary or a summary must be than the body, to be the passage that is judged.
DIGEST_HANDICAP = 1.0
SHORT_HEADING_WORDS = 3
# A shorter passage counts as this long, or a corpus of single facts would bury the few that matter.
LEAST_PASSAGE_WORDS = 25
# Words that begin with this many like letters count as forms of one word.
STEM_LETTERS = 5


class Excerpt(NamedTuple):
    passage: Passage
    """Whole, as it is cited."""
    sentences: tuple[str, ...]
    """Those that were kept, in their order."""
    sentence: str
    """The one that bears most on the question."""
    headings: tuple[str, ...] = ()
    """Those that the sentences need to be understood."""
    separator: str = " "
    is_path: bool = False
    stem_share: float = 1.0
    """How much of the stem the best sentence has, with its neighbours and its headings."""

    @property
    def shown(self) -> str:
        """What the reader gets."""
        text = self.separator.join(self.sentences)
        return f"{', '.join(self.headings)}: {text}" if self.headings else text


def worth(found: Candidates, options: tuple[int, ...], evenness: float) -> np.ndarray:
    """By sentence. At an evenness of 0 the likeliest option's evidence leads, and at 1 all have equal shares."""
    strength = found.strength[list(options)]
    return ((1 - evenness) * softmax(strength) + evenness * softmax(strength, axis=1) / len(options)).sum(axis=0)


def best_excerpts(found: Candidates, values: np.ndarray, room: int) -> list[Excerpt]:
    """The best first. The best sentence is taken even if it alone overruns the room."""
    owner = np.array([passage for passage, _ in found.places])
    lengths = np.concatenate([passage.lengths for passage in found.passages])
    vectors = np.concatenate([passage.vectors for passage in found.passages]).astype(np.float32)
    joined = owner[1:] == owner[:-1]
    left = values.astype(float)
    left[1:] += NEIGHBOUR_SHARE * values[:-1] * joined
    left[:-1] += NEIGHBOUR_SHARE * values[1:] * joined
    least = LEAST_WORTH * left.max()
    taken: list[int] = []
    while left.max() > least:
        best = int(left.argmax())
        wanted = [each for each in _with_context(found, best) if each not in taken]
        left[best] = 0
        if taken and lengths[wanted].sum() > room:
            continue
        taken += wanted
        room -= lengths[wanted].sum()
        left[wanted] = 0
        # Two sentences that are alike but for the option that they name are both needed to choose between them.
        shares = found.measured.option_share
        repeats = (owner != owner[best]) & (shares <= shares[:, [best]]).all(axis=0)
        repeats &= found.measured.stem_share <= found.measured.stem_share[best]
        left[repeats] *= np.interp(vectors[repeats] @ vectors[best], [ALIKE, SAME], [1, 0])
    by_passage: dict[int, list[int]] = {}
    for passage, sentence in (found.places[each] for each in taken):
        by_passage.setdefault(passage, []).append(sentence)
    of_stem = dict(zip(found.places, found.measured.stem_share.tolist(), strict=True))
    return [
        _excerpt(found.passages[p], kept)._replace(stem_share=of_stem[p, kept[0]]) for p, kept in by_passage.items()
    ]


def whole_passages(found: Candidates, values: np.ndarray, room: int) -> list[Excerpt]:
    """The best first, untrimmed, until the room is used up."""
    by_passage = np.split(values, np.cumsum([len(passage.sentences) for passage in found.passages])[:-1])
    excerpts: list[Excerpt] = []
    for position in np.argsort([-own.sum() for own in by_passage], kind="stable"):
        if room <= 0 or not by_passage[position].any():
            break
        passage = found.passages[position]
        excerpts.append(_excerpt(passage, np.argsort(-by_passage[position], kind="stable").tolist()))
        room -= max(sum(passage.lengths), LEAST_PASSAGE_WORDS)
    return excerpts


def option_excerpt(found: Candidates, option: int, room: int) -> Excerpt:
    """From the one passage that speaks most for the option."""
    ends = np.cumsum([len(passage.sentences) for passage in found.passages])[:-1]
    totals = [
        logsumexp(strength) - DIGEST_HANDICAP * is_digest(passage)
        for passage, strength in zip(found.passages, np.split(found.strength[option], ends), strict=True)
    ]
    inside = np.array([passage for passage, _ in found.places]) == np.argmax(totals)
    values = np.zeros(len(inside))
    values[inside] = softmax(found.strength[option, inside]) + 2 * LEAST_WORTH
    [excerpt] = best_excerpts(found, values, room)
    return excerpt._replace(passage=excerpt.passage._replace(option=option))


def _with_context(found: Candidates, index: int) -> list[int]:
    """A sentence, then what it cannot be understood without."""
    owner, position = found.places[index]
    passage = found.passages[owner]
    if position and passage.kind in LED_IN:
        return [index, index - position]
    return [index, index - 1] if position and LEANING.match(passage.sentences[position]) else [index]


def _excerpt(passage: Analysed, kept: list[int]) -> Excerpt:
    separator = "\n" if passage.kind in (*LED_IN, "code") else " "
    sentences = tuple(passage.sentences[position] for position in sorted(kept))
    headings = [heading for heading in passage.passage.headings if not DIGEST.search(heading)]
    # A short heading is often the name of what the text is about, and a long one a chapter's title.
    names = [heading for heading in headings[:-1] if len(words(heading)) <= SHORT_HEADING_WORDS]
    said = set(words(" ".join(sentences)))
    needed = [] if is_digest(passage) else [h for h in (*names[-2:], *headings[-1:]) if not said.issuperset(words(h))]
    return Excerpt(passage.passage, sentences, passage.sentences[kept[0]], tuple(needed), separator)


def with_fewer_headings(excerpts: Sequence[Excerpt], stem: str) -> list[Excerpt]:
    """Keeps a heading where it names something in the stem that its sentences do not, and its siblings elsewhere.

    Under "Zorvalin", "the dose is 20 mg" needs its heading, and so does the dose of the drug beside it.
    """
    asked = _stems(stem)
    unsaid = [asked - _stems(" ".join(excerpt.sentences)) for excerpt in excerpts]
    telling: dict[int, set[str]] = defaultdict(set)
    for excerpt, missing in zip(excerpts, unsaid, strict=True):
        for heading in excerpt.headings:
            telling[excerpt.passage.headings.index(heading)] |= _stems(heading) & missing
    return [
        excerpt._replace(
            headings=tuple(h for h in excerpt.headings if telling[excerpt.passage.headings.index(h)] & missing)
        )
        for excerpt, missing in zip(excerpts, unsaid, strict=True)
    ]


def _stems(text: str) -> set[str]:
    return {word[:STEM_LETTERS] for word in words(text) if word not in English.function_words}
