"""A stem as terms: its entities, and the words that may name relations, each with its part in the sentence."""

import re
from dataclasses import dataclass
from enum import IntEnum

from kb.extraction.tagging import CLOSED, tag_alone
from kb.graph import Graph
from kb.linking import capitalised, link
from kb.wording import Form
from kb.words import lemmas

# Words that only frame a request: "please tell me the name of...".
FRAMING_WORDS = "please tell give list identify select choose pick find name names type kind sort one"
FRAMING = frozenset(FRAMING_WORDS.split())
ASKING = frozenset({"which", "what", "whose"})
NEGATIONS = frozenset({"not", "t", "never", "cannot", "except", "neither", "不", "不是"})
CONJUNCTIONS = frozenset({"and", "but", "yet"})
POSSESSIVES = frozenset({"s", "的"})
# What "n't" leaves of the word before it.
CONTRACTED = frozenset({"isn", "aren", "wasn", "weren", "doesn", "don", "didn", "hasn", "haven", "couldn", "wouldn"})
PLURAL_POSSESSIVE = re.compile(r"(?<=s)['’](?= \w)")
# English's one prefix that stands for a step: a grandmother is a parent's mother.
GRAND = re.compile(r"\bgrand((?:(father|mother|parent|dad|mom)|son|daughter|child|children|kid)s?)\b( of\b)?")


class Role(IntEnum):
    NAME = 0  # an entity that names no relation
    OWNED = 1  # a noun that takes a step: "E's spouse", "the capital of E"
    VERB = 2
    ASKED = 3  # what kind of thing the answer is: "which club"
    OTHER = 4


@dataclass
class Term:
    text: str
    start: int  # in words
    end: int
    node: int = -1
    role: Role = Role.OTHER
    proper: bool = False  # capitalised, a number, or in no dictionary
    negated: bool = False


@dataclass
class Stem:
    words: list[str]
    terms: list[Term]

    def before(self, term: Term, distance: int = 1) -> str:
        return self.words[term.start - distance] if term.start >= distance else ""

    def after(self, term: Term, distance: int = 1) -> str:
        return "".join(self.words[term.end + distance - 1 : term.end + distance])

    def hops(self, anchor: Term) -> list[int]:
        """The terms that each take a step, from an entity outwards: "the third of the second of E's first"."""
        steps = [at for at, term in enumerate(self.terms) if term.role in (Role.OWNED, Role.VERB) and term != anchor]
        owned, reached = [], anchor.end
        for at in steps:
            if self.before(self.terms[at]) in POSSESSIVES and self.terms[at].start == reached + 1:
                owned.append(at)
                reached = self.terms[at].end
        for at in reversed([at for at in steps if self.terms[at].start < anchor.start]):
            clause = self.words[self.terms[at].end : anchor.start]
            if self.terms[at].role == Role.VERB or any(CLOSED.get(word) in ("W", "X", "B") for word in clause):
                break
            owned.append(at)

        def distance(at: int) -> int:
            return max(anchor.start - self.terms[at].end, self.terms[at].start - reached)

        return owned + sorted((at for at in steps if at not in owned), key=distance)

    def direction(self, term: Term, anchor: Term) -> tuple[tuple[Form, ...], bool]:
        """The forms of relation whose direction the term settles, and whether the anchor's side is subject or owner."""
        follows = term.start > anchor.start
        if term.role == Role.OWNED:
            # "E is the capital of...", "the capital of which country is E"
            owned = self.before(term) in POSSESSIVES or self.after(term) != "of"
            return (Form.NOUN,), follows if owned else not (follows or self.after(term, 2) in ASKING)
        if term.role != Role.VERB:
            return ((Form.NOUN,), False) if self.before(term) == "whose" else ((), True)
        is_participle = tag_alone(term.text) == "D"
        if is_participle and "by" in (self.after(term), self.words[0]):
            return (Form.ACTIVE,), not follows
        passive = is_participle and any(CLOSED.get(word) == "B" for word in self.words[: term.start])
        return (Form.STATE,) if passive and term.text != "born" else (Form.ACTIVE, Form.STATE), follows


