"""The verdicts on human-labelled premises and hypotheses, beside shared words and facebook/bart-large-mnli.

Each hypothesis is asked as a true-or-false question with its premise as the question's own passage. SciTail has no
contradictions, so there a verdict is right if it tells entailed from the rest.
"""

from argparse import ArgumentParser
from collections.abc import Sequence

import torch
from transformers import pipeline as stock_pipeline

from benchmarks import courses
from benchmarks.accuracy import share
from benchmarks.graph_data import print_table
from kb.words import English
from pipeline import Pipeline, Question
from pipeline.models import stock
from reasoned_plumbing import command

LABELS = {"supported": "entailment", "contradicted": "contradiction", "not stated": "neutral"}
PEER = "facebook/bart-large-mnli"
# Each set's best threshold on the share of the hypothesis's words is chosen from these, which flatters that baseline.
THRESHOLDS = [step / 20 for step in range(1, 21)]


def ours(pairs: Sequence[dict]) -> list[str]:
    questions = [Question(pair["hypothesis"], ["True", "False"], context=pair["premise"]) for pair in pairs]
    records = Pipeline.load(closed_book=True, solvers="reader").answer(questions)
    return [LABELS[(record["verdicts"] or {}).get("A", "not stated")] for record in records]


def peer(pairs: Sequence[dict]) -> list[str]:
    classify = stock_pipeline("text-classification", PEER, dtype=stock.choose_dtype(torch.device("cpu")))
    return [row["label"] for row in classify([{"text": p["premise"], "text_pair": p["hypothesis"]} for p in pairs])]


def shared_words(pairs: Sequence[dict]) -> list[str]:
    keys = English().content_keys
    overlaps = [len(keys(p["hypothesis"]) & keys(p["premise"])) / max(len(keys(p["hypothesis"])), 1) for p in pairs]
    guesses = (["entailment" if overlap >= least else "neutral" for overlap in overlaps] for least in THRESHOLDS)
    return max(guesses, key=lambda own: sum(label == pair["label"] for label, pair in zip(own, pairs, strict=True)))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth pair")
    every = parser.parse_args().every
    for name in "scitail", "healthver":
        pairs = courses.read_rows(courses.DATA / "entailment" / name / "pairs.jsonl")[::every]
        gold, rows = [pair["label"] for pair in pairs], {}
        for label, judge in ("Ours", ours), ("Shared words", shared_words), (PEER, peer):
            said = [each if each in gold else "neutral" for each in judge(pairs)]
            rows[label] = {
                "Right": share(one == other for one, other in zip(said, gold, strict=True)),
                "Entailed, of those called so": share(
                    g == "entailment" for s, g in zip(said, gold, strict=True) if s == "entailment"
                ),
            }
        print_table(name, rows)


if __name__ == "__main__":
    command.run(main)
