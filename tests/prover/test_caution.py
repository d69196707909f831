"""What is verified. All the cases are model-written."""

from pathlib import Path

import pytest

from benchmarks.rule_cases import passage_outcomes, theory_outcomes
from pipeline.prover import check, prove, proving
from pipeline.prover.chaining import TooLarge
from pipeline.prover.reasoner import Model

CASES = Path(__file__).with_name("cases")

DOUBTFUL = """
The kettle is full. Pat empties the kettle. | The kettle is full.
Sandra is in the hall. Sandra went to the office. | Sandra is in the hall.
Sandra is in the hall. Sandra is in the office. | Sandra is in the hall.
Sandra is in the hall. Sandra visits the office. Anyone who is in the hall is cold. | Sandra is cold.
The light is red. The light is now green. | The light is red.
The light is on. The light is off. | The light is on.
The tap is on. Jim turns the tap off. If the tap is on then the floor is wet. | The floor is wet.
Al has a pen. Al drops the pen. Anyone who has a pen can write. | Al can write.
Al has a pen. The pen is broken. Anyone who has a pen can write. | Al can write.
Al has a pass. Al's pass is expired. Anyone who has a pass may enter. | Al may enter.
Al has a pass. The pass is not valid. Anyone who has a pass may enter. | Al may enter.
Al has a pass. The pass is old. The pass is out of date. Anyone who has a pass may enter. | Al may enter.
Al is alive. Al dies. | Al is alive.
Birds are small. Ostriches are large. Ostriches are birds. Oz is an ostrich. | Oz is small.
Birds can fly. Emus are flightless. Emus are birds. Em is an emu. | Em can fly.
Birds fly. Emus cannot fly. Emus are birds. Em is an emu. | Em flies.
Swans are white. Cygnets are grey. Cygnets are swans. Cy is a cygnet. | Cy is white.
Birds live in trees. Penguins live on ice. Penguins are birds. Pi is a penguin. | Pi lives in trees.
Adults pay the full fare. Seniors pay a reduced fare. Jo is an adult. Jo is a senior. | Jo pays the full fare.
Passengers pay a fare. Babies travel free. Jo is a passenger. Jo is a baby. | Jo pays a fare.
Employees get a bonus. Interns get nothing. Jo is an employee. Jo is an intern. | Jo gets a bonus.
Employees get a bonus. Interns do not receive a bonus. Jo is an employee. Jo is an intern. | Jo gets a bonus.
Employees get a bonus. Interns do not qualify. Jo is an employee. Jo is an intern. | Jo gets a bonus.
Employees get a bonus. This rule does not apply to interns. Jo is an employee. Jo is an intern. | Jo gets a bonus.
Employees get a bonus. Interns are not eligible. Jo is an employee. Jo is an intern. | Jo gets a bonus.
Members may enter. Minors must stay outside. Jo is a member. Jo is a minor. | Jo may enter.
Members may swim. Children cannot use the pool. Jo is a member. Jo is a child. | Jo may swim.
Members may swim. Children may not swim. Jo is a member. Jo is a toddler. | Jo may swim.
Guests may smoke. Smoking is not permitted. Jo is a guest. | Jo may smoke.
Guests may bring dogs. Dogs are not allowed. Jo is a guest. | Jo may bring dogs.
Staff must wear a tie. Ties are optional for cooks. Jo is staff. Jo is a cook. | Jo must wear a tie.
Members may vote. Jo is a member. Jo is on probation. | Jo may vote.
Jo is an ex-member. Members may vote. | Jo may vote.
Jo is an honorary doctor. Doctors may prescribe. | Jo may prescribe.
Jo is a trainee pilot. Pilots may fly. | Jo may fly.
Jo has a stolen card. Anyone who has a card may pay. | Jo may pay.
Jo has an invalid ticket. Anyone who has a ticket may ride. | Jo may ride.
Jo will have a ticket. Anyone who has a ticket may ride. | Jo may ride.
Jo is going to be a nurse. Nurses wear blue. | Jo wears blue.
Jo shall be a nurse. Nurses are kind. | Jo is kind.
Jo is rich. | Jo will be rich.
Jo is rich. | Will Jo be rich?
Jo has twenty coins. Anyone who has coins is rich. | Jo is rich.
Jo has a hundred coins. Anyone who has fifty coins is rich. | Jo is rich.
The tiger is fierce. All fierce animals are heavy. If something is not heavy then it is cute. | The tiger is cute.
Rex is an animal. The stork is sleepy. All sleepy animals are tired. | The stork is not tired.
Anyone who is not employed gets help. Jo works at the bank. | Jo gets help.
Anyone who is not a minor may drive. Jo is a child. Al is a minor. | Jo may drive.
Large things are heavy. The box is big. | The box is heavy.
If someone is not healthy then they rest. Jo is unhealthy. | Jo does not rest.
Unhappy people cry. Jo is not happy. | Jo cries.
Jo is dead. If someone is not alive then they are quiet. | Jo is not quiet.
Jo is tall. If someone is not short then they are proud. Al is tiny. | Al is proud.
Sharks are mammals. That is not true. Mammals are warm. | Sharks are mammals.
Jo is happy. Jo hears the news. Jo is sad. | Jo is happy.
Jo is a student. Jo graduates. Students get a discount. | Jo gets a discount.
Jo is a student. Jo has graduated. Students get a discount. | Jo gets a discount.
Jo is a caterpillar. Caterpillars become butterflies. Caterpillars crawl. | Jo is a caterpillar.
The ice is solid. If the sun shines then the ice melts. The sun shines. | The ice is solid.
Jo is a child. Children may play. Jo becomes an adult. | Jo may play.
"""

