"""Noun phrases and coordination. A cost of 1 is a less usual reading, and 2.5 is one against the dictionary."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.syntax import Group, Parses, Phrase, production, pruned
from pipeline.prover.english.words import Word, word

Readings = Iterator[tuple[int, float, Any]]

AGAINST_DICTIONARY = 2.5
MAX_NOUN_WORDS = 24
END = Word("", "", is_open=False)
_CONJUNCTIONS = {"and": "and", "but": "and", "yet": "and", "or": "or", "nor": "nor"}
_JOINTS = {",", *_CONJUNCTIONS}
_BOUNDS = {("at", "least"), ("at", "most"), ("more", "than"), ("less", "than"), ("fewer", "than"), ("up", "to")}


class NounPhraseParser:
    def __init__(self, words: Sequence[Word]) -> None:
        self.length = len(words)
        self.words = [*words, END, END, END, END]
        self.low = [word.low for word in self.words]
        self.memo: dict[Any, Parses] = {}

    def restrictions(self, i: int, phrase: Phrase, is_subject: bool) -> Readings:
        """The phrase with the relative clause or the like that starts at `i`."""
        raise NotImplementedError

    def coordinated(self, i: int, item: Callable[[int], Parses], commas_suffice: bool = True) -> Parses:
        """One item, or several joined by commas and conjunctions."""
        opener = self.low[i] if self.low[i] in ("both", "either", "neither") else ""
        first = item(i + bool(opener))
        if not (first or opener):
            return first
        found = list(item(i) if opener else first)
        lists: Parses = [(end, cost, ((tree,), ())) for end, cost, tree in first if self.low[end] in _JOINTS]
        while lists:
            lists = pruned(
                (end, cost + more, ((*parts, tree), (*joints, joint)))
                for at, cost, (parts, joints) in lists
                for start, joint in self._joints(at)
                for end, more, tree in item(start)
            )
            for end, cost, (parts, joints) in lists:
                kinds = set(joints) - {","}
                if opener and kinds != {{"both": "and", "either": "or", "neither": "nor"}[opener]}:
                    continue
                if ("nor" in kinds and not opener) or (joints[-1] == "," and not commas_suffice):
                    continue
                doubt = '"and" and "or" are mixed, so the grouping is unclear' if len(kinds) > 1 else ""
                group = _grouped_by_or(parts, joints, doubt) if doubt else Group(min(kinds, default="and"), parts)
                found.append((end, cost + (joints[-1] == ","), group))
        return found

    def _joints(self, i: int) -> list[tuple[int, str]]:
        comma = self.low[i] == ","
        if joint := _CONJUNCTIONS.get(self.low[i + comma]):
            return [(i + comma + 1, joint)]
        return [(i + 1, ",")] if comma else []

    @production
    def noun_phrases(self, i: int, is_subject: bool) -> Readings:
        for end, cost, tree in self.coordinated(i, lambda start: self.noun_phrase(start, is_subject), False):
            if isinstance(tree, Phrase):
                yield end, cost, tree
                continue
            # "a key or card" shares its determiner; "a tail and fur" does not.
            first, *rest = tree.parts
            if is_subject and any(getattr(p, "kind", "") == "name" and word(p.noun).is_adjective for p in tree.parts):
                cost += AGAINST_DICTIONARY  # "round and cold" names no two things
            shared = tuple(part._replace(kind=first.kind) if _can_share(first, part) else part for part in rest)
            if shared == tuple(rest):
                yield end, cost + 0.2, tree
            else:
                is_usual = tree.conjunction != "and" or first.kind != "a"
                yield end, cost + (0.2 if is_usual else 0.7), tree._replace(parts=(first, *shared))
                yield end, cost + (0.7 if is_usual else 0.2), tree

    @production
    def noun_phrase(self, i: int, is_subject: bool) -> Readings:
        for end, cost, phrase in self.simple_noun_phrase(i):
            yield end, cost, phrase
            if phrase.kind in ("a", "any", "some", "every", "no", "plural"):
                for further, more, restricted in self.restrictions(end, phrase, is_subject):
                    yield further, cost + more, restricted
            elif (
                phrase.kind == "name"
                and is_subject
                and self.low[end] in ("that", "which")
                and word(phrase.noun).is_noun
            ):
                # "Food that spoils" is any food.
                for further, more, restricted in self.restrictions(end, phrase._replace(kind="every"), is_subject):
                    yield further, cost + more + 1, restricted
            elif phrase.kind in ("the", "name") and self.low[end] in v.PREPOSITIONS:
                yield from self._located(end, cost, phrase, is_subject)

    def _located(self, i: int, cost: float, phrase: Phrase, is_subject: bool) -> Readings:
        """Takes "the door of the car" as the car's door, and "the book on the table" as one long name."""
        is_owned = self.low[i] == "of" and phrase.kind == "the"
        if is_owned or is_subject:
            for end, more, other in self.noun_phrase(i + 1, False):
                if is_owned:
                    yield end, cost + more, phrase._replace(kind="owned", owner=other)
                elif other.kind in ("the", "name"):
                    yield end, cost + more + 0.5, phrase._replace(words=(*phrase.words, *self._texts(i, end)))

    @production
    def simple_noun_phrase(self, i: int) -> Readings:
        owners = list(self._unowned(i))
        while owners:
            yield from owners
            owners = [
                (further, cost + more, phrase._replace(owner=owner))
                for end, cost, owner in owners
                if self.low[end] == "'s"
                for further, more, phrase in self.nominal(end + 1, "owned")
            ]

    def _unowned(self, i: int) -> Readings:
        low = self.low[i]
        if low in v.PRONOUNS and not self.words[i].is_open:
            pronoun = Phrase("pronoun", (low,), plural=v.PRONOUNS[low] in ("they", "you"))
            if low in v.POSSESSIVES:
                yield from ((end, cost, p._replace(owner=pronoun)) for end, cost, p in self.nominal(i + 1, "owned"))
            if low not in v.POSSESSIVES or low == "her":
                yield i + 1, 0, pronoun
        elif low in v.QUANTIFIERS:
            kind, noun = v.QUANTIFIERS[low]
            yield i + 1, 0, Phrase(kind, (low,), noun, plural=low == "those")
        elif low in v.DETERMINERS:
            for end, cost, phrase in self.nominal(i + 1, v.DETERMINERS[low]):
                if not (phrase.plural and low in ("a", "an", "every", "each", "this", "that")):
                    yield end, cost + (low == "that") * 0.5 + (low == "all" and not phrase.plural) * 1.5, phrase
        if self.words[i].is_open:
            yield from self.nominal(i, "name")
        yield from self._quantity(i)

    def _quantity(self, i: int) -> Readings:
        end = i + (2 if (self.low[i], self.low[i + 1]) in _BOUNDS else self.low[i] == "exactly")
        if self.words[end].is_number:
            words = tuple(self.low[i : end + 1])
            yield end + 1, 0, Phrase("quantity", words)
            for further, cost, unit in self.nominal(end + 1, "the"):
                yield further, cost, Phrase("quantity", (*words, *unit.words), unit.noun)

    @production
    def nominal(self, start: int, kind: str) -> Readings:
        """Modifiers and a noun. With no determiner, `kind` is `name`, and a plural is a class."""
        # The modifiers in the runs that commas and "and" part: "heat resistant, shiny things".
        runs: list[list[str]] = [[]]
        cost, i, doubt, lists_nouns, follows_noun = 0.0, start, "", False, False
        while i - start < MAX_NOUN_WORDS:
            word, text = self.words[i], self.words[i].text
            modifiers, is_listed = tuple(chain(*runs)), len(runs) > 1
            if word.is_number and modifiers and not is_listed:
                yield i + 1, cost - 1, Phrase(kind, (*modifiers, text), modifiers[-1].lower())
            if not word.is_open:
                return
            for more, phrase in self._heads(i, Phrase(kind, (*modifiers, text), doubt=doubt)):
                if phrase.noun in v.EMPTY_NOUNS or phrase.noun in v.VAGUE_NOUNS:
                    if runs[-1] or not is_listed:
                        yield from ((i + 1, min(cost, 1) + more + price, p) for price, p in _regrouped(phrase, runs))
                elif not is_listed or (runs[-1] and not lists_nouns and phrase.kind not in ("name", "the", "owned")):
                    yield i + 1, cost + more, phrase
            if self._is_degree(word, self.words[i + 1]):
                i, word, text = i + 1, self.words[i + 1], f"{text} {self.words[i + 1].text}"
            if (price := self._modifier_cost(word, i, follows_noun)) is None:
                return
            runs[-1].append(text)
            cost, i, follows_noun = cost + price, i + 1, follows_noun or price >= 1
            if (joints := self._joints(i)) and joints[0][1] in (",", "and"):
                [(i, joint)] = joints
                runs.append([])
                cost, lists_nouns, follows_noun = cost + 0.5, lists_nouns or price >= 1, False
                doubt = 'adjectives joined by "and" can describe one class or two' if joint == "and" else doubt

    @staticmethod
    def _is_degree(word: Word, following: Word) -> bool:
        """As in "very big", "brightly coloured" and "well fed"."""
        is_adverb = word.is_adverb and not word.is_adjective and (word.low in v.DEGREES or word.low.endswith("ly"))
        is_gradable = following.is_adjective or bool(following.past) or (following.is_open and not following.is_known)
        return (is_adverb or word.low == "well") and is_gradable

    def _modifier_cost(self, word: Word, i: int, follows_noun: bool) -> float | None:
        if i == 0 and word.text == "A":
            return None
        if word.is_capitalised and (i > 0 or self.words[i + 1].is_capitalised):
            return 0.1 if self.words[i + 1].is_capitalised else 1
        if word.singulars and not (word.is_singular and word.is_noun) and not word.is_adjective:
            # "sales manager" happens, "Ann likes cats" is no noun.
            return None if follows_noun or not word.is_noun else AGAINST_DICTIONARY
        if word.is_adjective or (word.is_verb and (word.past or word.progressive) and not word.is_noun):
            return 1.5 if follows_noun else 0.1
        if not word.is_known:
            # A capitalised stranger before a verb is a name: "Dana handles samples".
            return 0.6 + (word.is_capitalised and self.words[i + 1].is_verb and bool(self.words[i + 1].third))
        if word.is_noun:
            return 1.5 if word.low in v.MOSTLY_VERBS else 1
        return None if word.is_adverb else AGAINST_DICTIONARY

    def _heads(self, i: int, phrase: Phrase) -> Iterator[tuple[float, Phrase]]:
        word, is_bare = self.words[i], phrase.kind == "name"
        is_proper = word.is_capitalised and (i > 0 or is_bare)
        strain = (
            0.0 if word.is_noun or is_proper or not word.is_known else 1 if word.progressive else AGAINST_DICTIONARY
        )
        if (word.third in v.MOSTLY_VERBS or (word.base in v.MOSTLY_VERBS and len(phrase.words) > 1)) and not is_proper:
            strain += 1.5
        if word.is_singular and not (is_bare and word.low in v.INVARIANT_PLURALS and i > 0):
            # An unknown word in -s is a plural before it is a singular, unless it can be a name, like James.
            is_second = bool(word.singulars) and (word.is_known or not is_proper)
            yield strain + 0.5 * is_second, phrase._replace(noun=word.low)
        elif is_proper or is_bare:
            yield strain + (1.5 if not is_proper else 0 if i else 0.8), phrase._replace(noun=word.low)
        plural = phrase._replace(kind="plural" if is_bare else phrase.kind, plural=True)
        for rank, singular in enumerate(word.singulars):
            yield (
                strain + rank * 0.5 + (is_bare and is_proper) * (1 if i else 0.5 * (not word.is_noun)),
                plural._replace(noun=singular),
            )

    def _texts(self, start: int, end: int) -> list[str]:
        return [word.text for word in self.words[start:end]]


