"""Reads sentences with the grammar. Of several readings, it takes the one that uses the theory's own vocabulary."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pipeline.prover.english.links import class_name, entity_key
from pipeline.prover.english.meaning import Interpretation, sentence_reading, statement_readings
from pipeline.prover.english.parser import parse
from pipeline.prover.english.syntax import Unreadable
from pipeline.prover.english.vocabulary import MODALS
from pipeline.prover.english.wording import worded, worded_clause
from pipeline.prover.english.words import base_form, word
from pipeline.prover.logic import SLOT, Certainty, constants

# What it costs a reading if none of its own words is used elsewhere.
UNFAMILIAR = 3.0
# A reading this near to the best makes the sentence ambiguous; one this near is kept in mind as possible.
TIE, RIVAL = 0.25, 1.5
_HEDGE = re.compile(
    r"\b(?:usually|often|probably|generally|typically|normally|mostly|almost always),? |^most |(?<=\bif) and only if\b",
    re.IGNORECASE,
)


class Candidate(NamedTuple):
    cost: float
    reading: Interpretation
    symbols: frozenset[str]
    # Its compound nouns whose last word can be a verb, each with that verb's symbol.
    buried: tuple[tuple[str, str], ...]


def read(sentences: Sequence[str], statements: Sequence[str]) -> list[Interpretation | str]:
    """For each sentence and then each statement, its reading or the reason why it has none."""
    found = [_candidates(text, False) for text in sentences] + [_candidates(text, True) for text in statements]
    if all(isinstance(candidates, str) or _is_clear(candidates) for candidates in found):
        return [candidates if isinstance(candidates, str) else candidates[0].reading for candidates in found]
    # What every reading of a sentence has is surely in the vocabulary; what its cheapest has, probably.
    sure: set[str] = set()
    probable: Counter[str] = Counter()
    for candidates in {id(candidates): candidates for candidates in found}.values():
        if not isinstance(candidates, str):
            sure |= frozenset.intersection(*(candidate.symbols for candidate in candidates))
            probable.update(candidates[0].symbols)
    return [candidates if isinstance(candidates, str) else _choose(candidates, sure, probable) for candidates in found]


def is_readable(sentence: str) -> bool:
    return not isinstance(_candidates(sentence, False), str)


def _is_clear(candidates: Sequence[Candidate]) -> bool:
    return len(candidates) == 1 and not candidates[0].buried


def _choose(candidates: Sequence[Candidate], sure: set[str], probable: Counter[str]) -> Interpretation:
    if _is_clear(candidates):
        return candidates[0].reading
    common = frozenset.intersection(*(candidate.symbols for candidate in candidates))

    def strangeness(symbol: str) -> float:
        return 0 if symbol in sure else 0.5 if probable[symbol] > (symbol in candidates[0].symbols) else 1

    def swallowed(candidate: Candidate) -> list[str]:
        """Nouns found nowhere else that end in one of the theory's verbs, which is the mark of a misreading."""
        verbs = (noun for noun, verb in candidate.buried if verb in sure)
        return [noun for noun in verbs if probable[noun] <= (noun in candidates[0].symbols)]

    def score(candidate: Candidate) -> float:
        own = candidate.symbols - common
        strange = sum(map(strangeness, own)) / len(own) if own else 0.75
        return candidate.cost + UNFAMILIAR * (strange + bool(swallowed(candidate)))

    (least, winner), *others = sorted(((score(c), c) for c in candidates), key=lambda pair: pair[0])
    best = winner.reading
    rivals = [(cost, candidate.reading) for cost, candidate in others if cost - least < RIVAL]
    tied = [gist for cost, reading in rivals if cost - least < TIE and (gist := _gist(reading)) != _gist(best)]
    possible = [
        clause._replace(certainty=Certainty.POSSIBLE)
        for _, reading in rivals
        for clause in reading.clauses
        if clause.sentence >= 0 and clause not in best.clauses
    ]
    doubts = [f'it can also be read as "{gist}"' for gist in tied[:1]]
    doubts += [
        f'"{class_name(noun) or noun}" was read as a noun, and may hold a verb' for noun in swallowed(winner)[:1]
    ]
    return best._replace(clauses=(*best.clauses, *possible), doubts=(*best.doubts, *doubts))


def _gist(reading: Interpretation) -> str:
    stated = [
        c for c in reading.clauses if c.sentence >= 0 and c.certainty == Certainty.CERTAIN and not c.is_elaboration
    ]
    return "; ".join(map(worded_clause, stated)) or (worded(reading.goal) if reading.goal else "")


@lru_cache(maxsize=1 << 16)
def _candidates(text: str, is_statement: bool) -> tuple[Candidate, ...] | str:
    try:
        trees = parse(text, is_statement)
    except Unreadable as reason:
        return str(reason) if is_statement else _without_hedges(text) or str(reason)
    readings: list[tuple[float, Interpretation]] = []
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
        if (key := (frozenset(reading.clauses), reading.goal)) not in distinct:
            symbols = frozenset(_symbols(reading))
            distinct[key] = Candidate(cost, reading, symbols, tuple(filter(None, map(_buried_verb, sorted(symbols)))))
    return tuple(distinct.values())


def _without_hedges(text: str) -> tuple[Candidate, ...]:
    """Reads "birds usually fly" as if they always did, which is a guess."""
    hedge = _HEDGE.search(text)
    if not hedge or isinstance(candidates := _candidates(_HEDGE.sub("", text), False), str):
        return ()
    doubt = f'the logic has no "{hedge[0].strip(" ,")}", so it was read without'
    return tuple(c._replace(reading=c.reading._replace(doubts=(doubt,), is_hedged=True)) for c in candidates)


def _symbols(reading: Interpretation) -> Iterator[str]:
    """Its constants and predicates, and the roles that it gives to their words."""
    literals = [x for clause in reading.clauses if clause.certainty == Certainty.CERTAIN for x in clause.literals]
    literals += [reading.goal, *reading.assumptions] if reading.goal else []
    unnamed = {reading.member, *(stand_in.term for stand_in in reading.stand_ins)}
    yield from (entity_key(term) for term in constants(literals) if term not in unnamed)
    for predicate in {literal.predicate for literal in literals}.difference(reading.folded):
        yield from _roles(predicate)


@lru_cache(maxsize=1 << 16)
def _buried_verb(symbol: str) -> tuple[str, str] | None:
    words = (class_name(symbol) or ("" if SLOT in symbol.split() or ":" in symbol else symbol)).split()
    if len(words) > 1 and (verb := word(words[-1]).third or word(words[-1]).base) and word(words[-1]).is_verb:
        return symbol, f"verb: {verb}"
    return None


@lru_cache(maxsize=1 << 16)
def _roles(predicate: str) -> list[str]:
    if name := class_name(predicate):
        *modifiers, noun = name.split()
        return [predicate, f"noun: {noun}", *(f"{SLOT} is {modifier}" for modifier in modifiers)]
    _, verb, following, *_ = [*predicate.split(), ""]
    if verb in ("is", "was"):
        return [predicate]
    return [predicate, f"verb: {following if verb in MODALS or verb == 'did' else base_form(verb)}"]
