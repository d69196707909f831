"""Random theories with every gold proof, in RuleTaker's format. The gold comes from the logic, not from the text."""

import json
import random
from collections.abc import Iterator, Sequence
from itertools import count, islice, pairwise, product
from pathlib import Path
from typing import Any

from pipeline.prover import proofs
from pipeline.prover.logic import SLOT, Clause, Literal
from pipeline.prover.phrasing import Vocabulary, draw_vocabulary, phrased, sentence
from pipeline.prover.reasoner import Model
from support.errors import UserError
from support.files import check_output, replacing
from support.messages import progress

MAX_DEPTH = 20
# A theory with more proofs of one statement is passed over, so that every list of gold proofs is complete.
MAX_PROOFS = 100
_SOMEONE = "?0"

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
            vocabulary = draw_vocabulary(rng, depth + rng.randint(3, 5), 3 * has_relations)
            theory = _Theory(rng, vocabulary, depth, has_negation)
            try:
                if questions := theory.questions(depth):
                    break
            except _TooManyProofs:
                continue
        yield theory.rows(name, depth, questions)


class _Theory:
    def __init__(self, rng: random.Random, vocabulary: Vocabulary, depth: int, has_negation: bool) -> None:
        self.rng, self.entities = rng, vocabulary.entities
        self.negation = 0.15 * has_negation
        self.patterns = [Literal(predicate, (_SOMEONE,)) for predicate in vocabulary.properties]
        self.patterns += [
            Literal(predicate, (_SOMEONE, e))
            for predicate in vocabulary.relations
            for e in rng.sample(self.entities, 2)
        ]

        # A planted chain makes deep proofs likely; the rest is noise, which may still cut the chain short.
        hero, chain = rng.choice(self.entities), rng.sample(self.patterns, depth + 1)
        side = [pattern for pattern in self.patterns if pattern not in chain]
        facts = [_of(pattern, hero) for pattern in (chain[0], *rng.sample(side, len(side) // 2))]
        rules = []
        for condition, head in pairwise(chain):
            extra = rng.choice(side)
            is_given = _of(extra, hero) in facts
            body = [condition] + [extra if is_given else extra.opposite] * (
                rng.random() < 0.5 and (is_given or has_negation)
            )
            rules.append(Clause(head, tuple(rng.sample(body, len(body)))))
        facts += [self._literal(rng.choice(self.entities), self.negation / 2) for _ in range(rng.randint(3, 9))]
        rules += [self._rule() for _ in range(rng.randint(1, 4))]
        rng.shuffle(rules)

        clauses = [*map(Clause, dict.fromkeys(facts)), *dict.fromkeys(rules)]
        self.facts = len(set(facts))
        self.clauses = [clause._replace(sentence=n) for n, clause in enumerate(clauses)]
        self.model = Model(self.clauses)

    def _literal(self, subject: str, negation: float) -> Literal:
        return _of(self.rng.choice(self.patterns), subject)._replace(negated=self.rng.random() < negation)

    def _rule(self) -> Clause:
        rng = self.rng
        subject = _SOMEONE if rng.random() < 0.85 else rng.choice(self.entities)
        while True:
            body = [self._literal(subject, self.negation) for _ in range(rng.choice([1, 1, 2, 2, 3]))]
            if len(body) > 1 and rng.random() < 0.15:
                body[-1] = self._literal(rng.choice(self.entities), self.negation)
            head = self._literal(subject if rng.random() < 0.9 else rng.choice(self.entities), self.negation / 2)
            if len({literal.positive for literal in (head, *body)}) == len(body) + 1:
                return Clause(head, tuple(body))

    def questions(self, depth: int) -> list[Row]:
        """Empty if the theory is unfit. As many are proved as fail, and as many are true as false."""
        rng, model = self.rng, self.model
        if next(model.contradictions(), None) or model.undefined_predicates():
            return []
        by_depth: dict[int, list[Literal]] = {}
        for atom in model.atoms():
            by_depth.setdefault(_height(proofs.derivation(model, atom)), []).append(atom)
        atoms = (_of(pattern, entity) for pattern in self.patterns for entity in model.entities)
        failing = [atom for atom in atoms if not model.truth(atom) and not model.truth(atom.opposite)]
        if depth not in by_depth or len(failing) < 2 * (depth + 1):
            return []
        questions = []
        for level, is_true in product(range(depth + 1), (True, False)):
            atom = rng.choice(by_depth[level])
            trees = sorted(dict.fromkeys(self._trees(atom, frozenset())), key=lambda tree: (tree.count("->"), tree))
            length = min(sum(map(tree.count, ("triple", "rule", "NAF"))) for tree in trees)
            asked, strategy = (atom, "proof") if is_true else (atom.opposite, "inv-proof")
            questions.append(_question(asked, is_true, level, length, strategy, f"[({' OR '.join(trees)})]"))
        for number, atom in enumerate(rng.sample(failing, 2 * (depth + 1))):
            rules = [f"{self._name(step.clause)} <- " for step in reversed(proofs.failure(model, atom)) if step.clause]
            proof = f"[@{len(rules)}: {sentence(atom)}[CWA. Example of deepest failure = ({''.join(rules)}FAIL)]]"
            strategy = "inv-" * (number % 2) + ("rconc" if rules else "random")
            questions.append(
                _question(atom.opposite if number % 2 else atom, bool(number % 2), len(rules), "", strategy, proof)
            )
        return questions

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


def _of(pattern: Literal, subject: str) -> Literal:
    return pattern.substitute({_SOMEONE: subject})


def _height(steps: Sequence[proofs.Step]) -> int:
    heights: list[int] = []
    for step in steps:
        heights.append(max((heights[premise] + 1 for premise in step.premises), default=0))
    return heights[-1]


def _question(literal: Literal, answer: bool, depth: int, length: int | str, strategy: str, proof: str) -> Row:
    facts = {"question": sentence(literal), "answer": answer, "QDep": depth, "QLen": length, "strategy": strategy}
    return facts | {"proofs": proof, "representation": _triple(literal, "-")}


def _notation(clause: Clause) -> str:
    head = _triple(clause.head, "-")
    return f"(({' '.join(_triple(condition, '~') for condition in clause.body)}) -> {head})" if clause.body else head


def _triple(literal: Literal, minus: str) -> str:
    subject, *objects = ("something" if term == _SOMEONE else term.removeprefix("the ") for term in literal.terms)
    words = literal.predicate.replace(SLOT, "").split()
    parts = (" ".join(words), objects[0]) if objects else (words[0], " ".join(words[1:]))
    return "(" + " ".join(f'"{part}"' for part in (subject, *parts, minus if literal.negated else "+")) + ")"
