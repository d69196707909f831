"""Reads what there is to prove: a text file of facts and rules, or RuleTaker and ProofWriter JSON Lines."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.prover.english.sentences import split_sentences
from pipeline.prover.proofs import Graph
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import format_suffix, json_lines, numbered_lines, open_text


class Problem(NamedTuple):
    id: str
    sentences: list[str]
    statements: list[tuple[str, str]]  # id and text


class Prediction(NamedTuple):
    answer: bool | str | None
    graph: Graph
    verified: bool = False
    statement: str | None = None


def read_problems(path: Path, statements: Sequence[str] = (), must_ask: bool = True) -> Iterator[Problem]:
    """`statements` are asked of every theory in the file, in place of the file's own questions."""
    first = next((line for _, line in numbered_lines(path)), None)
    if first is None:
        raise UserError(f"{path} is empty; write facts and rules in it, one sentence after another.")
    if format_suffix(path) not in (".jsonl", ".json", ".ndjson") and not first.lstrip().startswith("{"):
        yield _text_problem(path, statements, must_ask)
        return
    for line, row in json_lines(path):
        try:
            yield problem_from(row, str(line), statements)
        except ValueError as error:
            raise UserError.at(path, line, str(error)) from error


def problem_from(row: dict[str, Any], default_id: str, statements: Sequence[str] = ()) -> Problem:
    name = str(row.get("id", default_id))
    context = row.get("sentences") or row.get("context", row.get("theory"))
    if isinstance(context, dict):
        context = list(context.values())
    if isinstance(context, str):
        context = split_sentences(context)
    if not isinstance(context, list) or not all(isinstance(sentence, str) for sentence in context):
        raise ValueError('it has no "context" text; give the facts and rules in that field.')
    asked = _numbered(name, statements) if statements else _questions(name, row.get("questions"))
    return Problem(name, context, asked)


def _questions(name: str, questions: Any) -> list[tuple[str, str]]:
    if isinstance(questions, dict):
        questions = list(questions.values())
    if not isinstance(questions, list):
        raise ValueError('it has no "questions" list; add one, or give statements on the command line.')
    found = []
    for number, question in enumerate(questions, 1):
        fields = question if isinstance(question, dict) else {"text": question}
        if not isinstance(text := fields.get("text", fields.get("question")), str):
            raise ValueError(f'question {number} has no "text"; give its statement in that field.')
        found.append((str(fields.get("id", f"{name}-{number}")), text))
    return found


def _text_problem(path: Path, statements: Sequence[str], must_ask: bool) -> Problem:
    with open_text(path) as stream:
        sentences = split_sentences(stream.read().replace("\ufeff", ""))
    rules = [sentence for sentence in sentences if not sentence.endswith("?")]
    asked = statements or [sentence for sentence in sentences if sentence.endswith("?")]
    if not rules:
        raise UserError(f"{path} has no facts or rules; write some in it, outside comments.")
    if must_ask and not asked:
        raise UserError(f'{path} asks nothing; give a statement after its name, or end a sentence in it with "?".')
    name = path.name.split(".")[0]
    return Problem(name, rules, _numbered(name, asked))


def _numbered(name: str, statements: Sequence[str]) -> list[tuple[str, str]]:
    return [(f"{name}-{number}", text) for number, text in enumerate(statements, 1)]


def read_predictions(path: Path) -> dict[str, Prediction]:
    """Proof records by id, from `pipeline.prove` or from any other prover."""
    predictions: dict[str, Prediction] = {}
    for line, row in json_lines(path):
        try:
            proof = row["proof"] or {"nodes": [], "edges": []}
            graph = Graph.of(proof["nodes"], proof["edges"])
            prediction = Prediction(row.get("answer"), graph, row.get("verified") is True, row.get("statement"))
            name = str(row["id"])
        except (KeyError, TypeError, ValueError) as error:
            message = 'it is no proof record; give it an "id", and a "proof" with "nodes" and "edges".'
            raise UserError.at(path, line, message) from error
        if predictions.setdefault(name, prediction) != prediction:
            raise UserError.at(path, line, f"{name} has a different record on an earlier line; keep one of them.")
    return predictions
