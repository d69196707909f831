"""What release 0.1.0 wrote: a knowledge folder of format 1, whose sources are not here, and answers from it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from indexes.dense import DenseIndex
from indexes.store import PassageStore
from kb.graph import Graph
from pipeline import Pipeline, Question, build_knowledge
from reasoned_plumbing.manifest import Knowledge

HERE = Path(__file__).parent
ZORBIT = Question("What does the zorbit eat?", ["moss", "copper", "salt"])


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HERE / "knowledge-1", tmp_path / "knowledge")


def passages(knowledge):
    store = PassageStore(knowledge.path("sentences"))
    return [(*store.passage(row), store.source(row)) for row in range(len(store))]


def test_the_folder_opens_whole_and_answers(folder, small_reader):
    held = passages(Knowledge.open(folder))
    file, heading = "creatures, first.md", "The quillet, a bird"
    assert len(held) == 10
    assert held[2] == ("The quillet eats only moss.", file, (heading,), None, "sentence", f"{file}, {heading}")
    assert held[4][1:4] == ("facts.txt", (), None) and held[-1][1:4] == ("units.pdf", (), "1")
    [record] = Pipeline.load(folder, reader=small_reader).answer([ZORBIT])
    assert record["answer"] == "B"
    assert any("only copper" in passage["text"] for passage in record["evidence"]["passages"])


def test_the_folder_takes_a_new_page_and_keeps_all_that_it_had(folder, tmp_path, small_reader):
    before = Knowledge.open(folder)
    held, codes = passages(before), np.array(DenseIndex(before.path("dense")).codes)
    (page := tmp_path / "yarrel.md").write_text("# The yarrel\n\nThe yarrel eats only snails.")
    after = build_knowledge(folder, add=page)
    assert passages(after)[:-1] == held
    np.testing.assert_array_equal(DenseIndex(after.path("dense")).codes[:-1], codes)
    graph = Graph(after.path("graph"))
    edges = {(edge.head, edge.tail) for edge in map(graph.triple, range(len(graph.edges)))}
    assert {("zorbit", "beetle"), ("zorbit", "copper"), ("yarrel", "snails")} <= edges
    questions = [ZORBIT, Question("What does the yarrel eat?", ["snails", "copper", "salt"])]
    assert [record["answer"] for record in Pipeline.load(folder, reader=small_reader).answer(questions)] == ["B", "A"]


def test_the_answers_are_evaluated_and_reported(run, tmp_path):
    answers = HERE / "answers-1.jsonl"
    evaluation = run("pipeline.evaluate", answers)
    assert evaluation.returncode == 0 and "66.7" in evaluation.stdout
    assert run("pipeline.report", answers, "-o", tmp_path / "report.html").returncode == 0
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    for record in map(json.loads, answers.read_text(encoding="utf-8").splitlines()):
        assert record["question"]["stem"] in report
    assert "The drumble eats only salt." in report
