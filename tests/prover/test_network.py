import json
import random

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from pipeline import UserError
from pipeline.models import states
from pipeline.prover import check, prove
from pipeline.prover.neural.entailments import read_entailments
from pipeline.prover.neural.examples import generated_examples
from pipeline.prover.neural.leaves import evaluate_leaves
from pipeline.prover.neural.network import Prover
from pipeline.prover.neural.recipe import ABLATIONS, Recipe
from pipeline.prover.neural.training import Learner, train_prover
from pipeline.prover.proofs import NAF

RULES = "Anne is cold. Bob is big. If someone is big then they are red. Cold people are round."


def examples(count, depth):
    rng = random.Random(7)
    return [example for number in range(count) for example in generated_examples(rng, depth, number % 3 > 0)]


def test_generated_examples_pass_the_checker():
    for example in examples(15, 3):
        task = example.task
        name = {len(task.sentences): NAF}
        proof = {
            "nodes": [name.get(node, node) for node in example.nodes],
            "edges": [[name.get(node, node) for node in edge] for edge in example.edges],
        }
        assert check(task.sentences, task.statement, proof) is None
        assert prove(task.sentences, [task.statement], method="exact")[0].answer == example.answer


def test_the_shipped_network_answers_and_proves():
    verdicts = prove(RULES, ["Bob is red.", "Bob is not big.", "Bob is green."], method="prover")
    assert [(v.answer, v.verified, v.status) for v in verdicts] == [
        (a, False, "predicted") for a in (True, False, False)
    ]
    assert [v.proof()["nodes"] for v in verdicts] == [[1, 2], [1], []]
    assert verdicts[0].proof()["edges"] == [[1, 2]]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_transformers_agrees_with_the_int8_path(monkeypatch, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    tasks = [example.task for example in examples(10, 1)]
    quantised = Prover(device="cpu").score(tasks)
    monkeypatch.setattr(states, "can_convert", lambda *_: False)
    stock = Prover(device=device).score(tasks)
    assert np.corrcoef(*([one.log_odds for one in each] for each in (quantised, stock)))[0, 1] > 0.99
    assert np.mean([one.graph() == other.graph() for one, other in zip(quantised, stock, strict=True)]) > 0.9


def test_a_theory_longer_than_the_window_is_not_cut():
    [verdict] = prove(RULES + " Gary is kind." * 200, ["Bob is red."], method="prover")
    assert verdict.answer is None
    assert "PRover reads 512" in verdict.notes[0]


def test_auto_turns_to_the_network_only_for_what_was_not_read():
    rules = "Anne is cold. Bob is big. You will find that big folks tend to be red. Cold people are round."
    statements = ["Bob is red.", "Anne is round."]
    assert [v.answer for v in prove(rules, statements, method="exact", model=None)] == [False, True]
    verdicts = prove(rules, statements, model=None)
    assert [(v.answer, v.status, v.verified) for v in verdicts] == [(True, "predicted", False), (True, "proved", False)]


@pytest.mark.parametrize("method", ["exact", "prover"])
def test_critical_sentences(run, tmp_path, method):
    (path := tmp_path / "rules.txt").write_text(RULES)
    options = path, "Bob is red.", "--method", method, "--critical"
    assert json.loads(run("pipeline.prove", *options).stdout)["critical"] == [1, 2]
    assert "[2] If someone is big" in run("pipeline.prove", *options, "--tree").stdout


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path):
    recipe, whole, pieces = Recipe(steps=3, batch=2, depth=1), tmp_path / "whole", tmp_path / "pieces"
    assert train_prover(whole, recipe, device="cpu") == 3
    assert train_prover(pieces, recipe, minutes=0, device="cpu") == 1
    with pytest.raises(UserError, match="other settings"):
        train_prover(pieces, Recipe(steps=4), device="cpu")
    assert train_prover(pieces, recipe, device="cpu") == 3
    torch.testing.assert_close(load_file(pieces), load_file(whole))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["pieces", "whole"]


@pytest.mark.parametrize("ablation", ABLATIONS)
def test_each_ablation_changes_the_loss(ablation):
    def losses(*ablations):
        torch.manual_seed(0)
        learner = Learner(Recipe(ablations=ablations), torch.device("cpu"))
        with torch.autocast("cpu", torch.bfloat16), torch.no_grad():
            return {name: float(loss) for name, loss in learner.losses(examples(1, 2)).items()}

    assert losses(ablation) != losses()


def test_roberta_trains_and_answers(tmp_path):
    from transformers import AutoTokenizer, RobertaConfig, RobertaModel

    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = RobertaConfig(vocab_size=50265, max_position_embeddings=514, type_vocab_size=1, **sizes)
    RobertaModel(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained("FacebookAI/roberta-base").save_pretrained(tmp_path)
    train_prover(checkpoint := tmp_path / "prover", Recipe(str(tmp_path), steps=2, batch=2))
    assert prove(RULES, ["Bob is red."], method="prover", checkpoint=checkpoint)[0].status == "predicted"
    assert Prover(checkpoint).window == 512


def test_a_file_that_is_no_checkpoint_is_named(tmp_path):
    (path := tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(UserError, match=r"notes\.txt is not a PRover checkpoint"):
        prove(RULES, ["Bob is red."], method="prover", checkpoint=path)


def test_an_entailment_tree_becomes_a_graph_of_its_leaves(tmp_path, write_jsonl):
    row = {"id": "1", "question": "Q?", "answer": "A", "hypothesis": "ice floats"}
    row["context"] = "sent1: ice is light sent2: light things float on water sent3: fire is hot sent4: ponds are water"
    row["proof"] = "sent1 & sent2 -> int1: ice floats on water; int1 & sent4 -> hypothesis; "
    [entailment] = read_entailments(write_jsonl(tmp_path / "dev.jsonl", [row]))
    assert entailment.targets == {0: 1, 1: None, 3: None}


def test_the_shipped_network_finds_leaves(shared_data):
    assert evaluate_leaves(shared_data / "rules/entailmentbank/task_2/dev.jsonl.xz").f1 > 0.65
