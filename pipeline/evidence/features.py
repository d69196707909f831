"""Measures each sentence against the stem and each option: by shared terms, weighted by IDF, and by vectors."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.core.forms import form_of
from pipeline.core.question import Question
from pipeline.evidence.analysed import Analysed
from pipeline.evidence.terms import Analyzer, terms_of, word_pairs, words

# They ask the question and say nothing of its subject, yet they are rare enough in statements to look important.
ASKING_WORDS = (
    "what which who whom whose where when why how do does did would could should can will following best most likely "
    "statement describes explains example one true correct called known term"
)
# Such sections repeat the body's facts without their reasons, so the body is the better citation.
DIGEST = re.compile(r"(?i)\b(?:glossary|summary|key (?:terms|concepts|points|takeaways)|chapter review|recap)\b")


class Measured(NamedTuple):
    features: np.ndarray
    """By option, sentence and feature."""
    stem_share: np.ndarray
    """By sentence: how much of the stem it has, with its neighbours and its headings."""
    option_share: np.ndarray
    """By option and sentence: how much it has of the terms that set the option apart."""
    stem_cosine: np.ndarray
    """By sentence."""
    unknown_share: float
    """How much of the stem is terms that the corpus never uses."""

    @property
    def overlap(self) -> float:
        """How fully the best sentence speaks of both the stem and some option, from 0 to 1."""
        return min(float((self.stem_share * self.option_share).max()), 1.0)


def measure(question: Question, queries: np.ndarray, passages: Sequence[Analysed], analyzer: Analyzer) -> Measured:
    """`queries` has a vector for the stem with each option, and last for the stem alone."""
    form = form_of(question.stem, question.options)
    asking, stem, *options = terms_of(analyzer, [ASKING_WORDS, form.stem, *question.options])
    common = set.intersection(*(options[position] for position in form.plain))
    wanted = [stem - asking, *(option - common - stem or option - common or option for option in options)]
    vocabulary = sorted(set.union(*wanted))
    weights = _incidence(wanted, vocabulary) * np.array([analyzer.idf(term) for term in vocabulary], np.float32)
    weights /= weights.sum(axis=1, keepdims=True).clip(1e-6)

    owner = np.repeat(np.arange(len(passages)), [len(passage.sentences) for passage in passages])
    same_passage = (owner[:, None] == owner).astype(np.float32)
    nearby = same_passage * (abs(np.subtract.outer(*[np.arange(len(owner))] * 2)) <= 1)
    in_sentence = _incidence([terms for passage in passages for terms in passage.terms], vocabulary)
    in_heading = _incidence([passage.heading_terms for passage in passages], vocabulary)[owner]
    scopes = [in_sentence, *((reach @ in_sentence + in_heading).clip(max=1) for reach in (nearby, same_passage))]
    shares = [weights @ scope.T for scope in (*scopes, in_heading)]

    vectors = np.concatenate([passage.vectors for passage in passages]).astype(np.float32)
    passage_vectors = same_passage @ vectors
    cosines = [queries @ vectors.T, queries @ (passage_vectors / np.linalg.norm(passage_vectors, axis=1)[:, None]).T]
    pairs = _pair_shares([form.stem, *question.options], [pairs for passage in passages for pairs in passage.pairs])

    columns = [
        *(column for share in shares for column in (share[0], share[1:])),
        *(np.sqrt(share[0] * share[1:]) for share in shares[:3]),
        *(share[1:] - share[1:].mean(axis=0) for share in shares[:3]),
        shares[0][0] - shares[0][0].max(),
        *(
            column
            for cosine in cosines
            for column in (cosine[-1], cosine[:-1], 4 * (cosine[:-1] - cosine[:-1].mean(0)))
        ),
        cosines[0][:-1] - cosines[0][:-1].max(),
        pairs[0],
        pairs[1:],
        np.log1p([length for passage in passages for length in passage.lengths]) / 4,
        np.log1p([[len(words(option))] for option in question.options]) / 4,
        np.array([is_digest(passage) for passage in passages])[owner],
    ]
    features = np.stack(np.broadcast_arrays(*columns), axis=-1).astype(np.float32)
    unknown = weights[0] @ np.array([not analyzer.uses(term) for term in vocabulary], np.float32)
    return Measured(features, shares[1][0], shares[0][1:], cosines[0][-1], float(unknown))


def is_digest(passage: Analysed) -> bool:
    return any(DIGEST.search(heading) for heading in passage.passage.headings[-2:])


def _incidence(sets: Sequence[set], vocabulary: Sequence[Hashable]) -> np.ndarray:
    return np.array([[item in each for item in vocabulary] for each in sets], np.float32)


def _pair_shares(texts: Sequence[str], sentences: Sequence[set[tuple[str, str]]]) -> np.ndarray:
    """By text and sentence: the share of the text's pairs of adjacent words that the sentence has too."""
    wanted = map(word_pairs, texts)
    return np.array([[len(pairs & own) / max(len(pairs), 1) for own in sentences] for pairs in wanted])
