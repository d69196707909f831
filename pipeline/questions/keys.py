"""Decides what a file's keys are: labels, options' texts, or indexes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from pipeline.core.question import Question
from pipeline.questions.layouts import Draft
from pipeline.questions.rows import TRUTH
from reasoned_plumbing.errors import UserError

DECORATED_LABEL = re.compile(r"(?:(?:option|choice|answer)[ _]?)?[(（]?(\w+?)(?:\.0)?[.)）]?", re.IGNORECASE)
BETWEEN_KEYS = re.compile(r"\s*[,;|&，；、]\s*(?:and\s+)?|\s+and\s+")
KEY_WORD = re.compile(r"answer|correct|right|\bkey\b|solution|target|gold|truth|答案", re.IGNORECASE)
NOT_KEY_WORD = re.compile(r"suggest|predict|student|rival|count|\bnum|^n_", re.IGNORECASE)
FEWEST_DIFFERENT_KEYS, FITTING_SHARE = 3, 0.9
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
        self._unlikely = set(KINDS)

    def add(self, draft: Draft) -> None:
        if not draft.written_keys:
            return
        positions = {kind: _positions(draft, kind) for kind in KINDS}
        self._explained.update(kind for kind, position in positions.items() if position is not None)
        if _truth(draft.written_keys[0], draft.question) is None:
            self._unlikely.intersection_update(draft.unlikely)
        self._conflicts.update(
            (one, other) for one, other in combinations(KINDS, 2) if positions[one] != positions[other]
        )

    def kind(self) -> str:
        most = max(self._explained.values(), default=0)
        best = [kind for kind in KINDS if self._explained[kind] == most]
        best = [kind for kind in best if kind not in self._unlikely] or best
        for one, other in combinations(best, 2) if most else []:
            if (one, other) in self._conflicts:
                choices = " or ".join(f"--keys {kind}" for kind in best)
                raise UserError(
                    f"each key could be {DESCRIPTIONS[one]} or {DESCRIPTIONS[other]}; say which, with {choices}."
                )
        return best[0]


class MissedKeys:
    """Notices a file that has keys, but not where any layout puts them. An empty key column says that it has none."""

    def __init__(self) -> None:
        self._count = self._marked = 0
        self._is_settled = False
        self._fitting: Counter[str] = Counter()
        self._values: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, draft: Draft) -> None:
        self._is_settled |= draft.key_field is not None or bool(draft.question.keys)
        if self._is_settled:
            return
        self._count += 1
        self._marked += draft.is_marked
        for name, value in draft.question.metadata.items():
            written = tuple(map(str, value)) if isinstance(value, list) else (str(value),)
            kinds = KINDS if KEY_WORD.search(name) else ("label", "text")
            if not NOT_KEY_WORD.search(name) and any(
                _positions(draft._replace(written_keys=written), kind) for kind in kinds
            ):
                self._fitting[name] += 1
                self._values[name].update(written[: FEWEST_DIFFERENT_KEYS - len(self._values[name])])

    def check(self) -> None:
        if self._is_settled:
            return
        otherwise = 'If there are no keys, add an empty field or column named "answer".'
        for name, count in self._fitting.items():
            is_telling = KEY_WORD.search(name) or len(self._values[name]) >= FEWEST_DIFFERENT_KEYS
            if is_telling and count >= FITTING_SHARE * self._count:
                raise UserError(f'{name!r} seems to hold the keys; rename it "answer". {otherwise}')
        if self._count and self._marked >= FITTING_SHARE * self._count:
            raise UserError(
                f'stars or formatting seem to mark the keys; give them in a column named "answer". {otherwise}'
            )


def with_key(draft: Draft, kind: str) -> Question:
    question = draft.question
    positions = _positions(draft, kind)
    if positions is None:
        written, labels = ", ".join(draft.written_keys)[:40], ", ".join(question.labels)
        raise UserError(f"the key {written!r} is not {DESCRIPTIONS[kind]} (the options are {labels}); mend it.")
    keys = tuple(question.labels[position] for position in positions) or question.keys
    if not keys:
        return question
    return replace(question, key=keys if question.multiple or len(keys) > 1 else keys[0])


def _positions(draft: Draft, kind: str) -> list[int] | None:
    """Where the right options stand, if this kind explains every key of the question."""
    readings: list[Sequence[str]] = [draft.written_keys]
    if len(draft.written_keys) == 1:
        written = draft.written_keys[0]
        if (position := _truth(written, draft.question)) is not None:
            return [position]
        readings.append(BETWEEN_KEYS.split(written))
        # "ACD". Letters out of order are more likely a word.
        if kind == "label" and written.isalpha() and written.isupper() and list(written) == sorted(set(written)):
            readings.append(list(written))
    for keys in readings:
        found = [KINDS[kind](key, draft.question) for key in keys]
        if None not in found:
            return sorted({position for position in found if position is not None})
    return None


def _truth(written: str, question: Question) -> int | None:
    """A true-or-false question among others has "False" or "F" for its key, whatever their kind."""
    options = [TRUTH.get(option.casefold().rstrip(".")) for option in question.options]
    if sorted(map(str, options)) != ["False", "True"] or written.casefold() not in TRUTH:
        return None
    return options.index(TRUTH[written.casefold()])


def keys_as_written(draft: Draft, positions: Sequence[int], kind: str) -> list[str | int]:
    """The right options in the way that the file writes this question's key."""
    question, old = draft.question, "".join(draft.written_keys)
    if _truth(old, question) is not None:
        words = [question.options[position][: 1 if len(old) == 1 else None] for position in positions]
        return [word.upper() if old.isupper() else word for word in words]
    if kind.startswith("index"):
        return [position + (kind == "index1") for position in positions]
    if kind == "text":
        return [question.options[position] for position in positions]
    return [question.labels[position].upper() if old.isupper() else question.labels[position] for position in positions]
