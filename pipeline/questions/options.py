"""Finds the options among a row's fields, with the right ones where the layout itself says which those are."""

import hashlib
import re
import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from pipeline.questions import rows
from pipeline.questions.fields import Fields, is_flag, is_yes, literal, text_of
from pipeline.questions.inline import split_inline
from reasoned_plumbing.errors import UserError

OPTION_TEXT = (
    "text",
    "answertext",
    "optiontext",
    "choicetext",
    "answer",
    "option",
    "choice",
    "content",
    "value",
    "label",
)
RIGHT_FLAG = ("correct", "iscorrect", "isright", "right", "isanswer", "iskey", "answeriscorrect")
SCORE = ("weight", "answerweight", "fraction", "score", "points")

Rekey = Callable[[Sequence[int]], dict[str, Any]]
"""From the positions of the right options to the fields that must change."""


class Options(NamedTuple):
    labels: Sequence[Any]
    texts: Sequence[Any]
    right: Sequence[int] = ()
    rekey: Rekey | None = None
    """Set where the key lies among the options and not in a field of its own."""
    numbered_columns: bool = False


def find_options(fields: Fields, stem: str) -> Options | None:
    if any(map(rows.WRONG_ANSWER.fullmatch, fields.names)):
        return _right_and_wrong_answers(fields, stem)
    name, columns = fields.find(rows.OPTIONS), _option_columns(fields)
    # Beside a column for each option, "Answers" is the key.
    is_key = name and columns and rows.plain_name(name) == "answers" and _is_one_text(fields.rest[name])
    if name and not is_key and (listed := fields.take(rows.OPTIONS)) is not None:
        return _listed(listed, name)
    return _from_columns(fields, columns) if columns else None


def _is_one_text(value: Any) -> bool:
    return isinstance(value, str) and not (literal(value) or split_inline(value))


def _right_and_wrong_answers(fields: Fields, stem: str) -> Options:
    """SciQ's layout. A hash of the texts sets the order, so that it says nothing of which is right."""
    right_names = ("bestanswer", *rows.RIGHT_ANSWER)
    right_name, right = fields.find(right_names), text_of(fields.take(right_names), "the correct answer")
    if not right:
        raise UserError('the record has wrong answers and no right one; give it "correct_answer".')
    wrong_names = [name for plain, name in fields.names.items() if rows.WRONG_ANSWER.fullmatch(plain)]
    wrong = {name: _wrong_answers(fields.take([rows.plain_name(name)]), name) for name in wrong_names}
    every = {right, *(text for value in wrong.values() for text in (value if isinstance(value, list) else [value]))}
    texts = sorted(every - {""}, key=lambda text: hashlib.sha256(ascii((stem, text)).encode()).digest())

    def rekey(positions: Sequence[int]) -> dict[str, Any]:
        new = texts[positions[0]]
        changed: dict[str, Any] = {str(right_name): new}
        for name, value in wrong.items():
            if isinstance(value, list) and new in value:
                changed[name] = [right if text == new else text for text in value]
            elif value == new:
                changed[name] = right
        return changed

    return Options([], texts, [texts.index(right)], rekey)


def _wrong_answers(value: Any, name: str) -> str | list[str]:
    if isinstance(value, str) and (items := literal(value)) and rows.plain_name(name).endswith("s"):
        value = list(items)
    elif isinstance(value, str) and rows.plain_name(name).endswith("s") and re.search(r"; |\||\n", value):
        value = re.split(r"; |\||\n", value)
    return [text_of(item, "an option") for item in value] if isinstance(value, list) else text_of(value, "an option")


