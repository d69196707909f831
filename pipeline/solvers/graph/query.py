"""A question as a query over the curated edges: its terms, and the chains from its entities to its options."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kb.chains import HUB_COST, Wanted, find_chains
from kb.graph import Graph
from kb.linking import link
from kb.walks import MAX_EDGES
from pipeline.questions import Question
from pipeline.solvers.graph.alignment import FULL_GAIN, readings
from pipeline.solvers.graph.hypothesis import MAX_OPTION_CHARACTERS
from pipeline.solvers.graph.relations import Relations
from pipeline.solvers.graph.terms import Role, Stem, Term, read_stem

# No few edges explain a longer stem, or one with more entities.
MOST_CHARACTERS, MOST_TERMS, MOST_ANCHORS, MOST_GOALS_PER_OPTION = 400, 12, 8, 2
# Edges read at each step from a name, and from a common word.
ROOM, COMMON_WORD_ROOM = 4000, 300
# A term's fit with a relation rises by SLOPE for each unit of similarity above CHANCE, and falls by REGRET for each
# unit by which another relation is more similar.
CHANCE, SLOPE, REGRET = 0.4, 6.0, 6.0
WRONG_WAY = 4.0
BACKWARDS = 0.1  # breaks ties where the grammar gives no direction
OWNED_BONUS = 2.5  # "E's x" asks for a step, whatever x may mean
OTHER_SHIFT = -0.5  # keeps a word that names no relation from gaining
NAMED_CONTRAST = 0.65  # the similarity from which "opposite" asks for Antonym, which otherwise denies
PASSING_AN_ENTITY = 2.0  # the cost of reaching the option from one entity only by way of another
PARTIAL_OPTION = 2.0  # times the log of the share of the option that the goal is


@dataclass(frozen=True)
class Query:
    terms: list[Term]
    anchors: list[int]
    """The terms that are entities."""
    fits: np.ndarray  # by anchor, term and column, before anything learned
    senses: list[list[str]]  # by anchor and term: the word and its direction, which is what training learns about
    hops: np.ndarray  # by anchor
    goal_options: np.ndarray
    goal_shares: np.ndarray
    # The rest is by chain. A chain is listed once for each reading.
    chain_anchors: np.ndarray
    chain_goals: np.ndarray
    steps: np.ndarray
    readings: np.ndarray
    costs: np.ndarray
    denied: np.ndarray
    options: int


def gains_of(fits: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
    """A match never counts against, since a term may stay unmatched."""
    shifts = np.array([OWNED_BONUS if term.role == Role.OWNED else OTHER_SHIFT for term in terms])
    return np.logaddexp(0, 2 * (fits + shifts[:, None])) / 2


def make_queries(relations: Relations, questions: Sequence[Question]) -> list[Query | None]:
    """None where no chain of curated edges could explain the question."""
    stems = [_stem(relations, question) for question in questions]
    goals = [_goals(relations.graph, q) if stem else [] for q, stem in zip(questions, stems, strict=True)]
    usable = [stem if own else None for stem, own in zip(stems, goals, strict=True)]
    relations.prepare(term.text for stem in usable if stem for term in stem.terms if term.role != Role.NAME)
    return [
        _query(relations, stem, own, len(question.options)) if stem else None
        for stem, own, question in zip(usable, goals, questions, strict=True)
    ]


def _stem(relations: Relations, question: Question) -> Stem | None:
    graph = relations.graph
    if not relations.names or len(question.stem) > MOST_CHARACTERS or not graph.tokenizer.can_read(question.stem):
        return None
    stem = read_stem(graph, question.stem, relations.words)
    if len(stem.terms) > MOST_TERMS:
        return None
    return stem if 0 < sum(term.node >= 0 for term in stem.terms) <= MOST_ANCHORS else None


def _goals(graph: Graph, question: Question) -> list[tuple[int, int, float]]:
    """Each option's longest entities: the option, the node, and its share of the option's words."""
    goals = []
    for option, text in enumerate(question.options):
        linked = link(graph, text[:MAX_OPTION_CHARACTERS])
        content = [word not in graph.tokenizer.function_words for word in linked.words]
        shares = {
            mention.node: max(sum(content[mention.start : mention.end]), 1) / max(sum(content), 1)
            for mention in linked.mentions
            if not mention.nested
        }
        longest = sorted(shares.items(), key=lambda pair: -pair[1])[:MOST_GOALS_PER_OPTION]
        goals += [(option, node, share) for node, share in longest if share > 1 / (MOST_GOALS_PER_OPTION + 1)]
    return goals


def _query(relations: Relations, stem: Stem, goals: list[tuple[int, int, float]], options: int) -> Query | None:
    graph, terms = relations.graph, stem.terms
    anchors = [at for at, term in enumerate(terms) if term.node >= 0]
    goal_options, goal_nodes, goal_shares = (np.array(column) for column in zip(*goals, strict=True))
    nowhere = np.full(len(relations.names), -1.0)
    similar = np.array([nowhere if t.role == Role.NAME else relations.similarities(t.text) for t in terms])
    fits, senses = _fits(relations, stem, anchors, similar)
    gains = gains_of(fits, terms)
    denies = graph.negated.copy()
    denies[relations.numbers[relations.contrasts & (similar.max(0) >= NAMED_CONTRAST)]] = False

    names = [terms[at].node for at in anchors if terms[at].role == Role.NAME]
    favoured = _common_neighbours(graph, names)
    hops, found = np.full((len(anchors), len(terms)), -1), []
    for anchor, at in enumerate(anchors):
        order = stem.hops(terms[at])
        hops[anchor, : len(order)] = order
        if terms[at].role == Role.NAME or len(anchors) == 1 or (not names and terms[at].end - terms[at].start > 1):
            depth, room = min(MAX_EDGES, max(len(order), min(len(terms) - len(names) + 1, 3), 2)), ROOM
        else:
            depth, room = 1 if names else min(MAX_EDGES, max(2, sum(t.role == Role.OWNED for t in terms))), ROOM
            room = COMMON_WORD_ROOM
        wanted = Wanted(gains[anchor], relations.columns, denies, favoured)
        found.append(find_chains(graph, terms[at].node, goal_nodes, wanted, depth, room))
    chain_anchors = np.repeat(np.arange(len(anchors)), [len(chains.goals) for chains in found])
    if not len(chain_anchors):
        return None
    chain_goals, steps = (np.concatenate(column) for column in zip(*found, strict=True))
    origins = graph.origins_of(steps)
    starts, passed = origins[:, :1], origins[:, 1:]
    degrees = np.where(passed < 0, 1, graph.links.starts[passed + 1] - graph.links.starts[passed])
    costs = HUB_COST * np.log(degrees).sum(1) - PARTIAL_OPTION * np.log(goal_shares)[chain_goals]
    costs += PASSING_AN_ENTITY * ((passed[..., None] == names).any(2) & (passed != starts)).any(1)
    directed = graph.relations_of(steps)
    asked = gains.max((0, 1)) >= FULL_GAIN
    chains, read, implied_costs = readings(relations.columns[directed], relations.implications, asked)
    by_chain = (chain_anchors[chains], chain_goals[chains], steps[chains], read, costs[chains] + implied_costs)
    denied = denies[directed[chains, 0] >> 1]
    return Query(terms, anchors, fits, senses, hops, goal_options, goal_shares, *by_chain, denied, options)


def _fits(
    relations: Relations, stem: Stem, anchors: list[int], similar: np.ndarray
) -> tuple[np.ndarray, list[list[str]]]:
    undirected = SLOPE * (similar - CHANCE) - REGRET * (similar.max(1, keepdims=True) - similar)
    fits = np.tile(np.repeat(undirected, 2, axis=1), (len(anchors), 1, 1))
    fits[..., 1::2] -= BACKWARDS
    senses = [[""] * len(stem.terms) for _ in anchors]
    for anchor, at in enumerate(anchors):
        for position, term in enumerate(stem.terms):
            if position == at or term.role == Role.NAME:
                fits[anchor, position] = -100
                continue
            forms, start_leads = stem.direction(term, stem.terms[at])
            for form in forms:
                fits[anchor, position] -= WRONG_WAY * (
                    (relations.forms == form) & (relations.start_leads != start_leads)
                )
            key = relations.graph.tokenizer.phrase_key(term.text)
            senses[anchor][position] = f"{key} >" if start_leads else f"{key} <"
    return fits, senses


def _common_neighbours(graph: Graph, nodes: list[int]) -> np.ndarray:
    """Where chains from several entities can join."""
    if len(nodes) < 2:
        return np.empty(0, np.int32)
    starts = graph.links.starts
    around = [graph.links.neighbours[starts[node] : starts[node + 1]][:ROOM] for node in set(nodes)]
    neighbours, counts = np.unique(np.concatenate(around), return_counts=True)
    return neighbours[counts > 1]
