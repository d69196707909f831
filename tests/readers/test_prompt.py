import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline import Question
from pipeline.core.contract import Passage
from pipeline.readers.layouts import LABELLED
from pipeline.readers.prompt import make_prompt, option_order

FILLER = " ".join(f"Day {number} was quiet in the harbour." for number in range(150))
QUESTION = Question("What do zorbits eat?", ["copper", "moss"], context=f"{FILLER} Zorbits eat copper. {FILLER}")
FOUND = [(Passage(f"Found sentence number {number}.", "book", 0),) for number in range(9)]


def count_words(text):
    return len(text.split())


@given(st.integers(0, 900))
def test_evidence_gives_way_and_the_question_never_does(window):
    prompt = make_prompt(QUESTION, [0, 1], FOUND, 1000, count_words, window, LABELLED)
    assert (prompt is None) == (window < 11)
    if prompt:
        assert count_words(prompt.text) <= window
        assert prompt.text.endswith("Question: What do zorbits eat?\nOptions:\n(A) copper\n(B) moss\nAnswer:")
        assert ("Zorbits eat copper." in prompt.text) == (window >= 15)
        assert all(passage.text in prompt.text for passage in prompt.passages)


@given(st.permutations(["ice", "iron", "oak wood", "air"]), st.sampled_from(["rising", "falling", "rotated"]))
def test_the_reader_sees_the_same_order_however_options_are_shuffled(options, order):
    shown = [options[position] for position in option_order(Question("Which?", options), order)]
    assert (
        shown
        == {
            "rising": ["air", "ice", "iron", "oak wood"],
            "falling": ["oak wood", "iron", "ice", "air"],
            "rotated": ["iron", "oak wood", "air", "ice"],
        }[order]
    )


@pytest.mark.parametrize("last", ["All of the above", "none of these", "Both A and B", "(a) or (b)", "neither"])
def test_options_that_refer_to_others_keep_their_places(last):
    assert option_order(Question("Which?", ["a much longer option than the rest", "ice", last]), "falling") == [0, 1, 2]
