import json

import pytest

from benchmarks.large_rulebases import SHAPES
from pipeline.prover import check, prove, prove_file, reasoner
from pipeline.prover.display import proof_tree
from pipeline.prover.generator import write_theories
from pipeline.prover.gold import Gold, proof_graphs, read_examples
from pipeline.prover.inputs import Prediction
from pipeline.prover.metrics import evaluate_proofs, hits
from pipeline.prover.proofs import Graph

BIRDS = "Tweety is a bird. Pingu is a penguin. Birds that are not injured can fly. Penguins cannot swim."


def test_a_record_has_the_graph_and_the_reading_of_each_step():
    record = prove(BIRDS, ["Tweety can fly."])[0].record()
    assert (record["answer"], record["verified"], record["status"]) == (True, True, "proved")
    assert (record["proof"]["nodes"], record["proof"]["edges"]) == ([0, 2, "NAF"], [[0, 2], ["NAF", 2]])
    assert record["proof"]["steps"][-1]["reading"] == "if X is a bird and X is not injured then X can fly"
    tree = proof_tree(record)
    assert tree.index("Tweety can fly") < tree.index("Tweety is a bird") < tree.index("Tweety is not injured")


def test_a_failure_that_no_rule_leads_to_has_no_nodes():
    [verdict] = prove(BIRDS, ["Tweety is not a penguin."])
    assert (verdict.answer, verdict.verified, verdict.graph) == (True, True, Graph())


def test_an_open_world_needs_explicit_negations():
    statements = ["Tweety can fly.", "Pingu can swim.", "Pingu is not a bird."]
    assert [v.answer for v in prove(BIRDS, statements, open_world=True)] == ["Unknown", False, "Unknown"]
    assert prove(BIRDS + " Tweety is not injured.", statements, open_world=True)[0].graph.nodes == {0, 2, 4}


def test_an_undefined_statement_is_reported_and_spoils_no_other():
    paradox, plain = prove("Bob is big. If Bob is not red then Bob is red.", ["Bob is red.", "Bob is big."])
    assert (paradox.status, paradox.verified, plain.verified) == ("undefined", False, True)


def test_a_contradiction_is_reported_on_every_statement():
    both, other = prove("Bob is big. Big things are red. Bob is not red.", ["Bob is red.", "Bob is big."])
    assert (both.status, both.verified, other.verified) == ("contradicted", False, False)
    assert 'derives and denies "Bob is red"' in other.notes[0]


def test_an_unreadable_sentence_is_named_and_the_rest_is_used():
    verdict, unread = prove("Bob is big. What a day! Big things are red.", ["Bob is red.", "Why?"], method="exact")
    assert (verdict.answer, verdict.verified, unread.answer) == (True, False, None)
    assert 'sentence 1 ("What a day!") could not be read' in verdict.notes[0]


@pytest.mark.parametrize("words", [("big", "rough", "kind", "blue"), ("tall", "shy", "polite", "lonely")])
def test_the_model_reads_paraphrase_and_is_not_verified(words):
    a, b, c, d = words
    text = (
        f"Everyone knows that Maya is rather {a}. She also seems {b} to me. "
        f"You will find that {a}, {b} folks tend to be {c}. It is no secret that a {c} person ends up feeling {d}."
    )
    [verdict] = prove(text, [f"Maya is {d}."])
    assert (verdict.answer, verdict.verified, verdict.graph.edges) == (True, False, {(0, 2), (1, 2), (2, 3)})
    assert {step["read_by"] for step in verdict.proof()["steps"]} == {"model"}
    assert prove(text, [f"Maya is {d}."], method="exact", model=None)[0].answer is False


def test_check_says_what_is_wrong():
    right = {"nodes": [0, 2, "NAF"], "edges": [[0, 2], ["NAF", 2]]}
    assert check(BIRDS, "Tweety can fly.", right) is None
    assert "do not derive" in check(BIRDS, "Tweety can fly.", {"nodes": [0, 2], "edges": [[0, 2]]})
    assert "no use of 1" in check(BIRDS, "Tweety can fly.", right | {"nodes": [0, 1, 2, "NAF"]})
    assert "not derivable" in check(BIRDS, "Pingu can fly.", right)
    assert check(BIRDS, "Pingu can fly.", {"nodes": [2], "edges": []}) is None
    assert "cannot be checked" in check(BIRDS + " Some birds sing.", "Tweety can fly.", right)


