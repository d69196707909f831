import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.core.reader import ReadingTask
from pipeline.models import hub
from pipeline.readers.flan import WINDOW, FlanReader


class Listening:
    def next_logits(self, prompts, opening, candidates):
        self.prompts = prompts
        return np.zeros((len(prompts), len(candidates)))


@pytest.fixture(scope="module")
def seen(small_reader):
    """What the network is given for a task, as tokens and as text."""
    folder, network = hub.locate(small_reader), Listening()
    tokenizer = hub.read_tokenizer(folder)
    reader = FlanReader(network, tokenizer, hub.read_config(folder))

    def seen(*task):
        [scores] = reader.score([ReadingTask(*task)])
        return scores and (network.prompts[0], tokenizer.decode(network.prompts[0], skip_special_tokens=False))

    return seen


@pytest.mark.parametrize(
    ("text", "spelt"),
    [
        ("γ radiation", "gamma radiation"),
        ("level ≤ 3", "level at most 3"),
        ("pH < 7", "pH less than 7"),
        ("pH > 7", "pH greater than 7"),
        ("10³ m", "10 to the power 3 m"),
        ("10^3 m", "10 to the power 3 m"),
        ("Ca²⁺ ions", "Ca2+ ions"),
        ("6 ÷ 2 × 3", "6 divided by 2 times 3"),
        ("5 µm", "5 mu m"),
    ],
)
def test_a_symbol_is_spelt_alike_in_evidence_and_options(seen, text, spelt):
    _, prompt = seen("Which one is it?", [text, "other"], [f"It is {text} here."])
    assert prompt.count(spelt) == 2
    assert "<unk>" not in prompt


@given(st.lists(st.text("aA1 \n{}<>≤≥αβγ^²₂2`✓✗~≈中文-−", min_size=1, max_size=4), min_size=2, max_size=2, unique=True))
def test_two_options_never_reach_the_reader_as_the_same_tokens(seen, options):
    stem = "Which of the two options below is the one that is meant here?"
    assert seen(stem, options) != seen(stem, options[::-1])


def test_evidence_gives_way_and_the_question_never_does(seen):
    tokens, prompt = seen("What do zorbits eat?", ["copper", "moss"], ["Zorbits eat copper.", "Filler. " * 3000])
    assert len(tokens) == WINDOW
    assert prompt.endswith(
        "Zorbits eat copper. Question: What do zorbits eat? Options: (A) copper (B) moss Answer:</s>"
    )
    assert seen("zorbit " * 3000, ["copper", "moss"]) is None
