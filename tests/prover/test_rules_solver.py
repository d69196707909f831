import pytest

from pipeline import Batch, Pipeline, Question
from pipeline.solvers.registry import COLUMNS, Column
from pipeline.solvers.rules import RulesSolver

RULES = (
    "Every whale is a mammal. Mammals breathe air. Moby is a whale. Nemo is a fish. Fish cannot walk. "
    "Whales live in the ocean. Whales are grey. Bruno is a mammal. Bruno can climb."
)


def decided(stem, options, context=RULES):
    [opinion] = RulesSolver().solve(Batch(None, [Question(stem, options, context=context)]))
    return opinion and options[opinion.scores.index(1)]


@pytest.mark.parametrize(
    ("stem", "options"),
    [
        ("Which of the following must be true?", ["Moby breathes air.", "Nemo breathes air."]),
        ("According to the passage, what can be concluded about Nemo?", ["Nemo cannot walk.", "Nemo is grey."]),
        ("Which statement is NOT true?", ["Nemo can walk.", "Moby is grey."]),
        ("Which is true?", ["Moby is grey.", "Nemo is not grey.", "None of the above"]),
        ("Who breathes air?", ["Moby", "Nemo"]),
        ("Which of these animals can climb?", ["Bruno", "Moby"]),
        ("What is Moby?", ["a mammal", "a fish"]),
        ("What colour is Moby?", ["Grey", "Red"]),
        ("What does Bruno breathe?", ["air", "water"]),
        ("What can Bruno do?", ["climb", "walk"]),
        ("Where does Moby live?", ["the ocean", "the forest"]),
        ("Moby is a ____.", ["mammal", "fish"]),
        ("Nemo is", ["a fish", "a whale"]),
        ("Willy is a whale. Who is grey?", ["Willy", "Nemo"]),
        ("Does Moby breathe air?", ["Yes", "No"]),
        ("True or false: Nemo can walk.", ["False", "True"]),
        ("Is the following statement true, false or unknown? Moby is grey.", ["True", "False", "Unknown"]),
    ],
)
def test_the_proved_option_decides(stem, options):
    assert decided(stem, options) == decided(stem, options[::-1]) == options[0]


@pytest.mark.parametrize(
    ("stem", "options", "context"),
    [
        ("Which is true?", ["Nemo is not grey.", "Nemo is grey."], RULES),
        ("Is Nemo grey?", ["Yes", "No"], RULES),
        ("Who breathes air?", ["Moby", "Bruno"], RULES),
        ("Which is true?", ["Moby is grey.", "Nemo is grey.", "All of the above"], RULES),
        ("Which cannot be concluded?", ["Moby is grey.", "Nemo is grey."], RULES),
        ("Why does Moby breathe air?", ["Moby is grey.", "Moby has lungs."], RULES),
        ("Who does not breathe air?", ["Moby", "Nemo"], RULES),
        ("Who breathes air?", ["Moby", "Nemo"], RULES + " Some fish breathe air."),
        ("Who breathes air?", ["Moby", "Nemo"], ""),
        ("Is Ann safe?", ["True", "False", "Unknown"], "Ann is big. If someone is not sick then they are safe."),
    ],
)
def test_otherwise_it_abstains(stem, options, context):
    assert decided(stem, options, context) is None


def test_a_proof_overrides_retrieval_and_absence_of_proof_does_not(creature_knowledge, monkeypatch):
    monkeypatch.setitem(COLUMNS, "rules", Column(RulesSolver()))
    pipeline = Pipeline.load(creature_knowledge, solvers=["retrieval", "rules"])
    contexts = ["The zorbit is a grazer. Grazers eat moss.", "The zorbit is a grazer."]
    proved, silent = pipeline.answer(
        [Question("What does the zorbit eat?", ["copper", "moss"], context=c) for c in contexts]
    )
    assert (proved["answer"], proved["confidence"], proved["decided_by"]) == ("B", 1, "rules")
    assert proved["evidence"]["proof"]["sentences"] == {"0": "The zorbit is a grazer.", "1": "Grazers eat moss."}
    assert (silent["answer"], silent["solvers"]["rules"]) == ("A", None)
