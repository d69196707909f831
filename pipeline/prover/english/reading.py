"""Reads sentences with the grammar. Of several readings, it takes the one that uses the theory's own vocabulary."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pipeline.prover.english.links import entity_key
from pipeline.prover.english.meaning import Reading, sentence_reading, statement_readings
from pipeline.prover.english.parser import parse
from pipeline.prover.english.syntax import Unreadable
from pipeline.prover.english.wording import worded, worded_clause
from pipeline.prover.logic import Certainty, constants

# What it costs a reading if none of its own words is used elsewhere; and how near two readings must be to tie.
UNFAMILIAR, TIE = 2.5, 0.25
_HEDGE = re.compile(r"\b(?:usually|often|probably|generally|typically|normally|mostly|almost always),? |^most |(?<=\bif) and only if\b", re.IGNORECASE)


class Candidate(NamedTuple):
    cost: float
    reading: Reading
    symbols: frozenset[str]


def read(sentences: Sequence[str], statements: Sequence[str]) -> list[Reading | str]:
    """For each sentence and then each statement, its reading or the reason why it has none."""
    found = [_candidates(text, False) for text in sentences] + [_candidates(text, True) for text in statements]
    if all(isinstance(candidates, str) or len(candidates) == 1 for candidates in found):
        return [candidates if isinstance(candidates, str) else candidates[0].reading for candidates in found]
    # What every reading of a sentence has is certain to be in the theory's vocabulary.
    familiar: set[str] = set()
    for candidates in found:
        if not isinstance(candidates, str):
            familiar |= frozenset.intersection(*(candidate.symbols for candidate in candidates))
    return [candidates if isinstance(candidates, str) else _choose(candidates, familiar) for candidates in found]


def _choose(candidates: Sequence[Candidate], familiar: set[str]) -> Reading:
    if len(candidates) == 1:
        return candidates[0].reading
    common = frozenset.intersection(*(candidate.symbols for candidate in candidates))

    def score(candidate: Candidate) -> float:
        own = candidate.symbols - common
        return candidate.cost + UNFAMILIAR * (len(own - familiar) / len(own) if own else 0.5)

    best, second, *_ = sorted(candidates, key=score)
    if score(second) - score(best) >= TIE:
        return best.reading
    return best.reading._replace(doubts=(*best.reading.doubts, f'it can also be read as "{_gist(second.reading)}"'))


def _gist(reading: Reading) -> str:
    stated = [worded_clause(clause) for clause in reading.clauses if clause.sentence >= 0]
    return "; ".join(stated) or (worded(reading.goal) if reading.goal else "")


@lru_cache(maxsize=1 << 16)
def _candidates(text: str, is_statement: bool) -> tuple[Candidate, ...] | str:
    try:
        trees = parse(text, is_statement)
    except Unreadable as reason:
        return str(reason) if is_statement else _without_hedges(text) or str(reason)
    readings: list[tuple[float, Reading]] = []
    for cost, tree in trees:
        try:
            if is_statement:
                readings += [(cost + more, reading) for more, reading in statement_readings(tree)]
            else:
                readings.append((cost, sentence_reading(tree)))
        except Unreadable as reason:
            # If the natural reading is outside the logic, a strained one that is inside must not take its place.
            if not readings:
                return str(reason)
    distinct: dict[tuple, Candidate] = {}
    for cost, reading in sorted(readings, key=lambda pair: pair[0]):
        distinct.setdefault((frozenset(reading.clauses), reading.goal), Candidate(cost, reading, _symbols(reading)))
    return tuple(distinct.values())


def _without_hedges(text: str) -> tuple[Candidate, ...]:
    """"Birds usually fly" as if they always did, which is a guess."""
    hedge = _HEDGE.search(text)
    if not hedge or isinstance(candidates := _candidates(_HEDGE.sub("", text), False), str):
        return ()
    doubt = f'the logic has no "{hedge[0].strip(" ,")}", so it was read without'
    return tuple(c._replace(reading=c.reading._replace(doubts=(doubt,), is_hedged=True)) for c in candidates)


def _symbols(reading: Reading) -> frozenset[str]:
    literals = [x for clause in reading.clauses if clause.certainty == Certainty.CERTAIN for x in clause.literals]
    literals += [reading.goal, *reading.assumptions] if reading.goal else []
    unnamed = {reading.member, *(stand_in.term for stand_in in reading.stand_ins)}
    entities = [entity_key(term) for term in constants(literals) if term not in unnamed]
    return frozenset([*entities, *(x.predicate for x in literals if x.predicate not in reading.folded)])
