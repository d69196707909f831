"""Decides what a file's keys are: labels, options' texts, or indexes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations

from pipeline.questions.layouts import Draft
from reasoned_plumbing.errors import UserError

DECORATED_LABEL = re.compile(r"(?:(?:option|choice|answer)[ _]?)?[(（]?(\w+?)(?:\.0)?[.)）]?", re.IGNORECASE)
WHOLE_NUMBER = re.compile(r"([0-9]{1,2})(?:\.0+)?")


def _by_label(draft: Draft) -> int | None:
    bare = DECORATED_LABEL.fullmatch(draft.written_key)
    position = _position(draft.written_key, draft.question.labels)
    return _position(bare[1], draft.question.labels) if position is None and bare else position


def _by_text(draft: Draft) -> int | None:
    """The option's text, alone or after its label."""
    question = draft.question
    if (position := _position(draft.written_key, question.options)) is not None:
        return position
    labelled = [f"{label} {option}" for label, option in zip(question.labels, question.options, strict=True)]
    return _position(re.sub(r"^\(?(\w+)[.):]\s*", r"\1 ", draft.written_key), labelled)


def _by_index(first: int) -> Callable[[Draft], int | None]:
    def read(draft: Draft) -> int | None:
        number = WHOLE_NUMBER.fullmatch(draft.written_key)
        return int(number[1]) - first if number and 0 <= int(number[1]) - first < len(draft.question.options) else None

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
        if not draft.written_key:
            return
        positions = {kind: read(draft) for kind, read in KINDS.items()}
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


def key_label(draft: Draft, kind: str) -> str | None:
    if not draft.written_key:
        return draft.question.key
    if (position := KINDS[kind](draft)) is None:
        labels = ", ".join(draft.question.labels)
        raise UserError(
            f"the key {draft.written_key[:40]!r} is not {DESCRIPTIONS[kind]} (the options are {labels}); mend it."
        )
    return draft.question.labels[position]
