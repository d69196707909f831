import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from pipeline import compare_answers, evaluate_answers, read_answers
from pipeline.core.statistics import accuracy, calibration_error, mcnemar


def record(name, answer, key="A", **solvers):
    scores = {solver: values and dict(zip("ABCD", values, strict=True)) for solver, values in solvers.items()}
    probabilities = dict.fromkeys("ABCD", 0.25)
    return {
        "id": name,
        "answer": answer,
        "key": key,
        "confidence": 0.25,
        "probabilities": probabilities,
        "solvers": scores,
    }


@given(st.integers(0, 2000), st.integers(1, 2000))
def test_interval_and_paired_test_agree_with_scipy(some, others):
    test = binomtest(some, some + others)
    assert accuracy(some, some + others)["interval"] == pytest.approx(test.proportion_ci(method="wilson"), abs=1e-9)
    assert mcnemar(some, others) == pytest.approx(test.pvalue, abs=1e-9)


def test_calibration_error_weighs_bins_by_their_counts():
    assert calibration_error([0.95, 0.95, 1.0, 0.3], [True, False, True, True]) == pytest.approx((0.9 + 0.7) / 4)


def test_ties_earn_a_share_and_abstentions_are_counted():
    figures = evaluate_answers(
        [
            record("1", "A", retrieval=[2, 2, 0, 0], reader=[1, 0, 0, 0]),
            record("2", None, retrieval=None),
            record("3", "B", key=None, retrieval=[0, 1, 0, 0]),
        ]
    )
    assert [figures[name] for name in ("questions", "without_key", "unanswered", "accuracy")] == [2, 1, 1, 0.5]
    retrieval, reader = figures["solvers"].values()
    assert (retrieval["accuracy"], retrieval["abstained"]) == ((1 / 2 + 1 / 4) / 2, 0.5)
    assert (reader["questions"], reader["accuracy"]) == (1, 1)


def test_runs_are_paired_by_question_and_not_by_line():
    first = [record("1", "A"), record("2", "A"), record("3", "B"), record("4", "A"), record("only here", "A")]
    second = [record("4", "A"), record("3", "A"), record("2", "B"), record("1", "B")]
    paired = compare_answers(first, second)
    assert [paired[name] for name in ("questions", "only_first_right", "only_second_right")] == [4, 2, 1]
    assert paired["interval"][0] < paired["difference"] == 0.25 < paired["interval"][1]


@pytest.mark.parametrize(("answers", "right"), [("CA", 1), ("A", 0), ("ABC", 0)])
def test_a_list_key_takes_exactly_its_options(tmp_path, write_jsonl, answers, right):
    saved = record("1", answers[0], key=["A", "C"], reader=[1, 1, 0, 0]) | {"answers": list(answers)}
    figures = evaluate_answers(read_answers(write_jsonl(tmp_path / "answers.jsonl", [saved])))
    assert (figures["accuracy"], figures["solvers"]["reader"]["accuracy"]) == (right, 0.5)
