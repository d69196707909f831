"""What the noun phrases of one sentence stand for: constants, variables, and which of them a pronoun means."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.syntax import Phrase, Unreadable
from pipeline.prover.english.words import article
from pipeline.prover.logic import NOBODY, Literal

# Alternatives, each a conjunction.
Options = list[list[Literal]]


@dataclass
class Referent:
    """A variable, introduced by a phrase such as "someone", "every bird that swims" or "its battery"."""

    term: str
    phrase: Phrase
    is_subject: bool
    in_head: bool  # where it was introduced
    is_denied: bool = False  # introduced under a negation
    is_pinned: bool = False  # something else is defined by it
    requirement: Options = field(default_factory=lambda: [[]])

    @property
    def description(self) -> str:
        """The phrase in a standard form: "no key", "any key" and "a key" are all "a key"."""
        words = " ".join(self.phrase.words).lower()
        if words in v.QUANTIFIERS:
            return "someone" if self.phrase.noun == "one" else "something"
        return words if self.phrase.plural else f"{article(words)} {words}"


class Mention(NamedTuple):
    term: str
    phrase: Phrase
    is_subject: bool
    is_variable: bool
    # A part, a possession or a place: a later subject pronoun seldom means it.
    is_minor: bool = False


def antecedent(pronoun: str, mentions: list[Mention], subject: str | None, in_head: bool) -> tuple[str, bool]:
    """The term that a pronoun stands for, and whether that is clear. `subject` is its clause's, unless it is that."""
    family = v.PRONOUNS[pronoun]
    if pronoun.endswith(("self", "selves")):
        if subject is None:
            raise Unreadable(f'"{pronoun}" has no subject to refer to')
        return subject, True
    fitting: dict[str, Mention] = {}
    for mention in mentions:
        if _fits(family, mention) and (mention.is_subject or mention.term not in fitting):
            fitting[mention.term] = mention
    if subject in fitting and pronoun in v.POSSESSIVES and pronoun != "her":
        return subject, True
    pool = [mention for mention in fitting.values() if mention.term != subject or pronoun == "her"]
    if not pool:
        if family == "it":
            return NOBODY, False
        raise Unreadable(f'nothing in the sentence is what "{pronoun}" refers to')

    if family == "he":
        pool = [m for m in pool if m.phrase.kind == "name" or m.phrase.noun in v.PERSON_NOUNS] or pool
    if family == "they":
        pool = [m for m in pool if m.phrase.plural or m.phrase.noun in v.PERSON_NOUNS or m.is_subject] or pool
    variables = [mention for mention in pool if mention.is_variable]
    bare = [mention for mention in variables if mention.phrase.noun in v.EMPTY_NOUNS]
    if len(bare) == 1 and (bare[0].is_subject or len(variables) == 1):
        pool = bare
    elif any(mention.is_subject for mention in variables):
        pool = variables
    if subject is None and in_head:
        pool = [mention for mention in pool if not mention.is_minor] or pool
    # A subject pronoun most often continues the subject; an object pronoun, the last object.
    best = next((m for m in pool if m.is_subject), pool[-1]) if subject is None else pool[-1]
    if not best.term:
        raise Unreadable(f'"{pronoun}" stands for several things at once')
    return best.term, len(pool) == 1


def _fits(family: str, mention: Mention) -> bool:
    phrase = mention.phrase
    if phrase.kind == "quantity" or mention.term == NOBODY:
        return False
    is_mass = phrase.kind == "name" and phrase.words[-1].islower() and not mention.is_subject
    if family == "it":
        return not phrase.plural and phrase.noun not in v.PERSON_NOUNS
    if family == "he":
        return not phrase.plural and phrase.noun != "thing" and not is_mass
    return phrase.plural or (not is_mass and (mention.is_subject or phrase.noun in v.PERSON_NOUNS))
