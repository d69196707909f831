import json

import pytest

from pipeline.prover import prove_file
from reasoned_plumbing.errors import UserError

EXAMPLE = "examples/rules.txt"
THEORY = {"id": "t", "context": "Bob is big.", "questions": [{"id": "t-1", "text": "Bob is big."}]}


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_example_answers_its_own_questions(run):
    found = records(run("pipeline.prove", EXAMPLE).stdout)
    assert [(r["answer"], r["verified"]) for r in found] == [(True, True), (False, True), (True, True), (False, True)]


def test_a_tree_shows_derived_statements(run):
    result = run("pipeline.prove", EXAMPLE, "--tree", "Pingu has feathers.")
    assert "└─ Pingu is a bird" in result.stdout
    assert "read as: if X is a penguin then X is a bird" in result.stdout


def test_saved_proofs_can_be_checked(run, tmp_path, write_jsonl):
    saved = tmp_path / "proofs.jsonl"
    run("pipeline.prove", EXAMPLE, "Pingu has feathers.", "Errol can fly.", "-o", saved)
    assert run("pipeline.prove", EXAMPLE, "--check", saved).returncode == 0
    first, second = records(saved.read_text())
    write_jsonl(saved, [first | {"proof": second["proof"]}, second | {"answer": True}, {"id": "x", "proof": None}])
    result = run("pipeline.prove", EXAMPLE, "--check", saved)
    assert (result.returncode, [record["valid"] for record in records(result.stdout)]) == (1, [False] * 3)


def test_generate_prove_evaluate(run, tmp_path):
    split, saved = tmp_path / "dev.jsonl", tmp_path / "proofs.jsonl"
    run("pipeline.prover", "generate", "-o", split, "--theories", 5, "--depth", 2)
    run("pipeline.prove", split, "-o", saved)
    first, *rest = saved.read_text().splitlines()
    saved.write_text("\n".join([first.replace('"answer": true', '"answer": false'), *rest]))
    total = json.loads(run("pipeline.prover", "evaluate", split, saved, "--json").stdout)["all"]
    assert [total[name]["right"] for name in ("QA", "NA", "EA", "PA", "FA")] == [59, 60, 60, 60, 59]


def test_a_trained_model_is_as_good_as_the_one_that_ships(run, tmp_path, shared_data):
    folder, model = shared_data / "rules" / "pararules", tmp_path / "model.safetensors"
    run("pipeline.prover", "train-paraphrase", folder / "turk-questions-train-mappings.tsv.xz", "-o", model)
    trained, shipped = (
        json.loads(run("pipeline.prover", "evaluate", folder / "dev.jsonl.xz", *chosen, "--json").stdout)["all"]
        for chosen in (["--model", model], [])
    )
    assert shipped["PA"]["accuracy"] > 0.98
    for metric in "QA", "PA":
        assert trained[metric]["accuracy"] >= shipped[metric]["accuracy"] - 0.005


def test_trouble_with_one_theory_does_not_stop_the_run(tmp_path, write_jsonl):
    path = write_jsonl(tmp_path / "t.jsonl", [THEORY | {"context": "@#!?"}, THEORY | {"context": ""}, THEORY])
    assert [(v.verified, bool(v.notes)) for v in prove_file(path)] == [(False, True), (False, True), (True, False)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.txt", "", "is empty"),
        ("t.txt", "Bob is big.", "asks nothing"),
        ("t.txt", "# Bob is big.\nIs Bob big?", "no facts or rules"),
        ("t.jsonl", json.dumps(THEORY) + "\n{", "line 2: not valid JSON"),
        ("t.jsonl", '{"questions": []}', 'line 1: it has no "context"'),
        ("t.jsonl", '{"context": "Bob is big.", "questions": [{}]}', 'question 1 has no "text"'),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, name, content, message):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        list(prove_file(path))


def test_an_input_is_never_overwritten(run, tmp_path):
    (path := tmp_path / "rules.txt").write_text("Bob is big.")
    result = run("pipeline.prove", path, "Bob is big.", "-o", path)
    assert (result.returncode, path.read_text()) == (2, "Bob is big.")
    assert "Traceback" not in result.stderr
