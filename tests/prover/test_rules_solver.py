import pytest

from pipeline import Batch, Pipeline, Question
from pipeline.prover.english import reading
from pipeline.prover.english.parser import parse
from pipeline.solvers.registry import COLUMNS, Column
from pipeline.solvers.rules import RulesSolver

RULES = (
    "Every whale is a mammal. Mammals breathe air. Moby is a whale. Nemo is a fish. Fish cannot walk. "
    "Whales live in the ocean. Whales are grey. Bruno is a mammal. Bruno can climb."
)


def opinion_on(stem, options, context=RULES):
    [opinion] = RulesSolver().solve(Batch(None, [Question(stem, options, context=context)]))
    return opinion


def decided(stem, options, context=RULES):
    opinion = opinion_on(stem, options, context)
    return options[opinion.scores.index(1)] if opinion and opinion.decisive else None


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
    assert opinion_on(stem, options, context) is None


@pytest.mark.parametrize(
    ("stem", "options", "context"),
    [
        ("Where is Mary?", ["the kitchen", "the garden"], "Mary is in the kitchen. Mary goes to the garden."),
        ("Is Bob red?", ["Yes", "No"], "Bob is red. Ann is blue."),
        ("Who breathes air?", ["Moby", "Nemo"], RULES + " Ann opens the door."),
        ("Who may vote?", ["Ann", "Ann and Bo"], "Members may vote. Ann is a member. Bo is a founder."),
    ],
)
def test_a_doubtful_proof_is_offered_without_a_vote(stem, options, context):
    opinion = opinion_on(stem, options, context)
    assert (opinion.decisive, opinion.grounds) == (False, 0)
    assert (opinion.proof["verified"], opinion.proof["option"]) == (False, "A")


def test_it_parses_little_of_a_long_passage(monkeypatch):
    parsed = []
    monkeypatch.setattr(reading, "parse", lambda text, asked: parsed.append(text) or parse(text, asked))
    prose = "Why, nobody could say! " + " ".join(f"Guest {n} is late." for n in range(1000))
    too_long = " ".join(f"Visitor {n} is late." for n in range(30_000))
    for context in prose, too_long:
        assert opinion_on("Who is late?", ["Ann", "Bo"], context) is None
    assert parsed == ["Why, nobody could say!"]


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
