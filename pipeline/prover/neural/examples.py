"""Tasks with their gold answers and proofs, drawn from generated theories, ParaRules and EntailmentBank."""

import random
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pipeline.prover.gold import Paraphrase
from pipeline.prover.logic import SLOT, Clause, Literal
from pipeline.prover.neural.decoding import allowed_edges
from pipeline.prover.neural.entailments import Entailment
from pipeline.prover.neural.tasks import Task, edges_to_hypothesis, hypothesis_of
from pipeline.prover.phrasing import draw_vocabulary, phrased, plain_vocabulary, plainly_phrased, sentence
from pipeline.prover.proofs import NAF
from pipeline.prover.puzzles import SOMEONE, Puzzle, draw_puzzle

STATEMENTS_PER_THEORY = 4


class TrainingExample(NamedTuple):
    task: Task
    answer: bool
    nodes: list[int] | None
    """None where the proof is not known."""
    edges: list[tuple[int, int]]
    allowed: np.ndarray
    is_rule: list[bool] | None = None
    is_denial: bool = False


def generated_examples(rng: random.Random, depth: int, is_plain: bool) -> list[TrainingExample]:
    has_relations = rng.random() < 0.5
    vocabulary = (plain_vocabulary if is_plain else draw_vocabulary)(rng, depth, has_relations)
    puzzle = draw_puzzle(rng, vocabulary, depth, has_negation=rng.random() < 0.5)
    clauses = [c._replace(sentence=n) for n, c in enumerate(rng.sample(puzzle.clauses, len(puzzle.clauses)))]
    of_people = rng.random() < 0.5
    sentences = [plainly_phrased(c, rng, of_people) if is_plain else phrased(c, rng) for c in clauses]
    return _examples(rng, Puzzle(clauses, puzzle.failing), sentences, depth)


def paraphrased_examples(rng: random.Random, theory: Sequence[Paraphrase], depth: int) -> list[TrainingExample]:
    rows, clauses = rng.sample(theory, len(theory)), []
    for position, row in enumerate(rows):
        literals = [
            Literal(f"{SLOT} is {attribute}", (SOMEONE if name == "someone" else name,))
            for name, attribute in re.findall(r'\("([^"]+)" "is" "([^"]+)"', row.logic)
        ]
        is_rule = "->" in row.logic
        heads, body = (literals[-1:], literals[:-1]) if is_rule else (literals, [])
        clauses += [Clause(head, tuple(body), position) for head in heads]
    predicates = sorted({literal.predicate for clause in clauses for literal in clause.literals})
    names = sorted({clause.head.terms[0] for clause in clauses if not clause.body})
    atoms = [Literal(predicate, (name,)) for predicate in predicates for name in names]
    return _examples(rng, Puzzle(clauses, atoms), [row.text for row in rows], depth)


def _examples(rng: random.Random, puzzle: Puzzle, sentences: Sequence[str], depth: int) -> list[TrainingExample]:
    rules = {clause.sentence for clause in puzzle.clauses if clause.body}
    is_rule = [position in rules for position in range(len(sentences) + 1)]
    examples, choices = [], puzzle.ask(rng, depth)
    for asked in rng.sample(choices, min(STATEMENTS_PER_THEORY, len(choices))):
        graph = puzzle.graph(asked)
        place = {node: len(sentences) if node == NAF else int(node) for node in graph.nodes}
        edges = [(place[source], place[target]) for source, target in graph.edges]
        task, allowed = Task(sentences, sentence(asked.statement)), allowed_edges(np.array(is_rule))
        examples.append(
            TrainingExample(task, asked.answer, list(place.values()), edges, allowed, is_rule, asked.statement.negated)
        )
    return examples


def science_examples(
    rng: random.Random, entailments: Sequence[Entailment], wrong_options: Mapping[str, Sequence[str]]
) -> list[TrainingExample]:
    """The bank's own hypothesis; or the question with its answer and with a wrong option; or unrelated sentences."""
    entailment, roll = rng.choice(entailments), rng.random()
    distractors = [n for n in range(len(entailment.sentences)) if n not in entailment.targets]
    kept = [*entailment.targets, *rng.sample(distractors, rng.randint(len(distractors) // 3, len(distractors)))]
    rng.shuffle(kept)
    sentences, last = [entailment.sentences[n] for n in kept], len(kept)
    allowed = edges_to_hypothesis(sentences)
    edges = [(kept.index(n), last if to is None else kept.index(to)) for n, to in entailment.targets.items()]

    def example(statement: str, answer: bool, nodes: list[int] | None) -> TrainingExample:
        return TrainingExample(
            Task(sentences, statement, is_hypothesis=True), answer, nodes, edges if nodes else [], allowed
        )

    proof = [*(source for source, _ in edges), last]
    if roll < 0.65:
        return [example(entailment.hypothesis, True, proof)]
    if roll < 0.7 and (other := rng.choice(entailments)).id != entailment.id:
        return [example(hypothesis_of(other.question, other.answer), False, [])]
    wrong = rng.sample(options := wrong_options.get(entailment.id, []), min(1, len(options)))
    return [
        example(hypothesis_of(entailment.question, entailment.answer), True, proof),
        *(example(hypothesis_of(entailment.question, option), False, None) for option in wrong),
    ]
