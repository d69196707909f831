"""Chooses the excerpts that a reading shows to the reader, best first.

Strengths are rough log-odds. Their proportions follow a fit that predicted the right option from its excerpts on the
training splits of ARC and OpenBookQA; the costs are set by judgement.
"""

import numpy as np

from pipeline.evidence import own_passage
from pipeline.evidence.candidates import LEANING, Candidates, Excerpt, text_of

MOST_EXCERPTS = 6
COST_PER_CHARACTER, COST_OF_LEANING, COST_OF_OVERLAP = 0.004, 1, 4
NEAR_DUPLICATE_OVERLAP = 0.6


def strongest(found: Candidates) -> list[Excerpt]:
    """Those that speak most for some option."""
    return _varied(found, strength_for_options(found), cost_of_same_option=1)


def strength_for_options(found: Candidates) -> np.ndarray:
    return 20 * found.cosine + 3 * found.stem_share + 4 * np.sqrt(found.stem_share * found.option_share)


def topical(found: Candidates) -> list[Excerpt]:
    """Those nearest to the question, whichever option they speak for. The last term only names that option."""
    return _varied(found, 20 * found.cosine.mean(axis=0) + 8 * found.stem_share + 0.01 * found.cosine, 0)


def _varied(found: Candidates, strength: np.ndarray, cost_of_same_option: float) -> list[Excerpt]:
    """Takes the strongest, weakens what would repeat it, and so on."""
    strength = strength - [_cost(excerpt) for excerpt in found.excerpts]
    chosen: list[Excerpt] = []
    while len(chosen) < MOST_EXCERPTS and np.isfinite(strength).any():
        option, position = divmod(int(strength.argmax()), strength.shape[1])
        excerpt = found.for_option(option, position)
        shown = {passage.text for earlier in chosen for passage in earlier}
        if unshown := tuple(passage for passage in excerpt if passage.text not in shown):
            chosen.append(unshown)
        terms = found.terms[position]
        overlap = np.array([len(terms & other) / max(len(terms | other), 1) for other in found.terms])
        # Two sentences that differ in little but the option that they name are both needed to choose between them.
        same_options = (found.option_share == found.option_share[:, [position]]).all(axis=0)
        strength -= np.where((overlap > NEAR_DUPLICATE_OVERLAP) & same_options, np.inf, COST_OF_OVERLAP * overlap)
        strength[option] -= cost_of_same_option
        strength[:, position] = -np.inf
    return chosen


def _cost(excerpt: Excerpt) -> float:
    if excerpt[0].source == own_passage.SOURCE:
        return np.inf  # Every reading shows it anyway.
    return COST_PER_CHARACTER * len(text_of(excerpt)) + COST_OF_LEANING * bool(LEANING.match(excerpt[-1].text))
