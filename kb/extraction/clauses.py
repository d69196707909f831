"""Reads typed relations off a sentence's phrases, from left to right.

A relation is what the grammar states between two phrases: a verb between its subject and object, a preposition, a
modifier, an example or a definition. Two words are never joined merely because they share a sentence.
"""

from collections.abc import Iterable, Iterator

from kb.extraction.phrases import Phrase, phrases
from kb.triples import Triple, negation_of
from kb.words import Tokenizer

MAX_SENTENCE_CHARACTERS = 600
MAX_COORDINATED = 6
NAMING_VERBS = frozenset({"call", "know", "name", "term", "refer"})
# Verbs that say what a curated relation says take its name, so that formulas hold across sources.
CURATED_NAMES = {
    "be": "IsA",
    "have": "HasA",
    "lack": "HasA",
    "contain": "HasPart",
    "consist of": "MadeOf",
    "made of": "MadeOf",
    "composed of": "MadeOf",
    "cause": "Causes",
    "lead to": "Causes",
    "result in": "Causes",
    "used for": "UsedFor",
    "found in": "AtLocation",
    "located in": "AtLocation",
    "live in": "AtLocation",
}
EXAMPLE_MARKERS = frozenset({"like", "including"})
# Words that deny what follows them, and what they deny.
DENYING_VERBS = frozenset({"avoid", "fail", "forbid", "prohibit", "refuse"})
DENYING_PREPOSITIONS = {"without": "with", "except": "with", "unlike": "like"}
DENYING_PRONOUNS = frozenset({"nobody", "nothing", "none"})
SUBJECT_PRONOUNS = frozenset({"it", "they"})
Statement = tuple[str, str, str]


def extract(sentences: Iterable[tuple[str, str]], tokenizer: Tokenizer) -> Iterator[Triple]:
    """The triples stated by (sentence, source) pairs. Questions state nothing."""
    for sentence, source in sentences:
        if len(sentence) <= MAX_SENTENCE_CHARACTERS and not sentence.rstrip().endswith(("?", "？")):
            for head, relation, tail in _Reading().read(phrases(sentence, tokenizer)):
                yield Triple(head, relation, tail, 1.0, source, sentence)


def extract_gloss(term: str, gloss: str, source: str, tokenizer: Tokenizer, is_noun: bool) -> Iterator[Triple]:
    """The triples stated by a dictionary's definition of `term`."""
    reading = _Reading()
    reading.subjects = reading.defined = [Phrase("N", term, term)]
    reading.verb = Phrase("V", "be" if is_noun else "mean")
    reading.before = "V"
    sentence = f"{term}: {gloss}"
    for head, relation, tail in reading.read(phrases(gloss, tokenizer)):
        yield Triple(head, relation, tail, 1.0, source, sentence)


