import random
from itertools import product

import pytest

from pipeline.prover import checker, proofs, reasoner
from pipeline.prover.logic import Clause, Literal
from pipeline.prover.reasoner import Model

ENTITIES = ["a", "b", "c"]
ARITIES = {"p": 1, "q": 1, "r": 1, "s": 1, "near": 2, "over": 2, "between": 3}
ATOMS = [
    Literal(predicate, terms, negated)
    for predicate, arity in ARITIES.items()
    for terms in product(ENTITIES, repeat=arity)
    for negated in (False, True)
]
STAGES = 40


@pytest.fixture(scope="module")
def asp():
    pytest.importorskip("clingo", reason="clingo is the independent solver")
    from benchmarks import asp

    return asp


@pytest.fixture(params=["whole", "by components"])
def strategy(request, monkeypatch):
    if request.param == "by components":
        monkeypatch.setattr(reasoner, "WHOLE_THEORY_ALTERNATIONS", 0)
    return request.param


def random_theory(seed):
    rng = random.Random(seed)

    def literal(terms, negation):
        predicate = rng.choices(list(ARITIES), [3, 3, 3, 3, 3, 2, 1])[0]
        return Literal(predicate, tuple(rng.choices(terms, k=ARITIES[predicate])), rng.random() < negation)

    facts = [Clause(literal(ENTITIES, 0.1)) for _ in range(rng.randint(0, 12))]
    terms = rng.choice([["?x"] * 5, ["?x", "?x", "?y"] * 2, ["?x", "?y", "?z"] * 3]) + ENTITIES
    rules = [
        Clause(literal(terms, 0.1), tuple(literal(terms, 0.3) for _ in range(rng.randint(1, 3))))
        for _ in range(rng.randint(1, 10))
    ]
    return [clause._replace(sentence=n) for n, clause in enumerate(facts + rules)]


def test_truth_is_the_alternating_fixpoint_that_clingo_finds(asp, strategy):
    undefined = 0
    for seed in range(150):
        clauses, encoding = random_theory(seed), asp.Encoding()
        asked = [encoding.symbol(atom, stage) for stage in (STAGES - 2, STAGES - 1, STAGES) for atom in ATOMS]
        [held] = asp.answer_sets(encoding.program(clauses, ENTITIES, STAGES), asked)
        earlier, possible, true = (held[n * len(ATOMS) : (n + 1) * len(ATOMS)] for n in range(3))
        assert earlier == true, "too few stages"
        expected = [surely or (None if maybe else False) for surely, maybe in zip(true, possible, strict=True)]
        model = Model(clauses, ENTITIES)
        assert [model.truth(atom) for atom in ATOMS] == expected, seed
        undefined += None in expected
    assert undefined > 15


def test_every_stable_model_agrees_with_what_is_defined(asp):
    total = 0
    for seed in range(1000, 1300):
        clauses, encoding = random_theory(seed), asp.Encoding()
        found = asp.answer_sets(encoding.program(clauses, ENTITIES), [encoding.symbol(atom) for atom in ATOMS], 8)
        truths = list(map(Model(clauses, ENTITIES).truth, ATOMS))
        if None not in truths:
            assert found == [truths], seed
            total += 1
        for held in found:
            assert all(truth in (None, value) for truth, value in zip(truths, held, strict=True)), seed
    assert total > 150


def test_what_is_defined_despite_unsure_clauses_holds_with_any_of_them(strategy):
    for seed in range(100):
        *sure, first, second = [Clause(Literal("p", ("a",)))] * 2 + random_theory(seed)
        cautious = Model(sure, ENTITIES, unsure=[first, second])
        for extra in ([], [first], [second], [first, second]):
            model = Model(sure + extra, ENTITIES)
            assert all(cautious.truth(atom) in (None, model.truth(atom)) for atom in ATOMS), seed


def test_the_checker_accepts_each_proof_and_rejects_it_damaged(strategy):
    damaged = 0
    for seed in range(120):
        model = Model(random_theory(seed), ENTITIES)
        for atom in [atom for atom in ATOMS[:60] if not atom.negated and model.truth(atom) is not None]:
            goal = next((goal for goal in (atom, atom.opposite) if model.truth(goal)), None)
            graph = proofs.graph(proofs.derivation(model, goal) if goal else proofs.failure(model, atom))
            assert checker.fault(model, atom, graph) is None, (seed, atom)
            assert checker.fault(model, atom, graph._replace(nodes=graph.nodes | {99}))
            if graph.edges:
                assert checker.fault(model, atom, graph._replace(edges=frozenset()))
                damaged += 1
    assert damaged > 200


def test_a_derivation_is_a_shallowest_one():
    p, q, r = (Literal(name, ("a",)) for name in "pqr")
    clauses = [Clause(p, (), 0), Clause(q, (p,), 1), Clause(r, (q,), 2), Clause(r, (p,), 3)]
    assert proofs.graph(proofs.derivation(Model(clauses), r)).edges == {(0, 3)}


def test_a_proof_cannot_rest_on_itself():
    p, q = Literal("p", ("a",)), Literal("q", ("a",))
    model = Model([Clause(p, (), 0), Clause(q, (p,), 1), Clause(p, (q,), 2)])
    assert "do not derive" in checker.fault(model, q, proofs.Graph.of([1, 2], [(1, 2), (2, 1)]))
