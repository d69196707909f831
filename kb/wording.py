"""How a relation's name reads in English, and edges as plain sentences."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from kb.extraction.tagging import CLOSED, tag_alone
from kb.triples import NEGATION, Triple, relation_words
from kb.words import CACHED_WORDS, HAN, lemmas

# The names of ConceptNet, WordNet and extraction that are not English as they stand.
PREDICATES = {
    "is a": "is a",
    "instance of": "is a",
    "hypernym": "is a",
    "has a": "has",
    "has part": "has",
    "has property": "is",
    "capable of": "can",
    "at location": "is found at",
    "receives action": "can be",
    "has subevent": "involves",
    "has first subevent": "begins with",
    "has last subevent": "ends with",
    "has prerequisite": "requires",
    "has context": "is a term of",
    "motivated by goal": "is motivated by",
    "causes desire": "makes one want",
    "causes": "causes",
    "desires": "wants",
    "conceptually related to": "is related to",
    "synonym": "means the same as",
    "antonym": "is the opposite of",
    "similar size": "is about as big as",
    "manner of": "is a way to",
    "defined by": "is defined with the word",
    "modified by": "can be",
}
# Past forms that describe their subject ("is located in"), unlike those that say what it did ("played for").
STATES = """aged associated based born buried called composed connected contained defined derived described done
educated employed filmed found founded headquartered held included involved known licensed linked listed located made
married named nominated published related released set situated sold spoken stored used written"""
INVERSE = re.compile(r"^(?:inverse|reverse)(?: of)? | (?:inverse|reversed?|inv)$")
AUXILIARY = re.compile(r"^(?:is|are|was|were|be)(?: an?| the)? (?=\S)")


class Form(IntEnum):
    NOUN = 0  # "spouse", "capital of"
    ACTIVE = 1  # "eats", "directed by"
    STATE = 2  # "located in"


class Wording(NamedTuple):
    words: str
    """What a question would call the relation."""
    template: str
    """A sentence, with {0} for the head and {1} for the tail."""
    form: Form
    head_leads: bool
    """Whether the head is the verb's subject or the noun's owner. It is the tail for "capital of" and "eaten by"."""


@lru_cache(CACHED_WORDS)
def wording(relation: str) -> Wording:
    name = relation_words(relation)
    if INVERSE.search(name):
        plain = wording(INVERSE.sub("", name))
        return plain._replace(template=plain.template.format("{1}", "{0}"), head_leads=not plain.head_leads)
    if (affirmed := NEGATION.sub("", re.sub(r"^(?:does|do|did) ", "", name)).strip()) and NEGATION.search(name):
        plain = wording(affirmed)
        return plain._replace(template=_denied(plain.template))
    if HAN.search(name):
        return Wording(name, f"{{0}}{_literal(name)}{{1}}", Form.STATE, True)
    return _affirmed(name)


def _affirmed(name: str) -> Wording:
    bare = AUXILIARY.sub("", name)
    first, last = bare.split()[0], bare.split()[-1]
    tag, ends_in_preposition = tag_alone(first), CLOSED.get(last) in ("P", "T")

    def stated(predicate: str, form: Form, head_leads: bool = True) -> Wording:
        return Wording(name, f"{{0}} {_literal(predicate)} {{1}}", form, head_leads)

    if name in PREDICATES:
        return stated(PREDICATES[name], Form.STATE)
    if last == "by":
        return stated(f"is {bare}", Form.ACTIVE, head_leads=False)
    if first in STATES.split() and (ends_in_preposition or first in ("aged", "born", "called", "named")):
        return stated(f"is {bare}", Form.STATE)
    if tag == "H" and bare != first and not ends_in_preposition:
        return _owned(bare.partition(" ")[2])
    # "Plays position" has an object, whereas "release date" and "causes of" are nouns.
    inflected = tag in "zD" or (tag == "s" and bare != first and "of" not in bare.split())
    uninflected = tag in "Vv" and (bare == first or (ends_in_preposition and last != "of"))
    if bare == name and (tag in "HXB" or inflected or uninflected or (tag == "V" and first.endswith("s"))):
        return stated(name, Form.ACTIVE)
    if last == "of":
        article = "" if tag in "JD" or first == "part" else "a " if first in ("member", "kind", "type") else "the "
        return stated(f"is {article}{bare}", Form.NOUN, head_leads=False)
    if ends_in_preposition or bare != name:
        return stated(name if bare != name and not name.startswith("be ") else f"is {bare}", Form.STATE)
    return _owned(name)


def _owned(noun: str) -> Wording:
    """An edge names one of the parents or children, so the noun is put in the singular."""
    *rest, last = noun.split()
    singular = " ".join([*rest, lemmas(last).get("NOUN", (last,))[0]]) if not rest else noun
    return Wording(noun, f"{{0}}'s {_literal(singular)} is {{1}}", Form.NOUN, True)


def _denied(template: str) -> str:
    if re.search(r" (?:is|can) ", template):
        return re.sub(r" (is|can) ", r" \1 not ", template, count=1).replace(" can not ", " cannot ")
    subject, _, predicate = template.partition(" ")
    verb, _, rest = predicate.partition(" ")
    if not rest:
        return template.replace("}", "}不", 1)
    return f"{subject} does not {lemmas(verb).get('VERB', (verb,))[0]} {rest}"


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def sentence(edge: Triple) -> str:
    """An extracted edge is said in the words of its text, which keep what extraction loses."""
    if edge.sentence:
        return edge.sentence
    text = wording(edge.relation).template.format(edge.head, edge.tail)
    if HAN.search(text[-1]):
        return f"{text}。"
    return (text[0].upper() + text[1:] if text.split()[0].islower() else text).removesuffix(".") + "."


def sentences(edges: Iterable[Triple]) -> str:
    """`Bee can pollinate. Flower is used for pollinate.` An edge that a path takes twice is said once."""
    return " ".join(dict.fromkeys(map(sentence, edges)))
