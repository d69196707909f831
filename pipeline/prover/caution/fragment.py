"""What kind of thing a literal says, and whether it is in the plain fragment.

The plain fragment has one-word attributes ("is red") and one-word relations to a named thing ("chases the cat"), in
the present tense.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.assembly import VAGUE_CLASSES
from pipeline.prover.english.words import base_form, is_quality, word
from pipeline.prover.logic import SLOT, Literal, is_variable

_ALWAYS_NEGATIVE = re.compile(r"(?:non|ex|anti)-(.+)|(.{3,}?)(?:-free|-?less)")
_NEGATIVE_PREFIX = re.compile(r"(non|un|dis|in|im|il|ir)(.{3,})")
_DIGIT = re.compile(r"[$€£]?\d")


class Sense(NamedTuple):
    """What a predicate says with its objects, whoever it is said of."""

    roots: frozenset[str]
    """Its content words, without inflections or negative affixes."""
    verb: str
    """The base form of the first verb, which can be "be", a modal, or "did" for the past."""
    attribute: str
    """The word after "is", unless that begins a class or a place."""
    is_bare: bool
    """Whether it has no object: "is exempt", but not "is exempt from the fee"."""
    is_place: bool
    is_negative: bool
    """By its wording, as "must not enter" and "is unpaid" are."""
    is_cancelling: bool
    has_number: bool
    is_plain: bool

    @property
    def is_action(self) -> bool:
        """Whether it can be an event. An invented verb is taken to name a relation."""
        if self.verb == "be":
            return bool(self.attribute and word(self.attribute).progressive and not word(self.attribute).is_adjective)
        if self.verb in v.MODALS or self.verb in v.STATIC_VERBS:
            return False
        return self.verb in ("was", "did") or word(self.verb).is_known or not self.is_plain

    @property
    def is_outcome(self) -> bool:
        """Whether it is the state that an event leaves, like "is closed"."""
        return bool(self.attribute) and _is_participle(self.attribute)


def sense(literal: Literal) -> Sense:
    return _sense(literal.predicate, literal.terms[1:])


def is_denial(literal: Literal) -> bool:
    return literal.negated != sense(literal).is_negative


@lru_cache(maxsize=1 << 16)
def roots(text: str) -> frozenset[str]:
    return frozenset(_lemma(_affirmative(token) or token) for token in _content_words(text))


@lru_cache(maxsize=1 << 16)
def opposites(root: str) -> frozenset[str]:
    sides = [other for pair in v.OPPOSITES for one, other in (pair, pair[::-1]) if root in map(_lemma, one)]
    return frozenset(_lemma(text) for side in sides for text in side)


@lru_cache(maxsize=1 << 16)
def _sense(predicate: str, objects: tuple[str, ...]) -> Sense:
    if predicate.startswith("statement "):  # a compound statement, whose parts are judged
        return _sense(f"{SLOT} is so", ())._replace(is_plain=True)
    tokens = predicate.split()
    named = [term for term in objects if not is_variable(term)]
    text = " ".join([predicate, *named])
    content = _content_words(text)

    verb, following, *_ = [*tokens[tokens[0] in (SLOT, "there") :], "", ""]
    is_copular = verb == "is"
    attribute = following if is_copular and following not in v.CLOSED and following != SLOT else ""
    is_place = is_copular and (following in v.PREPOSITIONS or following in v.PARTICLES)
    is_negative = "not" in tokens or any(map(_affirmative, content))
    is_cancelling = any(token in v.CANCELLING or _lemma(token) in v.CANCELLING for token in content)
    counts = any(map(_is_number, tokens)) or any(map(_is_quantity, named))

    is_attribute = tokens == [SLOT, "is", attribute] and not _is_participle(attribute)
    is_relation = tokens == [SLOT, verb, SLOT] and all(t.startswith("the ") or not t.islower() for t in named)
    is_plain = (is_attribute or is_relation or predicate in VAGUE_CLASSES) and not (
        is_negative or is_cancelling or counts
    )
    base = verb if verb in ("was", "did") else base_form(verb)
    is_bare = not objects and v.PREPOSITIONS.isdisjoint(tokens) and (is_copular or len(content) == 1)
    return Sense(roots(text), base, attribute, is_bare, is_place, is_negative, is_cancelling, counts, is_plain)


def _content_words(text: str) -> list[str]:
    return [token for token in re.findall(r"[^\W_][\w-]+", text.lower()) if token not in v.CLOSED]


def _lemma(token: str) -> str:
    entry = word(token)
    if is_quality(token):
        return token
    return next(iter(entry.singulars), None) or entry.third or entry.past or entry.progressive or token


def _affirmative(token: str) -> str | None:
    """The word that a negative affix denies: "valid" for "invalid", but nothing for "insect"."""
    if match := _ALWAYS_NEGATIVE.fullmatch(token):
        return match[1] or match[2]
    if match := _NEGATIVE_PREFIX.fullmatch(token):
        prefix, rest = match[1], word(match[2])
        if rest.is_known and (rest.is_adjective or prefix == "non" or (rest.is_verb and prefix in ("un", "dis"))):
            return match[2]
    return None


def _is_participle(token: str) -> bool:
    return bool(word(token).past) and not is_quality(token)


def _is_number(token: str) -> bool:
    return bool(_DIGIT.match(token)) or token in v.NUMBERS or not v.NUMBER_WORDS.isdisjoint(token.split("-"))


def _is_quantity(term: str) -> bool:
    """True of "3 apples" and "at least 18", but not of a label such as "port 22"."""
    *before, last = term.lower().split()
    is_label = bool(before) and before[-1] not in v.CLOSED and before[-1] not in ("least", "exactly")
    return any(map(_is_number, before)) or (_is_number(last) and not is_label)
