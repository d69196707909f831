"""Learns which relation a word asks for, from questions and their keys alone."""

import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from pipeline.solvers.graph.matching import Lexicon, match
from pipeline.solvers.graph.model import SEED
from pipeline.solvers.graph.query import Query
from pipeline.solvers.graph.relations import Relations
from pipeline.solvers.graph.vectors import MIN_USES

EPOCHS, RATE = 4, 0.6
# The key is pushed ahead of the other options by this much, so that a narrow win still teaches.
MARGIN = 2.0
# Where chains explain less of a question than this, its key says nothing of what its words mean.
LEAST_GROUNDS = 0.05


def fit_lexicon(relations: Relations, examples: Sequence[tuple[Query, int]]) -> Lexicon:
    """AdaGrad on the softmax loss over the options, through each option's best match."""
    untrained = Lexicon()
    examples = [
        (query, key)
        for query, key in examples
        if max(one.grounds for one in match(query, relations, untrained).explanations) >= LEAST_GROUNDS
    ]
    uses = Counter(sense for query, _ in examples for sense in {sense for own in query.senses for sense in own})
    lexicon = Lexicon({sense: np.zeros(len(relations.forms)) for sense, n in uses.items() if sense and n >= MIN_USES})
    squares: Counter[tuple[str, int]] = Counter()
    generator = random.Random(SEED)
    for _ in range(EPOCHS):
        for query, key in generator.sample(examples, len(examples)):
            found, is_key = match(query, relations, lexicon), np.arange(query.options) == key
            slopes: Counter[tuple[str, int]] = Counter()
            for option, error in enumerate(is_key - softmax(found.scores - MARGIN * is_key)):
                for sense, column, sign in found.matched(option):
                    slopes[sense, column] += sign * error
            for (sense, column), slope in slopes.items():
                if sense in lexicon.changes:
                    squares[sense, column] += slope**2
                    lexicon.changes[sense][column] += RATE * slope / np.sqrt(1 + squares[sense, column])
    return lexicon
