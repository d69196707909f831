from hypothesis import given
from hypothesis import strategies as st

from indexes.corpus.blocks import Block, LeftOut
from indexes.corpus.passages import MOST_WORDS, passages_of
from indexes.sentences import sentences_of


def cut(*blocks):
    return [passage.text for passage in passages_of(blocks) if not isinstance(passage, LeftOut)]


@given(st.lists(st.integers(1, 60), min_size=1, max_size=30))
def test_a_paragraph_is_cut_between_sentences_and_keeps_them_all(lengths):
    sentences = [f"Fact{' word' * length}." for length in lengths]
    passages = cut(Block("paragraph", [" ".join(sentences)]))
    assert [sentence for passage in passages for sentence in sentences_of(passage)] == sentences
    assert max(len(passage.split()) for passage in passages) <= MOST_WORDS + 1


def test_passages_are_of_even_length():
    passages = cut(Block("paragraph", [" ".join([f"Fact{' word' * 9}."] * 10)]))
    assert [len(passage.split()) for passage in passages] == [50, 50]


def test_an_endless_sentence_is_cut_and_reported():
    text = " ".join(f"word{number}" for number in range(1000))
    report, *pieces = passages_of([Block("paragraph", [text])])
    assert isinstance(report, LeftOut)
    assert " ".join(piece.text for piece in pieces) == text
    assert max(len(piece.text.split()) for piece in pieces) < 1.2 * MOST_WORDS


def test_chinese_is_cut_to_the_same_size_and_gains_no_spaces():
    text = "植物通过光合作用制造养料。" * 40
    passages = cut(Block("paragraph", [text]))
    assert "".join(passages) == text and max(map(len, passages)) < 160


def test_each_passage_of_a_long_list_has_its_lead_in_and_parent_item():
    items = ["• In winter", *(f"  • Rule {number} says to keep the pipes warm." for number in range(30))]
    first, *rest = cut(Block("paragraph", ["Pipes burst. " * 20 + "Follow these rules:"]), Block("list", items))
    assert first.endswith("Pipes burst.") and len(rest) > 2
    assert all(passage.startswith("Follow these rules:\n• In winter\n  • Rule") for passage in rest)
    assert [line for passage in rest for line in passage.splitlines()[2:]] == items[1:]


def test_dialogue_is_joined_and_facts_stay_apart():
    speech = ['"Where is the key?"', '"Under the mat," said Ann.', "She pointed."]
    facts = ["A bee is a pollinating animal", "Metals conduct heat."]
    assert cut(*(Block("paragraph", [line]) for line in speech)) == ["\n".join(speech)]
    assert cut(*(Block("paragraph", [line]) for line in facts)) == facts


def test_plain_text_keeps_its_titles_lists_and_facts(read):
    text = "Zorbitol\n\nThe dose is 5 mg.\nIt is taken daily.\n\nMetals conduct heat\n\nIce floats.\n\n"
    text += "Steps:\n1. Mix.\n2. Boil.\n"
    passages = read("notes.txt", text)
    facts = [
        "The dose is 5 mg.",
        "It is taken daily.",
        "Metals conduct heat",
        "Ice floats.",
        "Steps:\n1. Mix.\n2. Boil.",
    ]
    assert [passage.text for passage in passages] == facts
    assert passages[0].place.headings == ("Zorbitol",)
