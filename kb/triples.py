"""What readers and extraction hand to the store, and how a relation's name reads in words."""

import re
from typing import NamedTuple

# Names that identify a node and are not words: Freebase machine ids and RDF blank nodes.
OPAQUE_PREFIXES = ("/m/", "/g/", "_:")
NEGATION = re.compile(
    r"\b(?:not|never|cannot|(?<=has )no|no(?= (?!of\b))|(?:does|do|did|is|are|was|has|have|ca|wo|must|should)n'?t)\b ?"
)
# Relations that keep their two ends apart without a "not".
CONTRAST = re.compile(
    r"(?:is |has )?(?:antonyms?|opposites?|distinct|disjoint|different|differs|unlike|lacks?|without)"
    r"(?: (?:of|from|with|to))?"
)
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


class Triple(NamedTuple):
    """One statement. An extracted one carries the sentence that it came from."""

    head: str
    relation: str
    tail: str
    weight: float = 1.0
    source: str = ""
    sentence: str = ""


def relation_words(relation: str) -> str:
    """`is a` for `IsA`, `place of birth` for `/people/person/place_of_birth`."""
    last = relation.rstrip("/").rsplit("/", 1)[-1]
    return " ".join(CAMEL_HUMP.sub(" ", last).replace("_", " ").lower().split()) or relation


def is_negated(relation: str) -> bool:
    """Whether an edge of this relation tells against its two ends belonging together."""
    return NEGATION.search(relation_words(relation)) is not None or is_contrast(relation)


def is_contrast(relation: str) -> bool:
    return CONTRAST.fullmatch(relation_words(relation)) is not None


def negation_of(relation: str) -> str:
    return f"Not{relation}" if relation[0].isupper() else f"not {relation_words(relation)}"


def signed(head: str, relation: str, tail: str, weight: float, source: str) -> Triple:
    """A negative weight denies the statement, as it does in ConceptNet."""
    denied = weight < 0 and not is_negated(relation)
    return Triple(head, negation_of(relation) if denied else relation, tail, abs(weight), source)
