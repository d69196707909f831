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


@dataclass(eq=False)
class Term:
    text: str
    start: int  # in words
    end: int
    node: int = -1
    role: Role = Role.OTHER
    proper: bool = False  # capitalised, in no dictionary, or several words in a graph of names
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

    def clause_of(self, term: Term) -> list[Term]:
        """The terms that no "and" or "but" parts from this one."""
        outside = set(range(len(self.words))).difference(*(range(other.start, other.end) for other in self.terms))
        joints = [at for at in outside if self.words[at] in CONJUNCTIONS]
        return [t for t in self.terms if all((t.start < joint) == (term.start < joint) for joint in joints)]

    def spoken_of(self, term: Term, entities: list[Term]) -> Term | None:
        """The entity whose condition the term words: the next one in its clause, or else the last."""
        own = [entity for entity in self.clause_of(term) if entity in entities]
        return next((entity for entity in own if entity.start > term.start), own[-1] if own else None)

    def direction(self, term: Term, anchor: Term) -> tuple[tuple[Form, ...], bool]:
        """The forms of relation whose direction the term settles, and whether the anchor's side is subject or owner."""
        follows = term.start > anchor.start
        if term.role == Role.OWNED:
            # "E is the capital of...", "the capital of which country is E"
            owned = self.before(term) in POSSESSIVES or self.after(term) != "of"
            return (Form.NOUN,), follows if owned else not (follows or self.after(term, 2) in ASKING)
        if term.role != Role.VERB:
            return (
                ((Form.NOUN,), False)
                if self.before(term) == "whose"
                else ((), follows or self.after(term) == "of" or self.before(term) in ASKING)
            )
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
        is_phrase = mention is not None and end - at > 1 and end != named and not graph.is_lexical
        proper = is_phrase or any(capitals[at:end]) or not all(map(_in_dictionary, words[at:end]))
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
        # In a condition it may well name the entity itself: "has the rank of Major".
        is_condition = any(other.role in (Role.VERB, Role.ASKED, Role.NAME) for other in earlier)
        names = [other for other in stem.terms if other.proper and other.node >= 0]
        ambiguous = (is_condition and len(names) > 1) or stem.before(term, 2) in ("has", "have", "with", "at")
        return Role.OTHER if ambiguous else Role.OWNED
    if after in ("that", "who", "which", "whose") and not earlier and tag in "Nnsv":
        return Role.ASKED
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
    """A "not" turns its own clause or, if that has no entity, the whole stem."""
    for at, word in enumerate(stem.words):
        if word in NEGATIONS and not any(term.start <= at < term.end for term in stem.terms):
            own = stem.clause_of(Term(word, at, at + 1))
            for term in own if any(term.node >= 0 for term in own) else stem.terms:
                term.negated = True
