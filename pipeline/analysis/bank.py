"""What an exam writer wants to know of each question: whether the text bears out its key, and that key alone."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

from pipeline.analysis.grounds import passage_for
from pipeline.analysis.metrics import answers_of, keys_of
from pipeline.core.forms import form_of
from pipeline.core.record import Citation, Record

# A key is disputed when a rival has this fused probability and this support, and the key has no more support than this.
RIVAL_PROBABILITY = 0.9
RIVAL_SUPPORT = 0.5
MOST_KEY_SUPPORT = 0.5
# It is also disputed when its own probability is this low and the text objects, unless it clearly bears it out.
MOST_KEY_PROBABILITY, CLEAR_ENTAILMENT = 0.06, 0.9
# Two options are right when the passages bear each out this surely, and each has this probability.
SECOND_ENTAILMENT, SECOND_PROBABILITY = 0.7, 0.1
# Where several options may be right, one with this support belongs in the key.
ADDED_SUPPORT = 0.8
# Below this coverage, a question with no supported option is not covered.
LEAST_COVERAGE = 0.38
# The key's probability when the reader is shown no text.
GUESSED_PROBABILITY = 0.95

LONGEST_NAMED_OPTION = 60
CLOSED_BOOK = "reader:memory"
# The findings, the most urgent first.
NAMES = ("key disputed", "ambiguous", "not covered", "guessable")
INNER_CAPITAL = re.compile(r"\w[A-Z]")


class Findings(NamedTuple):
    doubt: float
    """The probability of the best option less that of the key: 0 where they agree, near 1 where the key looks wrong."""
    disputed: bool
    ambiguous: bool
    not_covered: bool
    guessable: bool
    rivals: list[str]
    """The options that dispute the key, or that are as right as it is."""
    suggested: list[str]
    """The key that the text gives, where the bank's is disputed."""
    reason: str
    """For the most urgent finding; empty where there is none."""

    @property
    def names(self) -> list[str]:
        flags = self.disputed, self.ambiguous, self.not_covered, self.guessable
        return [name for name, applies in zip(NAMES, flags, strict=True) if applies]

    @property
    def urgency(self) -> tuple[int, float]:
        """Sorts the most urgent first."""
        return NAMES.index(self.names[0]) if self.names else len(NAMES), -self.doubt


def examine(record: Record) -> Findings:
    keys, probabilities = keys_of(record), record["probabilities"]
    sides = _sides(record) if record.get("conflict") else []
    not_covered = not sides and _is_not_covered(record)
    suggested = [] if sides or not_covered else _better_key(record)
    twins = _twins(record["question"]["options"])
    also_right = [] if suggested else sides or _right_together(record)
    guessable = len(keys) == 1 and _closed_book_probability(record, keys[0]) >= GUESSED_PROBABILITY
    if suggested:
        reason = _dispute(record, suggested)
    elif twins:
        reason = f"Options {_listed(twins)} are the same."
    elif sides:
        reason = f"The documents disagree; they give {_named(record, sides)}."
    elif also_right:
        reason = f"The text supports more than one option: {_named(record, also_right)}."
    elif not_covered:
        reason = "Nothing in the text deals with this question."
    else:
        reason = "A model picks the key without being shown the text." if guessable else ""
    return Findings(
        doubt=round(max(probabilities.values()) - max(map(probabilities.__getitem__, keys)), 6) if keys else 0.0,
        disputed=bool(suggested),
        ambiguous=bool(twins or also_right),
        not_covered=not_covered,
        guessable=guessable and not suggested,
        rivals=[label for label in suggested or twins or also_right if label not in keys],
        suggested=suggested,
        reason=reason,
    )


def by_doubt(records: Iterable[Record]) -> list[Record]:
    """The questions whose keys are the least likely come first."""
    return sorted(records, key=lambda record: -examine(record).doubt)


def cited_passage(record: Record, findings: Findings) -> Citation | None:
    """The book's words behind the finding: for the rival, or against the key; else for the key or the answer."""
    if findings.not_covered:
        return None
    found = [passage_for(record, label) for label in findings.rivals]
    found += [passage_for(record, key, "contradicted") for key in keys_of(record) if findings.disputed]
    found += [passage_for(record, label) for label in keys_of(record) or answers_of(record)]
    # Two right options hold each other's support down, so their passage may have no verdict to show.
    found += record["evidence"]["passages"][:1] if findings.ambiguous and record.get("entailment") else []
    return next(filter(None, found), None)


def _is_not_covered(record: Record) -> bool:
    if (coverage := record.get("coverage")) is None:
        return not any(record["solvers"].values()) or not any(record["evidence"].values())
    supported = record.get("decided_by") or "supported" in (record.get("verdicts") or {}).values()
    return coverage < LEAST_COVERAGE and not supported


