from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from pipeline.prover.neural.decoding import allowed_edges, ilp, spanning


def problem(is_rule, seed):
    probabilities = np.random.default_rng(seed).random((len(is_rule), len(is_rule))) ** (1 + seed % 4)
    return probabilities, allowed_edges(np.array(is_rule, bool))


def objective(probabilities, chosen):
    return np.where(chosen, probabilities, 1 - probabilities).sum()


@given(st.lists(st.booleans(), max_size=9), st.integers(0, 10**6))
def test_the_spanning_decoder_reaches_the_optimum_of_the_ilp(is_rule, seed):
    probabilities, allowed = problem(is_rule, seed)
    chosen = spanning(probabilities, allowed)
    assert objective(probabilities, chosen) == pytest.approx(objective(probabilities, ilp(probabilities, allowed)))
    assert not (chosen & ~allowed).any()


@given(st.lists(st.booleans(), min_size=1, max_size=3), st.integers(0, 10**6))
def test_the_ilp_agrees_with_brute_force(others, seed):
    probabilities, allowed = problem([False, *others[1:], True], seed)
    connected = []
    for marks in product([False, True], repeat=allowed.sum()):
        chosen = np.zeros_like(allowed)
        chosen[allowed] = marks
        if connected_components(chosen, directed=False)[0] == 1:
            connected.append(objective(probabilities, chosen))
    assert objective(probabilities, ilp(probabilities, allowed)) == pytest.approx(max(connected))


@pytest.mark.parametrize("decode", [spanning, ilp])
def test_facts_with_no_rule_get_no_edge(decode):
    assert not decode(np.full((3, 3), 0.9), allowed_edges(np.zeros(3, bool))).any()