def _listed(listed: Any, name: str) -> Options:
    match listed:
        case str() if parsed := literal(listed):
            return _listed(parsed, name)
        case str() if inline := split_inline(listed):
            return Options(*inline[1:])
        case {"text": [*texts]} if isinstance(listed.get("label", []), list | tuple):
            return Options(list(listed.get("label", [])), texts)
        case {"choices": [*texts], "labels": [*flags]} if len(flags) == len(texts):
            return Options(
                [], texts, _flagged(flags), lambda right: {name: {**listed, "labels": _reflagged(flags, right)}}
            )
        case {} if _is_text_to_flag(listed, name):
            texts, flags = list(listed), list(listed.values())
            return Options(
                [],
                texts,
                _flagged(flags),
                lambda right: {name: dict(zip(texts, _reflagged(flags, right), strict=True))},
            )
        case {}:
            filled = {label: text for label, text in listed.items() if text is not None}
            return Options(list(filled), list(filled.values()))
        case [*items] if all(isinstance(item, Mapping) for item in items):
            return _from_objects(items, name)
        case [*texts]:
            return Options([], texts)
    raise UserError('the question has no options that can be told apart; give them as a list, such as ["ice", "iron"].')


def _is_text_to_flag(listed: Mapping[Any, Any], name: str) -> bool:
    """As TruthfulQA has it. {"A": true, "B": false} is rather two options with their labels."""
    has_texts = "targets" in name or any(len(str(text)) > 1 for text in listed)
    return has_texts and all(isinstance(flag, int) and flag in (0, 1) for flag in listed.values())


def _from_objects(items: Sequence[Mapping[str, Any]], name: str) -> Options:
    objects = [Fields(item) for item in items]
    texts = [fields.take(OPTION_TEXT) for fields in objects]
    labels = [fields.rest["label"] for fields in objects if "label" in fields.rest]
    flag = next(filter(None, (fields.find(RIGHT_FLAG) or fields.find(SCORE) for fields in objects)), None)
    if flag is None:
        ids = [fields.get(("id", "key", "letter")) for fields in objects]
        return Options(labels or (ids if all(isinstance(id, str) and len(id) == 1 for id in ids) else []), texts)
    flags = [item.get(flag) for item in items]

    def rekey(right: Sequence[int]) -> dict[str, Any]:
        return {name: [{**item, flag: new} for item, new in zip(items, _reflagged(flags, right), strict=True)]}

    return Options(labels, texts, _flagged(flags), rekey)


def _flagged(flags: Sequence[Any]) -> list[int]:
    if odd := [flag for flag in flags if not (isinstance(flag, int | float) or is_flag(flag))]:
        raise UserError(f"an option is marked {odd[0]!r}; mark it true or false.")
    return rows.best_scored([flag if isinstance(flag, int | float) else is_yes(flag) for flag in flags], multiple=False)


def _reflagged(flags: Sequence[Any], right: Sequence[int]) -> list[Any]:
    """In the file's own words for right and wrong."""
    before = _flagged(flags)
    yes = next((flags[position] for position in before), True)
    no = next((flag for position, flag in enumerate(flags) if position not in before), None)
    return [yes if position in right else type(yes)() if no is None else no for position in range(len(flags))]


def _option_columns(fields: Fields) -> dict[str | int, str]:
    """A column for each option, from A, 0 or 1 on."""
    found = {match[1] or int(match[2]): name for name in fields.names if (match := rows.ONE_OPTION.fullmatch(name))}
    every_series: list[Sequence[str | int]] = [string.ascii_lowercase, range(100), range(1, 100)]
    for series in every_series:
        marks = list(series[: next((n for n, mark in enumerate(series) if mark not in found), len(series))])
        if len(marks) >= 2:
            return {mark: found[mark] for mark in marks}
    return {}


def _from_columns(fields: Fields, columns: Mapping[str | int, str]) -> Options:
    """A question with fewer options leaves the last columns empty."""
    texts = [fields.take([name]) for name in columns.values()]
    while texts and texts[-1] is None:
        texts.pop()
    mark, name = next(iter(columns.items()))
    # A column named "option 1" is counted, not labelled: its key may still start at 0.
    labels = [str(mark).upper() for mark in columns] if isinstance(mark, str) or name.isdigit() else []
    return Options(labels[: len(texts)], texts, numbered_columns=name.isdigit())
