"""Questions as JSON objects, in the layouts of AI2 and of Hugging Face."""

from collections.abc import Mapping
from typing import Any

from pipeline.questions.question import Question
from support.errors import UserError

READ_FIELDS = {"id", "question", "question_stem", "choices", "answerKey", "context"}


def parse_object(row: Mapping[str, Any], default_id: str) -> Question:
    body = row.get("question", row.get("question_stem"))
    nested = body if isinstance(body, Mapping) else {}
    stem = nested.get("stem") if nested else body
    if stem is None:
        raise UserError('the record has no question; give it "question", as a string or with a "stem".')
    labels, options = _choices(nested.get("choices", row.get("choices")))
    return Question(
        stem=_text(stem, "the question"),
        options=[_text(option, "an option") for option in options],
        labels=[_text(label, "a label") for label in labels],
        key=_text(row.get("answerKey"), "the key") or None,
        context=_text(row.get("context", nested.get("context")), "the context"),
        id=_text(row.get("id"), "the id") or default_id,
        metadata={name: value for name, value in row.items() if name not in READ_FIELDS},
    )


def _choices(choices: Any) -> tuple[list[Any], list[Any]]:
    match choices:
        case {"text": [*texts], "label": [*labels]}:
            return labels, texts
        case {"text": [*texts]}:
            return [], texts
        case [*items] if all(isinstance(item, Mapping) for item in items):
            return [item["label"] for item in items if "label" in item], [item.get("text") for item in items]
        case [*texts]:
            return [], texts
    raise UserError('the record has no options; give it "choices", each with a "text" and a "label".')


def _text(value: Any, name: str) -> str:
    if isinstance(value, list | Mapping):
        raise UserError(f"{name} is a list or an object; make it a string.")
    return "" if value is None else str(value).strip()