@pytest.mark.parametrize(
    ("shape", "answers"), [("chain", [True, False]), ("negations", [False, True]), ("family_tree", [True, False])]
)
def test_proofs_deeper_than_the_interpreters_stack(shape, answers):
    verdicts = prove(*SHAPES[shape](1500))
    assert [(verdict.answer, verdict.verified) for verdict in verdicts] == [(answer, True) for answer in answers]
    assert all(proof_tree(verdict.record()) for verdict in verdicts)


def test_a_theory_past_the_limit_gets_a_note(monkeypatch):
    monkeypatch.setattr("pipeline.prover.chaining.MAX_STEPS", 500)
    monkeypatch.setattr(reasoner, "MAX_STEPS", 500)
    verdicts = prove(*SHAPES["family_tree"](200))
    assert [(v.answer, v.status, "limit" in v.notes[0]) for v in verdicts] == [(None, "unanswered", True)] * 2


def test_proof_strings_become_graphs():
    position = {"triple1": 4, "triple2": 0, "rule1": 1, "rule2": 2}
    assert proof_graphs("[(triple2 OR ((((triple1 NAF) -> rule2) triple2) -> rule1))]", position) == [
        Graph.of([0], []),
        Graph.of([4, "NAF", 2, 0, 1], [(4, 2), ("NAF", 2), (2, 1), (0, 1)]),
    ]
    failure = "[@2: Bob is red.[CWA. Example of deepest failure = (rule2 <- rule1 <- FAIL)]]"
    assert proof_graphs(failure, position) == [Graph.of([1, 2], [(1, 2)])]


def test_nodes_and_edges_can_match_different_gold_proofs():
    gold = Gold(True, 1, [Graph.of([0], []), Graph.of([1, 2], [(1, 2)])])
    assert hits(Prediction(True, Graph.of([1, 2], [])), gold) == {
        "QA": True,
        "NA": True,
        "EA": True,
        "PA": False,
        "FA": False,
    }
    assert hits(Prediction(False, Graph.of([0], [])), gold) == {
        "QA": False,
        "NA": True,
        "EA": True,
        "PA": True,
        "FA": False,
    }


@pytest.mark.parametrize("depth", [0, 3, 8])
def test_generated_english_reads_back_to_its_gold(tmp_path, depth):
    write_theories(split := tmp_path / "train.jsonl", 30, depth, seed=depth)
    figures = evaluate_proofs(split)
    assert figures["all"]["QA"]["right"] == 30 * 4 * (depth + 1)
    # Of equally deep failures, the gold one follows the order of the rules before they were shuffled.
    assert figures["all"]["PA"]["accuracy"] > 0.99
    # Many failures turn on a class with no members, or on whether "the badger" is a mammal.
    assert figures["verified"]["count"] > 0.6 * figures["all"]["count"]
    for row in map(json.loads, split.read_text().splitlines()):
        assert max(q["meta"]["QDep"] for q in row["questions"] if "proof" in q["meta"]["strategy"]) == depth
        assert sum(q["label"] for q in row["questions"]) * 2 == len(row["questions"])


def test_every_generated_gold_proof_passes_the_checker(tmp_path):
    write_theories(split := tmp_path / "train.jsonl", 6, 4)
    for problem, golds in read_examples(split):
        for (_, statement), gold in zip(problem.statements, golds, strict=True):
            for graph in gold.proofs[:3]:
                assert check(problem.sentences, statement, graph._asdict()) is None


def test_a_sentences_list_sets_the_nodes(tmp_path, write_jsonl):
    groups = ["Bob is big. Bob is red.", "Big, red things are round."]
    row = {
        "id": "t",
        "context": " ".join(groups),
        "sentences": groups,
        "questions": [{"id": "q", "text": "Bob is round."}],
    }
    [verdict] = prove_file(write_jsonl(tmp_path / "t.jsonl", [row]))
    assert (verdict.id, verdict.verified, verdict.graph) == ("q", True, Graph.of([0, 1], [(0, 1)]))


@pytest.mark.parametrize(
    ("split", "answers", "proofs"),
    [
        ("ruletaker/depth-5/dev.jsonl.xz", 1, 0.98),
        ("pararules/dev.jsonl.xz", 0.99, 0.98),
        ("proofwriter/owa-natlang-meta-dev.jsonl.xz", 0.99, 0.98),
    ],
)
def test_public_dev_splits(shared_data, split, answers, proofs):
    figures = evaluate_proofs(shared_data / "rules" / split)
    assert figures["all"]["QA"]["accuracy"] >= answers
    assert figures["all"]["PA"]["accuracy"] >= proofs
    assert figures["verified"]["right"] == figures["verified"]["count"]
    assert "ruletaker" not in split or figures["verified"]["count"] >= 0.99 * figures["all"]["count"]
