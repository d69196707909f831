"""Finds the stem, the options and the key among a row's fields, whatever the layout."""

import ast
import hashlib
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from pipeline.core.question import LONGEST_STEM, Question
from pipeline.questions import rows
from pipeline.questions.inline import split_inline, strip_labels
from reasoned_plumbing.errors import UserError


class Draft(NamedTuple):
    question: Question
    written_keys: tuple[str, ...]
    """As the file has them. What they mean is decided for the whole file."""
    own_labels: bool


class _Fields:
    """A row's fields by plain name. What is never taken becomes metadata."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.rest = {str(name): value for name, value in fields.items()}
        self.names = {rows.plain_name(name): name for name in reversed(self.rest)}

    def take(self, names: Sequence[str]) -> Any:
        """The first of these fields that has a value."""
        for name in names:
            if name in self.names and (value := self.rest.pop(self.names.pop(name))) is not None and value != "":
                return value
        return None

    def take_if(self, names: Sequence[str], fits: Callable[[Any], bool]) -> Any:
        """A field of that name with another kind of value is the user's own."""
        return self.take([name for name in names if name in self.names and fits(self.rest[self.names[name]])])


def make_draft(row: Mapping[str, Any], default_id: str) -> Draft:
    fields = _Fields(row)
    stem = fields.take(rows.STEM)
    if isinstance(stem, Mapping):
        fields = _Fields({**fields.rest, **stem})
        stem = fields.take(rows.STEM)
    if stem is None:
        raise UserError('the record has no question; put its text in a field or column named "question".')
    stem, key, inline = _text(stem, "the question"), None, None
    if any(map(rows.WRONG_ANSWER.fullmatch, fields.names)):
        labels, options, key = _right_and_wrong_answers(fields, stem)
    elif (listed := fields.take(rows.OPTIONS)) is not None:
        labels, options = _listed_options(listed)
    elif columns := _option_columns(fields):
        labels, options = columns
    elif inline := split_inline(stem):
        stem, labels, options = inline
    else:
        raise UserError(
            'the question has no options; give "choices", columns A, B, C..., or "(A) ... (B) ..." after it.'
        )
    options = [_text(option, "an option") for option in options]
    # Exams mark an option that was a picture by its label alone. Elsewhere, a gap is a slip.
    if "" in options and not (inline and any(options)):
        raise UserError(f"option {options.index('') + 1} of {len(options)} is empty; fill it in or remove it.")
    if not labels and not key:
        labels, options = strip_labels(options)
    written = None if key else fields.take(rows.KEY)
    multiple = _is_yes(fields.take_if(rows.MULTIPLE, _is_flag)) or isinstance(written, list | tuple)
    written_keys = [_text(item, "the key") for item in (written if isinstance(written, list | tuple) else [written])]
    context = _text(fields.take(rows.CONTEXT), "the context")
    name = _text(fields.take(rows.ID), "the id") or default_id
    labels = [_text(label, "a label") for label in labels]
    question = Question(stem, options, labels, key, context, name, fields.rest, multiple)
    return Draft(question, tuple(filter(None, written_keys)), bool(labels))


def _right_and_wrong_answers(fields: _Fields, stem: str) -> tuple[list[Any], list[Any], str]:
    """SciQ's layout. A hash of the texts sets the order, so that it says nothing of which is right."""
    right = _text(fields.take(rows.RIGHT_ANSWER), "the correct answer")
    if not right:
        raise UserError('the record has wrong answers and no right one; give it "correct_answer".')
    found = [fields.take([name]) for name in list(fields.names) if rows.WRONG_ANSWER.fullmatch(name)]
    wrong = [_text(text, "an option") for value in found for text in (value if isinstance(value, list) else [value])]
    options = sorted(
        {right, *filter(None, wrong)}, key=lambda text: hashlib.sha256(ascii((stem, text)).encode()).digest()
    )
    return [], options, chr(ord("A") + options.index(right))


def _listed_options(listed: Any) -> tuple[list[Any], list[Any]]:
    match listed:
        case str() if parsed := _literal(listed):
            return _listed_options(parsed)
        case str() if inline := split_inline(listed):
            return inline[1:]
        case {"text": [*texts]} if isinstance(listed.get("label", []), list | tuple):
            return list(listed.get("label", [])), texts
        case {}:
            filled = {label: text for label, text in listed.items() if text is not None}
            return list(filled), list(filled.values())
        case [*items] if all(isinstance(item, Mapping) for item in items):
            return [item["label"] for item in items if "label" in item], [item.get("text") for item in items]
        case [*texts]:
            return [], texts
    raise UserError('the question has no options that can be told apart; give them as a list, such as ["ice", "iron"].')


def _literal(text: str) -> list[Any] | dict[Any, Any] | None:
    """A list as pandas writes it into a cell."""
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text) if len(text) < LONGEST_STEM else None
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list | dict) else None


def _option_columns(fields: _Fields) -> tuple[list[Any], list[Any]] | None:
    """A column for each option, from A, 0 or 1 on. A question with fewer options leaves the last ones empty."""
    found = {match[1] or int(match[2]): name for name in fields.names if (match := rows.ONE_OPTION.fullmatch(name))}
    for series in "abcdefghijklmnopqrstuvwxyz", range(100), range(1, 100):
        marks = list(series[: next((n for n, mark in enumerate(series) if mark not in found), len(series))])
        if len(marks) < 2:
            continue
        options = [fields.take([found[mark]]) for mark in marks]
        while options and options[-1] is None:
            options.pop()
        # A column named "option 1" is counted, not labelled: its key may still start at 0.
        labelled = isinstance(series, str) or found[marks[0]].isdigit()
        return [str(mark).upper() for mark in marks[: len(options)] if labelled], options
    return None


def _is_yes(value: Any) -> bool:
    return str(value).strip().casefold() in rows.YES


def _is_flag(value: Any) -> bool:
    return _is_yes(value) or str(value).strip().casefold() in rows.NO


def _text(value: Any, name: str) -> str:
    if isinstance(value, list | tuple | Mapping):
        raise UserError(f"{name} is a list or an object; make it a string.")
    if isinstance(value, rows.DateCell):
        raise UserError(f"{name} was saved as the date or time {value}; format the cell as text and type it again.")
    return "" if value is None else str(value).strip()
