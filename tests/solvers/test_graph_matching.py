import itertools

import numpy as np
import pytest

from benchmarks.graph_conditions import LEAGUE, invented_league, joined_questions
from pipeline import Question, build_knowledge
from pipeline.core.contract import Batch, Passage
from pipeline.engine.resources import RunResources
from pipeline.solvers.graph.alignment import FULL_GAIN, IDLE_COST, STEP_COST, align
from pipeline.solvers.graph.evidence import path_passages
from pipeline.solvers.graph.solver import GraphSolver

OFFICE = """
Ada manager Bram; Bram manager Cleo; Ada mentor Dov; Dov manager Enid; Bram mentor Fitz; Gus manager Ada
Ada worksFor Initrode; Dov worksFor Globodyne; Initrode headquarteredIn Oslo; Globodyne headquarteredIn Lima
Initrode foundedBy Fitz; Initrode acquired Globodyne; Vandelay acquired Initrode; Oslo capitalOf Norway
Ada bornIn Lima; Ada livesIn Oslo; Gus bornIn Oslo; Gus livesIn Lima; Enid bornIn Lima; Enid livesIn Quito
Cleo speaks Dutch; Enid speaks Dutch; Enid worksFor Vandelay; Cleo worksFor Globodyne
Enid job accountant; Cleo job accountant; Hal worksFor Vandelay; Ivy worksFor At_Home; Hal likes home
whale DistinctFrom fish; whale IsA cetacean; cetacean IsA mammal; crow IsA bird; hot Antonym cold; hot SimilarTo warm
"""
# Each guardian but the last is stated both ways, from which the formula is mined.
WARDS = [(f"Kid{n}", "guardian", f"Elder{n}") for n in range(30)]
WARDS += [(f"Elder{n}", "ward", f"Kid{n}") for n in range(29)] + [("Elder29", "neighbour", "Kid3")]


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    edges = [edge.split() for line in OFFICE.strip().splitlines() for edge in line.split(";")]
    edges += [*WARDS, *(edge[:3] for edge in invented_league(300))]
    (folder / "office.tsv").write_text("".join("\t".join(edge) + "\n" for edge in edges))
    return RunResources(build_knowledge(folder / "knowledge", graphs=[folder / "office.tsv"]))


def opinion_on(resources, stem, options):
    return GraphSolver("logic").solve(Batch(resources, [Question(stem, options)]))[0]


@pytest.mark.parametrize(
    ("stem", "right", "wrong"),
    [
        ("Who is Ada's manager?", "Bram", "Gus Dov Cleo"),
        ("Who is Ada's boss?", "Bram", "Gus Dov"),
        ("Whose manager is Ada?", "Gus", "Bram"),
        ("Ada is the manager of whom?", "Gus", "Bram"),
        ("Who is Ada's manager's mentor?", "Fitz", "Enid Bram Dov"),
        ("Who is the manager of Ada's mentor?", "Enid", "Fitz Bram Dov"),
        ("Who is the mentor of the manager of Ada?", "Fitz", "Enid"),
        ("Who is the manager of Gus's manager's manager?", "Cleo", "Bram Ada"),
        ("Which company acquired Initrode?", "Vandelay", "Globodyne"),
        ("Which company did Initrode acquire?", "Globodyne", "Vandelay"),
        ("Which company was acquired by Initrode?", "Globodyne", "Vandelay"),
        ("Who founded the company that Ada works for?", "Fitz", "Bram Dov"),
        ("Where is the company that Dov works for headquartered?", "Lima", "Oslo"),
        ("What is the capital of Norway?", "Oslo", "Lima"),
        ("Who was born in Lima and lives in Oslo?", "Ada", "Gus Enid"),
        ("who lives in lima and was born in oslo?", "Gus", "Ada Enid"),
        ("Who speaks Dutch but does not work for Vandelay?", "Cleo", "Enid Dov"),
        ("Which of these was NOT born in Lima?", "Gus", "Ada Enid"),
        ("who is vandelay's accountant?", "Enid", "Hal Cleo"),
        ("who works for at home?", "Ivy", "Hal"),
        ("Who is Elder29's ward?", "Kid29", "Kid3"),
        ("What is a whale?", "mammal", "fish bird"),
        ("What is the opposite of hot?", "cold", "warm"),
    ],
)
def test_the_formula_follows_the_question(resources, stem, right, wrong):
    opinion = opinion_on(resources, stem, [*wrong.split(), right])
    assert opinion.scores[-1] > max(opinion.scores[:-1]) + 0.5
    assert opinion.grounds > 0.5


def test_two_conditions_are_joined_whatever_the_wording(resources):
    rows = list(joined_questions(invented_league(300), LEAGUE, 60, seed=2))
    opinions = GraphSolver("logic").solve(Batch(resources, [Question(r["question"], r["choices"]) for r in rows]))
    joined = 0
    for opinion, row in zip(opinions, rows, strict=True):
        shown = [[edge["head"], edge["relation"], edge["tail"]] for path in opinion.paths for edge in path["edges"]]
        joined += "ABCD"[np.argmax(opinion.scores)] == row["answer"] and shown == row["path"]
    assert joined >= 57


def test_a_path_is_a_passage_of_plain_sentences_only_where_it_bears_on_the_question(resources):
    questions = [
        Question("Where is the company that Ada works for headquartered?", ["Quito", "Oslo"]),
        Question("What is the capital of France?", ["Paris", "Oslo"]),
        Question("How much salary did Ada's dentist donate to charity in 1990?", ["Oslo", "Lima"]),
    ]
    text = "Ada works for Initrode. Initrode is headquartered in Oslo."
    assert Batch(resources, questions).evidence(path_passages) == [
        [Passage(text, "office.tsv", 1, "office.tsv")],
        [],
        [],
    ]


def test_extracted_edges_give_slight_grounds_and_no_passage(tmp_path):
    (tmp_path / "notes.txt").write_text("The capital of Veloria is Marn. Never store bleach with ammonia.")
    notes = RunResources(build_knowledge(tmp_path / "knowledge", [tmp_path / "notes.txt"], dense=False))
    capital = Question("What is the capital of France?", ["Paris", "Marn"])
    bleach = Question("What should bleach be stored with?", ["ammonia", "nothing else"])
    batch = Batch(notes, [capital, bleach])
    on_capital, on_bleach = GraphSolver("logic").solve(batch)
    assert on_capital.grounds < 0.05 and not on_capital.paths
    assert on_bleach.scores[0] < on_bleach.scores[1]
    assert batch.evidence(path_passages) == [[], []]


@pytest.mark.parametrize("seed", range(20))
def test_alignment_matches_brute_force(seed):
    random = np.random.default_rng(seed)
    length, count = random.integers(1, 5), random.integers(1, 5)
    formula, order, gains = random.integers(6, size=length), random.permutation(count), 3 * random.random((count, 6))

    def score(steps, hops):
        won = np.zeros(length)
        won[list(steps)] = gains[list(hops), formula[list(steps)]]
        return won.sum() - STEP_COST * length - IDLE_COST * np.maximum(0, 1 - won / FULL_GAIN).sum()

    best = max(
        score(steps, hops)
        for size in range(min(length, count) + 1)
        for steps in itertools.combinations(range(length), size)
        for hops in itertools.combinations(order, size)
    )
    padded = np.pad(formula, (0, 4 - length), constant_values=-1)
    found = align(padded[None], np.zeros(1, int), gains[None], order[None], np.zeros(6))
    assert found.gains.sum() - found.costs[0] == pytest.approx(best)
