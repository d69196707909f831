"""Turns the claims of one sentence into literals, and keeps what their variables must satisfy."""

from collections.abc import Callable, Iterable
from itertools import chain, product
from math import prod
from typing import Any

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.referents import Mention, Options, Referent, antecedent
from pipeline.prover.english.syntax import Claim, Group, Owned, Phrase, Predicate, Unreadable, negate
from pipeline.prover.english.verb_phrases import class_words
from pipeline.prover.english.words import word
from pipeline.prover.logic import NOBODY, SLOT, Certainty, Clause, Literal, is_variable

MAX_OPTIONS = 512
VARIABLE_LETTERS = ("X", "Y", "Z", "W")


def all_of(parts: Iterable[Options]) -> Options:
    parts = list(parts)
    if prod(map(len, parts)) > MAX_OPTIONS:
        raise Unreadable(f'its "or"s make more than {MAX_OPTIONS} cases')
    return [list(chain.from_iterable(choice)) for choice in product(*parts)]


def none_of(options: Options) -> Options:
    return all_of([[literal.opposite] for literal in option] for option in options)


def is_a(phrase: Phrase) -> str:
    return " ".join((SLOT, "is", *class_words(phrase)))


def possession(noun: str) -> str:
    """The predicate that links an owner to what "its battery" names."""
    return f"{SLOT} has the {noun} {SLOT}"