SOUND = """
Every wumpus is a tumpus. Tumpuses are not opaque. Every zumpus is opaque. Max is a wumpus. | Max is opaque.
Members may vote. Members may speak. Jo is a member. Jo is tall. | Jo may vote.
Birds can fly. Penguins cannot swim. Tweety is a bird. | Tweety can fly.
Will is a dog. Dogs bark. | Will barks.
Students get a discount. Students have a card. Jo is a student. Jo likes music. | Jo gets a discount.
Jo passed the test. Anyone who passed the test gets a licence. | Jo gets a licence.
Anyone who has a pass may enter. Al has a red pass. | Al may enter.
Employees get a bonus. Interns get nothing. Jo is an employee. Al is an intern. | Jo gets a bonus.
Birds fly unless they are penguins. Pingu is a penguin. Tweety is a bird. | Tweety flies.
Claim 12 is valid. Valid things are good. | Claim 12 is good.
"""


def rows(table):
    return [line.split(" | ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("rules", "statement"), rows(DOUBTFUL))
def test_what_a_person_would_doubt_is_not_verified(rules, statement):
    [verdict] = prove(rules, [statement], method="exact")
    assert not verdict.verified


@pytest.mark.parametrize(("rules", "statement"), rows(SOUND))
def test_a_sound_proof_beside_other_rules_is_verified(rules, statement):
    [verdict] = prove(rules, [statement], method="exact")
    assert verdict.status in ("proved", "disproved")
    assert verdict.notes == []


@pytest.mark.parametrize(("outcomes", "name"), [(passage_outcomes, "passages"), (theory_outcomes, "theories")])
def test_no_wrong_answer_is_vouched_for(outcomes, name):
    found = list(outcomes(CASES / f"{name}.jsonl"))
    assert found
    assert [outcome.id for outcome in found if outcome.is_vouched and not outcome.is_right] == []


def test_a_class_with_no_members_is_presumed_of_what_has_no_class():
    rules = "The heron is sleepy. Rex is a robot. Rex is sleepy. All sleepy animals are tired."
    heron, rex = prove(rules, ["The heron is tired.", "Rex is tired."], method="exact")
    assert [(heron.answer, heron.verified), (rex.answer, rex.verified)] == [(True, False), (False, False)]


def test_the_note_names_the_sentence_and_the_proof_can_still_be_checked():
    rules = "Employees must wear a badge. Managers are exempt. Ann is an employee. Ann is a manager."
    [verdict] = prove(rules, ["Ann must wear a badge."])
    assert verdict.notes[0].startswith('sentence 1 ("Managers are exempt.") may make an exception')
    assert check(rules, verdict.statement, verdict.proof()) is None


def test_the_answer_stays_if_its_gaps_are_too_many_to_check(monkeypatch):
    def model(*arguments, unsure=(), **settings):
        if unsure:
            raise TooLarge
        return Model(*arguments, **settings)

    monkeypatch.setattr(proving, "Model", model)
    [verdict] = prove("Birds fly. Penguins swim. Tweety is a bird.", ["Tweety flies."])
    assert (verdict.answer, verdict.verified) == (True, False)
