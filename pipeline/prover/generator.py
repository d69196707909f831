"""Random theories with every gold proof, in RuleTaker's format. The gold comes from the logic, not from the text."""

import json
import random
from collections.abc import Iterator, Sequence
from itertools import count, islice, product
from pathlib import Path
from typing import Any

from pipeline.prover import proofs
from pipeline.prover.logic import SLOT, Clause, Literal
from pipeline.prover.phrasing import draw_vocabulary, phrased, sentence
from pipeline.prover.puzzles import SOMEONE, Asked, Puzzle, draw_puzzle
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import check_output, replacing
from reasoned_plumbing.messages import progress

MAX_DEPTH = 20
# A theory with more proofs of one statement is passed over, so that every list of gold proofs is complete.
MAX_PROOFS = 100

Row = dict[str, Any]


class _TooManyProofs(Exception):
    pass


def write_theories(output: Path, theories: int, depth: int, seed: int = 0) -> Path:
    """Writes the theories to `output`, and returns the path of the file of their proofs."""
    if theories < 1:
        raise UserError(f"{theories} is no number of theories to make; ask for 1 or more.")
    if output.suffix != ".jsonl":
        raise UserError(f"{output} does not end in .jsonl; give it that suffix, by which its proofs are found.")
    meta = output.with_name(f"meta-{output.name}")
    for path in (output, meta):
        check_output(path, [])
    rows = progress("Generating", "theories", islice(generate(depth, seed), theories), theories)
    with replacing(output) as first, replacing(meta) as second, first.open("w") as texts, second.open("w") as golds:
        for row, gold in rows:
            texts.write(json.dumps(row) + "\n")
            golds.write(json.dumps(gold) + "\n")
    return meta


def generate(depth: int, seed: int = 0) -> Iterator[tuple[Row, Row]]:
    """Endless consistent theories, each with a proved statement at every depth up to `depth`, and its `meta-` row."""
    if not 0 <= depth <= MAX_DEPTH:
        raise UserError(f"a depth of {depth} is out of range; choose one from 0 to {MAX_DEPTH}.")
    rng = random.Random(seed)
    for number in count(1):
        has_relations, has_negation = rng.random() < 0.5, rng.random() < 0.5
        name = f"{'Rel' if has_relations else 'Att'}{'Neg' if has_negation else 'Noneg'}-D{depth}-s{seed}-{number}"
        while True:
            puzzle = draw_puzzle(rng, draw_vocabulary(rng, depth, has_relations), depth, has_negation)
            theory = _Theory(rng, puzzle)
            try:
                questions = [theory.question(asked) for asked in puzzle.ask(rng, depth)]
                break
            except _TooManyProofs:
                continue
        yield theory.rows(name, depth, questions)


class _Theory:
    def __init__(self, rng: random.Random, puzzle: Puzzle) -> None:
        self.rng, self.clauses, self.model = rng, puzzle.clauses, puzzle.model
        self.facts = sum(not clause.body for clause in self.clauses)

    def question(self, asked: Asked) -> Row:
        atom = asked.atom
        if asked.depth is not None:
            trees = sorted(dict.fromkeys(self._trees(atom, frozenset())), key=lambda tree: (tree.count("->"), tree))
            length = min(sum(map(tree.count, ("triple", "rule", "NAF"))) for tree in trees)
            strategy = "proof" if asked.answer else "inv-proof"
            return _question(asked, asked.depth, length, strategy, f"[({' OR '.join(trees)})]")
        rules = [f"{self._name(s.clause)} <- " for s in reversed(proofs.failure(self.model, atom)) if s.clause]
        proof = f"[@{len(rules)}: {sentence(atom)}[CWA. Example of deepest failure = ({''.join(rules)}FAIL)]]"
        return _question(asked, len(rules), "", "inv-" * asked.answer + ("rconc" if rules else "random"), proof)

    def _trees(self, literal: Literal, above: frozenset[Literal]) -> list[str]:
        """Every proof that does not use an atom inside its own proof."""
        trees = []
        for clause in self.model.supports(literal) if literal not in above else ():
            children = [["NAF"] if c.negated else self._trees(c, above | {literal}) for c in clause.body]
            for choice in islice(product(*children), MAX_PROOFS + 1):
                trees.append(f"(({' '.join(choice)}) -> {self._name(clause)})" if choice else self._name(clause))
        if len(trees) > MAX_PROOFS:
            raise _TooManyProofs
        return trees

    def _name(self, clause: Clause) -> str:
        return f"rule{clause.sentence - self.facts + 1}" if clause.body else f"triple{clause.sentence + 1}"

    def rows(self, name: str, depth: int, questions: Sequence[Row]) -> tuple[Row, Row]:
        texts = [phrased(clause, self.rng) for clause in self.clauses]
        order = self.rng.sample(range(len(texts)), len(texts))
        asked = [
            {
                "id": f"{name}-{n}",
                "text": question["question"],
                "label": question["answer"],
                "meta": {key: question[key] for key in ("QDep", "QLen", "strategy")} | {"Qid": f"Q{n}"},
            }
            for n, question in enumerate(questions, 1)
        ]
        row = {
            "id": name,
            "context": " ".join(texts[n] for n in order),
            "meta": {"sentenceScramble": [n + 1 for n in order]},
        }
        parts = [
            (self._name(c), {"text": text, "representation": _notation(c)})
            for c, text in zip(self.clauses, texts, strict=True)
        ]
        meta = {"id": name, "maxD": depth, "NFact": self.facts, "NRule": len(parts) - self.facts}
        gold = {"triples": dict(parts[: self.facts]), "rules": dict(parts[self.facts :])}
        return row | {"questions": asked}, meta | gold | {"questions": {f"Q{n}": q for n, q in enumerate(questions, 1)}}


def _question(asked: Asked, depth: int, length: int | str, strategy: str, proof: str) -> Row:
    literal, answer = asked.statement, asked.answer
    facts = {"question": sentence(literal), "answer": answer, "QDep": depth, "QLen": length, "strategy": strategy}
    return facts | {"proofs": proof, "representation": _triple(literal, "-")}


def _notation(clause: Clause) -> str:
    head = _triple(clause.head, "-")
    return f"(({' '.join(_triple(condition, '~') for condition in clause.body)}) -> {head})" if clause.body else head


def _triple(literal: Literal, minus: str) -> str:
    subject, *objects = ("something" if term == SOMEONE else term.removeprefix("the ") for term in literal.terms)
    words = literal.predicate.replace(SLOT, "").split()
    parts = (" ".join(words), objects[0]) if objects else (words[0], " ".join(words[1:]))
    return "(" + " ".join(f'"{part}"' for part in (subject, *parts, minus if literal.negated else "+")) + ")"
