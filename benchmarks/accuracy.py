"""Accuracy, calibration, verdicts and citations on the five courses, each left out of every fit.

Run default_ranker, default_fusion and default_verdicts first. The answers are written under build/answers.
"""

from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from benchmarks import courses, saved
from benchmarks.graph_data import gain, print_table
from pipeline import Record
from pipeline.analysis.metrics import is_right
from pipeline.core.forms import form_of
from pipeline.core.rounds import EFFORTS
from pipeline.core.statistics import accuracy, calibration_error, percent
from pipeline.models.names import DEFAULT_READER
from reasoned_plumbing import command
from reasoned_plumbing.files import write_whole
from reasoned_plumbing.lines import json_line

ANSWERS = courses.BUILD / "answers"
WANTED_ACCURACY = 0.95


def share(outcomes: Iterable[object]) -> str:
    values = list(map(bool, outcomes))
    return f"{percent(accuracy(sum(values), len(values)))} of {len(values):,}" if values else "none"


def answers(suite: courses.Suite, reader: saved.RememberingReader, effort: str) -> list[Record]:
    records, _ = saved.answered(suite, reader, effort, without=["proof"])
    ANSWERS.mkdir(exist_ok=True)
    write_whole(ANSWERS / f"{suite.name}-{effort}.jsonl", map(json_line, records))
    return records


def compared(records: Sequence[Record], baseline: dict[str, bool]) -> dict[str, str]:
    pairs = np.array([(is_right(r), baseline[r["id"]]) for r in records if r["id"] in baseline], float)
    paired = {"Baseline": share(pairs[:, 1]), "Lead on those": gain(*pairs.T)} if len(pairs) else {}
    return {"Ours": share(map(is_right, records)), "Baseline": "", "Lead on those": ""} | paired


def trust(records: Sequence[Record]) -> dict[str, str]:
    right = np.array([is_right(record) for record in sorted(records, key=lambda record: -record["confidence"])])
    surest = np.flatnonzero(right.cumsum() >= WANTED_ACCURACY * np.arange(1, len(right) + 1)).max(initial=-1) + 1
    confidences = [record["confidence"] for record in records]
    return {
        "Calibration error": f"{calibration_error(confidences, list(map(is_right, records))):.3f}",
        "Answered at 95% accuracy": share(np.arange(len(right)) < surest),
        "Supported": share(record["supported"] for record in records),
        "Right, of the supported": share(is_right(record) for record in records if record["supported"]),
        "First passage in the question's section": share(
            r["metadata"]["section"] in r["evidence"]["passages"][0]["headings"] for r in records
        ),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--effort", choices=list(EFFORTS), default="default")
    parser.add_argument("--baseline", type=Path, nargs="*", default=[], help="answers from chunk_rag.py answer -o")
    parser.add_argument("--halves", action="store_true", help="also with half of the chapters, at effort best")
    parser.add_argument("--several", action="store_true", help="also the questions with several right answers")
    arguments = parser.parse_args()
    reader = saved.RememberingReader(DEFAULT_READER)
    baseline = {r["id"]: r["answer"] == r["key"] for path in arguments.baseline for r in courses.read_rows(path)}
    runs = {name: answers(courses.course(name), reader, arguments.effort) for name in courses.COURSES}
    pooled = [record for run in runs.values() for record in run]
    print_table("Course", {name: compared(run, baseline) for name, run in (runs | {"pooled": pooled}).items()})
    forms = [form_of(r["question"]["stem"], tuple(r["question"]["options"].values())).name for r in pooled]
    by_form = {name: [r for r, form in zip(pooled, forms, strict=True) if form == name] for name in sorted(set(forms))}
    print_table("Form", {name: compared(run, baseline) for name, run in by_form.items()})
    print_table("Pooled", {name: {"Figure": figure} for name, figure in trust(pooled).items()})
    if arguments.halves:
        halves = {name: answers(courses.half_course(name).every(5), reader, "best") for name in courses.COURSES}
        gone = [
            r for name, run in halves.items() for r in run if not courses.is_assigned(name, r["metadata"]["chapter"])
        ]
        print(f"With the question's chapter removed, still supported: {share(r['supported'] for r in gone)}.")
        print(f"Right, of those: {share(is_right(r) for r in gone if r['supported'])}.")
    if arguments.several:
        several = [record for suite in courses.several_right() for record in answers(suite, reader, arguments.effort)]
        print(f"Exact match: {share(map(is_right, several))}.")
        print(f"The single best option alone: {share([r['answer']] == r['key'] for r in several)}.")


if __name__ == "__main__":
    command.run(main)