class Interpreter:
    def __init__(self, has_conditions: bool) -> None:
        self.has_conditions = has_conditions
        self.referents: dict[str, Referent] = {}
        self.mentions: list[Mention] = []
        self.doubts: list[str] = []
        # The classes that constants belong to by their names, and the nouns that variables own.
        self.kinds: list[Clause] = []
        self.owned: list[str] = []
        self.in_head = False
        self.denied = False

    def claims(self, tree: Claim | Group) -> Options:
        if isinstance(tree, Group):
            return self._joined(tree, self.claims)
        subject, predicate = tree
        if isinstance(subject, Group):
            return self._several_subjects(subject, predicate)
        if subject.kind == "no":
            predicate = negate(predicate)
        if subject.kind == "pronoun" and v.PRONOUNS[subject.words[0]] == "it" and _is_weather(predicate):
            return self.predicates(predicate, NOBODY)
        if subject.owner and isinstance(predicate, Predicate) and predicate.name:
            # "Bob's father is Tom" says that Tom is a father of Bob.
            relation = Predicate(("is", *class_words(subject), "of", SLOT), (subject.owner,), predicate.negated)
            return self.claims(Claim(predicate.name, relation))
        term = self.term(subject, None)
        if subject.kind == "no" and not self.in_head:
            self.referents[term].is_denied = True
        return self.predicates(predicate, term)

    def _several_subjects(self, subjects: Group, predicate: Predicate | Group) -> Options:
        if isinstance(predicate, Predicate) and not predicate.objects and predicate.words[-1] in v.MUTUAL:
            self.doubts.append("it can be about each of its subjects, or about them as a pair")
        are_classes = all(
            isinstance(p, Phrase) and p.kind in ("every", "any", "a", "plural", "no") for p in subjects.parts
        )
        if self.in_head and are_classes and subjects.conjunction == "or":
            subjects = subjects._replace(conjunction="and")
        options = self._joined(subjects, lambda subject: self.claims(Claim(subject, predicate)))
        self.mentions = [Mention("", Phrase("plural", ("",), plural=True), True, False), *self.mentions]
        return options

    def predicates(self, tree: Predicate | Group | Owned, subject: str) -> Options:
        if isinstance(tree, Group):
            return self._joined(tree, lambda part: self.predicates(part, subject))
        if isinstance(tree, Owned):
            return self.predicates(
                tree.predicate, self._owned(Phrase("owned", tree.words, tree.words[-1].lower()), subject)
            )
        for position, thing in enumerate(tree.objects):
            if isinstance(thing, Group):
                before, after = tree.objects[:position], tree.objects[position + 1 :]
                each = [tree._replace(objects=(*before, part, *after), negated=False) for part in thing.parts]
                spread = thing._replace(parts=tuple(each))
                if "between" in tree.words:
                    raise Unreadable('"between" is about two things at once')
                if thing.conjunction == "or" and getattr(thing.parts[0], "kind", "") == "no":
                    spread = spread._replace(conjunction="and")
                return self.predicates(negate(spread) if tree.negated else spread, subject)
        return [[self._literal(tree, subject)]]

    def _literal(self, predicate: Predicate, subject: str) -> Literal:
        words, negated = predicate.words, predicate.negated
        if words[-1].upper() in VARIABLE_LETTERS and len(words) == 2 and words[0] == "is":
            raise Unreadable("it compares identities")
        objects: list[Phrase] = list(predicate.objects)  # type: ignore[arg-type]
        negations = negated + sum(thing.kind == "no" for thing in objects)
        if negations > 1:
            raise Unreadable("it has a double negative")
        terms = [subject]
        for thing in objects:
            is_minor = (
                words[0] in v.HAVING_VERBS or words[0] == "is" or (thing.kind == "name" and thing.words[-1].islower())
            )
            known = len(self.referents)
            terms.append(self.term(thing, subject, is_minor or thing.kind == "plural"))
            if thing.kind == "every" and negations:
                raise Unreadable('"not ... every" denies it of only some')
            if (
                negations
                and thing.kind != "owned"
                and terms[-1] in list(self.referents)[known:]
                and thing.kind != "name"
            ):
                self.referents[terms[-1]].is_denied = True
        if predicate.passive:
            terms[:2] = terms[1], terms[0]
        if words[0] == "there":
            return Literal(" ".join(words), tuple(terms[1:]), bool(negations))
        return Literal(" ".join((SLOT, *words)), tuple(terms), bool(negations))

    def _joined(self, group: Group, read: Callable[[Any], Options]) -> Options:
        if group.doubt:
            self.doubts.append(group.doubt)
        parts = [read(part) for part in group.parts]
        if group.conjunction == "and":
            return all_of(parts)
        either = list(chain.from_iterable(parts))
        return either if group.conjunction == "or" else none_of(either)

    def term(self, phrase: Phrase, subject: str | None, is_minor: bool = False) -> str:
        """What the phrase stands for. `subject` is that of its clause, or None if it is the subject itself."""
        if phrase.doubt:
            self.doubts.append(phrase.doubt)
        if phrase.kind == "pronoun":
            return self._pronoun(phrase, subject)
        if phrase.kind == "owned":
            assert phrase.owner is not None
            if phrase.owner.kind == "no":
                raise Unreadable("it speaks of what nobody owns")
            term = self._owned(phrase, self.term(phrase.owner, subject, is_minor))
        elif phrase.kind in ("name", "the", "quantity"):
            term = self._definite(phrase, subject is None)
        else:
            return self._introduce(phrase, subject is None, is_minor).term
        self.mentions.append(Mention(term, phrase, subject is None, is_variable(term), is_minor))
        return term

    def _pronoun(self, phrase: Phrase, subject: str | None) -> str:
        pronoun = phrase.words[0]
        if v.PRONOUNS[pronoun] == "you":
            if not self.has_conditions:
                raise Unreadable('"you" is nobody in particular')
            return self._named_variable("you")
        term, is_clear = antecedent(pronoun, self.mentions, subject, self.in_head)
        if not is_clear:
            self.doubts.append(f'it is unclear what "{pronoun}" refers to')
        return term

    def _definite(self, phrase: Phrase, is_subject: bool) -> str:
        text = " ".join(phrase.words)
        if phrase.kind == "quantity" and is_subject and len(phrase.words) > 1:
            raise Unreadable("it counts things")
        if self.has_conditions and phrase.words[-1].upper() in VARIABLE_LETTERS:
            if len(phrase.words) == 1:
                return self._named_variable(text.upper())
            self.doubts.append(f'"{text}" can be a name or a variable')
        if phrase.kind == "the" and (referent := self._introduced_as(phrase)):
            return referent.term
        term = f"the {text}" if phrase.kind == "the" else text
        if phrase.noun and term != NOBODY:
            self._note_kind(term, phrase)
        return term

    def _note_kind(self, term: str, phrase: Phrase) -> None:
        last = phrase.words[-1]
        is_label = len(phrase.words) == 2 and (len(last) == 1 or not last.isalpha())
        if (
            is_label
            or not last.lower().startswith(phrase.noun[:2])
            or phrase.kind == "quantity"
            or len(phrase.words) > 3
        ):
            # "Server A", "four legs", "the book on the table"
            noun = phrase.words[0].lower() if is_label else phrase.noun
            certainty, phrase = Certainty.LIKELY, Phrase("a", (noun,), noun)
        else:
            certainty = Certainty.POSSIBLE if phrase.kind == "name" and not last.islower() else Certainty.CERTAIN
        self.kinds.append(Clause(Literal(is_a(phrase), (term,)), certainty=certainty))

    def _introduced_as(self, phrase: Phrase) -> Referent | None:
        """The variable that "the dog" takes up, in "if a dog barks then the dog is awake"."""
        nouns = {phrase.noun}
        if phrase.noun in v.VAGUE_NOUNS:
            nouns.add("one" if phrase.noun in v.PERSON_NOUNS else "thing")
        same = [
            referent
            for referent in self.referents.values()
            if (referent.phrase.noun in nouns or referent.phrase.words[-1].lower() == phrase.words[-1].lower())
            and (self.has_conditions or not referent.in_head or referent.phrase.restriction)
            and not (referent.in_head and self.in_head and not referent.is_subject)
        ]
        if not same and phrase.noun in v.WIDE_NOUNS and len(phrase.words) == 1 and self.has_conditions:
            wider = [r for r in self.referents.values() if r.is_subject and r.phrase.noun not in v.EMPTY_NOUNS]
            self.doubts += [f'"the {phrase.noun}" can be the {r.phrase.noun} or something else' for r in wider[:1]]
        new = [word(text) for text in phrase.words[:-1] if same and text not in same[-1].phrase.words]
        if any(modifier.is_noun and not modifier.is_adjective for modifier in new):
            return None  # "the head nurse" is not "a nurse" again
        if new or len(same) > 1:
            self.doubts.append(f'it is unclear what "the {" ".join(phrase.words)}" refers to')
        return same[-1] if same else None

    def _named_variable(self, name: str) -> str:
        term = f"?{name.lower()}"
        self.referents.setdefault(term, Referent(term, Phrase("letter", (name,)), True, self.in_head, is_pinned=True))
        return term

    def _owned(self, phrase: Phrase, owner: str) -> str:
        noun = " ".join(phrase.words).lower()
        if not is_variable(owner):
            self._note_kind(term := f"{owner}'s {noun}", phrase._replace(words=tuple(noun.split())))
            return term
        self.referents[owner].is_pinned = True
        term = f"{owner}'s {noun}"
        if term not in self.referents:
            link = [[Literal(possession(noun), (owner, term))]]
            self.referents[term] = Referent(term, phrase, False, self.in_head, is_pinned=True, requirement=link)
            self.owned.append(noun)
        return term

    def _introduce(self, phrase: Phrase, is_subject: bool, is_minor: bool) -> Referent:
        if phrase.kind == "every" and not self.in_head:
            raise Unreadable("a condition cannot be about every member of a class")
        term = f"?{len(self.referents)}"
        referent = self.referents[term] = Referent(term, phrase, is_subject, self.in_head, self.denied)
        self.mentions.append(Mention(term, phrase, is_subject, True, is_minor))
        if phrase.noun in v.EMPTY_NOUNS or phrase.noun in v.VAGUE_NOUNS:
            predicates = [f"{SLOT} is {modifier.lower()}" for modifier in phrase.words[:-1]]
            if phrase.noun in v.VAGUE_NOUNS:
                predicates.append(is_a(phrase._replace(words=(phrase.noun,))))
        else:
            predicates = [is_a(phrase)]
        referent.requirement = [[Literal(predicate, (term,)) for predicate in predicates]]
        if phrase.restriction is not None:
            in_head, self.in_head = self.in_head, False
            referent.requirement = all_of([referent.requirement, self.predicates(phrase.restriction, term)])
            self.in_head = in_head
        return referent


def _is_weather(tree: Predicate | Group) -> bool:
    if isinstance(tree, Group):
        return any(map(_is_weather, tree.parts))
    return not v.WEATHER.isdisjoint(tree.words) or (
        tree.words[-1] in ("rain", "snow", "outside") and len(tree.words) > 2
    )
