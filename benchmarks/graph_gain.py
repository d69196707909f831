"""Does the graph help? Retrieval with and without the graph's solvers, on exams and on variants of the graph.

The solvers learn from ARC's train splits, and fusion from the dev splits of ARC and OpenBookQA.
"""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.default_fusion import dev_questions
from benchmarks.graph_data import (
    ARC_TRAIN,
    Column,
    arguments_for,
    credits,
    figure,
    gain,
    print_table,
    questions_of,
    retrieval_scores,
    world_in,
)
from indexes.store import PassageStore
from kb.extraction.clauses import extract
from kb.graph import Graph
from kb.readers import graph_files, read_graph
from kb.space import write_space
from kb.store import write_edges, write_graph
from kb.vectors import WordVectors
from pipeline.engine.pipeline import CHUNK
from pipeline.learning.fusion import Example, fit_fusion
from pipeline.learning.graph_solvers import TrainingSet, identity
from pipeline.questions import Question
from pipeline.solvers.graph.hypothesis import World, hypothesise
from pipeline.solvers.graph.model import Model
from pipeline.solvers.graph.solver import JOINT
from reasoned_plumbing import command
from reasoned_plumbing.manifest import Knowledge

EXAMS = {
    "AI2 elementary test": "ai2-science/Elementary-*-Test.csv",
    "AI2 middle school test": "ai2-science/Middle-*-Test.csv",
    "ARC-Easy test": "arc/ARC-Easy-Test.jsonl",
    "ARC-Challenge test": "arc/ARC-Challenge-Test.jsonl",
    "OpenBookQA train": "openbookqa/train.jsonl",
    "MMLU science val": "mmlu/*.csv",
    "CommonsenseQA dev": "commonsenseqa/dev.jsonl",
}
EASY, CHALLENGE, POOLED, COMMONSENSE = "ARC-Easy test", "ARC-Challenge test", "ARC test pooled", "CommonsenseQA dev"
ROWS = {
    "Retrieval": ["retrieval"],
    "+Emb": ["retrieval", "embedding"],
    "+Logic": ["retrieval", "logic"],
    "+both": ["retrieval", "logic", "embedding"],
    "Logic alone": ["logic"],
    "Emb alone": ["embedding"],
}
DEV = "dev"
Credits = dict[str, dict[str, np.ndarray]]


def shuffled(edges: np.ndarray, _: Graph) -> np.ndarray:
    """Every node keeps its number of edges, and every edge its head, relation and weight."""
    edges = edges.copy()
    edges["tail"] = np.random.default_rng(0).permutation(edges["tail"])
    return edges


VARIANTS: dict[str, Callable[[np.ndarray, Graph], np.ndarray]] = {
    "curated edges only": lambda edges, _: edges[edges["sentence"] < 0],
    "extracted edges only": lambda edges, _: edges[edges["sentence"] >= 0],
    "without DefinedBy": lambda edges, graph: edges[edges["relation"] != graph.relations.index("DefinedBy")],
    "edges shuffled": shuffled,
}


def other_worlds(knowledge: Knowledge, data: Path) -> Iterator[tuple[str, World]]:
    graph = Graph(knowledge.path("graph"))
    for name in [*VARIANTS, "with Freebase (FB15k-237) added"]:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for part in ("graph", "space"):
                shutil.copytree(knowledge.path(part), folder, dirs_exist_ok=True)
            if name in VARIANTS:
                write_edges(folder, VARIANTS[name](graph.edges, graph), graph.about.nodes, graph.negated)
            else:
                store, tokenizer = PassageStore(knowledge.path("sentences")), graph.tokenizer
                files = graph_files([data / "graphs/en", data / "graphs/fb15k-237"])
                extracted = extract(((sentence, "") for sentence in store), tokenizer)
                write_graph(folder, [*(read_graph(file, tokenizer) for file in files), extracted], tokenizer)
            changed = Graph(folder)
            yield name, World(changed, write_space(folder, changed, WordVectors(folder)))


def measure(model: Model, exams: Mapping[str, Sequence[Question]], retrieval: Mapping[str, Column]) -> Credits:
    scores: dict[str, list[dict[str, Sequence[float] | None]]] = {}
    for exam, questions in exams.items():
        scores[exam] = [{"retrieval": None if own is None else list(own)} for own in retrieval[exam]]
        for start in range(0, len(questions), CHUNK):
            hypotheses = [hypothesise(model.world, question) for question in questions[start : start + CHUNK]]
            for name in JOINT:
                for position, own in enumerate(model.scores(name, hypotheses), start):
                    scores[exam][position][name] = None if own is None else own.tolist()
    keys = [question.labels.index(question.key) for question in exams[DEV]]
    fusion = fit_fusion([Example(*pair) for pair in zip(scores.pop(DEV), keys, strict=True)], "")
    earned: Credits = {}
    for row, names in ROWS.items():
        earned[row] = {
            exam: credits([fusion.probabilities({name: own[name] for name in names}) for own in each], exams[exam])
            for exam, each in scores.items()
        }
        earned[row][POOLED] = np.concatenate([earned[row][EASY], earned[row][CHALLENGE]])
    return earned


def summary(earned: Credits) -> dict[str, str]:
    return {
        "Logic, Easy": figure(earned["Logic alone"][EASY]),
        "Logic, Challenge": figure(earned["Logic alone"][CHALLENGE]),
        "+both, pooled": figure(earned["+both"][POOLED]),
        "Gain over retrieval": gain(earned["+both"][POOLED], earned["Retrieval"][POOLED]),
        "Logic, CommonsenseQA": figure(earned["Logic alone"][COMMONSENSE]),
    }


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("--variants", action="store_true", help="also build, train and measure variants of the graph")
    arguments = parser.parse_args()
    training, dev = questions_of(arguments.data, ARC_TRAIN), dev_questions(arguments.data)
    exams = {name: questions_of(arguments.data, pattern) for name, pattern in EXAMS.items()}
    # A few of AI2's test questions are in ARC's train or dev splits.
    seen = set(map(identity, [*training, *dev]))
    exams |= {name: [q for q in exams[name] if identity(q) not in seen] for name in exams if name.startswith("AI2")}
    exams[DEV] = dev
    retrieval = {name: retrieval_scores(arguments.knowledge, questions) for name, questions in exams.items()}

    world = world_in(arguments.knowledge)
    whole = measure(TrainingSet(world, training).train(JOINT), exams, retrieval)
    rows = {
        f"{exam} ({len(baseline):,})": {row: figure(whole[row][exam]) for row in ROWS}
        | {"Gain of +both": gain(whole["+both"][exam], baseline)}
        for exam, baseline in whole["Retrieval"].items()
    }
    print_table("Questions", rows)
    if arguments.variants:
        exams = {name: exams[name] for name in (EASY, CHALLENGE, COMMONSENSE, DEV)}
        shipped = measure(Model(world, JOINT).with_defaults(), exams, retrieval)
        variants = {"whole graph": whole, "whole graph, shipped weights": shipped}
        for name, other in other_worlds(Knowledge.open(arguments.knowledge), arguments.data):
            variants[name] = measure(TrainingSet(other, training).train(JOINT), exams, retrieval)
        print_table("Graph", {name: summary(earned) for name, earned in variants.items()})
        print("Real over shuffled:", gain(whole["+both"][POOLED], variants["edges shuffled"]["+both"][POOLED]))


if __name__ == "__main__":
    command.run(main)
