"""Decides what a file's keys are: labels, options' texts, or indexes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from pipeline.core.question import Question
from pipeline.questions.layouts import Draft
from reasoned_plumbing.errors import UserError

DECORATED_LABEL = re.compile(r"(?:(?:option|choice|answer)[ _]?)?[(（]?(\w+?)(?:\.0)?[.)）]?", re.IGNORECASE)
BETWEEN_KEYS = re.compile(r"\s*[,;|&，；、]\s*(?:and\s+)?|\s+and\s+")
WHOLE_NUMBER = re.compile(r"([0-9]{1,2})(?:\.0+)?")


def _by_label(written: str, question: Question) -> int | None:
    bare = DECORATED_LABEL.fullmatch(written)
    position = _position(written, question.labels)
    return _position(bare[1], question.labels) if position is None and bare else position


def _by_text(written: str, question: Question) -> int | None:
    """The option's text, alone or after its label."""
    if (position := _position(written, question.options)) is not None:
        return position
    labelled = [f"{label} {option}" for label, option in zip(question.labels, question.options, strict=True)]
    return _position(re.sub(r"^\(?(\w+)[.):]\s*", r"\1 ", written), labelled)


def _by_index(first: int) -> Callable[[str, Question], int | None]:
    def read(written: str, question: Question) -> int | None:
        number = WHOLE_NUMBER.fullmatch(written)
        return int(number[1]) - first if number and 0 <= int(number[1]) - first < len(question.options) else None

    return read


def _position(text: str, among: Sequence[str]) -> int | None:
    if text in among:
        return among.index(text)
    alike = [position for position, other in enumerate(among) if other.casefold() == text.casefold()]
    return alike[0] if len(alike) == 1 else None


KINDS = {"label": _by_label, "text": _by_text, "index0": _by_index(0), "index1": _by_index(1)}
DESCRIPTIONS = {
    "label": "an option's label",
    "text": "an option's text",
    "index0": "an index from 0",
    "index1": "an index from 1",
}


class KeySurvey:
    """Counts how many keys each kind explains, and notes which kinds would mark different options."""

    def __init__(self) -> None:
        self._explained: Counter[str] = Counter()
        self._conflicts: set[tuple[str, str]] = set()
        self._own_labels = True

    def add(self, draft: Draft) -> None:
        if not draft.written_keys:
            return
        positions = {kind: _positions(draft, kind) for kind in KINDS}
        self._explained.update(kind for kind, position in positions.items() if position is not None)
        self._conflicts.update(
            (one, other) for one, other in combinations(KINDS, 2) if positions[one] != positions[other]
        )
        self._own_labels &= draft.own_labels

    def kind(self) -> str:
        most = max(self._explained.values(), default=0)
        best = [kind for kind in KINDS if self._explained[kind] == most]
        # A file that labels its options, and has a label for every key, leaves nothing to guess.
        if most and not (best[0] == "label" and self._own_labels):
            for one, other in self._conflicts.intersection(combinations(best, 2)):
                choices = " or ".join(f"--keys {kind}" for kind in best)
                raise UserError(
                    f"each key could be {DESCRIPTIONS[one]} or {DESCRIPTIONS[other]}; say which, with {choices}."
                )
        return best[0]


def with_key(draft: Draft, kind: str) -> Question:
    question = draft.question
    positions = _positions(draft, kind)
    if positions is None:
        written, labels = ", ".join(draft.written_keys)[:40], ", ".join(question.labels)
        raise UserError(f"the key {written!r} is not {DESCRIPTIONS[kind]} (the options are {labels}); mend it.")
    keys = [question.labels[position] for position in positions] or list(question.keys)
    if not keys:
        return question
    return replace(question, key=keys if question.multiple or len(keys) > 1 else keys[0])


def _positions(draft: Draft, kind: str) -> list[int] | None:
    """Where the right options stand, if this kind explains every key of the question."""
    readings: list[Sequence[str]] = [draft.written_keys]
    if len(draft.written_keys) == 1:
        written = draft.written_keys[0]
        readings.append(BETWEEN_KEYS.split(written))
        # "ACD". Letters out of order are more likely a word.
        if kind == "label" and written.isalpha() and written.isupper() and list(written) == sorted(set(written)):
            readings.append(list(written))
    for keys in readings:
        found = [KINDS[kind](key, draft.question) for key in keys]
        if None not in found:
            return sorted({position for position in found if position is not None})
    return None
