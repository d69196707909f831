import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline import Batch, Pipeline, Question, build_knowledge
from pipeline.evidence.candidates import candidates
from pipeline.evidence.excerpts import best_excerpts, option_excerpt, with_fewer_headings, worth
from pipeline.evidence.terms import words
from pipeline.solvers.reader import option_order

NOTES = """
# Zorvalin

The usual dose is 20 mg. Tablets are round and come in boxes of thirty.

# Plexamide

The usual dose is 75 mg. Tablets are oval and come in boxes of ten.

# Storage

The yellow cabinet stands in the annex. It holds the bleach. Deliveries arrive on Mondays.

## Glossary

Yellow cabinet: the cupboard in the annex that holds the bleach.
"""


@pytest.fixture(scope="module")
def found_for(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    (folder / "notes.md").write_text(NOTES)
    resources = Pipeline.load(build_knowledge(folder / "k", folder / "notes.md", extract=False)).resources
    return lambda *asked: candidates(Batch(resources, [Question(*asked)]))[0]


def test_a_heading_is_shown_where_it_tells_two_facts_apart(found_for):
    stem = "What is the usual dose of Zorvalin?"
    found = found_for(stem, ["20 mg", "75 mg"])
    shown = [e.shown for e in with_fewer_headings(best_excerpts(found, worth(found, (0, 1), 1), 12), stem)]
    assert sorted(shown) == ["Plexamide: The usual dose is 75 mg.", "Zorvalin: The usual dose is 20 mg."]


def test_a_sentence_comes_with_the_one_that_it_leans_on(found_for):
    found = found_for("What holds the bleach?", ["the yellow cabinet", "the red box"])
    values = [float(found.passages[p].sentences[s] == "It holds the bleach.") for p, s in found.places]
    [excerpt] = best_excerpts(found, found.strength[0] * 0 + values, 0)
    assert excerpt.sentences == ("The yellow cabinet stands in the annex.", "It holds the bleach.")
    assert excerpt.sentence == "It holds the bleach."


def test_the_body_is_cited_before_a_glossary(found_for):
    found = found_for("Where does the yellow cabinet stand?", ["in the annex", "in the yard"])
    assert option_excerpt(found, 0, 50).passage.headings == ("Storage",)


@pytest.mark.parametrize("room", [12, 20, 35])
def test_excerpts_keep_to_their_room_and_to_the_text(found_for, room):
    found = found_for("What shape are the tablets?", ["round", "oval"])
    excerpts = best_excerpts(found, worth(found, (0, 1), 0.5), room)
    assert 0 < sum(len(words(sentence)) for e in excerpts for sentence in e.sentences) <= room
    assert all(sentence in e.passage.text for e in excerpts for sentence in e.sentences)


@given(st.permutations(["ice", "iron", "oak wood", "air"]), st.sampled_from(["rising", "falling", "rotated"]))
def test_the_reader_sees_the_same_order_however_options_are_shuffled(options, order):
    expected = {
        "rising": ["air", "ice", "iron", "oak wood"],
        "falling": ["oak wood", "iron", "ice", "air"],
        "rotated": ["iron", "oak wood", "air", "ice"],
    }
    assert [options[position] for position in option_order(Question("Which?", options), order)] == expected[order]


@pytest.mark.parametrize("last", ["All of the above", "none of these", "Both A and B", "(a) or (b)", "neither"])
def test_options_that_refer_to_others_keep_their_places(last):
    assert option_order(Question("Which?", ["a much longer option than the rest", "ice", last]), "falling") == [0, 1, 2]
