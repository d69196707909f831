"""Keeps `verified` to the answers with which a careful person would agree.

The reasoner treats each word as an unrelated symbol, and each sentence as true for all time. That is safe for the
plain fragment of English that `fragment` defines. Outside it, the reasoner can be wrong in two ways. It can miss what
the text says in other words (`gaps`), or derive what another sentence takes back (`defeaters`).
"""

import re
from collections.abc import Sequence

from pipeline.prover.caution.defeaters import Defeaters
from pipeline.prover.caution.fragment import sense
from pipeline.prover.caution.gaps import gap_clauses
from pipeline.prover.caution.survey import FUTURE, Survey
from pipeline.prover.english.wording import worded
from pipeline.prover.logic import Certainty, Clause
from pipeline.prover.proofs import Step
from pipeline.prover.reasoner import Model
from pipeline.prover.theory import Theory

_FUTURE = re.compile(rf"{FUTURE}|^(?:Will|Won['’]t) (?:[A-Z]|\w+ .*\?)")


class Caution:
    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self.survey = Survey(theory)
        self.defeaters = Defeaters(self.survey)

    def clauses(self) -> list[Clause]:
        """The theory's clauses, of which those about a time are no longer certain, and the gaps in it."""
        clauses = self.theory.clauses
        if timed := self.survey.timed:
            clauses = [
                c._replace(certainty=max(c.certainty, Certainty.LIKELY)) if c.sentence in timed else c for c in clauses
            ]
        return clauses + gap_clauses(self.survey)

    def objection(self, statement: str, steps: Sequence[Step], cautious: Model) -> str | None:
        """Why a person might not accept these steps. `cautious` is the model in which the gaps are undefined."""
        if _FUTURE.search(statement):
            return "the statement is about the future, and the logic has no time"
        for step in steps:
            if sense(step.literal).has_number:
                return f'the answer turns on a number, and the logic has no arithmetic: "{worded(step.literal)}"'
        if defeater := self.defeaters.find(steps, cautious):
            position, reason = defeater
            return f'sentence {position} ("{self.theory.sentences[position]}") {reason}'
        return None


def why_no_rule_base(theory: Theory) -> str | None:
    """A rule-base has at least one rule, and tells no story."""
    survey = Survey(theory)
    if not survey.rules:
        return "the passage states no rule"
    if events := Defeaters(survey).events:
        return f"the passage may be a story: sentence {events[0].sentence} tells of an event"
    return None
