"""Reads loosely worded facts and rules about attributes, such as "You will find that tall folks tend to be shy"."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.prover.english import vocabulary as v
from pipeline.prover.english.links import class_name, entity_key
from pipeline.prover.english.meaning import STATED, Interpretation
from pipeline.prover.english.words import word
from pipeline.prover.logic import SLOT, Certainty, Clause, Literal, constants
from pipeline.prover.paraphrase import features as f
from reasoned_plumbing.errors import UserError

if TYPE_CHECKING:
    import numpy as np

WEIGHTS = Path(__file__).with_name("weights.safetensors")
CHOICES = ("attribute", "name", "continuation", "conclusion")
LEARNED_WEIGHT, FAMILIAR_RATIO = 2.5, 2
# A theory is prose once this many of its sentences are loosely worded.
PROSE_SENTENCES = 2
_SOMEONE = "?0"
_TRAINING = "python -m pipeline.prover train-paraphrase"


@cache
def load_weights(path: Path) -> Mapping[str, "np.ndarray"]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        weights = load_file(path)
    except (OSError, SafetensorError) as error:
        raise UserError(f"{path} cannot be read ({error}); make it with `{_TRAINING}`.") from error
    if any(choice not in weights or weights[choice].shape != (f.BUCKETS,) for choice in CHOICES):
        raise UserError(f"{path} is not a paraphrase model; make one with `{_TRAINING}`.")
    return {choice: weights[choice].astype("float32") for choice in CHOICES}


def read_paraphrases(
    sentences: Sequence[str],
    readings: Sequence[Interpretation | None],
    goals: Sequence[Interpretation | None],
    weights: Path,
) -> dict[int, Interpretation]:
    """The model's readings, by position, of the sentences that have none from the grammar.

    Where the whole theory is prose about attributes, "feels blue" means "is blue", so the model also replaces every
    reading that is not in plain attributes.
    """
    asked = [goal.goal for goal in goals if goal and goal.goal]
    plain = [x for reading in readings if reading and _is_plain(reading) for c in reading.clauses for x in c.literals]
    reader = _Reader(sentences, asked, constants(plain), load_weights(weights))
    loose = sum(reading is None or reading.is_hedged or _is_colourful(reading) for reading in readings)
    is_prose = loose >= PROSE_SENTENCES and all(map(_attribute, asked)) and all(map(any, reader.attributes))
    guesses = {}
    for position, reading in enumerate(readings):
        guess = reader.read(position, is_prose)
        if guess and (reading is None or (is_prose and not _is_plain(reading, set(reader.attributes[position])))):
            guesses[position] = guess
    return guesses


def _attribute(literal: Literal) -> str:
    words = literal.predicate.split()
    return words[2] if len(words) == 3 and words[1] == "is" else ""


def _is_colourful(reading: Interpretation) -> bool:
    """Neither in bare attributes nor about classes: "Bob is green with envy"."""
    nouns = {class_name(literal.predicate) for clause in reading.clauses for literal in clause.literals}
    return not _is_plain(reading) and nouns <= v.VAGUE_NOUNS | {""}


def _is_plain(reading: Interpretation, attributes: set[str] | None = None) -> bool:
    """Whether the reading is in bare attributes, and if some are given, in just those."""
    clauses = [clause for clause in reading.clauses if clause.certainty == Certainty.CERTAIN]
    used = {
        _attribute(x) for clause in clauses for x in clause.literals if class_name(x.predicate) not in v.VAGUE_NOUNS
    }
    names = constants(literal for clause in clauses for literal in clause.literals)
    is_simple = all(" " not in entity_key(name) and name != "it" for name in names)
    return "" not in used and is_simple and (attributes is None or used == attributes - {""})


class _Reader:
    def __init__(
        self,
        sentences: Sequence[str],
        asked: Sequence[Literal],
        entities: Sequence[str],
        weights: Mapping[str, "np.ndarray"],
    ) -> None:
        self.weights = weights
        self.words = [f.split_words(sentence) for sentence in sentences]
        self.subject: str | None = None
        found = self._find_attributes({_attribute(literal) for literal in asked} - {""})
        roots = {low for low in found if f.stem(low, found - {low}) == low}
        stems = ([f.stem(text.lower(), roots) for text in words] for words in self.words)
        self.attributes = [[stem if stem in roots else "" for stem in sentence] for sentence in stems]
        self.entities = {entity_key(e): e for e in (*entities, *constants(asked)) if entity_key(e) not in roots}

    def _find_attributes(self, asked: set[str]) -> set[str]:
        """A word that is an attribute in most of its uses is one in all of them."""
        spread = Counter(low for words in self.words for low in {text.lower() for text in words})
        votes: dict[str, float] = defaultdict(float)
        for words in self.words:
            for i, text in enumerate(words):
                if word(low := text.lower()).is_open:
                    votes[low] += self._score("attribute", f.attribute_features(words, i, spread[low] - 1))
        learned = {low for low in votes if self._score("attribute", [f.identity(low)]) > LEARNED_WEIGHT}
        guessed = {low for low, vote in votes.items() if vote > 0} - learned
        recurring = {low for low in guessed if spread[low] > 1}
        # Among attributes that the model knows, a strange one that nothing else mentions is mere colour.
        is_familiar = len(learned) >= FAMILIAR_RATIO * (len(recurring | asked - learned) + 1)
        return asked | learned | (recurring if is_familiar else guessed)

    def read(self, position: int, is_prose: bool) -> Interpretation | None:
        """Sentences are to be read in order, since one can go on about the person of the one before."""
        words, attributes = self.words[position], self.attributes[position]
        masked = [f.ATTRIBUTE if attribute else text.lower() for text, attribute in zip(words, attributes, strict=True)]
        places = [i for i, attribute in enumerate(attributes) if attribute]
        names = self._names(words, attributes)
        if not names and self.subject and masked and self._score("continuation", f.continuation_features(masked)) > 0:
            names = [self.subject]
        self.subject = names[0] if names else None
        if not places or (not is_prose and _is_beyond(masked)):
            return None
        subject = self.subject or _SOMEONE
        literals = {
            attributes[i]: Literal(f"{SLOT} is {attributes[i]}", (subject,), _is_denied(masked, i)) for i in places
        }
        if names and not ("if" in masked and "then" in masked):
            return Interpretation(tuple(Clause(literal, (), STATED) for literal in literals.values()))
        if len(literals) < 2:
            return None

        def rating(attribute: str) -> float:
            mine = [i for i in places if attributes[i] == attribute]
            return self._score("conclusion", f.conclusion_features(masked, places, mine))

        head = literals.pop(max(literals, key=rating))
        return Interpretation((Clause(head, tuple(literals.values()), STATED),))

    def _names(self, words: Sequence[str], attributes: Sequence[str]) -> list[str]:
        known = [self.entities[text.lower()] for text in words if text.lower() in self.entities]
        capitals = (i for i, text in enumerate(words) if f.may_be_name(words, i) and not attributes[i])
        return known or [words[i] for i in capitals if self._score("name", f.name_features(words, i)) > 0]

    def _score(self, choice: str, features: list[str]) -> float:
        return float(self.weights[choice][f.buckets(features)].sum())


def _is_denied(masked: Sequence[str], i: int) -> bool:
    before = [token for token in masked[max(i - 3, 0) : i] if token not in ("be", "very", "usually", "often", "really")]
    return bool(before) and before[-1] in ("not", "never", "rarely", "seldom")


def _is_beyond(masked: Sequence[str]) -> bool:
    """The model knows only conjunctions that are stated of everyone."""
    if masked[0] in ("some", "only", "no", "few", "nobody", "either") or "unless" in masked or "except" in masked:
        return True
    return any(token == "or" and f.ATTRIBUTE in masked[i - 1 : i] for i, token in enumerate(masked))
