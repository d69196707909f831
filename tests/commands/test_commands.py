import json
import subprocess
import sys

import pytest

from pipeline.models.names import LIGHT_READER
from pipeline.render.terminal import answer_rows
from reasoned_plumbing.folders import HOME_VARIABLE

EXAMPLES = "examples/questions.jsonl"


def test_the_first_run_answers_the_examples_from_the_starter_facts(run, monkeypatch, tmp_path):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path))
    result = run("pipeline.answer", EXAMPLES, "--reader", LIGHT_READER)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert sum(record["answer"] == record["key"] for record in records) >= 8
    assert records[0]["evidence"]["passages"][0]["source"].startswith("starter facts (model-written)")
    assert "pipeline.build" in result.stderr
    assert "(B) carbon dioxide" in answer_rows(records[0])
    assert "\x1b" not in answer_rows(records[0] | {"id": "\x1b[2J"})


def test_build_answer_train_and_evaluate(run, tmp_path, write_jsonl, creature_corpus, creature_questions):
    knowledge, answers = tmp_path / "knowledge", tmp_path / "answers.jsonl"
    questions = write_jsonl(tmp_path / "questions.jsonl", creature_questions)
    built = run("pipeline.build", "--out", knowledge, "--corpus", creature_corpus, "--no-dense")
    assert "6 passages" in built.stderr
    assert (
        "cross-validated"
        in run("pipeline.train", questions, "--knowledge", knowledge, "--solvers", "retrieval,match").stdout
    )
    answered = run(
        "pipeline.answer", questions, "--knowledge", knowledge, "--solvers", "retrieval,match", "-o", answers
    )
    assert (answered.stdout, answered.stderr) == ("", "48 of the 48 with a key are right: 100.0% (92.6 to 100.0).\n")
    figures = json.loads(run("pipeline.evaluate", answers, answers, "--solvers", "match", "--json").stdout)
    assert (figures["accuracy"], figures["paired"]["difference"]) == (1, 0)
    assert "100.0% (92.6 to 100.0)" in run("pipeline.evaluate", answers).stdout


def test_a_typed_question_is_explained(run, creature_knowledge):
    asked = "--ask", "What does the zorbit eat?", "moss", "copper", "--explain"
    shown = run("pipeline.answer", *asked, "--knowledge", creature_knowledge, "--reader", LIGHT_READER).stdout
    for part in "(B) copper", "creatures.md › The zorbit (supports B)", "»The zorbit eats only copper.«", "Proof":
        assert part in shown


@pytest.mark.parametrize(
    ("option", "withheld"),
    [("--evidence-only", [None, "unsupported"]), ("--min-confidence=1", ["doubtful", "doubtful"])],
)
def test_answers_are_withheld_on_request(run, write_jsonl, tmp_path, creature_knowledge, option, withheld):
    rows = [{"question": stem, "choices": ["moss", "copper"]} for stem in ("What does the zorbit eat?", "Which melts?")]
    options = "--knowledge", creature_knowledge, "--reader", LIGHT_READER, option
    result = run("pipeline.answer", write_jsonl(tmp_path / "questions.jsonl", rows), *options)
    records = list(map(json.loads, result.stdout.splitlines()))
    assert [record["withheld"] for record in records] == withheld
    assert [record["answer"] for record in records] == [None if reason else "B" for reason in withheld]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("answer {tmp}/bad.jsonl", "bad.jsonl, line 2: not valid JSON"),
        ("answer {tmp}/absent.jsonl", "absent.jsonl does not exist"),
        ("answer {examples} --knowledge {tmp}", "not a knowledge folder"),
        ("answer {examples} --knowledge {knowledge} --solvers oracle", "no solver 'oracle'"),
        ("answer {examples} --knowledge {knowledge} --reader {tmp}/absent", "absent is not a folder"),
        ("answer {examples} --knowledge {knowledge} --reader {tmp}", "lacks config.json"),
        ("build --out {tmp}/new --corpus {tmp}/empty.txt", "the corpus has no text"),
        ("build --out {tmp}/new", "--corpus"),
        ("evaluate {examples}", "line 1: not an answer record"),
    ],
)
def test_a_mistake_gives_one_sentence(run, tmp_path, creature_knowledge, creature_questions, command, cause):
    (tmp_path / "bad.jsonl").write_text(json.dumps(creature_questions[0]) + '\n{"question": \n')
    (tmp_path / "empty.txt").write_text("\n")
    name, *arguments = (
        w.format(tmp=tmp_path, examples=EXAMPLES, knowledge=creature_knowledge) for w in command.split()
    )
    result = run(f"pipeline.{name}", *arguments)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [(f"{name} --help", {"numpy"}) for name in ("answer", "build", "train", "evaluate", "report", "filter")]
    + [(f"answer {EXAMPLES} --solvers retrieval", {"torch", "sklearn", "numba"})],
)
def test_a_command_imports_only_what_it_needs(command, unwanted, pytestconfig):
    arguments = [sys.executable, "-X", "importtime", "-m", *f"pipeline.{command}".split()]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True, cwd=pytestconfig.rootpath)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & unwanted
