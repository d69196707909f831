"""`logic` alone on graphs with no text: chains of relations, and questions that join two conditions."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.graph_conditions import FREEBASE, LEAGUE, invented_league, joined_questions
from benchmarks.graph_data import arguments_for, figure, print_table, right_answers
from kb.readers.tables import read_table
from kb.triples import relation_words
from pipeline import Pipeline, build_knowledge, read_questions, train_solvers
from reasoned_plumbing import command

JOINED_QUESTIONS = 500
# The design was worked out on the questions of seed 0.
REPORTED_SEED = 1


def measure(knowledge: Path, questions: Path) -> dict[str, str]:
    rows = [json.loads(line) for line in questions.read_text(encoding="utf-8").splitlines()]
    records = list(Pipeline.load(knowledge, solvers=["logic"]).answer(read_questions(questions)))
    right = right_answers(records)
    gold = [shows_gold(record, row["path"]) for record, row, good in zip(records, rows, right, strict=True) if good]
    return {"Questions": str(len(rows)), "Right": figure(right), "Gold path first": figure(np.array(gold, float))}


def shows_gold(record: Mapping[str, Any], gold: Sequence[Sequence[str]]) -> bool:
    """Whether the first paths, one for each condition, have exactly the gold edges, in order."""
    shown = [
        [(edge["head"].lower(), relation_words(edge["relation"]), edge["tail"].lower()) for edge in path["edges"]]
        for path in record["evidence"]["paths"][: len(gold)]
    ]
    wanted = [
        [(path[at].lower(), relation_words(path[at + 1]), path[at + 2].lower()) for at in range(0, len(path) - 1, 2)]
        for path in gold
    ]
    return sorted(shown) == sorted(wanted)


def written(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("graphs", nargs="+", choices=["families", "league", "freebase"])
    arguments = parser.parse_args()
    rows = {}
    for name in arguments.graphs:
        with TemporaryDirectory() as scratch:
            folder, families = Path(scratch), arguments.data / "graph-questions/families"
            if name == "families":
                graph, questions = families / "graph.tsv", families / "questions.jsonl"
            else:
                graph, kinds = arguments.data / "graphs/fb15k-237/train.txt.xz", FREEBASE
                if name == "league":
                    graph, kinds = written(folder / "league.tsv", ("\t".join(e[:3]) for e in invented_league())), LEAGUE
                made = joined_questions(read_table(graph), kinds, JOINED_QUESTIONS, REPORTED_SEED)
                questions = written(folder / "questions.jsonl", map(json.dumps, made))
            knowledge = build_knowledge(folder / "knowledge", graphs=[graph]).folder
            rows[f"{name}, untrained"] = measure(knowledge, questions)
            if name == "families":
                train_solvers(families / "train.jsonl", knowledge)
                rows["families, trained"] = measure(knowledge, questions)
    print_table("Graph", rows)


if __name__ == "__main__":
    command.run(main)