class _Reading:
    """The state of one pass over a sentence."""

    def __init__(self) -> None:
        self.statements: dict[Statement, None] = {}
        self.subjects: list[Phrase] = []  # of the current verb
        self.waiting: list[Phrase] = []  # noun phrases that no verb has claimed yet
        self.latest: list[Phrase] = []  # the last group of noun phrases
        self.defined: list[Phrase] = []  # what the sentence defines, as in "X is a ..."
        self.seen: list[Phrase] = []
        self.verb: Phrase | None = None
        self.has_object = False
        self.denying = False  # from a word of denial to the end of its clause
        self.preposition = ""
        self.before = "."

    def read(self, sentence: Iterable[Phrase]) -> Iterable[Statement]:
        items = [*sentence, Phrase(".", "")]
        position = 0
        while position < len(items) - 1:
            phrase = items[position]
            position += 1
            if phrase.kind in "NJ":
                group, position = self._coordinated(items, position - 1)
                self._nouns(group, items[position])
            elif phrase.kind == "V":
                self._verb(phrase)
            else:
                self._joint(phrase)
            self.before = phrase.kind
        return self.statements

    def _coordinated(self, items: list[Phrase], start: int) -> tuple[list[Phrase], int]:
        """The phrases of a list such as "air, water, and food", and the position after it."""
        group, end = [items[start]], start + 1
        closed = (1, end)
        while items[end].kind in ",C" and len(group) < MAX_COORDINATED:
            following = end + 1 + (items[end].kind == "," and items[end + 1].kind == "C")
            if items[following].kind != items[start].kind:
                break
            if self.verb and items[following + 1].kind == "V" and items[following + 1].finite:
                break  # the subject of the next clause
            group.append(items[following])
            end = following + 1
            if items[following - 1].kind == "C":
                closed = (len(group), end)
        return group[: closed[0]], closed[1]

    def _joint(self, phrase: Phrase) -> None:
        self.preposition = phrase.head if phrase.kind in "PT" else ""
        if phrase.kind in "SW.":
            self.denying = False
        self.denying |= phrase.head in DENYING_PRONOUNS
        if phrase.kind in "S.":
            self.verb, self.waiting = None, []
        elif phrase.kind == "O":
            same = phrase.head in SUBJECT_PRONOUNS and self.subjects
            self.waiting = self.subjects if same else [Phrase("O", "")]
            self.latest = []

    def _nouns(self, group: list[Phrase], following: Phrase) -> None:
        for noun in group:
            self._modifiers(noun)
        opens_clause = following.kind == "V" and following.finite and self.before in ",CWS."
        self.denying = (self.denying and not opens_clause) or group[0].negated
        if self.before == "(":
            self._state(self.latest, "DescribedAs", group)
            return
        if self.preposition in DENYING_PREPOSITIONS:
            self._state(self.latest or self.subjects, DENYING_PREPOSITIONS[self.preposition], group, negated=True)
            self.latest, self.preposition = [], ""
            return
        if self.preposition:
            self._prepositional(group)
        elif self.verb and not opens_clause and (self.before in "VNJ" or group[0].negated):
            self._object(group)
        elif group[0].kind == "N":
            if self.before == "," and not opens_clause and following.kind in ",.WP":
                self._state(self.latest, "DescribedAs", group)
            if opens_clause or not self.waiting:
                self.waiting = group
        if not self.denying:
            self._state(self.defined, "DefinedBy", group)
            self.seen += group
        self.latest, self.preposition = group, ""

    def _modifiers(self, noun: Phrase) -> None:
        if noun.term != noun.head:
            self.statements[noun.term, "IsA", noun.head] = None
        for modifier in noun.modifiers:
            if modifier == noun.owner:
                self._state([Phrase("N", modifier, modifier)], "HasA", [noun], noun.negated)
                continue
            self.statements[noun.head, "ModifiedBy", modifier] = None
            if modifier in noun.term:
                self.statements[noun.term, "ModifiedBy", modifier] = None

    def _prepositional(self, group: list[Phrase]) -> None:
        verb, after_noun = self.verb, bool(self.latest)
        if verb and verb.passive and verb.head in NAMING_VERBS and not self.has_object:
            self._object(group)
        elif after_noun and self.preposition in EXAMPLE_MARKERS:
            self._state(group, "IsA", self.latest)
        else:
            # "Do not drink a cup of bleach" does not deny that the cup is of bleach.
            self._state(self.latest, self.preposition, group, self.denying and self.preposition != "of")
            if verb and verb.passive and self.preposition == "by":
                self._state(group, verb.head, self.subjects, verb.negated)
            elif verb and self.preposition == "of" and after_noun:
                name = "PartOf" if (verb.head, self.latest[0].head) == ("be", "part") else f"{verb.head} something of"
                self._state(self.subjects, name, group, verb.negated)
            elif verb:
                name = verb.term if verb.passive else verb.head
                self._state(self.subjects, f"{name} {self.preposition}", group, verb.negated)
            if verb and verb.head not in ("be", "have", "mean") and self.preposition != "of":
                self._state([Phrase("N", verb.head, verb.head)], f"done {self.preposition}", group, self.denying)

    def _object(self, group: list[Phrase]) -> None:
        verb = self.verb
        assert verb is not None
        if self.denying and not self.subjects and verb.head not in ("be", "have"):
            # "Do not mix bleach and ammonia" has no subject, and keeps its objects apart.
            self._state(group[:1], "with", group[1:], negated=True)
        if verb.passive and verb.head in NAMING_VERBS:
            self._state(group, "IsA", self.subjects, verb.negated)
            if verb.finite and not verb.negated:
                self._state(group, "DefinedBy", self.seen)
        elif verb.head == "be" and group[0].kind == "J":
            self._state(self.subjects, "HasProperty", group, verb.negated)
        else:
            self._state(self.subjects, verb.head, group, verb.negated)
            if verb.head == "be" and not (verb.negated or group[0].negated):
                self.defined = self.defined or self.subjects
            elif verb.head not in ("be", "have", "mean", "lack"):
                self._state(group, "ReceivesAction", [Phrase("N", verb.head, verb.head)], verb.negated)
        self.has_object = True

    def _verb(self, verb: Phrase) -> None:
        describes_latest = self.before == "W" or (not verb.finite and self.before in "NJ")
        if describes_latest and self.latest:
            # In "a magnet is an object that attracts iron", the magnet attracts iron too.
            predicate = self.verb is not None and self.verb.head == "be" and self.has_object
            self.subjects = (self.latest + self.subjects if predicate else self.latest)[:MAX_COORDINATED]
        elif self.waiting and self.before not in "TP":
            self.subjects, self.waiting = self.waiting, []
        # Denial reaches a clause's first verb ("nobody may enter") and a dependent one ("fails to open").
        dependent = self.before == "T" or (self.before == "V" and not verb.finite)
        verb.negated |= self.denying and (self.verb is None or dependent)
        verb.negated ^= verb.head == "lack"
        self.denying = verb.negated ^ (verb.head in DENYING_VERBS and not verb.passive)
        if verb.head not in ("be", "have", "lack") and verb.head not in NAMING_VERBS:
            action = [Phrase("N", verb.head, verb.head)]
            used_to = self.before == "T" and self.verb is not None and self.verb.head == "use"
            if used_to:
                self._state(self.latest or self.subjects, "UsedFor", action, verb.negated)
            self._state(self.subjects, "ReceivesAction" if verb.passive else "CapableOf", action, verb.negated)
            self._state(self.defined, "DefinedBy", action, verb.negated)
            self.seen += action
        self.verb, self.has_object, self.latest, self.preposition = verb, False, [], ""

    def _state(self, heads: list[Phrase], relation: str, tails: list[Phrase], negated: bool = False) -> None:
        """Joins whole terms and their bare head words, since a question may use either."""
        affirmed = CURATED_NAMES.get(relation, relation)
        for head in heads:
            for tail in tails:
                if not head.head or not tail.head or head.term == tail.term:
                    continue
                if negated or head.negated or tail.negated:
                    # What is denied of "red blood cells" is not denied of "cells".
                    self.statements[head.term, negation_of(affirmed), tail.term] = None
                    continue
                self.statements[head.term, affirmed, tail.term] = None
                if head.head != tail.head:
                    self.statements[head.head, affirmed, tail.head] = None
                    self.statements[head.term, affirmed, tail.head] = None
                    self.statements[head.head, affirmed, tail.term] = None
