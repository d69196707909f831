"""Makes an answer record from the solvers' opinions."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from pipeline.core.contract import Opinion, Passage, solver_of
from pipeline.core.forms import form_of
from pipeline.core.record import ByLabel, Citation, Fused, QuestionText, Record
from pipeline.fusion.model import Fusion, Votes
from pipeline.questions import Question

Opinions = Mapping[str, Opinion | None]

DIGITS = 6
MOST_PASSAGES = 6
# Smaller than any difference that rounded scores can make.
TIE = 1e-10


def votes_of(question: Question, opinions: Opinions) -> Votes:
    """Rounded as they are saved, so that fusing the saved scores gives the same answer."""
    scores = {
        name: [round(float(score), DIGITS) for score in opinion.scores] if opinion else None
        for name, opinion in opinions.items()
    }
    grounds = {name: round(float(opinion.grounds), DIGITS) for name, opinion in opinions.items() if opinion}
    return Votes(scores, grounds, form_of(question.stem, question.options))


def saved_votes(record: Record) -> Votes:
    """The columns' scores as fusion saw them, in the order of the record's labels."""
    readings = record.get("readings", {})
    whole = {name: values for name, values in record["solvers"].items() if name not in map(solver_of, readings)}
    labels, question = list(record["probabilities"]), record["question"]
    scores = {name: [own[label] for label in labels] if own else None for name, own in (whole | readings).items()}
    form = form_of(question["stem"], tuple(question["options"][label] for label in labels))
    return Votes(scores, record.get("grounds", {}), form)


def make_record(question: Question, opinions: Opinions, fusion: Fusion, reader: str) -> Record:
    given = [opinion for opinion in opinions.values() if opinion]
    decided_by = next((name for name, opinion in opinions.items() if opinion and opinion.decisive), None)
    fused = fuse(question.labels, votes_of(question, opinions), decided_by, fusion, reader)
    answer = fused["answer"]
    paths = [path for opinion in given for path in opinion.paths]
    offered = [opinion.proof for opinion in sorted(given, key=lambda opinion: not opinion.decisive) if opinion.proof]
    proofs = [proof for proof in offered if proof.get("option", answer) == answer]
    return {
        "id": question.id,
        "answer": answer,
        "answers": fused["answers"],
        "confidence": fused["confidence"],
        "key": list(question.key) if isinstance(question.key, tuple) else question.key,
        "supported": True if decided_by else None,
        "verdicts": {answer: "supported"} if decided_by and answer else None,
        "support": None,
        "entailment": None,
        "coverage": None,
        "conflict": False,
        **fused,
        "evidence": {
            "passages": _passages(question.labels, opinions, answer),
            "paths": sorted(paths, key=lambda path: path.get("option") != answer),
            "entities": next((opinion.entities for opinion in given if opinion.entities), None),
            "proof": next(iter(proofs), None),
        },
        "question": describe_question(question),
        "metadata": dict(question.metadata),
        "reader": reader,
    }


def describe_question(question: Question) -> QuestionText:
    options = dict(zip(question.labels, question.options, strict=True))
    text: QuestionText = {"stem": question.stem, "options": options, "context": question.context or None}
    return text | {"multiple": True} if question.multiple else text


def fuse(labels: Sequence[str], votes: Votes, decided_by: str | None, fusion: Fusion, reader: str) -> Fused:
    """The fields of a record that follow from its scores."""

    def by_label(values: Iterable[float]) -> ByLabel:
        return {label: round(float(value), DIGITS) for label, value in zip(labels, values, strict=True)}

    scores = votes.scores
    certain = scores[decided_by] if decided_by else None
    probabilities = np.eye(len(labels))[np.argmax(certain)] if certain else fusion.probabilities(votes)
    solvers: dict[str, ByLabel | None] = {}
    for solver in dict.fromkeys(map(solver_of, scores)):
        own = scores[solver] if solver in scores else _joint_scores(solver, votes, fusion)
        solvers[solver] = by_label(own) if own else None
    contributions: dict[str, np.ndarray] = {}
    for name, logits in fusion.contributions(votes).items():
        contributions[solver_of(name)] = contributions.get(solver_of(name), 0) + logits
    answer = None if probabilities is None else _sole_best(labels, probabilities)
    return {
        "answer": answer,
        "answers": [] if answer is None else [answer],
        "confidence": 0.0 if probabilities is None else round(float(probabilities.max()), DIGITS),
        "probabilities": by_label(np.full(len(labels), 1 / len(labels)) if probabilities is None else probabilities),
        "calibrated": bool(decided_by) or fusion.is_calibrated(votes, reader),
        "decided_by": decided_by,
        "withheld": "tied" if probabilities is not None and answer is None else None,
        "solvers": solvers,
        "grounds": {name: value for name, value in votes.grounds.items() if name in scores},
        "contributions": {solver: by_label(logits) for solver, logits in contributions.items()},
        "readings": {name: by_label(own) if own else None for name, own in scores.items() if name != solver_of(name)},
    }


def _joint_scores(solver: str, votes: Votes, fusion: Fusion) -> list[float] | None:
    """A solver of several columns scores as they would fuse with no other solver."""
    probabilities = fusion.probabilities(votes.only([name for name in votes.scores if solver_of(name) == solver]))
    return None if probabilities is None else np.log(probabilities.clip(1e-12)).tolist()


def _sole_best(labels: Sequence[str], probabilities: np.ndarray) -> str | None:
    second, first = np.sort(probabilities)[-2:]
    return labels[int(probabilities.argmax())] if first - second > TIE else None


def withhold(record: Record, min_confidence: float, evidence_only: bool) -> Record:
    """Takes back an answer that is too doubtful, or that rests on the model's memory."""
    if record["answer"] is not None and evidence_only and not record["supported"]:
        return record | {"answer": None, "answers": [], "withheld": "unsupported"}
    if record["answer"] is not None and record["confidence"] < min_confidence:
        return record | {"answer": None, "answers": [], "withheld": "doubtful"}
    return record


def citation(passage: Passage, labels: Sequence[str]) -> Citation:
    return {
        "text": passage.text,
        "source": passage.source,
        "option": None if passage.option is None else labels[passage.option],
        "file": passage.file,
        "headings": list(passage.headings),
        "page": passage.page,
    }


def each_once(citations: Iterable[Citation]) -> list[Citation]:
    """The first few, and all that were judged."""
    distinct: dict[tuple[str, str], Citation] = {}
    for cited in citations:
        distinct.setdefault((cited["source"], cited["text"]), cited)
    return [cited for rank, cited in enumerate(distinct.values()) if rank < MOST_PASSAGES or "verdict" in cited]


def _passages(labels: Sequence[str], opinions: Opinions, answer: str | None) -> list[Citation]:
    """The answer's, then what was read, then the other options'. Of each, those of the later solvers first."""
    passages = [passage for opinion in reversed(list(opinions.values())) if opinion for passage in opinion.passages]
    citations = [citation(passage, labels) for passage in passages]
    best = next((cited for cited in citations if cited["option"] == answer), None)
    return each_once(sorted(citations, key=lambda cited: (cited is not best, cited["option"] is not None)))