def _better_key(record: Record) -> list[str]:
    """The options that the text makes right, where that is clearly not what the key says."""
    keys, support, probabilities = keys_of(record), record.get("support"), record["probabilities"]
    if not keys:
        return []
    if isinstance(record["key"], list):
        return _better_keys(record)
    [key], rival = keys, max(probabilities, key=probabilities.__getitem__)
    if rival == key:
        return []
    is_sure = probabilities[rival] >= RIVAL_PROBABILITY
    if not support or record.get("decided_by"):
        return [rival] if is_sure else []
    if _is_combined(record, key) and "contradicted" not in (record.get("verdicts") or {}).values():
        return []
    is_outdone = is_sure and support.get(rival, 0) >= RIVAL_SUPPORT and support.get(key, 0) <= MOST_KEY_SUPPORT
    entailment, verdicts = record.get("entailment") or {}, record.get("verdicts") or {}
    text_objects = verdicts.get(key) == "contradicted" or entailment.get(rival, 0) > 0.5
    is_unlikely = probabilities[key] <= MOST_KEY_PROBABILITY and entailment.get(key, 1) < CLEAR_ENTAILMENT
    return [rival] if is_outdone or (text_objects and is_unlikely) else []


def _better_keys(record: Record) -> list[str]:
    """Where several options are right, each is a claim of its own. The text's silence on one disputes nothing."""
    keys, support, verdicts = keys_of(record), record.get("support") or {}, record.get("verdicts") or {}
    added = [label for label in answers_of(record) if support.get(label, 0) >= ADDED_SUPPORT]
    kept = [key for key in keys if verdicts.get(key) != "contradicted" or key in answers_of(record)]
    better = [label for label in record["probabilities"] if label in added or label in kept]
    return [] if set(better) == set(keys) else better


def _right_together(record: Record) -> list[str]:
    """Several well supported options, the key among them, where only one may be right."""
    keys = keys_of(record)
    if isinstance(record["key"], list) or len(answers_of(record)) > 1:
        return []
    if any(_is_combined(record, label) for label in keys or answers_of(record)):
        return []
    entailment = record.get("entailment") or {}
    right = [
        label
        for label, probability in record["probabilities"].items()
        if entailment.get(label, 0) >= SECOND_ENTAILMENT and probability >= SECOND_PROBABILITY
    ]
    return right if len(right) > 1 and {*keys} <= {*right} else []


def _sides(record: Record) -> list[str]:
    """The options that the disagreeing passages support."""
    supported = {p["option"] for p in record["evidence"]["passages"] if p.get("verdict") == "supported"}
    return [label for label in record["probabilities"] if label in supported]


def _twins(options: Mapping[str, str]) -> list[str]:
    """Two options with the same words. Case tells them apart only in a question on symbols, such as AA and Aa."""
    case_matters = any(map(INNER_CAPITAL.search, options.values()))
    plain = {k: " ".join(text.split()).removesuffix(".") for k, text in options.items() if text}
    plain = plain if case_matters else {label: text.casefold() for label, text in plain.items()}
    return next(([one, other] for one, other in combinations(plain, 2) if plain[one] == plain[other]), [])


def _is_combined(record: Record, label: str) -> bool:
    """Whether the option is right when several others are, as "all of the above" is."""
    options = record["question"]["options"]
    compound = form_of(record["question"]["stem"], tuple(options.values())).compounds.get(list(options).index(label))
    return compound is not None and compound.kind == "all"


def _closed_book_probability(record: Record, label: str) -> float:
    if not (logs := record.get("readings", {}).get(CLOSED_BOOK)):
        return 0.0
    top = max(logs.values())
    return math.exp(logs[label] - top) / sum(math.exp(value - top) for value in logs.values())


def _dispute(record: Record, suggested: list[str]) -> str:
    keys, verdicts = keys_of(record), record.get("verdicts") or {}
    if isinstance(record["key"], list):
        return f"By the text the right options are {_listed(suggested)}, but the key is {_listed(keys)}."
    rival, key = _named(record, suggested), _named(record, keys)
    if record.get("decided_by"):
        return f"The text proves {rival}, but the key is {key}."
    if verdicts.get(suggested[0]) != "supported":
        return f"The likeliest answer is {rival}, but the key is {key}."
    if verdicts.get(keys[0]) == "contradicted":
        return f"The text supports {rival}, and contradicts the key, {key}."
    verb = "supports" if verdicts.get(suggested[0]) == "supported" else "points to"
    return f"The text {verb} {rival}, but the key is {key}."


def _named(record: Record, labels: list[str]) -> str:
    """Such as "A (iron) and B (ice)". A long option goes by its label alone."""
    texts = {label: record["question"]["options"][label].removesuffix(".") for label in labels}
    return _listed([f"{k} ({text})" if 0 < len(text) <= LONGEST_NAMED_OPTION else k for k, text in texts.items()])


def _listed(labels: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))
