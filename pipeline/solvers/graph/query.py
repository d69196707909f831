"""A question as a query over the curated edges: its terms, and the chains from its entities to its options."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kb.chains import HUB_COST, Wanted, find_chains
from kb.graph import Graph
from kb.linking import link
from kb.walks import MAX_EDGES, are_joined
from pipeline.questions import Question
from pipeline.solvers.graph.alignment import FULL_GAIN, FURTHER_COST, readings
from pipeline.solvers.graph.hypothesis import MAX_OPTION_CHARACTERS
from pipeline.solvers.graph.relations import Relations
from pipeline.solvers.graph.terms import Role, Stem, Term, read_stem

# No few edges explain a longer stem, or one in which more common words are entities.
MOST_CHARACTERS, MOST_TERMS, MOST_COMMON_ENTITIES, MOST_GOALS_PER_OPTION = 400, 16, 4, 2
# Edges read at each step from a name, and from a common word.
ROOM, COMMON_WORD_ROOM = 4000, 300
# A term's fit with a relation rises by SLOPE for each unit of similarity above CHANCE, and falls by REGRET for each
# unit by which another relation is more similar.
CHANCE, SLOPE, REGRET = 0.4, 6.0, 6.0
WRONG_WAY = 4.0
BACKWARDS = 0.1  # breaks ties where the grammar gives no direction
OTHER_CONDITION = 3.0  # for a word that is said of another entity
OWNED_BONUS = 2.5  # "E's x" asks for a step, whatever x may mean
OTHER_SHIFT = -0.5  # keeps a word that names no relation from gaining
# From this similarity a word names a relation. It is then no condition, and "opposite" asks for Antonym.
NAMING = 0.65
# What an option gains by a chain from a name, from a condition in a graph of everyday words, and from any other entity.
NAME_GAIN, CONDITION_GAIN, WORD_GAIN = 9.0, 7.0, 4.0
PASSING_AN_ENTITY = 2.0  # the cost of reaching the option from one entity only by way of another
NO_FIT = -100.0
PARTIAL_OPTION = 2.0  # times the log of the share of the option that the goal is


@dataclass(frozen=True)
class Query:
    terms: list[Term]
    anchors: list[int]
    """The terms that are entities."""
    worths: np.ndarray  # by anchor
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
    # The options are all of the kind asked for, so that word alone must not pay for a detour.
    limits = np.array([FULL_GAIN if term.role == Role.ASKED else np.inf for term in terms])
    return np.minimum(np.logaddexp(0, 2 * (fits + shifts[:, None])) / 2, limits[:, None])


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
    entities = [term for term in stem.terms if term.node >= 0]
    return stem if entities and sum(not term.proper for term in entities) <= MOST_COMMON_ENTITIES else None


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
    conditions = _conditions(graph, [terms[at] for at in anchors if similar[at].max() < NAMING], goal_nodes)
    worths = np.array([_worth(graph, terms[at], conditions) for at in anchors])
    fits, senses = _fits(relations, stem, anchors, conditions, similar)
    gains = gains_of(fits, terms)
    denies = graph.negated.copy()
    denies[relations.numbers[relations.contrasts & (similar.max(0) >= NAMING)]] = False

    favoured = _common_neighbours(graph, [term.node for term in conditions if term.proper])
    hops, found = np.full((len(anchors), len(terms)), -1), []
    for anchor, at in enumerate(anchors):
        order = stem.hops(terms[at])
        hops[anchor, : len(order)] = order
        wanted = Wanted(gains[anchor], relations.columns, denies, favoured)
        found.append(find_chains(graph, terms[at].node, goal_nodes, wanted, *_reach(terms[at], terms, conditions)))
    chain_anchors = np.repeat(np.arange(len(anchors)), [len(chains.goals) for chains in found])
    if not len(chain_anchors):
        return None
    chain_goals, steps = (np.concatenate(column) for column in zip(*found, strict=True))
    costs = _node_costs(graph, steps, conditions) - PARTIAL_OPTION * np.log(goal_shares)[chain_goals]
    directed = graph.relations_of(steps)
    asked = gains.max((0, 1)) >= FULL_GAIN
    chains, read, implied_costs = readings(relations.columns[directed], relations.implications, asked)
    by_chain = (chain_anchors[chains], chain_goals[chains], steps[chains], read, costs[chains] + implied_costs)
    denied = denies[directed[chains, 0] >> 1]
    return Query(terms, anchors, worths, fits, senses, hops, goal_options, goal_shares, *by_chain, denied, options)


def _conditions(graph: Graph, entities: list[Term], goals: np.ndarray) -> list[Term]:
    """The entities that the answer must be joined to."""
    conditions = []
    for term in entities:
        if term.role in (Role.NAME, Role.OTHER):
            conditions.append(term)
        elif not graph.is_lexical and any(are_joined(graph, term.node, goal) for goal in goals.tolist()):
            # In "E's goalkeeper" the noun looks like a relation, but the graph has it as what an option is.
            term.role = Role.NAME if term.role == Role.OWNED else term.role
            conditions.append(term)
    return conditions


def _worth(graph: Graph, entity: Term, conditions: list[Term]) -> float:
    if entity in conditions:
        return NAME_GAIN if entity.proper or not graph.is_lexical else CONDITION_GAIN
    return WORD_GAIN


def _reach(entity: Term, terms: list[Term], conditions: list[Term]) -> tuple[int, int]:
    """How many edges long the chains from an entity may be, and how many edges each step may read."""
    if conditions and entity not in conditions:
        return 1, COMMON_WORD_ROOM
    if len(conditions) > 1:
        depth = max(2, 1 + sum(term.role == Role.OWNED for term in terms))
    else:
        depth = max(2, min(len(terms), 3), sum(term.role in (Role.OWNED, Role.VERB) for term in terms))
    return min(depth, MAX_EDGES), ROOM if entity.proper or len(conditions) == 1 else COMMON_WORD_ROOM


def _node_costs(graph: Graph, steps: np.ndarray, conditions: list[Term]) -> np.ndarray:
    """What each chain pays for the nodes that it passes."""
    origins = graph.origins_of(steps)
    starts, passed = origins[:, :1], origins[:, 1:]
    degrees = np.where(passed < 0, 1, graph.links.starts[passed + 1] - graph.links.starts[passed])
    costs = HUB_COST * np.log(degrees)
    if len(conditions) > 1:
        is_condition = (passed[..., None] == [term.node for term in conditions]).any(2) & (passed != starts)
        costs += FURTHER_COST * (passed >= 0) + PASSING_AN_ENTITY * is_condition
    return costs.sum(1)


def _fits(
    relations: Relations, stem: Stem, anchors: list[int], conditions: list[Term], similar: np.ndarray
) -> tuple[np.ndarray, list[list[str]]]:
    undirected = SLOPE * (similar - CHANCE) - REGRET * (similar.max(1, keepdims=True) - similar)
    fits = np.tile(np.repeat(undirected, 2, axis=1), (len(anchors), 1, 1))
    senses = [[""] * len(stem.terms) for _ in anchors]
    for position, term in enumerate(stem.terms):
        is_local = len(conditions) > 1 and term.role in (Role.VERB, Role.OTHER)
        subject = stem.spoken_of(term, conditions) if is_local else None
        for anchor, at in enumerate(anchors):
            if position == at or term.role == Role.NAME:
                fits[anchor, position] = NO_FIT
                continue
            forms, start_leads = stem.direction(term, stem.terms[at])
            fits[anchor, position] -= relations.against(forms, start_leads) * WRONG_WAY
            fits[anchor, position] -= (relations.start_leads != start_leads) * BACKWARDS
            if subject not in (None, stem.terms[at]):
                fits[anchor, position] -= OTHER_CONDITION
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
