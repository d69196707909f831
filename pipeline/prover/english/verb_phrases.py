"""Verb phrases, and the relative clauses that are made of them."""

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.noun_phrases import AGAINST_DICTIONARY, NounPhraseParser, Readings
from pipeline.prover.english.syntax import (
    Group,
    Owned,
    Phrase,
    Predicate,
    negate,
    production,
    transform,
)
from pipeline.prover.english.words import article, base_form, third_person
from pipeline.prover.logic import SLOT

DISAGREEMENT = 4
MAX_ATTRIBUTE_WORDS = 4
# Two objects of these kinds are more likely one: "charges the car battery".
_ONE_NOUN = (("the", "a"), ("name", "plural"))


class VerbPhraseParser(NounPhraseParser):
    def restrictions(self, i: int, phrase: Phrase, is_subject: bool) -> Readings:
        for end, cost, restriction in self.restriction(i, phrase.plural, is_subject):
            yield end, cost, phrase._replace(restriction=restriction)
        if self.low[i] == "of" and phrase.noun not in v.EMPTY_NOUNS:
            # "A member of the club" is not a member who is of the club.
            empty = "one" if phrase.noun in v.PERSON_NOUNS else "thing"
            for middle, cost, other in self.noun_phrase(i + 1, False):
                relation = Predicate(("is", *class_words(phrase), "of", SLOT), (other,))
                yield (
                    middle,
                    cost + 0.6 * (not is_subject),
                    phrase._replace(noun=empty, words=phrase.words[-1:], restriction=relation),
                )
                for end, more, further in self.restriction(middle, phrase.plural, is_subject):
                    both = Group("and", (relation, further))
                    yield end, cost + more, phrase._replace(noun=empty, words=phrase.words[-1:], restriction=both)

    @production
    def restriction(self, i: int, plural: bool, is_subject: bool) -> Readings:
        for middle, cost, first in self.coordinated(i, lambda at: self._single_restriction(at, plural, is_subject)):
            yield middle, cost, first
            if self.low[middle] in v.RELATIVES and self.low[i] not in v.RELATIVES:
                for end, more, second in self.restriction(middle, plural, is_subject):
                    yield end, cost + more, Group("and", (first, second))

    @production
    def _single_restriction(self, i: int, plural: bool, is_subject: bool) -> Readings:
        word = self.words[i]
        # After an object, a phrase belongs to the verb unless the rest of the theory says otherwise.
        price = 0.2 if is_subject else 0.8
        if word.low in v.RELATIVES:
            yield from self.predicates(i + 1, plural)
            # "that Bob likes"
            for middle, cost, agent in self.simple_noun_phrase(i + 1):
                for end, more, gapped in self.predicate(middle, agent.plural):
                    if isinstance(gapped, Predicate) and not gapped.objects and gapped.words[0] not in ("is", "was"):
                        price = 0.5 if agent.words[0].istitle() or agent.kind not in ("name", "plural") else 1.5
                        yield end, cost + more + price, Predicate((*gapped.words, SLOT), (agent,), gapped.negated, True)
        elif word.low == "except":
            for end, cost, classes in self.coordinated(i + 1, lambda at: self.complement(at, True)):
                if all(
                    part.words[1] in ("a", "an")
                    for part in getattr(classes, "parts", [classes])
                    if isinstance(part, Predicate)
                ):
                    yield (
                        end,
                        cost,
                        negate(classes._replace(conjunction="or") if isinstance(classes, Group) else classes),
                    )
        elif word.low == "whose":
            for middle, cost, owned in self.nominal(i + 1, "owned"):
                for end, more, predicate in self.predicates(middle, owned.plural):
                    yield end, cost + more, Owned(owned.words, predicate)
        elif word.low in ("with", "without"):
            for end, cost, thing in self.noun_phrases(i + 1, False):
                yield end, cost + price, Predicate(("has", SLOT), (thing,), word.low == "without")
        elif word.low in v.PREPOSITIONS:
            if word.low != "of":
                yield from ((end, cost + price, p) for end, cost, p in self.complement(i, False) if _has_objects(p))
        elif word.is_open and (word.past or word.progressive or word.is_adjective or self._is_new_attribute(i)):
            follows_pronoun = self.low[i - 1] in v.QUANTIFIERS
            for end, cost, predicate in self.complement(i, False):
                if _has_objects(predicate) or follows_pronoun or (word.past and end == i + 2):
                    yield end, cost + price + 0.5, predicate
            if word.progressive:
                for end, cost, (words, objects) in self.tail(i + 1, True):
                    if objects:
                        yield end, cost + price, Predicate((third_person(word.progressive), *words), objects)

    def _is_new_attribute(self, i: int) -> bool:
        """As in "everything glorpy is red"."""
        return self.low[i - 1] in v.QUANTIFIERS and self.low[i + 1] in v.AUXILIARIES

    @production
    def predicates(self, i: int, plural: bool) -> Readings:
        yield from self.coordinated(
            i + (plural and self.low[i] in ("all", "each")), lambda at: self.predicate(at, plural)
        )

    @production
    def predicate(self, i: int, plural: bool) -> Readings:
        i, negated = self._adverbs(i)
        if negated and "never" not in self.low[max(i - 2, 0) : i]:
            return
        for end, cost, predicate in self._finite(i, plural):
            yield end, cost, negate(predicate) if negated else predicate

    def _adverbs(self, i: int) -> tuple[int, bool]:
        """Skips fillers and one negation. "Not always" is no negation, so it is not skipped."""
        while self.low[i] in v.FILLERS or (self.low[i] in ("all", "then") and self.low[i - 1] in v.AUXILIARIES):
            i += 1
        negated = self.low[i] in ("not", "never")
        return i + negated + (negated and self.low[i + 1] in ("yet", "currently", "also")), negated

    def _finite(self, i: int, plural: bool) -> Readings:
        word, low = self.words[i], self.low[i]
        if low in ("is", "are", "was", "were"):
            price: float = DISAGREEMENT * (plural != (low in ("are", "were")))
            for end, cost, predicate in self.copular(i + 1, plural):
                yield end, cost + price, predicate if low in ("is", "are") else transform(predicate, _past)
        elif low in v.MODALS or low in ("do", "does", "did"):
            price = DISAGREEMENT * (low == ("does" if plural else "do"))
            start, negated = self._adverbs(i + 1)
            if negated and low in ("must", "should", "shall"):
                low, negated = f"{low} not", False
            for end, cost, predicate in self.coordinated(start, lambda at: self.infinitive(at, plural)):
                if isinstance(predicate, Group):
                    # "Can swim and fly" shares the modal; "can fly and have wings" seldom does.
                    cost += 0.5 if _has_objects(predicate.parts[-1]) and not negated else -0.4
                    if low.endswith(" not") and predicate.conjunction == "or":
                        predicate = predicate._replace(conjunction="and")
                predicate = transform(predicate, lambda leaf: _with_auxiliary(low, leaf))
                yield end, cost + price, negate(predicate) if negated else predicate
            if low in ("do", "does"):
                yield from ((end, cost + price + 1, p) for end, cost, p in self.verb(i + 1, "do") if _has_objects(p))
        elif low in ("has", "have", "had"):
            price = DISAGREEMENT * (low == ("has" if plural else "have"))
            for end, cost, predicate in self.verb(i + 1, "have"):
                yield end, cost + price, transform(predicate, _past) if low == "had" else predicate
            yield from ((end, cost + price, predicate) for end, cost, predicate in self._perfect(i + 1, plural))
        elif word.is_open and not (word.is_capitalised and i > 0):
            price = AGAINST_DICTIONARY * (word.is_known and not word.is_verb) + (low in ("well", "fast", "home"))
            if verb := word.base if plural else word.third:
                # An invented verb is named by its own third person, which needs no guess at its stem.
                third = third_person(verb) if plural or word.is_verb else low
                yield from ((end, cost + price, p) for end, cost, p in self.verb(i + 1, verb, third))
            if word.past:
                for end, cost, predicate in self.verb(i + 1, word.past):
                    yield end, cost + price + 0.5, transform(predicate, _past)
            if word.is_adverb and low.endswith("ly"):
                for end, cost, predicate in self.predicate(i + 1, plural):
                    yield end, cost, transform(predicate, lambda leaf: leaf._replace(words=(*leaf.words, low)))

    def _perfect(self, i: int, plural: bool) -> Readings:
        i, negated = self._adverbs(i)
        word = self.words[i]
        found = self.copular(i + 1, plural) if word.low == "been" else self.verb(i + 1, word.past) if word.past else []
        for end, cost, predicate in found:
            past = transform(predicate, _past)
            yield end, cost - 0.4, negate(past) if negated else past

    @production
    def infinitive(self, i: int, plural: bool) -> Readings:
        word = self.words[i]
        if word.low == "be":
            yield from self.copular(i + 1, plural)
        elif word.low in ("have", "has", "do"):
            yield from self.verb(i + 1, base_form(word.low))
        elif word.is_open and (verb := word.base or word.third):
            price = AGAINST_DICTIONARY * (word.is_known and not word.is_verb) + DISAGREEMENT * (not word.base)
            yield from ((end, cost + price, predicate) for end, cost, predicate in self.verb(i + 1, verb))

    @production
    def verb(self, i: int, verb: str, third: str = "") -> Readings:
        """What follows a verb, from `i`."""
        third = third or third_person(verb)
        if verb == "lack":
            yield from ((end, cost, negate(predicate)) for end, cost, predicate in self.verb(i, "have"))
            return
        if verb == "have" and self.low[i] == "to":
            for end, cost, predicate in self.infinitive(i + 1, False):
                yield end, cost, transform(predicate, lambda leaf: _with_auxiliary("has to", leaf))
            return
        if verb in v.LINKING_VERBS and (self.words[i].is_adjective or verb in ("become", "remain")):
            for end, cost, predicate in self.coordinated(i, lambda at: self.complement(at, False)):
                yield end, cost - 1, transform(predicate, lambda leaf: leaf._replace(words=(third, *leaf.words[1:])))
        for end, cost, (words, objects) in self.tail(i, True, verb):
            if words[:2] == (SLOT, SLOT):
                cost += 1.5 * all(getattr(o, "kind", "") in kinds for o, kinds in zip(objects, _ONE_NOUN, strict=False))
                words, objects = (SLOT, "to", *words[1:]), (objects[1], objects[0], *objects[2:])
            if words or verb != "have":
                unusual = not words and verb not in v.MOSTLY_VERBS
                yield end, cost + 0.4 * unusual, Predicate((third, *words), objects)

    @production
    def tail(self, i: int, takes_object: bool, head: str = "") -> Readings:
        """Objects, prepositional phrases, particles and adverbs, as words with slots and the phrases that fill them."""
        yield i, 0, ((), ())
        word, low = self.words[i], self.low[i]
        steps: list[tuple[int, float, tuple[str, ...], tuple, bool]] = []
        if low in v.FILLERS:
            steps.append((i + 1, 0, (), (), False))
        if takes_object:
            for end, cost, thing in self.noun_phrases(i, False):
                if self.low[end] != "of" or not isinstance(thing, Phrase) or thing.kind != "the":
                    steps.append((end, cost, (SLOT,), (thing,), head in v.GIVING_VERBS))
        if low in v.PREPOSITIONS:
            steps += [(end, cost, (low, SLOT), (thing,), False) for end, cost, thing in self.noun_phrases(i + 1, False)]
        if low in v.PARTICLES:
            steps.append((i + 1, 0.5, (low,), (), takes_object and low not in v.PREPOSITIONS))
        if word.is_open and not word.is_capitalised and (word.is_adverb or (takes_object and word.is_adjective)):
            steps.append((i + 1, 0.5 if word.is_noun or not word.is_adverb else 0, (low,), (), False))
        if low == "to" and ((following := self.words[i + 1]).base or following.low in ("be", "have")):
            price = -1.5 if head in v.TAKE_INFINITIVE else 1
            for end, cost, inner in self.infinitive(i + 1, False):
                if isinstance(inner, Predicate) and not inner.negated and not inner.passive:
                    yield end, cost + price, (("to", base_form(inner.words[0]), *inner.words[1:]), inner.objects)
        for middle, cost, words, objects, object_follows in steps:
            for end, more, (more_words, more_objects) in self.tail(middle, object_follows):
                yield end, cost + more, (words + more_words, objects + more_objects)

    @production
    def copular(self, i: int, plural: bool) -> Readings:
        for end, cost, tree in self.coordinated(i, lambda at: self.complement(at, plural)):
            if isinstance(tree, Group) and tree.conjunction == "or" and _only_first_is_negated(tree):
                tree = negate(tree._replace(parts=(negate(tree.parts[0]), *tree.parts[1:])))
            yield end, cost, tree

    @production
    def complement(self, i: int, plural: bool) -> Readings:
        """What follows "is"."""
        i, negated = self._adverbs(i)
        for end, cost, predicate in (*self._attribute(i), *self.class_complement(i, plural)):
            if not negated:
                yield end, cost, predicate
            elif isinstance(predicate, Predicate):
                yield end, cost, negate(predicate)

    def _attribute(self, i: int) -> Readings:
        word, low = self.words[i], self.low[i]
        if low in ("able", "unable") and self.low[i + 1] == "to":
            for end, cost, inner in self.coordinated(i + 2, lambda at: self.infinitive(at, False)):
                ability = transform(inner, lambda leaf: _with_auxiliary("can", leaf))
                yield end, cost, negate(ability) if low == "unable" else ability
            return
        for end, cost, quantity in self._quantity(i):
            yield end, cost, Predicate(("is", *(part.lower() for part in quantity.words)))
        if low in v.PREPOSITIONS or low in v.PARTICLES:
            for end, cost, (words, objects) in self.tail(i, False):
                if words:
                    yield end, cost, Predicate(("is", *words), objects)
        price = 0.0
        for last in range(i, i + MAX_ATTRIBUTE_WORDS):
            word = self.words[last]
            if not word.is_open:
                return
            takes_object = bool(word.progressive) or word.past in v.GIVING_VERBS or word.low in ("like", "worth")
            is_plural_noun = bool(word.singulars) and not word.is_adjective
            for end, cost, (words, objects) in self.tail(last + 1, takes_object, word.low):
                cost += price + is_plural_noun + 0.6 * (words[:1] == (SLOT,))
                if word.past and last == i and "by" in words[:-1] and words[(by := words.index("by")) + 1] == SLOT:
                    agent = words[:by].count(SLOT)
                    order = (objects[agent], *objects[:agent], *objects[agent + 1 :])
                    yield (
                        end,
                        cost,
                        Predicate((third_person(word.past), SLOT, *words[:by], *words[by + 2 :]), order, passive=True),
                    )
                else:
                    is_name = not words and self.words[i].is_capitalised and word.is_capitalised
                    name = Phrase("name", tuple(self._texts(i, last + 1)), word.low) if is_name else None
                    yield end, cost, Predicate(("is", *self.low[i : last + 1], *words), objects, name=name)
            if is_plural_noun:
                return
            price += 0.1 if word.is_adverb else 1.2

    def class_complement(self, i: int, plural: bool) -> Readings:
        if self.low[i + 1] in ("kind", "type", "sort", "kinds", "types") and self.low[i + 2] == "of":
            phrases = [(end, cost - 0.5, p._replace(kind="a")) for end, cost, p in self.nominal(i + 3, "the")]
        else:
            phrases = self.simple_noun_phrase(i)
        for middle, cost, phrase in phrases:
            if phrase.kind == "owned":
                yield middle, cost, Predicate(("is", *class_words(phrase), "of", SLOT), (phrase.owner,))
            elif phrase.kind in ("a", "the") or (phrase.kind == "plural" and plural):
                for end, more, (words, objects) in self.tail(middle, False):
                    named = class_words(phrase)
                    if phrase.kind == "the" and words[:1] != ("of",):
                        named = ("the", *named[1:])
                    predicate: Predicate | Group = Predicate(("is", *named, *words), objects)
                    if phrase.noun in v.EMPTY_NOUNS | v.VAGUE_NOUNS and len(phrase.words) > 1 and not words:
                        parts = tuple(Predicate(("is", *modifier.lower().split())) for modifier in phrase.words[:-1])
                        predicate = parts[0] if len(parts) == 1 else Group("and", parts)
                    # "A member of the club and a doctor" is no member of a doctor.
                    more += any(isinstance(thing, Group) for thing in objects)
                    yield end, cost + more, predicate
                    if self.low[end] in v.RELATIVES:
                        for last, rest, relative in self.predicates(end + 1, phrase.plural):
                            yield last, cost + more + rest, Group("and", (predicate, relative))


