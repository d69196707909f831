"""Joins the readings of a theory's sentences and statements into one set of clauses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pipeline.prover.english import links
from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.links import CERTAIN, LIKELY, POSSIBLE, class_name, class_of, entity_key
from pipeline.prover.english.literals import VARIABLE_LETTERS, possession
from pipeline.prover.english.meaning import Interpretation
from pipeline.prover.logic import IMPLIED, NOBODY, SLOT, Clause, Literal, constants, is_variable

VAGUE_CLASSES = {class_of(noun) for noun in v.VAGUE_NOUNS}


class Assembly(NamedTuple):
    clauses: list[Clause]
    domain: list[str]  # the named entities
    statements: list[Interpretation | None]  # with their constants spelled as in the clauses
    doubts: dict[int, list[str]]  # by sentence


def assemble(sentences: Sequence[Interpretation | None], statements: Sequence[Interpretation | None]) -> Assembly:
    doubts = defaultdict(
        list, {n: list(reading.doubts) for n, reading in enumerate(sentences) if reading and reading.doubts}
    )
    spelling = _spelling(sentences, statements, doubts)
    if spelling:
        sentences, statements = ([r and _respelled(r, spelling) for r in part] for part in (sentences, statements))
    told = [(n, reading) for n, reading in enumerate(sentences) if reading]
    asked = [reading for reading in statements if reading]
    readings = [reading for _, reading in told] + asked

    stated = [Clause(c.head, c.body, n, *c[3:]) for n, reading in told for c in reading.clauses if c.sentence >= 0]
    implied = list({clause: None for reading in readings for clause in reading.clauses if clause.sentence < 0})
    assumed = [literal for reading in asked for literal in reading.assumptions]
    questions = [reading.goal for reading in asked if reading.goal] + assumed
    tested = [condition for clause in (*stated, *implied) for condition in clause.body] + questions
    wanted = {literal.predicate for literal in tested}
    stated += [c._replace(sentence=n) for n, reading in told for c in reading.if_asked if c.head.predicate in wanted]
    asserted = [clause.head for clause in stated]

    unnamed = {s.term for r in readings for s in r.stand_ins if s.term.startswith("some ")} | {NOBODY}
    unnamed |= {reading.member for reading in asked}
    domain = [entity for entity in constants([*asserted, *tested]) if entity not in unnamed]
    predicates = wanted | {literal.predicate for literal in asserted}
    kinds = _relevant_kinds(readings, predicates)
    predicates.update(kind.head.predicate for kind in kinds)
    plain = predicates.difference(predicate for reading in readings for predicate in reading.folded)

    parts, compounds = links.compound_classes(plain)
    implied += [
        *kinds,
        *compounds,
        *links.similar_predicates(plain, stated),
        *links.similar_entities(domain, [*asserted, *tested], {literal.predicate for literal in (*asserted, *assumed)}),
        *links.quantities(asserted, tested),
        *_possessions(readings, domain, predicates),
    ]
    if parts:
        stated = [split for clause in stated for split in _split(clause, parts)]
    clauses = stated + implied
    clauses += _generic_definites(stated, questions, domain)
    clauses += _unnamed_members(clauses)
    clauses = _with_unasserted_classes(clauses, readings, domain)
    clauses += _presumed_members(stated, kinds, {noun for _, noun in parts.values()})
    _doubt_shared_stand_ins(told, stated, doubts)
    # The "care" of "takes care of" is not among the things that "something" ranges over.
    subjects = {literal.terms[0] for literal in (*asserted, *tested)}
    domain = [entity for entity in domain if entity in subjects or entity.startswith("the ") or not entity.islower()]
    return Assembly(clauses, domain, list(statements), dict(doubts))


def _spelling(
    sentences: Sequence[Interpretation | None],
    statements: Sequence[Interpretation | None],
    doubts: dict[int, list[str]],
) -> dict[str, str]:
    """One spelling for each constant. The stand-in of "has a switch" is "the switch", where that is spoken of."""
    readings = list({id(reading): reading for reading in (*sentences, *statements) if reading}.values())
    terms = list({kind.head.terms[0]: None for reading in readings for kind in reading.kinds})
    stand_ins = [(n, stand_in) for n, reading in enumerate(sentences) if reading for stand_in in reading.stand_ins]
    preferred: dict[str, str] = {}
    # Lower case is evidence that the capital of "Water" only began a sentence.
    for term in sorted(terms, key=lambda term: not term.islower()) + [stand_in.term for _, stand_in in stand_ins]:
        preferred.setdefault(entity_key(term), term)
    spelling = {term: preferred[entity_key(term)] for term in terms + [stand_in.term for _, stand_in in stand_ins]}
    introduced: dict[str, str] = {}
    for n, (term, noun, _, is_shared) in stand_ins:
        if noun in preferred and (preferred[noun].islower() or not is_shared):
            spelling[term] = preferred[noun]
            if introduced.setdefault(noun, term) != term and preferred[noun].startswith("the "):
                doubts[n].append(f'"{preferred[noun]}" can be the one in this sentence or the one in another')
    # "Rose" need not be "the rose".
    names = {term for term in terms if term.istitle() and spelling[term] == f"the {term.lower()}"}
    for n, reading in enumerate(sentences):
        if reading and names and (both := [k.head.terms[0] for k in reading.kinds if k.head.terms[0] in names]):
            doubts[n].append(f'"{both[0]}" was taken to be "{spelling[both[0]]}"')
        if reading and any(letter.lower() in preferred for letter in VARIABLE_LETTERS):
            used = {term for clause in reading.clauses for literal in clause.literals for term in literal.terms}
            if letters := [x for x in VARIABLE_LETTERS if f"?{x.lower()}" in used and x.lower() in preferred]:
                doubts[n].append(f"{letters[0]} is a variable here and a name elsewhere")
    return {term: spelled for term, spelled in spelling.items() if term != spelled}


def _respelled(reading: Interpretation, spelling: dict[str, str]) -> Interpretation:
    return reading._replace(
        clauses=tuple(clause.substitute(spelling) for clause in reading.clauses),
        kinds=tuple(kind.substitute(spelling) for kind in reading.kinds),
        if_asked=tuple(clause.substitute(spelling) for clause in reading.if_asked),
        stand_ins=tuple(stand_in for stand_in in reading.stand_ins if stand_in.term not in spelling),
        goal=reading.goal and reading.goal.substitute(spelling),
        assumptions=tuple(literal.substitute(spelling) for literal in reading.assumptions),
    )


def _relevant_kinds(readings: Iterable[Interpretation], predicates: set[str]) -> list[Clause]:
    """That "the cat" is a cat, which matters only where cats are spoken of; and "the red box" may be red."""
    nouns = {name.split()[-1] for predicate in predicates if (name := class_name(predicate))}
    kinds = []
    for kind in {kind: None for reading in readings for kind in reading.kinds}:
        *modifiers, noun = kind.head.predicate.split()[3:]
        if noun in nouns:
            kinds.append(kind)
        for attribute in (f"{SLOT} is {modifier}" for modifier in modifiers):
            if attribute in predicates:
                kinds.append(Clause(Literal(attribute, kind.head.terms), certainty=POSSIBLE))
    return kinds


def _possessions(readings: Iterable[Interpretation], domain: Sequence[str], predicates: set[str]) -> Iterator[Clause]:
    """Gives every named entity the battery that "its battery" speaks of."""
    spelled = {entity_key(entity): entity for entity in domain}
    if (has := f"{SLOT} has {SLOT}") in predicates:
        owners = ((owned.rpartition("'s ")[0], owned) for owned in domain if "'s " in owned)
        yield from (Clause(Literal(has, (spelled.get(entity_key(a), a), b)), certainty=LIKELY) for a, b in owners)
    for noun in {noun: None for reading in readings for noun in reading.owned}:
        link = Literal(possession(noun), ("?owner", "?owned"))
        for owner in domain:
            owned = f"{owner}'s {noun}"
            yield Clause(Literal(link.predicate, (owner, spelled.get(entity_key(owned), owned))))
        if (relation := f"{class_of(noun)} of {SLOT}") in predicates:
            yield Clause(link, (Literal(relation, ("?owned", "?owner")),))
        if class_of(noun) in predicates:
            having = Literal(has, link.terms), Literal(class_of(noun), ("?owned",))
            yield Clause(link, having)


def _split(clause: Clause, parts: dict[str, list[str]]) -> Iterator[Clause]:
    def pieces(literal: Literal) -> list[Literal]:
        if literal.negated or literal.predicate not in parts:
            return [literal]
        return [piece for part in parts[literal.predicate] for piece in pieces(Literal(part, literal.terms))]

    body = tuple(piece for condition in clause.body for piece in pieces(condition))
    return (clause._replace(head=head, body=body) for head in pieces(clause.head))


def _generic_definites(
    stated: Sequence[Clause], questions: Sequence[Literal], domain: Sequence[str]
) -> Iterator[Clause]:
    """Where no fact is about "the animal", "if the animal has fur then it is a mammal" may be about any."""
    anchored = set(constants(clause.head for clause in stated if not clause.body))
    loose = {e for e in domain if e not in anchored and (e.startswith("the ") or len(e) == 1)}
    if not loose:
        return
    has_names = any(not entity.startswith("the ") for entity in anchored)
    classes = {clause.head.predicate for clause in stated}
    for clause in stated:
        shared = [e for e in constants(clause.body) if e in loose and (e in clause.head.terms or len(e) == 1)]
        guards = [Literal(class_of(entity_key(e)), (e,)) for e in shared if class_of(entity_key(e)) in classes]
        if shared and (guards or has_names):
            is_likely = guards or (
                set(shared).isdisjoint(constants(questions)) and not all(c.negated for c in clause.body)
            )
            opened = Clause(clause.head, (*guards, *clause.body), clause.sentence, LIKELY if is_likely else POSSIBLE)
            yield opened.substitute({entity: f"?{entity}" for entity in shared})


def _unnamed_members(clauses: Sequence[Clause]) -> list[Clause]:
    """That "cats eat mice" may imply that some cat does, which matters to a rule about whatever is eaten."""
    classes = {c.body[0].predicate for c in clauses if len(c.body) == 1 and c.sentence >= 0 and c.certainty == CERTAIN}
    classes = set(filter(class_name, classes))

    def asks_for_some(clause: Clause) -> bool:
        objects = {term for condition in clause.body for term in condition.terms[1:]}
        subjects = {c.terms[0] for c in clause.body if is_variable(c.terms[0])} - objects
        return bool(subjects.difference(clause.head.terms[:1])) and not clause.is_elaboration

    if not classes or not any(asks_for_some(clause) for clause in clauses if clause.certainty == CERTAIN):
        return []
    return [Clause(Literal(predicate, ("some member",)), certainty=POSSIBLE) for predicate in sorted(classes)]


def _with_unasserted_classes(
    clauses: list[Clause], readings: Iterable[Interpretation], domain: Sequence[str]
) -> list[Clause]:
    """Deals with classes that rules name and nothing is said to belong to: "young people", "if an animal has fur"."""
    sortals = {predicate for reading in readings for predicate in reading.sortals if class_name(predicate)}
    tested = {condition.predicate for clause in clauses for condition in clause.body}
    if not sortals and VAGUE_CLASSES.isdisjoint(tested):
        return clauses
    concluded = {clause.head.predicate for clause in clauses if clause.certainty == CERTAIN and not clause.head.negated}
    # A class that is some rule's whole condition is a real one.
    sole = {clause.body[0].predicate for clause in clauses if len(clause.body) == 1 and clause.sentence >= 0}
    ignored = VAGUE_CLASSES - concluded
    kept = []
    for clause in clauses:
        body = tuple(c for c in clause.body if c.predicate not in ignored or c.negated or not is_variable(c.terms[0]))
        kept.append(clause._replace(body=body) if body and len(body) < len(clause.body) else clause)
    for predicate in sorted(VAGUE_CLASSES.intersection(c.predicate for clause in kept for c in clause.body)):
        members = [e for e in domain if not e.islower() or class_name(predicate) not in ("person", "individual")]
        kept += [
            Clause(Literal(predicate, (e,)), (), IMPLIED, LIKELY if predicate in ignored else POSSIBLE) for e in members
        ]
    for predicate in sorted(sortals - concluded - sole - VAGUE_CLASSES):
        kept.append(Clause(Literal(predicate, ("?any",)), (), IMPLIED, LIKELY))
    return kept


def _presumed_members(stated: Sequence[Clause], kinds: Sequence[Clause], qualified: set[str]) -> list[Clause]:
    """With "the heron is sleepy" and "sleepy animals are tired", the heron is likely meant to be an animal.

    That is presumed where a class is only ever named with an attribute, and of things that are given no class.
    """
    if not qualified:
        return []
    placed = [c.head for c in (*stated, *kinds) if class_name(c.head.predicate)]
    whole_conditions = {clause.body[0].predicate for clause in stated if len(clause.body) == 1}
    empty = qualified - whole_conditions - {head.predicate for head in placed}
    subjects = [clause.head.terms[0] for clause in stated if not clause.body and clause.head.is_ground]
    classified = {head.terms[0] for head in placed}
    unclassified = [entity for entity in dict.fromkeys(subjects) if entity not in classified]
    return [Clause(Literal(name, (entity,)), certainty=LIKELY) for name in sorted(empty) for entity in unclassified]


def _doubt_shared_stand_ins(
    told: Iterable[tuple[int, Interpretation]], stated: Sequence[Clause], doubts: dict[int, list[str]]
) -> None:
    """One stand-in serves for everyone's dog, which is exact until a rule concludes something of one owner's dog."""
    shared = {(s.predicate, s.noun): (n, s) for n, reading in told for s in reading.stand_ins if s.is_shared}
    if not shared:
        return
    derived = {
        clause.head.predicate for clause in stated if clause.body or clause.is_elaboration or not clause.head.is_ground
    }
    tangled = defaultdict(list)
    for clause in stated:
        relations = [literal for literal in clause.literals if len(literal.terms) > 1 or literal is clause.head]
        for condition in clause.body:
            for term in filter(is_variable, condition.terms[1:]):
                if sum(term in literal.terms for literal in relations) > 1:
                    classes = [c.predicate for c in clause.body if c.terms == (term,) and class_name(c.predicate)]
                    if derived.issuperset(classes):
                        tangled[condition.predicate].append(clause.sentence)
    for (predicate, noun), (n, _) in shared.items():
        if tangled[predicate]:
            doubts[n].append(f'it gives each its own "{noun}", which sentence {tangled[predicate][0]} would confuse')
