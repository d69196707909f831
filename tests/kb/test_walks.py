import json
import random
from collections import defaultdict
from itertools import pairwise

import networkx
import numpy as np
import pytest

from kb import formulas, transe, transe_batches
from kb.evaluation import evaluate_formulas, evaluate_transe
from kb.graph import in_words
from kb.prediction import Dataset, ranks, read_dataset
from kb.walks import DENIED, Reach, connect, paths_between


def random_triples(seed, nodes=12, edges=30):
    generator = random.Random(seed)
    return sorted({(*generator.sample(range(nodes), 2), generator.randrange(2)) for _ in range(edges)})


@pytest.mark.parametrize("seed", range(5))
def test_walks_find_every_simple_path_that_networkx_does(graph_of, seed):
    graph = graph_of([(f"n{a}", f"r{r}", f"n{b}", 1 + r) for a, b, r in random_triples(seed)])
    peer = networkx.Graph()
    for head, _, tail, weight, *_ in graph.edges.tolist():
        peer.add_edge(head, tail, weight=weight + peer.get_edge_data(head, tail, {"weight": 0})["weight"])
    degree, nodes = dict(peer.degree(weight="weight")), np.arange(graph.about.nodes)
    found = connect(graph, nodes[:6], nodes[4:])
    for i, j in np.ndindex(found.totals.shape[:2]):
        expected = np.zeros(5)
        for path in networkx.all_simple_paths(peer, i, j + 4, cutoff=4) if i != j + 4 else ():
            links = (peer[a][b]["weight"] / (degree[a] * degree[b]) ** 0.5 for a, b in pairwise(path))
            expected[len(path) - 2] += np.prod(list(links))
        np.testing.assert_allclose(found.totals[i, j], expected, rtol=1e-4)
        for steps in found.steps[i, j][found.strengths[i, j] > 0]:
            node = i
            for edge, backwards in graph.walked(steps):
                start, end = (edge.tail, edge.head) if backwards else (edge.head, edge.tail)
                assert graph.node(start) == node
                node = graph.node(end)
            assert node == j + 4


def test_a_negated_edge_is_told_apart_and_never_walked_through(graph_of):
    graph = graph_of([("whale", "NotIsA", "fish"), ("fish", "HasA", "gills")])
    totals = connect(graph, [graph.node("whale")], [graph.node("fish"), graph.node("gills")]).totals
    assert np.argwhere(totals).tolist() == [[0, 0, DENIED]]


def test_a_hub_counts_for_little_and_bounds_the_work(graph_of):
    crowd = [(f"n{number}", "near", "person") for number in range(3000)]
    graph = graph_of([*crowd, ("n1", "eats", "kelp"), ("n2", "grows", "kelp")])
    (strong, first), (weak, _) = paths_between(graph, "n1", "n2")
    assert in_words(first) == "n1 -[eats]-> kelp <-[grows]- n2" and strong > 1000 * weak
    hub, leaves = [graph.node("person")], [graph.node("n2999")]
    assert connect(graph, hub, leaves, Reach(first=5)).counts[0, 0].tolist() == [1, 0, 0, 0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_support_and_confidence_match_brute_force(seed):
    triples = [(a, r, b) for a, b, r in random_triples(seed, nodes=9, edges=20)]
    arcs = defaultdict(set)
    for a, r, b in triples:
        arcs[a, 2 * r].add(b)
        arcs[b, 2 * r + 1].add(a)
    mined = formulas.mine(formulas.arcs_of(np.array(triples), 9), range(4), formulas.Settings(paths=5000))
    assert {len(formula.body) for formula in mined} >= {2, 3, 4}
    for formula in mined:
        paths = [[start] for start in range(9) if arcs[start, formula.head]]
        for relation in formula.body:
            paths = [[*path, end] for path in paths for end in arcs[path[-1], relation] if end not in path]
        pairs = {(path[0], path[-1]) for path in paths}
        assert (formula.support, formula.pairs) == (sum(b in arcs[a, formula.head] for a, b in pairs), len(pairs))


def test_mining_is_the_same_on_any_number_of_cores(monkeypatch):
    arcs, results = formulas.arcs_of(np.array([(a, r, b) for a, b, r in random_triples(0, 30, 150)]), 30), []
    for threads in (1, 3):
        monkeypatch.setattr("kb.parallel.workers", lambda threads=threads: threads)
        results.append(formulas.mine(arcs, range(4), formulas.Settings(walks=300, starts=5)))
    assert results[0] == results[1] != []


def test_ranks_are_filtered_and_ties_take_the_middle():
    splits = {"train": np.array([[0, 0, 1]]), "test": np.array([[0, 0, 2]])}
    scores = {0: [0, 9, 5, 7, 1], 1: [3, 3, 3, 3, 3]}
    found = ranks(
        Dataset(list("abcde"), ["r"], splits), splits["test"], lambda q: np.float32([scores[r] for _, r in q])
    )
    assert found.tolist() == [2, 3]


@pytest.fixture(scope="module")
def families(tmp_path_factory):
    """People live in their town's country; for some, only the town is told."""
    folder = tmp_path_factory.mktemp("families")
    towns = [f"t{town}\tin\tc{town % 10}\n" for town in range(30)]
    homes = [f"p{person}\tlives\tt{person % 30}\n" for person in range(300)]
    nations = [f"p{person}\tcitizen\tc{person % 10}\n" for person in range(300)]
    (folder / "train.txt").write_text("".join(towns + homes + nations[40:]))
    (folder / "test.txt").write_text("".join(nations[:40]))
    return folder


@pytest.mark.parametrize("norm", [1, 2])
def test_transe_learns_a_composition(families, norm):
    settings = transe.Settings(32, 16, epochs=150, margin=4, norm=norm)
    assert evaluate_transe(read_dataset(families), "test", settings)[0].mrr > 0.6


@pytest.mark.parametrize("norm", [1, 2])
def test_transe_learns_it_on_a_gpu(families, norm, monkeypatch, some_gpu):
    monkeypatch.setattr(transe, "gpu_for", lambda _: some_gpu)
    monkeypatch.setattr(transe, "_epoch", None)
    monkeypatch.setattr(transe_batches, "gpu_bytes", lambda _: 1 << 30)
    monkeypatch.setattr(transe_batches, "FEWEST_BATCHES", 0)
    settings = transe.Settings(32, 16, epochs=80, margin=4, norm=norm)
    assert evaluate_transe(read_dataset(families), "test", settings, "cuda")[0].mrr > 0.6


def test_formulas_learn_a_composition(families):
    assert evaluate_formulas(read_dataset(families), "test")[0].hits_at_1 == 1


def test_the_commands(run, families):
    graph = ["--graph", families / "train.txt"]
    best = json.loads(run("kb", "paths", "P1", "c1", *graph, "--json", "--limit", 1).stdout)
    assert best["text"] == "p1 -[lives]-> t1 -[in]-> c1"
    table = run("kb", "formulas", *graph, "--relation", "citizen").stdout.splitlines()
    assert table[1].split("\t")[1] == "lives(x, a) & in(a, y) => citizen(x, y)"
    assert "MRR 1.000" in run("kb", "evaluate", families, "--method", "formulas").stdout
    for arguments, cause in [
        (["paths", "p1", "unicorn", *graph], "no entity 'unicorn'"),
        (["formulas", "--knowledge", families], "not a knowledge folder"),
        (["evaluate", families, "--split", "valid"], "no valid table"),
    ]:
        failed = run("kb", *arguments)
        assert failed.returncode == 2 and cause in failed.stderr and "Traceback" not in failed.stderr