def class_words(phrase: Phrase) -> tuple[str, ...]:
    """Gives "a big dog" for "all big dogs"."""
    words = (
        *" ".join(phrase.words[:-1]).lower().split(),
        phrase.words[-1] if phrase.words[-1].isdigit() else phrase.noun,
    )
    return (article(words[0]), *words)


def _with_auxiliary(auxiliary: str, predicate: Predicate) -> Predicate:
    """Drops "will", which in a rule seldom means the future. No answer that turns on it is verified."""
    if auxiliary in ("do", "does", "will"):
        return predicate
    if auxiliary == "did":
        return _past(predicate)
    auxiliary = auxiliary.replace("has to", "must").replace("shall", "must")
    return predicate._replace(words=(*auxiliary.split(), base_form(predicate.words[0]), *predicate.words[1:]))


def _past(predicate: Predicate) -> Predicate:
    """One form for the past and the perfect."""
    verb, *rest = predicate.words
    return predicate._replace(words=("was", *rest) if verb == "is" else ("did", base_form(verb), *rest))


def _has_objects(tree: Predicate | Group) -> bool:
    return isinstance(tree, Predicate) and bool(tree.objects)


def _only_first_is_negated(group: Group) -> bool:
    first, *rest = (isinstance(part, Predicate) and part.negated for part in group.parts)
    return first and not any(rest)
