"""What the wording of a theory implies, or may imply, between its sentences.

"A small dog" is a dog. Whether "can fly" follows from "flies", or "the eagle" is "the bald eagle", the text does not
settle. Such links become clauses that are less than certain, and an answer that turns on one is not verified.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.words import article, is_quality, word
from pipeline.prover.logic import DEFINED, IMPLIED, SLOT, Certainty, Clause, Literal

CERTAIN, LIKELY, POSSIBLE = Certainty
MAX_CONTENT_WORDS = 6
_CLASS = re.compile(rf"{SLOT} is an? ([^{SLOT}]+)")
_PLACED_CLASS = re.compile(rf"({SLOT} is an? [^{SLOT}]+) (in|on|at|from|near|inside|under|with) {SLOT}")
_IN = f"{SLOT} is in {SLOT}"
_COPULA = rf"{SLOT} (is|was|becomes|remains|\w+ be)"
_THRESHOLD = re.compile(r"\b(over|under|above|below|than|least|most|exceeds|before|after|within|up to|or)\b")
_NUMBER = re.compile(r"(?:^| )[$€£]?\d")
_ANY_QUANTITY = f"{SLOT} has the quantity that another sentence gives"
_FUNCTION_WORDS = v.MODALS | {SLOT, "is", "was", "did", "be", "a", "an", "the"}


def class_of(noun_phrase: str) -> str:
    return f"{SLOT} is {article(noun_phrase)} {noun_phrase}"


@lru_cache(maxsize=1 << 16)
def class_name(predicate: str) -> str:
    """Gives "big dog" for "is a big dog"; empty for a predicate that is no class."""
    return match[1] if (match := _CLASS.fullmatch(predicate)) else ""


def general(predicate: str, negated: bool = False) -> Literal:
    return Literal(predicate, tuple(f"?{n}" for n in range(predicate.split().count(SLOT))), negated)


def compound_classes(predicates: set[str]) -> tuple[dict[str, list[str]], list[Clause]]:
    """The classes that are just an attribute and a wider class, with those parts; and the links of all compounds."""
    placed = {match[1] for predicate in predicates if (match := _PLACED_CLASS.fullmatch(predicate))}
    pending = sorted(predicate for predicate in predicates | placed if " " in class_name(predicate))
    modifier_uses = Counter(class_name(predicate).split()[0] for predicate in pending)
    parts: dict[str, list[str]] = {}
    links: list[Clause] = []
    seen = set(pending)
    for compound in pending:
        modifier, rest = class_name(compound).split(" ", 1)
        is_adverb = word(modifier).is_adverb and not word(modifier).is_adjective
        if " " in rest and (is_adverb or f"{SLOT} is {modifier} {rest.split()[0]}" in predicates):
            adjective, rest = rest.split(" ", 1)
            modifier = f"{modifier} {adjective}"
        whole, attribute, wider = general(compound), general(f"{SLOT} is {modifier}"), general(class_of(rest))
        last = word(modifier.split()[-1])
        if modifier in v.PRIVATIVES and attribute.predicate not in predicates:
            continue
        if attribute.predicate in predicates:
            parts[compound] = [attribute.predicate, wider.predicate]
            links += [Clause(whole, (attribute, wider), DEFINED), Clause(attribute, (whole,)), Clause(wider, (whole,))]
        elif last.is_adjective or (last.past and last.is_verb and not last.is_noun) or not last.is_known:
            # A red car is a car, but an expired licence may not count as a licence.
            links.append(Clause(wider, (whole,), IMPLIED, CERTAIN if is_quality(last.low) else LIKELY))
            if modifier_uses[modifier] > 1:
                # A wild cat is a wild animal, but a senior engineer who manages is no senior manager.
                links += [Clause(attribute, (whole,)), Clause(whole, (attribute, wider), IMPLIED, LIKELY)]
        else:
            links.append(Clause(wider, (whole,), IMPLIED, POSSIBLE))
        if " " in rest and wider.predicate not in seen:
            seen.add(wider.predicate)
            pending.append(wider.predicate)
    return parts, links


def similar_predicates(predicates: set[str], told_apart: Iterable[Clause]) -> Iterator[Clause]:
    """From each predicate to those that have the same content words, or only some of them."""
    by_content = defaultdict(list)
    for predicate in sorted(predicates):
        by_content[frozenset(_content(predicate))].append(predicate)
    pairs = [
        (rich, plain)
        for content, group in by_content.items()
        if len(group) > 1 or 1 < len(content) <= MAX_CONTENT_WORDS
        for size in range(1, len(content) + 1)
        for subset in combinations(sorted(content), size)
        for plain in by_content.get(frozenset(subset), ())
        for rich in group
        if rich != plain
    ]
    if pairs:
        # An author who uses two predicates in one rule means two things by them.
        distinct = {
            (a.predicate, b.predicate) for clause in told_apart for a in clause.literals for b in clause.literals
        }
        yield from (link for pair in pairs if pair not in distinct and (link := _similarity(*pair)))
    for predicate in sorted(predicates):
        yield from _built_in(predicate, predicates)


def _similarity(rich: str, plain: str) -> Clause | None:
    source, target = general(rich), general(plain)
    is_noun = [bool(re.match(f"{_COPULA} (an?|the) ", predicate)) for predicate in (rich, plain)]
    is_copular = [bool(re.match(f"{_COPULA} ", predicate)) for predicate in (rich, plain)]
    if len(target.terms) > len(source.terms) or (any(is_noun) and not all(is_copular)) or "not" in rich.split():
        return None
    if class_name(rich) and class_name(plain) and class_name(rich).endswith(" " + class_name(plain)):
        return None
    if (
        is_copular == [False, True]
        and len(source.terms) == 2
        and len(target.terms) == 1
        and word(plain.split()[-1]).past
    ):
        target = target._replace(terms=source.terms[1:])  # what someone locks is locked
    extra = set(_content(rich)) - set(_content(plain))
    # What gets wet is wet, and "it must be a bird" is a conclusion rather than a duty.
    outcome = re.sub(rf"^{SLOT} (becomes|gets|turns|remains|stays|must be(?! \w+ed\b))", f"{SLOT} is", rich)
    is_likely = outcome == plain or (
        _mood(rich) == _mood(plain)
        and (extra <= v.DEGREES or (all(is_noun) and extra <= v.PREPOSITIONS))
        and (len(source.terms) == len(target.terms) or all(is_noun))
    )
    return Clause(target, (source,), IMPLIED, LIKELY if is_likely else POSSIBLE)


def _built_in(predicate: str, predicates: set[str]) -> Iterator[Clause]:
    if match := _PLACED_CLASS.fullmatch(predicate):
        # A city in France is a city, and is in France. But a doctor in training is not yet a doctor.
        whole, noun = general(predicate), general(match[1])
        place = general(f"{SLOT} has {SLOT}" if match[2] == "with" else f"{SLOT} is {match[2]} {SLOT}")
        yield Clause(noun, (whole,), IMPLIED, LIKELY if match[2] in ("in", "on", "under") else CERTAIN)
        yield Clause(place, (whole,))
        yield Clause(whole, (noun, place), IMPLIED, LIKELY)
    is_binary = len(general(predicate).terms) == 2
    if is_binary and not v.MUTUAL.isdisjoint(predicate.split()):
        yield Clause(general(predicate), (Literal(predicate, ("?1", "?0")),), IMPLIED, POSSIBLE)
    if predicate == f"{SLOT} lives in {SLOT}" and _IN in predicates:
        steps = Literal(predicate, ("?0", "?between")), Literal(_IN, ("?between", "?1"))
        yield Clause(general(predicate), steps, IMPLIED, POSSIBLE)
    if is_binary and (" than " in predicate or predicate == _IN):
        steps = Literal(predicate, ("?0", "?between")), Literal(predicate, ("?between", "?1"))
        yield Clause(general(predicate), steps, IMPLIED, POSSIBLE)
    if " not " in predicate and (duty := predicate.replace(" not ", " ")) in predicates:
        # "Must not" forbids; but some write it for any denial of "must".
        yield Clause(general(duty, negated=True), (general(predicate),))
        yield Clause(general(predicate), (general(duty, negated=True),), IMPLIED, LIKELY)
    if " non-" in predicate and (opposite := predicate.replace(" non-", " ")) in predicates:
        yield Clause(general(predicate), (general(opposite, negated=True),), IMPLIED, POSSIBLE)


@lru_cache(maxsize=1 << 16)
def _content(predicate: str) -> tuple[str, ...]:
    parts = [
        word(part)
        for token in predicate.split()
        if token not in _FUNCTION_WORDS
        for part in re.split("(?<!non)-", token)
        if part
    ]
    stems = [part.third or part.past or part.progressive or part.low for part in parts]
    return tuple({"has": "have", "does": "do"}.get(stem, stem).rstrip("e") for stem in stems)


def _mood(predicate: str) -> tuple[str, bool]:
    """Two forms of a verb likely mean the same if their modals agree, and both or neither is a resulting state."""
    _, verb, following, *_ = [*predicate.split(), ""]
    return verb if verb in v.MODALS or verb == "was" else "", verb == "is" and bool(following and word(following).past)


def quantities(asserted: Iterable[Literal], tested: Iterable[Literal]) -> Iterator[Clause]:
    """The logic has no arithmetic, so "is over 18" may follow from any other number that is said of the same thing."""

    def numeric(literals: Iterable[Literal]) -> dict[Literal, str]:
        texts = {Literal(p, ("?", *terms[1:])): " ".join((p, *terms[1:])) for p, terms, _ in literals}
        return {literal: text for literal, text in texts.items() if _NUMBER.search(text)}

    if thresholds := [literal for literal, text in numeric(tested).items() if _THRESHOLD.search(text)]:
        quantity = Literal(_ANY_QUANTITY, ("?",))
        yield from (Clause(quantity, (literal,)) for literal in numeric(asserted))
        yield from (Clause(threshold, (quantity,), IMPLIED, POSSIBLE) for threshold in thresholds)


def similar_entities(entities: Sequence[str], literals: Iterable[Literal], predicates: set[str]) -> Iterator[Clause]:
    """Between "the eagle" and "the bald eagle", and between "metal" and whatever is metal."""
    by_key = {entity_key(entity): entity for entity in entities}
    twins = [
        (entity, by_key[short])
        for key, entity in by_key.items()
        for short in _shortenings(key, entity)
        if short in by_key
    ]
    guards = [
        (entity, guard)
        for key, entity in by_key.items()
        for guard in _guards(key, entity)
        if guard.predicate in predicates
    ]
    if not twins and not guards:
        return
    places = defaultdict(set)
    for literal in literals:
        for position, term in enumerate(literal.terms):
            places[term].add((literal.predicate, position, len(literal.terms)))

    def at(place: tuple[str, int, int], term: str) -> Literal:
        return Literal(place[0], tuple(term if n == place[1] else f"?{n}" for n in range(place[2])))

    for pair in twins:
        for place in sorted(places[pair[0]] | places[pair[1]]):
            yield from (Clause(at(place, a), (at(place, b),), IMPLIED, POSSIBLE) for a, b in (pair, pair[::-1]))
    for entity, guard in guards:
        is_mere_member = entity.startswith("the ") and " is the " not in guard.predicate
        for place in sorted(places[entity]):
            # "The whale is a mammal" can be about all whales.
            if not is_mere_member or place[1] == 0:
                downwards = LIKELY if place[1] == 0 and not is_mere_member else POSSIBLE
                yield Clause(at(place, "?one"), (at(place, entity), guard), IMPLIED, downwards)
                if not is_mere_member:
                    yield Clause(
                        at(place, entity), (at(place, "?one"), guard), IMPLIED, LIKELY if place[1] else POSSIBLE
                    )


def entity_key(term: str) -> str:
    """Two constants are the same if they differ only in case or in "the"."""
    return term.lower().removeprefix("the ")


@lru_cache(maxsize=1 << 16)
def _shortenings(key: str, entity: str) -> list[str]:
    words = key.split()
    if _NUMBER.search(key) or len(words[-1]) == 1:
        return []
    cut = next((n for n, part in enumerate(words) if n and part in v.PREPOSITIONS), 0)
    if cut:
        return [" ".join(words[:cut])]
    shorter = [" ".join(words[n:]) for n in range(1, len(words))]
    if "'s " in key or entity.istitle():
        shorter += [f"{words[0]} {rest}" for rest in shorter[1:]] + [words[0]] * (len(words) > 1)
    return shorter + [" ".join([*words[:-1], noun]) for noun in word(words[-1]).singulars if noun != words[-1]]


@lru_cache(maxsize=1 << 16)
def _guards(key: str, entity: str) -> list[Literal]:
    """What something would be said to be, if it were this entity or an instance of it."""
    *modifiers, last = key.split()
    noun = " ".join([*modifiers, *(word(last).singulars[:1] or [last])])
    forms = [class_of(noun), f"{SLOT} is the {key}"] + [f"{SLOT} is {key}"] * (not entity.startswith("the "))
    guards = [Literal(predicate, ("?one",)) for predicate in forms]
    if "'s " in entity:
        owner, owned = entity.rsplit("'s ", 1)
        guards.append(Literal(f"{class_of(owned)} of {SLOT}", ("?one", owner)))
    return guards
