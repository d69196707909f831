import random

import pytest

from benchmarks.proof_domains import FOLDER, read_rulebases
from pipeline.prover import prove
from pipeline.prover.english.sentences import split_sentences
from pipeline.prover.theory import Theory

RULEBASES = list(read_rulebases(FOLDER / "development.txt"))

READINGS = """
Every whale is a mammal. | if X is a whale then X is a mammal
Metals are not brittle. | if X is a metal then X is not brittle
Wolves aren't mice. | if X is a wolf then X is not a mouse
No reptile has fur. | if X is a reptile then X does not have fur
Blickets dax wugs. | if X is a blicket then X daxes wugs
Birds fly unless they are penguins. | if X is a bird and X is not a penguin then X flies
If something is neither red nor blue, it is dull. | if X is not red and X is not blue then X is dull
If something is red or blue then it is bright. | if X is red then X is bright; if X is blue then X is bright
Tweety can’t swim or dive. | Tweety cannot swim and Tweety cannot dive
The mouse is chased by the cat. | the cat chases the mouse
The power plant needs water. | the power plant needs water
Machines that leak oil need repairs. | if X is a machine and X leaks oil then X needs repairs
The capital of France is Paris. | Paris is a capital of France
Alice gives Bob the book. | Alice gives the book to Bob
Both Bob and Ann are red. | Bob is red and Ann is red
Neither Bob nor Ann is red. | Bob is not red and Ann is not red
Visitors must not smoke or drink. | if X is a visitor then X must not smoke and X must not drink
None of the cats are red. | if X is a cat then X is not red
Red blood cells lack a nucleus. | if X is a red blood cell then X does not have a nucleus
If a farmer owns a donkey then he feeds it. | if X is a donkey and Y is a farmer and Y owns X then Y feeds X
For every X, if X is a cat then X purrs. | if X is a cat then X purrs
IF SOMETHING IS HOT THEN IT GLOWS. | if X is hot then X glows
"""

# Each has a sentence that is outside the logic or ambiguous, or a link that the text leaves open.
UNVERIFIABLE = """
Some birds fly. Tweety is a bird. | Tweety flies.
Birds usually fly. Tweety is a bird. | Tweety flies.
Not all birds fly. Tweety is a bird. | Tweety flies.
Only members may enter. Jo is a member. | Jo may enter.
Bob is red only if he is big. Bob is red. | Bob is big.
Bob is red if and only if he is big. Bob is red. | Bob is big.
Birds fly even if they are tired. Tweety is a bird. | Tweety flies.
Either Bob is red or Bob is big. Bob is not red. | Bob is big.
If someone is red and big or tall then they are nice. Bob is tall. | Bob is nice.
If a dog chases a cat then it runs. Rex is a dog. Rex chases a cat. | Rex runs.
If everyone is home then the alarm is off. Bob is home. | The alarm is off.
Red and blue cars are fast. Herbie is a red car. | Herbie is fast.
Tom and Sue are married. | Tom is married to Sue.
Tom is married to Sue. | Sue is married to Tom.
The soup is red. It is hot. | The soup is hot.
Xyzzy plugh quux. Bob is red. | Bob is red.
Bob might be red. | Bob is red.
Bob believes dogs bark. Rex is a dog. | Rex barks.
Bob is 20 years old. Anyone who is over 18 can vote. | Bob can vote.
Bob is taller than Ann. Ann is taller than Cy. | Bob is taller than Cy.
Dogs chase cats. Rex is a dog. Tom is a cat. | Rex chases Tom.
Cats eat mice. Anything that is eaten by cats is prey. | Mice are prey.
Tweety flies. | Tweety can fly.
Bob was rich. Rich people are happy. | Bob is happy.
Sam is a sea lion. Lions roar. | Sam roars.
Clark is Superman. Superman can fly. | Clark can fly.
The whale breathes air. Moby is a whale. | Moby breathes air.
The bald eagle is big. The eagle is red. | The bald eagle is red.
All people are mortal. Rex is a dog. | Rex is mortal.
If the animal has fur then it is a mammal. Rex has fur. | Rex is a mammal.
If A is a parent of B then B is a child of A. Ann is a parent of Bob. | Bob is a child of Ann.
Bob has a dog. Ann has a dog. The dog is big. | Ann has a big dog.
Everyone has a dog. If someone is rich and has a dog then the dog is fed. Ann is rich. | Bob has a fed dog.
Birds can fly unless they are penguins. Penguins are birds. | All birds can fly.
Rex is a dog. Rex is brown. | All dogs are brown.
The rose is red. Rose is tall. | Rose is red.
Sadly, all red things are big. Bob is red. | Bob is big.
Bob wants a car. If something is a car then Ann is angry. | Ann is angry.
"""

