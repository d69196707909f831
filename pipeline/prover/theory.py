"""A rule-base and the statements asked of it, read into logic."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pipeline.prover.english.assembly import assemble
from pipeline.prover.english.meaning import Interpretation, merged
from pipeline.prover.english.reading import read
from pipeline.prover.english.sentences import independent_parts
from pipeline.prover.english.wording import worded_clause
from pipeline.prover.logic import Certainty, Clause
from pipeline.prover.paraphrase.reader import WEIGHTS, read_paraphrases

GRAMMAR, MODEL = "grammar", "model"


class Trouble(NamedTuple):
    """A sentence that the grammar could not read, or could not read in just one way."""

    sentence: int
    text: str
    reason: str
    read_by: str | None

    def __str__(self) -> str:
        outcome = {GRAMMAR: "has no sure reading", MODEL: "was read by the trained model", None: "could not be read"}
        return f'sentence {self.sentence} ("{self.text}") {outcome[self.read_by]}: {self.reason}'


class Theory:
    """`sentences` are the proof's nodes; one of them can hold several full stops.

    The statements are read with the theory, because they add to its entities and its vocabulary. `model` is the
    paraphrase model's weights, or None for the grammar alone.
    """

    def __init__(
        self,
        sentences: Sequence[str],
        statements: Sequence[str],
        model: Path | None = WEIGHTS,
    ) -> None:
        self.sentences = sentences
        owners, pieces = [], []
        for position, sentence in enumerate(sentences):
            parts = independent_parts(sentence)
            owners += [position] * len(parts)
            pieces += parts
        outcomes = read(pieces, statements)
        asked = outcomes[len(pieces) :]
        goals = [None if isinstance(outcome, str) else outcome for outcome in asked]
        self.unread_statements = {n: outcome for n, outcome in enumerate(asked) if isinstance(outcome, str)}

        told = list(zip(owners, outcomes[: len(pieces)], strict=True))
        reasons = {owner: outcome for owner, outcome in told if isinstance(outcome, str)}
        readings: list[Interpretation | None] = [None] * len(sentences)
        for owner, outcome in told:
            if not isinstance(outcome, str) and owner not in reasons:
                earlier = readings[owner]
                readings[owner] = merged(earlier, outcome) if earlier else outcome
        self.read_by: list[str | None] = [GRAMMAR if reading else None for reading in readings]
        if model and (reasons or any(reading and reading.is_hedged for reading in readings)):
            for position, guess in read_paraphrases(sentences, readings, goals, model).items():
                readings[position], self.read_by[position] = guess, MODEL
                reasons.setdefault(position, "it is worded as freely as the sentences around it")

        self.clauses, self.domain, self.statements, doubts = assemble(readings, goals)
        reasons.update({position: "; ".join(texts) for position, texts in doubts.items() if texts})
        self.troubles = [Trouble(n, sentences[n], reasons[n], self.read_by[n]) for n in sorted(reasons)]
        self._wordings: dict[int, str] = {}

    def reading(self, position: int) -> str:
        """How the sentence was read, in the logic's own plain English."""
        if position not in self._wordings:
            by_body = defaultdict(list)
            for clause in self._by_sentence[position]:
                if not clause.is_elaboration:
                    by_body[clause.body].append(clause.head)
            worded = [worded_clause(Clause(heads[0], body), heads[1:]) for body, heads in by_body.items()]
            self._wordings[position] = "; ".join(worded)
        return self._wordings[position]

    @cached_property
    def _by_sentence(self) -> dict[int, list[Clause]]:
        index = defaultdict(list)
        for clause in self.clauses:
            if clause.certainty == Certainty.CERTAIN:
                index[clause.sentence].append(clause)
        return index
