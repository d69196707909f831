"""A question's own passage, as evidence."""

import math
from collections import Counter

from indexes.sentences import sentences_of
from pipeline.core.contract import Passage
from pipeline.core.question import Question
from pipeline.evidence.terms import words

SOURCE = "the question's own passage"
WORDS_PER_PIECE = 90
MOST_PIECES = 16


def pieces(question: Question) -> list[Passage]:
    """Runs of its sentences, in order. Of a long passage, those that share its rarest words with the question."""
    runs: list[list[str]] = []
    room = 0
    for sentence in sentences_of(question.context):
        length = len(words(sentence))
        if length > room or not runs:
            runs.append([])
            room = WORDS_PER_PIECE
        runs[-1].append(sentence)
        room -= length
    texts = [" ".join(run) for run in runs]
    asked = set(words(" ".join([question.stem, *question.options])))
    shared = [asked.intersection(words(text)) for text in texts]
    uses = Counter(word for common in shared for word in common)
    relevance = [math.fsum(math.log(len(texts) / uses[word]) for word in common) for common in shared]
    kept = sorted(range(len(texts)), key=lambda position: -relevance[position])[:MOST_PIECES]
    return [Passage(texts[position], SOURCE, None) for position in sorted(kept)]
