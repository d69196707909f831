"""Vocabulary for generated theories, and the different ways in which English can put one clause."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.prover.english.links import class_name
from pipeline.prover.english.wording import worded
from pipeline.prover.english.words import article, base_form, third_person, word
from pipeline.prover.logic import SLOT, Clause, Literal, is_variable

_NAMES = (
    "Ada Bruno Carmen Dmitri Elif Farid Greta Hiro Imani Jonas Kavya Luca Mei Noor Otto Priya Quinn Rosa Sven Tariq"
)
_THINGS = """badger heron otter robot wizard tractor comet beetle lantern falcon pump sensor merchant glacier
    snow_leopard sea_turtle night_guard fuel_tank river_boat"""
_ADJECTIVES = """brave brittle calm clever damp dusty eager fragile gentle heavy hollow hungry loyal magnetic narrow
    noisy patient polite rusty shiny shy sleepy smooth sour sticky tall toxic wealthy wild warm-blooded"""
_CLASSES = "mammal reptile insect mineral engine vehicle artist pilot citizen predator conductor fungus witch spy"
_VERBS = "admire avoid carry copy follow feed fear guard help push repair supply teach trust watch"
_PHRASAL_VERBS = "depends_on lives_near listens_to looks_after works_with"
_ABILITIES = "swim climb sing fly dig whistle hibernate glow"
_ONSETS = "b bl d fr g gl k m n pl sn t v z"
INVENTED_SHARE = 0.25
# The whole vocabulary of RuleTaker's synthetic sets (Clark et al. 2020).
_PLAIN_NAMES = "Anne Bob Charlie Dave Erin Fiona Gary Harry"
_PLAIN_ANIMALS = "bald_eagle bear cat cow dog lion mouse rabbit squirrel tiger"
_PLAIN_VERBS = "chases eats likes needs sees visits"
_PLAIN_ADJECTIVES = "big blue cold green kind nice red rough round young furry quiet smart white"


class Vocabulary(NamedTuple):
    entities: list[str]
    properties: list[str]
    relations: list[str]


def plain_vocabulary(rng: random.Random, depth: int, has_relations: bool) -> Vocabulary:
    def draw(words: str, count: int, form: str) -> list[str]:
        return [form.format(entry.replace("_", " ")) for entry in rng.sample(words.split(), count)]

    return Vocabulary(
        draw(_PLAIN_ANIMALS, 4, "the {}") if has_relations else draw(_PLAIN_NAMES, 4, "{}"),
        draw(_PLAIN_ADJECTIVES, 5 if has_relations else max(7, depth + 2), f"{SLOT} is {{}}"),
        draw(_PLAIN_VERBS, 3 * has_relations, f"{SLOT} {{}} {SLOT}"),
    )


def draw_vocabulary(rng: random.Random, depth: int, has_relations: bool) -> Vocabulary:
    properties, relations = depth + rng.randint(3, 5), 3 * has_relations
    used: set[str] = set()

    def draw(words: str) -> str:
        known = [entry.replace("_", " ") for entry in words.split() if entry.replace("_", " ") not in used]
        used.add(choice := rng.choice(known) if known and rng.random() > INVENTED_SHARE else invent_word(rng, used))
        return choice

    def entity() -> str:
        return draw(_NAMES).capitalize() if rng.random() < 0.5 else f"the {draw(_THINGS)}"

    def property_() -> str:
        if (roll := rng.random()) < 0.55:
            return f"{SLOT} is {draw(_ADJECTIVES)}"
        return f"{SLOT} can {draw(_ABILITIES)}" if roll < 0.7 else f"{SLOT} is {article(noun := draw(_CLASSES))} {noun}"

    def relation() -> str:
        verb = draw(_VERBS if rng.random() < 0.75 else _PHRASAL_VERBS)
        return f"{SLOT} {verb if ' ' in verb else third_person(verb)} {SLOT}"

    return Vocabulary(
        [entity() for _ in range(4)], [property_() for _ in range(properties)], [relation() for _ in range(relations)]
    )


def invent_word(rng: random.Random, used: set[str]) -> str:
    while True:
        syllables = (rng.choice(_ONSETS.split()) + rng.choice("aeiou") for _ in range(2))
        invented = "".join(syllables) + rng.choice(["b", "ck", "m", "mp", "n", "nt", "p", "sh", "x"])
        if invented not in used and not word(invented).is_known:
            return invented


def sentence(literal: Literal) -> str:
    return _finished(worded(literal))


def phrased(clause: Clause, rng: random.Random) -> str:
    """One of the wordings that fit the clause, whose only variable is a subject."""
    if not clause.body:
        return sentence(clause.head)
    head, body = clause.head, clause.body
    noun, pronoun = rng.choice([("something", "it"), ("someone", "they")])
    claims = _claims([*body, head], noun, pronoun)
    forms = [
        f"if {' and '.join(claims[:-1])} then {claims[-1]}",
        f"{rng.choice(['if', 'when'])} {' and '.join(claims[:-1])}, {claims[-1]}",
    ]
    if len(body) == 1 and is_variable(head.terms[0]) == is_variable(body[0].terms[0]):
        forms.append(" if ".join(_claims([head, *body], noun, pronoun)))
    if all(is_variable(literal.terms[0]) for literal in clause.literals):
        conditions = " and ".join(map(_predicate, body))
        forms.append(
            f"{rng.choice(['anything that', 'anyone who', 'everything that'])} {conditions} {_predicate(head)}"
        )
        words = [condition.predicate.removeprefix(f"{SLOT} is ") for condition in body]
        if all(c.predicate.startswith(f"{SLOT} is ") and not c.negated for c in body):
            if not any(class_name(condition.predicate) for condition in body):
                forms.append(f"{rng.choice(['', 'all '])}{', '.join(words)} things {_predicate(head, True)}")
            elif len(body) == 1:
                forms += [
                    f"every {class_name(body[0].predicate)} {_predicate(head)}",
                    f"{_plural(class_name(body[0].predicate))} {_predicate(head, True)}",
                ]
    return _finished(rng.choice(forms))


def plainly_phrased(clause: Clause, rng: random.Random, of_people: bool) -> str:
    """In the few wordings that RuleTaker has."""
    if not clause.body:
        return sentence(clause.head)
    literals = [*clause.body, clause.head]
    claims = _claims(literals, *(("someone", "they") if of_people else ("something", "it")))
    is_attribute = [len(literal.terms) == 1 and is_variable(literal.terms[0]) for literal in literals]
    if all(is_attribute) and not any(condition.negated for condition in clause.body) and rng.random() < 2 / 3:
        words = ", ".join(condition.predicate.split()[-1] for condition in clause.body)
        kind = "people" if of_people else "things"
        return _finished(f"{rng.choice(['', 'all '])}{words} {kind} {_predicate(clause.head, True)}")
    if all(is_attribute[:-1]):
        claims[1:-1] = [claim.split(maxsplit=2)[2] for claim in claims[1:-1]]
    return _finished(f"if {' and '.join(claims[:-1])} then {claims[-1]}")


def _claims(literals: Sequence[Literal], noun: str, pronoun: str) -> list[str]:
    claims, subject = [], noun
    for literal in literals:
        if is_variable(literal.terms[0]):
            claims.append(f"{subject} {_predicate(literal, subject == 'they', is_one=True)}")
            subject = pronoun
        else:
            claims.append(worded(literal))
    return claims


def _predicate(literal: Literal, plural: bool = False, is_one: bool = False) -> str:
    """`is_one` is for "they" said of one person, who is "a pilot" and not "pilots"."""
    _, verb, *rest = worded(literal._replace(terms=(SLOT, *literal.terms[1:]))).split()
    if plural and not verb.startswith("can"):
        verb = "are" if verb == "is" else base_form(verb)
        if verb == "are" and not is_one and (name := class_name(literal.predicate)):
            rest = ["not"] * literal.negated + [_plural(name)]
    return " ".join([verb, *rest])


def _plural(noun: str) -> str:
    return "fungi" if noun == "fungus" else third_person(noun)


def _finished(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