def _regrouped(phrase: Phrase, runs: list[list[str]]) -> Iterator[tuple[float, Phrase]]:
    """Each word of "big red things" is an attribute, but "light blue things" and "heat resistant things" have one."""
    joined = phrase._replace(words=(*(" ".join(run) for run in runs if run), phrase.words[-1]))
    if joined == phrase:
        yield 0, phrase
    else:
        are_adjectives = len(runs) == 1 and all(word(text.lower()).is_adjective for text in runs[0])
        yield from ((0.5 * (not are_adjectives), phrase), (0.5 * are_adjectives, joined))


def _can_share(first: Any, part: Any) -> bool:
    return (
        isinstance(first, Phrase)
        and isinstance(part, Phrase)
        and first.kind in ("a", "any", "every", "no", "the")
        and first.noun not in v.EMPTY_NOUNS
        and (part.kind == "name" or (part.kind == "plural" and first.kind != "a"))
        and part.words[0].islower()
    )


def _grouped_by_or(parts: tuple[Any, ...], joints: tuple[str, ...], doubt: str) -> Group:
    """The logician's reading, in which `and` binds tighter."""
    runs = [[parts[0]]]
    for joint, part in zip(joints, parts[1:], strict=True):
        if joint == "or":
            runs.append([])
        runs[-1].append(part)
    return Group("or", tuple(run[0] if len(run) == 1 else Group("and", tuple(run)) for run in runs), doubt)
