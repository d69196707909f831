from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from pipeline.core.contract import solver_of
from pipeline.fusion.stored import default_fusion
from pipeline.learning.fusion import Example, fit_fusion
from pipeline.models.names import DEFAULT_READER, LIGHT_READER
from pipeline.solvers.registry import COLUMNS

SCORES = st.lists(st.integers(-300, 300).map(lambda tenths: tenths / 10), min_size=4, max_size=4)
DEFAULT_COLUMNS = [name for name, column in COLUMNS.items() if column.default]


def noisy_examples(count, seed):
    """Each score is `separation` for the right option plus unit noise, so the true logit is separation x score."""
    generator = np.random.default_rng(seed)
    for _ in range(count):
        key = int(generator.integers(4))
        scores = {
            name: generator.normal(np.eye(4)[key] * gap).tolist() for name, gap in (("retrieval", 0.5), ("dense", 2))
        }
        yield Example(scores | ({"dense": None} if generator.random() < 0.3 else {}), key)


def test_a_fit_finds_the_true_posterior_for_any_subset():
    fusion = fit_fusion(list(noisy_examples(2500, 0)), "any")
    for names in ["retrieval", "dense"], ["retrieval"], ["dense"]:
        errors = []
        for example in noisy_examples(200, 1):
            scores = {name: example.scores[name] for name in names}
            logits = [np.multiply(v, {"retrieval": 0.5, "dense": 2}[name]) for name, v in scores.items() if v]
            if logits:
                errors.append(np.abs(fusion.probabilities(scores) - softmax(sum(logits))).max())
        assert np.mean(errors) < 0.03


@pytest.mark.parametrize("reader", [DEFAULT_READER, LIGHT_READER])
@given(st.data())
def test_a_single_solver_keeps_its_best_option(reader, data):
    solver = data.draw(st.sampled_from(sorted(set(map(solver_of, COLUMNS)))))
    own = {name: data.draw(SCORES) for name in COLUMNS if solver_of(name) == solver}
    means = np.mean(list(own.values()), axis=0)
    best = default_fusion(reader).probabilities(dict.fromkeys(COLUMNS) | own).argmax()
    assert means[best] == pytest.approx(means.max())


@pytest.mark.parametrize("reader", [DEFAULT_READER, LIGHT_READER])
def test_any_solvers_that_agree_are_followed(reader):
    fusion = default_fusion(reader)
    assert fusion.covers(["retrieval", "dense", *(n for n in COLUMNS if solver_of(n) == "reader")], reader)
    for size in 1, 2, 3, len(DEFAULT_COLUMNS):
        for names in combinations(DEFAULT_COLUMNS, size):
            assert fusion.probabilities(dict.fromkeys(names, (0.1, 0.2, 0.9))).argmax() == 2


@given(SCORES, SCORES, st.permutations(range(4)))
def test_the_order_of_options_does_not_matter(lexical, dense, order):
    fusion, scores = default_fusion(DEFAULT_READER), {"retrieval": lexical, "dense": dense}
    shuffled = {name: [values[position] for position in order] for name, values in scores.items()}
    np.testing.assert_allclose(fusion.probabilities(shuffled), fusion.probabilities(scores)[order], atol=1e-9)


def test_equal_scores_give_equal_probabilities():
    np.testing.assert_allclose(default_fusion(DEFAULT_READER).probabilities({"retrieval": [0.1] * 3}), [1 / 3] * 3)
