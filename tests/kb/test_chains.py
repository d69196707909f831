import itertools
import random

import numpy as np
import pytest

from kb.chains import KEPT, Wanted, find_chains
from kb.formula_table import load_formulas, load_table, save_table


def indifferent(graph):
    columns = np.arange(2 * len(graph.relations), dtype=np.int32)
    return Wanted(np.zeros((1, len(columns))), columns, graph.negated, np.empty(0, np.int32))


@pytest.mark.parametrize("seed", range(10))
def test_chains_have_every_formula_that_brute_force_finds(graph_of, seed):
    generator = random.Random(seed)
    pairs = [generator.sample(range(7), 2) for _ in range(14)]
    curated = [(f"n{a}", generator.choice(["likes", "owns", "NotIsA"]), f"n{b}") for a, b in pairs[:10]]
    graph = graph_of(curated, [(f"n{a}", "owns", f"n{b}", 1, "book", "Said.") for a, b in pairs[10:]])
    arcs = [(h, (r, False), t) for h, r, t in curated] + [(t, (r, True), h) for h, r, t in curated]
    start, goal = curated[0][0], curated[1][2]
    _, steps = find_chains(graph, graph.node(start), np.array([graph.node(goal)]), indifferent(graph), 3, 4000)
    for length in (1, 2, 3):
        expected = {
            tuple(arc[1] for arc in path)
            for path in itertools.product(arcs, repeat=length)
            if [start, *(arc[2] for arc in path)] == [*(arc[0] for arc in path), goal]
            and (length == 1 or all(arc[1][0] != "NotIsA" for arc in path))
        }
        walked = [graph.walked(path) for path in steps if (path >= 0).sum() == length]
        found = {tuple((edge.relation, backwards) for edge, backwards in path) for path in walked}
        assert found <= expected and len(found) == min(len(expected), KEPT)
        assert not any(edge.sentence for path in walked for edge, _ in path)


def test_a_hub_is_reached_though_its_links_exceed_the_room(graph_of):
    graph = graph_of([*((f"p{n}", "gender", "male") for n in range(500)), ("Ann", "spouse", "p499")])
    _, (steps,) = find_chains(graph, graph.node("Ann"), np.array([graph.node("male")]), indifferent(graph), 2, 20)
    assert [edge.tail for edge, _ in graph.walked(steps)] == ["p499", "male"]


def test_mined_formulas_read_back_whatever_their_relations_are_called(graph_of, tmp_path):
    names = ["=owns (legally)", "owned & run by"]
    graph = graph_of([edge for n in range(9) for edge in ((f"a{n}", names[0], f"b{n}"), (f"b{n}", names[1], f"a{n}"))])
    save_table(tmp_path, graph)
    formulas = load_formulas(tmp_path, graph)
    assert {(formula.head, formula.body) for formula in formulas} == {(0, (3,)), (2, (1,))}
    assert [round(f.confidence, 4) for f in formulas] == [row.confidence for row in load_table(tmp_path)]
