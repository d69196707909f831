import pytest

from pipeline import Question, UserError
from pipeline.core.forms import Compound, form_of, refers_to_places
from pipeline.core.statements import as_statement

OPTIONS = ("iron", "wood", "tin")


@pytest.mark.parametrize(
    ("stem", "affirmative"),
    [
        ("Which is NOT a metal?", "Which is a metal?"),
        ("Which of these is *not* a metal?", "Which of these is a metal?"),
        ("Metals conduct. Which one doesn't conduct?", "Metals conduct. Which one does conduct?"),
        ("Which can't rust?", "Which can rust?"),
        ("All of the following are metals EXCEPT ____.", "Which of the following are metals?"),
        ("Which statement about tin is false?", "Which statement about tin is true?"),
        ("Near a flame, students should not", "Near a flame, students should"),
    ],
)
def test_a_question_for_the_odd_one_out_is_found_with_its_affirmative(stem, affirmative):
    form = form_of(stem, OPTIONS)
    assert (form.negated, form.stem, form.name) == (True, affirmative, "NOT or EXCEPT")


@pytest.mark.parametrize(
    "stem",
    [
        "Why does gold not rust?",
        "What happens if iron is not painted?",
        "Which test shows whether or not it rusts?",
        "Tin does not rust. Which is used for cans?",
        "Which is not only hard but cheap?",
    ],
)
def test_a_denial_that_only_describes_the_case_is_left_alone(stem):
    assert (form_of(stem, OPTIONS).negated, form_of(stem, OPTIONS).stem) == (False, stem)


@pytest.mark.parametrize(
    ("option", "compound"),
    [
        ("All of the above.", Compound("all", (0, 1, 2))),
        ("none of these is correct", Compound("none", (0, 1, 2))),
        ("Both A and C", Compound("all", (0, 2))),
        ("(a) or (b)", Compound("all", (0, 1))),
        ("neither iron nor tin", Compound("none", (0, 2))),
        ("all metals rust", None),
        ("both lead and zinc", None),
        ("vitamins A and C", None),
    ],
)
def test_options_about_other_options(option, compound):
    assert form_of("Which?", (*OPTIONS, option)).compounds.get(3) == compound
    assert not compound or refers_to_places("Which?", (*OPTIONS, option))


def test_numbers_that_name_things_in_the_stem_are_no_options():
    assert not form_of("Which steps need heat?", ("1 and 2", "2 and 3", "1 and 3")).compounds


def test_true_or_false():
    form = form_of("True or false: tin rusts.", ("False", "True"))
    assert (form.stem, form.truth) == ("tin rusts.", (False, True))


@pytest.mark.parametrize(
    ("stem", "option", "statement"),
    [
        ("Cans are made of ____.", "tin", "Cans are made of tin."),
        ("___ floats and ___ sinks.", "wood; iron", "wood floats and iron sinks."),
        ("Cans are made of:", "tin", "Cans are made of tin."),
        ("Which statement is true?", "Tin melts.", "Tin melts."),
        ("A path is ____.", r"C:\1", r"A path is C:\1."),
    ],
)
def test_claims(stem, option, statement):
    assert as_statement(stem, option) == statement


def test_options_may_be_a_dict_and_the_context_none():
    question = Question("Which floats?", {"x": "iron", "y": "ice"}, key="y", context=None)
    assert (question.labels, question.options, question.context) == (("x", "y"), ("iron", "ice"), "")
    with pytest.raises(UserError, match="leave out labels"):
        Question("Which floats?", {"x": "iron", "y": "ice"}, ["a", "b"])
