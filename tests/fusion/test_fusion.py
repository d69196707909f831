import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from pipeline.core.forms import form_of
from pipeline.fusion.model import FALLBACK, Votes
from pipeline.fusion.stored import default_fusion, read_fusions, write_fusions
from pipeline.learning.fusion import Example, fit_fusion
from pipeline.models.names import DEFAULT_READER, LIGHT_READER
from pipeline.solvers.registry import COLUMNS

SCORES = st.lists(st.integers(-300, 300).map(lambda tenths: tenths / 10), min_size=4, max_size=4)
DEFAULT_COLUMNS = [name for name, column in COLUMNS.items() if column.default and name != FALLBACK]
GAPS = {"retrieval": 0.5, "dense": 2}


def votes(scores, grounds=None, stem="Which?", options=None):
    count = len(next(filter(None, scores.values()), "abcd"))
    return Votes(scores, grounds or {}, form_of(stem, options or tuple(f"option {n}" for n in range(count))))


def noisy_examples(count, seed):
    """Each score is a gap for the right option plus unit noise, so the true logit is the gap times the score."""
    generator = np.random.default_rng(seed)
    for _ in range(count):
        key = int(generator.integers(4))
        scores = {name: generator.normal(np.eye(4)[key] * gap).tolist() for name, gap in GAPS.items()}
        yield Example(votes(scores | ({"dense": None} if generator.random() < 0.3 else {})), key)


def test_a_fit_finds_the_true_posterior_for_any_subset():
    fusion = fit_fusion(list(noisy_examples(2500, 0)), "any")
    for names in ["retrieval", "dense"], ["retrieval"], ["dense"]:
        errors = []
        for example in noisy_examples(200, 1):
            own = example.votes.only(names)
            if logits := [scores * GAPS[name] for name, scores in own.scored().items()]:
                errors.append(np.abs(fusion.probabilities(own) - softmax(sum(logits))).max())
        assert np.mean(errors) < 0.03


def test_a_fit_learns_to_trust_a_solver_as_far_as_it_has_grounds():
    generator, examples = np.random.default_rng(0), []
    for key, grounds in zip(generator.integers(4, size=600), generator.integers(2, size=600), strict=True):
        examples.append(
            Example(votes({"logic": generator.normal(3 * grounds * np.eye(4)[key]).tolist()}, {"logic": grounds}), key)
        )
    fusion = fit_fusion(examples, "any")
    without, with_grounds = (fusion.confidence(votes({"logic": [3, 0, 0, 0]}, {"logic": g})) for g in (0, 1))
    assert without < 0.4 < 0.95 < with_grounds


def test_a_fit_learns_that_all_of_the_above_is_right_where_its_members_are_level():
    generator, options = np.random.default_rng(0), ("iron", "tin", "lead", "all of the above")
    truths = np.vstack([np.eye(4)[:3], [1, 1, 1, 0]])
    examples = [
        Example(votes({"match": generator.normal(4 * truths[key], 0.5).tolist()}, options=options), key)
        for key in generator.integers(4, size=400)
    ]
    fusion = fit_fusion(examples, "any")
    assert [fusion.probabilities(votes({"match": list(4 * row)}, options=options)).argmax() for row in truths] == [
        0,
        1,
        2,
        3,
    ]


@pytest.mark.parametrize("reader", [DEFAULT_READER, LIGHT_READER, "unknown"])
@given(st.sampled_from(DEFAULT_COLUMNS), SCORES, st.sampled_from(["Which is?", "Which is not?"]))
def test_a_single_column_keeps_its_best_option(reader, column, scores, stem):
    best = default_fusion(reader).probabilities(votes(dict.fromkeys(COLUMNS) | {column: scores}, stem=stem)).argmax()
    assert scores[best] == max(scores)


@pytest.mark.parametrize("reader", [DEFAULT_READER, LIGHT_READER])
def test_any_solvers_that_agree_are_followed(reader):
    fusion = default_fusion(reader)
    assert fusion.covers(DEFAULT_COLUMNS, reader)
    for size in 1, 2, 3, len(DEFAULT_COLUMNS):
        for names in combinations(DEFAULT_COLUMNS, size):
            assert fusion.probabilities(votes(dict.fromkeys(names, (0.1, 0.2, 0.9)))).argmax() == 2


def test_the_fallback_takes_the_share_for_which_it_has_grounds():
    fusion, scores = default_fusion(DEFAULT_READER), {"reader:topical": [0, -9]}
    mixed = fusion.probabilities(votes(scores | {FALLBACK: [-50, 0]}, {FALLBACK: 0.75}))
    np.testing.assert_allclose(mixed, 0.25 * fusion.probabilities(votes(scores)) + [0, 0.75])


def test_only_what_was_checked_is_called_calibrated():
    fusion, scores = default_fusion(DEFAULT_READER), [0.1, 0.9]
    assert fusion.is_calibrated(votes({"match": scores, "reader:topical": scores}), DEFAULT_READER)
    assert not fusion.is_calibrated(votes(dict.fromkeys(["retrieval", "dense", "match"], scores)), DEFAULT_READER)
    assert not fusion.is_calibrated(votes({"match": scores, "reader:topical": None}), DEFAULT_READER)
    assert not default_fusion("unknown").is_calibrated(votes({"reader:topical": scores}), "unknown")


@given(SCORES, SCORES, st.permutations(range(4)))
def test_the_order_of_options_does_not_matter(lexical, dense, order):
    fusion, scores = default_fusion(DEFAULT_READER), {"retrieval": lexical, "dense": dense}
    shuffled = {name: [values[position] for position in order] for name, values in scores.items()}
    expected = fusion.probabilities(votes(scores))[order]
    np.testing.assert_allclose(fusion.probabilities(votes(shuffled)), expected, atol=1e-9)


def test_equal_scores_give_equal_probabilities():
    np.testing.assert_allclose(
        default_fusion(DEFAULT_READER).probabilities(votes({"retrieval": [0.1] * 3})), [1 / 3] * 3
    )


def test_a_fusion_of_version_1_is_kept_where_it_still_applies(tmp_path, caplog):
    mine = {"reader": "any", "weights": {"mine": {"base": [2, 0.5], "retrieval abstained": [1, 0]}}}
    outdated = {"reader": "any", "weights": {"match": {"base": [1, 0], "an answer is stated": [1, 0]}}}
    (path := tmp_path / "fusions.json").write_text(json.dumps([mine, outdated]))
    [kept], _ = read_fusions(path), read_fusions(path)
    # The scores are 1 from their mean, so they are their own standardised scores.
    np.testing.assert_allclose(kept.probabilities(votes({"mine": [2, 0], "retrieval": None})), softmax([3.5, -3.5]))
    assert caplog.text.count("run pipeline.train") == 1
    write_fusions(path, [kept])
    assert read_fusions(path) == [kept]
