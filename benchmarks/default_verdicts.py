"""Refits the models behind the verdicts, and for each course some that have not seen it. Run it after default_fusion.

An option counts as supported if it is the key and its chapter was built. A question is covered if its chapter was.
"""

import json
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import courses, saved
from benchmarks.default_fusion import mix
from pipeline import Question
from pipeline.core.forms import form_of
from pipeline.evidence import verdicts
from pipeline.evidence.candidates import candidates, nearest_cosines
from pipeline.models.names import DEFAULT_READER
from pipeline.solvers.judging import judged_so_far
from reasoned_plumbing import command

# A book often says a thing twice, so a question whose chapter is gone may still be answered by the rest.
UNCERTAIN_WEIGHT = 0.5
# A page of notes is a small part of the mix, and a large part of what users bring.
NOTES_WEIGHT = 2.0
# On notes the verdicts alone tell what is covered, so that model is mainly for books.
NOTES_COVERAGE_WEIGHT = 0.25


class Row(NamedTuple):
    model: str
    course: str
    features: dict[str, float]
    label: bool
    weight: float


def rows_of(suite: courses.Suite, reader: saved.RememberingReader) -> Iterator[Row]:
    records, batch = saved.answered(suite, reader, without=["proof"])
    knows_coverage = suite.name == "notes" or "-half" in suite.name
    for question, record, judged, found, nearest in zip(
        suite.questions, records, judged_so_far(batch), batch.evidence(candidates), nearest_cosines(batch), strict=True
    ):
        if not judged or question.metadata.get("kind") == "conflict":
            continue
        form, probabilities = form_of(question.stem, question.options), list(record["probabilities"].values())
        leader, covered = int(np.argmax(probabilities)), _is_covered(suite, question)
        weight = NOTES_WEIGHT if suite.name == "notes" else 1.0
        for option, label in enumerate(question.labels):
            stance, lead = verdicts.stance_on(form, option, judged), verdicts.lead_of(probabilities, option)
            is_key = label in question.keys
            if question.multiple:
                if option != leader and option in form.plain:
                    yield Row("choice", suite.course, verdicts.choice_features(stance, lead), is_key, 1.0)
            elif stance and stance.pro > 0.5:
                sure = UNCERTAIN_WEIGHT if is_key and not covered and "-half" in suite.name else 1.0
                yield Row(
                    "support", suite.course, verdicts.support_features(stance, lead), is_key and covered, weight * sure
                )
        if found and knows_coverage:
            features = verdicts.coverage_features(found, nearest, verdicts.stance_on(form, leader, judged))
            yield Row(
                "coverage", suite.course, features, covered, NOTES_COVERAGE_WEIGHT if suite.name == "notes" else 1.0
            )


def _is_covered(suite: courses.Suite, question: Question) -> bool:
    if "-half" in suite.name:
        return courses.is_assigned(suite.course, question.metadata["chapter"])
    return question.metadata.get("kind") != "uncovered"


def _fit(rows: Sequence[Row]) -> dict[str, float]:
    classifier = LogisticRegression(C=10, fit_intercept=False, max_iter=1000)
    classifier.fit([list(row.features.values()) for row in rows], [r.label for r in rows], [r.weight for r in rows])
    return dict(zip(rows[0].features, classifier.coef_[0].round(3).tolist(), strict=True))


def _write(path: Path, rows: Sequence[Row]) -> None:
    models = {name: _fit([row for row in rows if row.model == name]) for name in ("support", "coverage", "choice")}
    path.write_text(json.dumps(models, indent=1) + "\n")


def main() -> None:
    ArgumentParser(description=__doc__).parse_args()
    reader = saved.RememberingReader(DEFAULT_READER)
    rows = [row for suite in (*mix(), *courses.several_right()) for row in rows_of(suite, reader)]
    for course in (*courses.COURSES, *courses.MANUALS):
        _write(saved.fitted("verdicts.json", course), [row for row in rows if row.course != course])
    _write(verdicts.MODELS, rows)


if __name__ == "__main__":
    command.run(main)