VERIFIED = """
Zap is a big gun. Guns are dangerous. | Zap is dangerous. | True
If nobody is home then the alarm is on. Bob is home. | The alarm is on. | False
If no dog barks then Bob sleeps. Rex is a dog. Rex barks. | Bob sleeps. | False
If someone is not blue then Bob is big. Bob is blue. Ann is red. | Bob is big. | True
Bob likes everyone. Ann is big. | Bob likes Ann. | True
Bob likes himself. | Bob likes Bob. | True
Rex is a dog. Rex is brown. | Rex is big or brown. | True
Rex is a dog. Rex is brown. | Some dog is brown. | True
Rex is a dog. Rex is brown. | Is Rex a brown dog? | True
Jo has a red car. | Jo has a car. | True
Bob is too young. If someone is too young they wait. Ann is young. | Ann waits. | False
Visitors must not smoke. Jo is a visitor. | Jo must smoke. | False
The pump is heat resistant. Heat resistant things are safe. | The pump is safe. | True
The pump is out of order. All out of order things are tagged. | The pump is tagged. | True
Bob needs water. If something is not tall then Bob is sad. Bob is tall. | Bob is sad. | False
Zorses are big. Zed is a zorse. | zed is big | True
James can swim. If someone can swim then they are fit. | James is fit. | True
"""

# The reading is sure and gives this answer, but the text is silent on the matter.
NOT_DERIVED = """
Every dog chases a cat. Rex is a dog. Tom is a cat. | Rex chases Tom.
Rex is a dog. Rex is brown. | Rex is brown and big.
Spiders have eight legs. Sid is a spider. | Sid has six legs.
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("sentence", "reading"), rows(READINGS))
def test_a_sentence_is_read(sentence, reading):
    theory = Theory([sentence], [], model=None)
    assert (theory.reading(0), theory.troubles) == (reading, [])


@pytest.mark.parametrize(("rules", "statement"), rows(UNVERIFIABLE))
def test_what_the_text_does_not_settle_is_not_verified(rules, statement):
    [verdict] = prove(rules, [statement])
    assert not verdict.verified
    assert verdict.notes


@pytest.mark.parametrize(("rules", "statement", "answer"), rows(VERIFIED))
def test_what_the_text_settles_is_verified(rules, statement, answer):
    [verdict] = prove(rules, [statement])
    assert (str(verdict.answer), verdict.notes) == (answer, [])


@pytest.mark.parametrize(("rules", "statement"), rows(NOT_DERIVED))
def test_silence_is_false_and_not_verified(rules, statement):
    [verdict] = prove(rules, [statement])
    assert (verdict.answer, verdict.verified) == (False, False)


@pytest.mark.parametrize("base", RULEBASES, ids=lambda base: base.name)
def test_rulebases_of_many_domains(base):
    for statement, prediction, gold in zip(base.statements, base.predictions(), base.gold, strict=True):
        assert prediction.answer == gold.answer, statement
        assert prediction.graph in gold.proofs or not prediction.verified, statement


def test_most_answers_over_those_rulebases_are_verified():
    verified = [prediction.verified for base in RULEBASES for prediction in base.predictions()]
    assert sum(verified) > 0.7 * len(verified)


def test_any_number_of_conditions():
    attributes = [f"trait{n}" for n in range(60)]
    rules = [f"If something {' and it '.join(f'is {a}' for a in attributes)} then it is rare."]
    facts = [f"Ada is {attribute}." for attribute in attributes]
    assert [(v.answer, v.verified) for v in prove(rules + facts, ["Ada is rare."])] == [(True, True)]
    assert [(v.answer, v.verified) for v in prove(rules + facts[1:], ["Ada is rare."])] == [(False, True)]


def test_garbled_sentences_never_crash_and_are_read_or_named():
    rng = random.Random(0)
    for base in RULEBASES * 4:
        pool = " ".join(base.sentences + base.statements).split()
        pool += ["_", "?", "'s", "no", "X", "or", "if", "", "-", "é"]

        def garbled(sentence, pool=pool):
            words = sentence.split()
            start = rng.randrange(len(words))
            words[start : start + rng.randint(0, 2)] = rng.choices(pool, k=rng.randint(0, 2))
            return " ".join(words)

        sentences = [garbled(sentence) for sentence in base.sentences]
        for verdict in prove(sentences, [garbled(statement) for statement in base.statements], method="exact"):
            assert verdict.record()["verified"] == (not verdict.notes)
        named = {trouble.sentence for trouble in verdict.theory.troubles}
        assert named | {clause.sentence for clause in verdict.theory.clauses} >= set(range(len(sentences)))


@pytest.mark.parametrize(
    "text",
    [
        "Dr. Lee is tall. If someone is tall then they are shy.",
        "Dr. Lee is tall\nIf someone is tall then they are shy\n",
        "# People\nFacts:\n- Dr. Lee is tall.\n\nRules:\n1. If someone is tall\n   then they are shy.",
        "Dr. Lee is tall.If someone is\ntall then they are shy.",
    ],
)
def test_layouts_split_alike(text):
    expected = ["Dr. Lee is tall", "If someone is tall then they are shy"]
    assert [sentence.rstrip(".") for sentence in split_sentences(text)] == expected
