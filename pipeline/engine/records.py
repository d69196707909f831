"""Makes an answer record from the solvers' opinions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pipeline.core.contract import Opinion, solver_of
from pipeline.core.record import Citation, Fused, QuestionText, Record
from pipeline.evidence.overlap import is_supported
from pipeline.fusion.model import Fusion, Scores
from pipeline.questions import Question

Opinions = Mapping[str, Opinion | None]

DIGITS = 6


def scores_of(opinions: Opinions) -> Scores:
    """Rounded as they are saved, so that fusing the saved scores gives the same answer."""
    return {
        name: [round(float(score), DIGITS) for score in opinion.scores] if opinion else None
        for name, opinion in opinions.items()
    }


def make_record(question: Question, opinions: Opinions, fusion: Fusion, reader: str) -> Record:
    given = [opinion for opinion in opinions.values() if opinion]
    decided_by = next((name for name, opinion in opinions.items() if opinion and opinion.decisive), None)
    paths = [path for opinion in given for path in opinion.paths]
    fused = fuse(question.labels, scores_of(opinions), decided_by, fusion, reader)
    return {
        "id": question.id,
        "answer": fused["answer"],
        "confidence": fused["confidence"],
        "key": list(question.key) if isinstance(question.key, tuple) else question.key,
        **fused,
        "evidence": {
            "passages": _passages(question.labels, given, fused["answer"]),
            "paths": sorted(paths, key=lambda path: path.get("option") != fused["answer"]),
            "entities": next((opinion.entities for opinion in given if opinion.entities), None),
            "proof": next((o.proof for o in sorted(given, key=lambda o: not o.decisive) if o.proof), None),
        },
        "question": describe_question(question),
        "metadata": dict(question.metadata),
        "reader": reader,
    }


def describe_question(question: Question) -> QuestionText:
    options = dict(zip(question.labels, question.options, strict=True))
    return {"stem": question.stem, "options": options, "context": question.context or None}


def fuse(labels: Sequence[str], scores: Scores, decided_by: str | None, fusion: Fusion, reader: str) -> Fused:
    """The fields of a record that follow from its scores."""

    def by_label(values: Any) -> dict[str, float]:
        return {k: round(float(v), DIGITS) for k, v in zip(labels, values, strict=True)}

    certain = scores[decided_by] if decided_by else None
    probabilities = np.eye(len(labels))[np.argmax(certain)] if certain else fusion.probabilities(scores)
    solvers = {}
    for solver in dict.fromkeys(map(solver_of, scores)):
        columns = [values for name, values in scores.items() if solver_of(name) == solver and values is not None]
        solvers[solver] = by_label(np.mean(columns, axis=0)) if columns else None
    contributions: dict[str, np.ndarray] = {}
    for name, logits in fusion.contributions(scores).items():
        contributions[solver_of(name)] = contributions.get(solver_of(name), 0) + logits
    answer = None if probabilities is None else labels[int(probabilities.argmax())]
    scored = [name for name, values in scores.items() if values is not None]
    return {
        "answer": answer,
        "confidence": 0.0 if probabilities is None else round(float(probabilities.max()), DIGITS),
        "probabilities": by_label(np.full(len(labels), 1 / len(labels)) if probabilities is None else probabilities),
        "calibrated": bool(decided_by) or fusion.covers(scored, reader),
        "decided_by": decided_by,
        "withheld": None,
        "supported": bool(decided_by) or _is_supported(solvers, answer),
        "solvers": solvers,
        "contributions": {solver: by_label(logits) for solver, logits in contributions.items()},
        "readings": {name: by_label(own) if own else None for name, own in scores.items() if name != solver_of(name)},
    }


def _is_supported(solvers: Mapping[str, Mapping[str, float] | None], answer: str | None) -> bool | None:
    """Whether one sentence joins the question to the answer. None where `match`, which looks for it, was not run."""
    if "match" not in solvers:
        return None
    overlaps = solvers["match"]
    return bool(overlaps and answer and is_supported(list(overlaps.values()), list(overlaps).index(answer)))


def withhold(record: Record, min_confidence: float, evidence_only: bool) -> Record:
    """Takes back an answer that is too doubtful, or that rests on the model's memory."""
    if record["answer"] is not None and evidence_only and not record["supported"]:
        return record | {"answer": None, "withheld": "unsupported"}
    if record["answer"] is not None and record["confidence"] < min_confidence:
        return record | {"answer": None, "withheld": "doubtful"}
    return record


def saved_scores(record: Record) -> Scores:
    """The columns' scores as fusion saw them, in the order of the record's labels."""
    readings = record.get("readings", {})
    whole = {name: values for name, values in record["solvers"].items() if name not in map(solver_of, readings)}
    labels = list(record["probabilities"])
    return {name: [own[label] for label in labels] if own else None for name, own in (whole | readings).items()}


def _passages(labels: Sequence[str], opinions: Sequence[Opinion], answer: str | None) -> list[Citation]:
    """Each once: first the question's own, then the answer's, and of those first what most solvers used."""
    uses = Counter(passage for opinion in reversed(opinions) for passage in opinion.passages)
    passages: list[Citation] = [
        {
            "text": passage.text,
            "source": passage.source,
            "option": None if passage.option is None else labels[passage.option],
            "file": passage.file,
            "headings": list(passage.headings),
            "page": passage.page,
        }
        for passage, _ in uses.most_common()
    ]
    return sorted(passages, key=lambda passage: (passage["option"] is not None, passage["option"] != answer))
