"""Claims and whole sentences."""

from collections.abc import Sequence

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.noun_phrases import AGAINST_DICTIONARY, Readings
from pipeline.prover.english.syntax import (
    Claim,
    Group,
    Parses,
    Phrase,
    Predicate,
    Sentence,
    Unreadable,
    negate,
    production,
    pruned,
)
from pipeline.prover.english.verb_phrases import VerbPhraseParser
from pipeline.prover.english.words import Word, tokens
from pipeline.prover.logic import NOBODY, SLOT

MAX_WORDS = 600
_DEFINITE = ("the", "name", "pronoun")
_DENIALS = (
    ["it", "is", "not", "true", "that"],
    ["it", "is", "false", "that"],
    ["it", "is", "not", "the", "case", "that"],
)


def parse(sentence: str, is_statement: bool = False) -> list[tuple[float, Sentence]]:
    """The sentence's readings with their costs, the cheapest first. A statement may be a yes-or-no question."""
    words = tokens(sentence)
    if len(words) > MAX_WORDS:
        raise Unreadable(f"it has more than {MAX_WORDS} words")
    orders = [words]
    if is_statement and words and words[0].low in v.AUXILIARIES:
        orders += [[*words[1:k], words[0]._replace(is_open=False), *words[k:]] for k in range(2, min(len(words), 12))]
    lows = [word.low for word in words]
    if lows and lows[0] in v.PREPOSITIONS and lows.count(",") == 1 and v.CONDITIONALS.isdisjoint(lows):
        # "In winter, bears sleep"
        orders.append([*words[lows.index(",") + 1 :], *words[: lows.index(",")]])
    try:
        found = pruned((0, cost, tree) for order in orders for _, cost, tree in Parser(order).sentence())
    except RecursionError:
        raise Unreadable("its phrases are nested too deeply") from None
    if not found:
        raise Unreadable(_obstacle(words))
    return [(cost, tree) for _, cost, tree in found]


def _obstacle(words: Sequence[Word]) -> str:
    for word in words:
        if word.low in v.OUTSIDE:
            return f'"{word.text}" {v.OUTSIDE[word.low]}'
    return "the grammar has no pattern for it"


