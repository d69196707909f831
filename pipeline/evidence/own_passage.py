"""A question's own passage, as evidence."""

import math
import re
from collections import Counter

from indexes.corpus.plain import unwrap
from indexes.sentences import CJK, split_sentences
from pipeline.questions import Question

SOURCE = "the question's own passage"
WORD = re.compile(rf"[{CJK}]|[^\W{CJK}]+")


def words(text: str) -> set[str]:
    return set(WORD.findall(text.casefold()))


def ranked_sentences(question: Question, count: int) -> list[tuple[int, str]]:
    """The sentences that share the passage's rarest words with the question, best first, each with its position."""
    if not question.context:
        return []
    sentences = [s for paragraph in unwrap(question.context.splitlines()) for s in split_sentences(paragraph)]
    asked = words(" ".join([question.stem, *question.options]))
    shared = [words(sentence) & asked for sentence in sentences]
    uses = Counter(word for common in shared for word in common)
    relevance = [math.fsum(math.log(len(sentences) / uses[word]) for word in common) for common in shared]
    return sorted(enumerate(sentences), key=lambda item: -relevance[item[0]])[:count]
