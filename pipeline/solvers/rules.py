"""Proves the options of a question whose own passage is a rule-base."""

from pipeline.core.contract import Batch, Opinion
from pipeline.questions import Question


class RulesSolver:
    """Decides a question where exactly one option has a derivation, and that is verified.

    An unverified derivation is only offered as evidence, with no vote. Otherwise the solver abstains.
    """

    def solve(self, batch: Batch) -> list[Opinion | None]:
        return [self._opinion(question) if question.context.strip() else None for question in batch.questions]

    def _opinion(self, question: Question) -> Opinion | None:
        from pipeline.prover.choices import proved_option

        if (choice := proved_option(question.context, question.stem, question.options)) is None:
            return None
        proof = choice.verdict.as_evidence() | {"option": question.labels[choice.option]}
        scores = [float(n == choice.option) for n in range(len(question.options))]
        verified = choice.verdict.verified
        return Opinion(scores, proof=proof, decisive=verified, grounds=float(verified))