class Parser(VerbPhraseParser):
    def sentence(self) -> Readings:
        if role := self._condition_role(0):
            for middle, cost, conditions in self.claims(1):
                start = middle + (self.low[middle] == ",")
                start += self.low[start] == "then"
                for end, more, heads in self.claims(start):
                    parts = ((role, conditions), ("head", heads))
                    yield from self._trailing(end, cost + more + (start == middle), parts)
        else:
            for end, cost, heads in self.claims(0):
                start = end + (self.low[end] == ",")
                if self.low[start] == "because" and _is_definite(heads):
                    for last, more, reasons in self.claims(start + 1):
                        if last == self.length:
                            yield last, cost + more, Sentence((("head", Group("and", (heads, reasons))),))
                if isinstance(heads, Group) and end < self.length:
                    heads = heads._replace(doubt="its condition can govern all of its claims or only the last")
                yield from self._trailing(end, cost, (("head", heads),))
            yield from self._implication()

    def _implication(self) -> Readings:
        """As in "being a whale implies being a mammal"."""
        if self.low[0] == "being":
            for middle, cost, condition in self.copular(1, False):
                if self.low[middle] in ("implies", "means", "entails") and self.low[middle + 1] == "being":
                    for end, more, conclusion in self.copular(middle + 2, False):
                        subject = Phrase("every", ("everything",), "thing", restriction=condition)
                        yield from self._trailing(end, cost + more, (("head", Claim(subject, conclusion)),))

    def _condition_role(self, i: int) -> str:
        return "if" if self.low[i] in v.CONDITIONALS else "unless" if self.low[i] == "unless" else ""

    def _trailing(self, i: int, cost: float, parts: tuple) -> Readings:
        if i == self.length:
            yield i, cost, Sentence(parts)
        i += self.low[i] == ","
        if (role := self._condition_role(i)) and all(role != taken for taken, _ in parts):
            for end, more, conditions in self.claims(i + 1):
                yield from self._trailing(end, cost + more, (*parts, (role, conditions)))
            if self.words[i + 1].past or self.words[i + 1].is_adjective:
                # "Metals expand when heated"
                for end, more, predicate in self.copular(i + 1, False):
                    elided = Claim(Phrase("pronoun", ("they",)), predicate)
                    yield from self._trailing(end, cost + more + 1, (*parts, (role, elided)))

    @production
    def claims(self, i: int) -> Readings:
        # The word can be repeated: "if it is red and if it is big".
        yield from self.coordinated(i, lambda at: self.claim(at + (i > 0 and self.low[at] == self.low[i - 1] == "if")))

    @production
    def claim(self, i: int) -> Readings:
        for denial in _DENIALS if self.low[i] == "it" else ():
            if self.low[i : i + len(denial)] == denial:
                for end, cost, claim in self.claim(i + len(denial)):
                    # What an "and" goes on with may be denied too, or not.
                    is_whole = self.low[end + (self.low[end] == ",")] not in ("and", "or")
                    if is_whole and _is_definite(claim) and isinstance(claim.predicate, Predicate):
                        yield end, cost, claim._replace(predicate=negate(claim.predicate))
                return
        if self.low[i] == "there" and self.low[i + 1] in ("is", "are"):
            yield from self._existence(i + 2)
        if self.low[i] in ("whoever", "whatever"):
            anyone = Phrase("every", (self.low[i],), "one" if self.low[i] == "whoever" else "thing")
            subjects = [(end, cost, anyone._replace(restriction=p)) for end, cost, p in self.predicates(i + 1, False)]
        else:
            subjects = self.noun_phrases(i, True) + (self._phrasal_attributes() if i == 0 else [])
        for middle, cost, subject in subjects:
            plural = (
                subject.plural if isinstance(subject, Phrase) else subject.conjunction == "and" or _is_plural(subject)
            )
            if i == 0 and self.low[middle] == "," and isinstance(subject, Phrase) and subject.kind in ("the", "name"):
                yield from self._with_aside(middle + 1, cost, subject)
            middle += self.low[middle] == "," and isinstance(subject, Phrase) and subject.restriction is not None
            cost += self.words[i].is_adjective and middle == i + 1 and i > 0  # "dark spots" is seldom a claim
            if i == 0 and isinstance(subject, Phrase) and subject.kind == "name" and self.words[middle].base:
                # A noun that is its own plural: "elk graze".
                herd = subject._replace(kind="plural", plural=True, doubt=f'"{subject.noun}" was taken as a plural')
                for end, more, predicate in self.predicates(middle, True):
                    yield end, cost + more + AGAINST_DICTIONARY + 0.5, Claim(herd, predicate)
            for end, more, predicate in self.predicates(middle, plural):
                yield end, cost + more, Claim(subject, predicate)
                echo = end + (self.low[end] == ",")
                if self.low[echo : echo + 2] == ["and", "so"] and self.low[echo + 2] in v.AUXILIARIES:
                    for last, rest, other in self.noun_phrases(echo + 3, True):
                        yield last, cost + more + rest, Claim(Group("and", (subject, other)), predicate)

    def _phrasal_attributes(self) -> Parses:
        """The subject of "all out of order things are ...", whose attribute is no single word."""
        start = self.low[0] == "all"
        end = next((n for n, low in enumerate(self.low) if low in ("things", "people")), 0)
        if all(word.is_open or word.low in (",", "and") for word in self.words[start:end]):
            return []
        subject = Phrase("every", (self.low[end],), self.words[end].singulars[0], plural=True)
        found = self.copular(start, False)
        return [(end + 1, cost + 1, subject._replace(restriction=tree)) for at, cost, tree in found if at == end]

    def _with_aside(self, i: int, cost: float, subject: Phrase) -> Readings:
        """Two claims in one, as in "Tweety, a canary, sings" and "Tweety, who is small, sings"."""
        if self.low[i] in ("who", "which"):
            asides = self.predicates(i + 1, subject.plural)
        elif self.low[i] in ("a", "an"):
            asides = list(self.class_complement(i, False))
        else:
            return
        for middle, more, aside in asides:
            if self.low[middle] == ",":
                for end, rest, predicate in self.predicates(middle + 1, subject.plural):
                    yield end, cost + more + rest, Claim(subject, Group("and", (aside, predicate)))

    def _existence(self, i: int) -> Readings:
        """Says "there is a fire" of nobody, and "there is a fire in the hall" of the fire."""
        negated = self.low[i] == "not"
        for middle, cost, thing in self.noun_phrases(i + negated, False):
            yield (
                middle,
                cost + 0.5,
                Claim(Phrase("name", (NOBODY,)), Predicate(("there", "is", SLOT), (thing,), negated)),
            )
            if (
                self.low[middle] in v.PREPOSITIONS
                and isinstance(thing, Phrase)
                and thing.kind != "plural"
                and not negated
            ):
                for end, more, (words, objects) in self.tail(middle, False):
                    if objects:
                        yield end, cost + more, Claim(thing, Predicate(("is", *words), objects))


def _is_definite(tree: Claim | Group) -> bool:
    return isinstance(tree, Claim) and isinstance(tree.subject, Phrase) and tree.subject.kind in _DEFINITE


def _is_plural(group: Group) -> bool:
    return isinstance(group.parts[-1], Phrase) and group.parts[-1].plural
