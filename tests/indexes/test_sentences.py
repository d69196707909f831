import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexes.corpus.plain import unwrap
from indexes.sentences import sentences_of, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Ice floats.", "Iron sinks!"],
        ["Dr. Okoro measured 3.5 g of salt.", "See Fig. 2 for the result."],
        ["Some gases, e.g. Argon, are inert.", "E. coli is a bacterium."],
        ["Oranges have vitamin C.", "It prevents scurvy."],
        ["Water boils at 100 °C.", "Ethanol boils sooner."],
        ["John F. Kennedy spoke in the U.S.", "The speech was about the Moon."],
        ['She said "Stop now."', "(Nobody moved.)"],
        ["What is the capital of Velmora?", "Port Anselm.", "Yes."],
        ["2. Shake the vial.", "Then wait."],
    ],
)
def test_splits_at_the_ends_of_sentences_only(sentences):
    assert list(split_sentences(" ".join(sentences))) == sentences


def test_splits_chinese():
    assert list(split_sentences("水会蒸发。冰会融化！")) == ["水会蒸发。", "冰会融化！"]


@given(st.text("aA1. ?!\n。”水", max_size=60))
def test_sentences_are_substrings_and_nothing_is_dropped(text):
    sentences = sentences_of(text)
    assert all(sentence and sentence in text for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


def test_invisible_characters_and_ligatures_do_not_hide_words():
    assert list(split_sentences("A \ufb02ower is polli\xadnated\xa0by bees.")) == ["A flower is pollinated by bees."]


@given(st.text(st.characters(), max_size=300))
def test_any_text_gives_storable_sentences(text):
    for paragraph in unwrap(text.splitlines()):
        for sentence in split_sentences(paragraph):
            assert sentence.encode().decode() == " ".join(sentence.split())


@given(st.integers(30, 120))
def test_wrapped_prose_gives_the_same_sentences(margin):
    prose = (
        "The river Tarn rises among the Grey Hills and runs north to Port Anselm. Ferries cross it twice a day. "
        "In spring the melting snow of Mount Orrin doubles its flow, and the well-known Long Bridge is closed."
    )
    sentences = [s for paragraph in unwrap(textwrap.wrap(prose, margin)) for s in split_sentences(paragraph)]
    assert sentences == list(split_sentences(prose))


@pytest.mark.parametrize(
    "facts",
    [
        ["a zorbit is a kind of small bird", "the sun is a source of heat and light", "metals conduct heat"],
        ["Copper conducts electricity very well", "Rubber is a good electrical insulator", "Ice melts at 0.5 degrees."],
    ],
)
def test_a_list_of_facts_without_full_stops_stays_a_list(facts):
    assert list(unwrap(facts)) == facts