def read_stem(graph: Graph, text: str, relation_names: frozenset[str]) -> Stem:
    text = PLURAL_POSSESSIVE.sub("'s", text)
    text = GRAND.sub(_two_steps, text)
    linked, tokenizer = link(graph, text), graph.tokenizer
    words, capitals = linked.words, capitalised(text, linked.words)
    mentions = {mention.start: mention for mention in linked.mentions if not mention.nested}
    stem, at = Stem(words, []), 0
    while at < len(words):
        mention = mentions.get(at)
        end = mention.end if mention else at + 1
        # "Place of birth" is one relation, not two.
        named = next((to for to in (at + 4, at + 3, at + 2) if _is_noun(words[at:to], relation_names)), 0)
        if end < named <= len(words):
            mention, end = None, named
        proper = any(capitals[at:end]) or not all(map(_in_dictionary, words[at:end]))
        term = Term(tokenizer.joiner.join(words[at:end]), at, end, mention.node if mention else -1, proper=proper)
        is_framing = term.text in FRAMING and term.text not in relation_names and not any(capitals[at:end])
        if not is_framing and (mention or term.text not in tokenizer.function_words | CONTRACTED | NEGATIONS):
            stem.terms.append(term)
        at = end
    _join_possessed(stem)
    for position, term in enumerate(stem.terms):
        term.role = _role(stem, term, stem.terms[:position])
    _mark_negated(stem)
    return stem


def _two_steps(found: re.Match[str]) -> str:
    first = "parent" if found[2] else "child"
    return f"{found[1]} of the {first} of" if found[3] else f"{first}'s {found[1]}"


def _is_noun(words: list[str], relation_names: frozenset[str]) -> bool:
    return " ".join(words) in relation_names and not {words[0], words[-1]} & CLOSED.keys()


def _in_dictionary(word: str) -> bool:
    return not word.isascii() or word in CLOSED or word in POSSESSIVES or bool(lemmas(word))


def _join_possessed(stem: Stem) -> None:
    """An adjective stays with its noun where the two are owned: "E's other half", "the religious belief of E"."""
    for term in list(stem.terms):
        modifier = stem.before(term)
        is_owned = stem.before(term, 2) in POSSESSIVES or stem.after(term) == "of"
        earlier = [other for other in stem.terms if other.end == term.start]
        if not is_owned or not modifier or any(other.proper or other.node >= 0 for other in [term, *earlier]):
            continue
        if modifier == "other" or tag_alone(modifier) == "J" or (earlier and tag_alone(term.text) == "N"):
            stem.terms = [other for other in stem.terms if other not in earlier]
            term.start = earlier[0].start if earlier else term.start - 1
            term.text = " ".join(stem.words[term.start : term.end])


def _role(stem: Stem, term: Term, earlier: list[Term]) -> Role:
    before, after = stem.before(term), stem.after(term)
    if term.proper and term.node >= 0:
        return Role.NAME
    if before in POSSESSIVES and earlier and earlier[-1].end == term.start - 1:
        return Role.OWNED
    tag = tag_alone(term.text) if term.end - term.start == 1 else "N"
    if after == "of" and tag not in "VDz" and before not in ASKING:
        return Role.OWNED
    if before in ASKING and (tag not in "VDz" or before != "what"):
        # "What eats grass?" has no other verb, and "What animals eat grass?" has.
        is_only_verb = before == "what" and tag == "s" and len(stem.terms) == 2 and CLOSED.get(after) in (None, "A")
        return Role.VERB if is_only_verb else Role.ASKED
    if CLOSED.get(before) in ("A", "P") and before != "both":
        return Role.OTHER
    awaited = any(CLOSED.get(word) == "X" for word in stem.words[: term.start])
    awaited &= bool(earlier) and all(other.role != Role.VERB for other in earlier) and after not in POSSESSIVES
    follows_subject = before in ("who", "that", "and") or (earlier and earlier[-1].role != Role.VERB and tag == "s")
    is_verb = tag in "VDGvz" or (tag in "ns" and (follows_subject or (awaited and CLOSED.get(after) != "X")))
    return Role.VERB if is_verb else Role.OTHER


def _mark_negated(stem: Stem) -> None:
    """A "not" turns the entities of its own clause or, if that has none, all of them."""
    inside = {at for term in stem.terms for at in range(term.start, term.end)}
    outside = [(at, word) for at, word in enumerate(stem.words) if at not in inside]
    joints = [at for at, word in outside if word in CONJUNCTIONS]
    entities = [term for term in stem.terms if term.node >= 0]
    for at in (at for at, word in outside if word in NEGATIONS):
        own = [t for t in entities if not any(min(at, t.start) < joint < max(at, t.start) for joint in joints)]
        for term in own or entities:
            term.negated = True
