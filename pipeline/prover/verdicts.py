"""The answer to one statement, with its proof, and its record."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pipeline.prover import proofs
from pipeline.prover.english.wording import worded
from pipeline.prover.proofs import HYPOTHESIS, NAF, Graph, Step
from pipeline.prover.theory import Theory

# How a statement stands. The first two rest on a derivation, of the statement or of its opposite.
PROVED, DISPROVED, NOT_DERIVABLE, UNDEFINED, CONTRADICTED, UNANSWERED = (
    "proved",
    "disproved",
    "not derivable",
    "undefined",
    "contradicted",
    "unanswered",
)
PREDICTED = "predicted"
UNKNOWN = "Unknown"


@dataclass
class Verdict:
    """`answer` is True, False, UNKNOWN in an open world, or None where the statement is unanswered."""

    statement: str
    answer: bool | str | None
    status: str
    verified: bool = False
    notes: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list, repr=False)
    theory: Theory | None = field(default=None, repr=False)
    id: str = ""
    predicted: Graph | None = field(default=None, repr=False)
    """PRover's proof, over `sentences`, which has no steps."""
    sentences: Sequence[str] = field(default=(), repr=False)
    critical: list[int] | None = None

    @property
    def graph(self) -> Graph:
        return self.predicted or proofs.graph(self.steps)

    def doubt(self, note: str) -> None:
        self.notes.append(note)
        self.verified = False

    def proof(self) -> dict[str, Any]:
        """The graph, with the steps behind it: what each derives, from which sentence, and how that was read."""
        nodes, edges = self.graph
        return {
            "nodes": sorted(nodes, key=_node_order),
            "edges": [
                list(edge) for edge in sorted(edges, key=lambda edge: (_node_order(edge[1]), _node_order(edge[0])))
            ],
            "steps": [self._step_record(step) for step in self.steps],
        } | ({"sentences": cited} if (cited := self._predicted_sentences()) else {})

    def _predicted_sentences(self) -> dict[str, str]:
        nodes = sorted(self.predicted.nodes, key=_node_order) if self.predicted else []
        return {str(n): self.statement if n == HYPOTHESIS else self.sentences[int(n)] for n in nodes if n != NAF}

    def as_evidence(self) -> dict[str, Any]:
        """The proof with its statement and sentences, as an answer record carries it."""
        proof = self.proof()
        sentences = {str(step["node"]): step["sentence"] for step in proof["steps"] if "sentence" in step}
        facts = {"statement": self.statement, "status": self.status, "verified": self.verified}
        return {"sentences": sentences} | proof | facts

    def record(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "statement": self.statement,
            "answer": self.answer,
            "verified": self.verified,
            "status": self.status,
            "proof": self.proof(),
            "notes": self.notes,
        } | ({} if self.critical is None else {"critical": self.critical})

    def _step_record(self, step: Step) -> dict[str, Any]:
        is_compound = step.literal.predicate.startswith("statement ")
        record: dict[str, Any] = {
            "statement": self.statement.rstrip(".?") if is_compound else worded(step.literal),
            "holds": step.holds,
            "node": NAF if step.clause is None and step.holds else None,
            "premises": list(step.premises),
        }
        if self.theory and step.clause and (position := step.clause.sentence) >= 0:
            theory = self.theory
            record.update(node=position, sentence=theory.sentences[position])
            record.update(reading=theory.reading(position), read_by=theory.read_by[position])
        return record


def _node_order(node: proofs.Node) -> tuple[bool, proofs.Node]:
    return isinstance(node, str), node
