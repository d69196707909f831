import numpy as np
import pytest

from benchmarks.mock_endpoint import completion, token
from pipeline.readers.replies import probabilities
from pipeline.readers.wording import LETTERS, VERDICT_WORDS

OPTIONS = ["moss", "B cells", "salt", "A metal"]


def read(*arguments, labels=LETTERS[:4], **keywords):
    return probabilities(completion(*arguments, **keywords).body["choices"][0], labels, OPTIONS)


@pytest.mark.parametrize(
    "reply",
    [
        "C",
        " c.",
        "**C**",
        "(C) salt",
        "C. salt, not A.",
        "C is correct, and B is not.",
        "Salt.",
        "Option C",
        "The answer is C because A is a plant.",
        "The correct answer is:\n\n**(C)**",
        "A zorbit licks rocks. So the best option is C.",
        "A. moss is wrong.\nB. is wrong.\nFinal answer: C",
        r"$\boxed{\text{C}}$",
        "答案是C。",
        "<think>The answer is A. No, B.</think>\n\nC",
        "Perhaps the answer is A.</think>C",
        "<|channel|>analysis<|message|>Answer: A<|end|><|channel|>final<|message|>C",
    ],
)
def test_the_choice_is_found_however_it_is_worded(reply):
    assert np.argmax(read(reply)) == 2


@pytest.mark.parametrize(
    "reply",
    [
        None,
        "",
        "E",
        "A zorbit is unknown to me.",
        "The answer is a metal.",
        "The answer is not A.",
        "Either A or (B) or (C)",
        "<think>Answer: A",
    ],
)
def test_no_choice_is_made_up(reply):
    assert read(reply) is None


def test_a_reply_that_was_cut_while_going_through_the_options_chooses_nothing():
    assert read("Let us see. Option A:", finish="length") is None


def test_a_letter_within_an_options_text_is_no_choice():
    assert np.argmax(read("A metal")) == 3


@pytest.mark.parametrize(
    ("reply", "index"), [("yes", 0), ("No, it does not.", 1), ("**Unknown**. No passage says.", 2)]
)
def test_verdicts(reply, index):
    assert np.argmax(read(reply, labels=VERDICT_WORDS)) == index


def test_the_spellings_of_a_letter_add_up():
    top = {"B": 0.3, " B": 0.2, "(B": 0.1, "A": 0.2, "C": 0.1, "D": 0.1}
    np.testing.assert_allclose(read("B", token("B", top)), [0.2, 0.6, 0.1, 0.1])


def test_a_letter_missing_from_the_top_list_ranks_below_those_in_it():
    found = read("B", token("B", {"B": 0.5, "The": 0.2, "A": 0.1, "a": 0.01}))
    np.testing.assert_allclose(found, np.array([0.1, 0.5, 0.01, 0.01]) / 0.62)


def test_the_probabilities_are_those_of_the_token_that_chose():
    words = [
        token("B"),
        token("</think>"),
        token("Answer:"),
        token(" B", {" B": 0.6, " A": 0.4}),
        token(". "),
        token("B"),
    ]
    np.testing.assert_allclose(read("B</think>Answer: B. B", *words), [0.4, 0.6, 0, 0], atol=1e-4)


@pytest.mark.parametrize("logprob", [None, -9999.0, float("nan"), 0.0])
def test_useless_logprobs_leave_the_stated_choice(logprob):
    found = read("B", {"token": "B", "logprob": logprob, "top_logprobs": None})
    assert np.argmax(found) == 1 and min(found) > 0
