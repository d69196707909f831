"""Finds the stem, the options and the key among a row's fields, whatever the layout."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pipeline.core.question import Question
from pipeline.questions import rows
from pipeline.questions.fields import Fields, is_flag, is_yes, literal, text_of
from pipeline.questions.inline import split_inline, strip_labels
from pipeline.questions.markup import without_html
from pipeline.questions.options import Options, Rekey, find_options
from reasoned_plumbing.errors import UserError

# Question types, as plain names.
MULTIPLE_TYPE = re.compile(r"ma|mr|ms|checkbox(es)?|multi(ple)?(answer|response|select)s?(question)?|多选题?")
OTHER_TYPE = re.compile(
    r"(essay|ess|shortanswer|sa|longanswer|openended|writtenresponse|fillin\w*|fib|matching|match|mat|ordering|ord"
    r"|numeric(al)?|num|calculated|poll|draw|description)(question)?|填空题?|简答题?"
)
STARRED = re.compile(r"\*[^*]+|[^*]+\*")
# In the workbook that `answer` writes, "answer" is the model's.
ANSWERS_TABLE = {"answer", "answertext", "confidence", "key"}
INDEXES = ("index0", "index1")


class Draft(NamedTuple):
    question: Question
    written_keys: tuple[str, ...]
    """As the file has them. What they mean is decided for the whole file."""
    unlikely: tuple[str, ...]
    """The kinds of key that the layout speaks against."""
    key_field: str | None
    """Its name in the file, even where it is empty."""
    rekey: Rekey | None
    is_marked: bool
    """Whether a star or a cell's formatting sets some options apart."""


class OtherType(NamedTuple):
    """A question that offers no choice, such as an essay."""

    name: str


def make_draft(row: rows.Row, default_id: str) -> Draft | OtherType:
    fields = Fields(row.fields)
    kind = rows.plain_name(str(fields.get(rows.TYPE)))
    stem, counting = _stem(fields)
    options = find_options(fields, stem)
    key_names: tuple[str, ...] = () if options and options.right else (*rows.KEY, "answers")
    if ANSWERS_TABLE.issubset(fields.names):
        key_names = ("key",)
    key_field, written = fields.find(key_names), fields.take(key_names)
    # A topic may be called "numerical" too, so options with a key among them outweigh the type.
    if OTHER_TYPE.fullmatch(kind) and not (
        options and len(options.texts) > 1 and (written is not None or options.right)
    ):
        return OtherType(str(fields.get(rows.TYPE)))
    if inline := None if options and options.texts else split_inline(stem):
        stem, options = inline[0], Options(*inline[1:])
    if not (options and options.texts) and str(written).casefold() in rows.TRUTH:
        options = Options([], rows.TRUE_FALSE)
    if options is None:
        raise UserError(
            'the question has no options; give "choices", columns A, B, C..., or "(A) ... (B) ..." after it.'
        )

    labels, texts = _labels_and_texts(options, allow_gaps=bool(inline))
    if isinstance(written, str) and written not in texts and isinstance(parsed := literal(written), list):
        written = parsed
    written_keys = _written_keys(written, key_field, texts)
    context = text_of(fields.take(rows.CONTEXT), "the context")
    if not row.is_plain:
        (stem, context), shown = without_html([stem, context], texts)
        written_keys = [dict(zip(texts, shown, strict=True)).get(key, key) for key in written_keys]
        texts = shown
    multiple = is_yes(fields.take_if(rows.MULTIPLE, is_flag)) or isinstance(written, list | tuple)
    multiple = multiple or len(options.right) > 1 or bool(MULTIPLE_TYPE.fullmatch(kind))
    keys = [labels[position] if position < len(labels) else rows.letter(position) for position in options.right]
    key = None if not keys else keys if multiple else keys[0]
    name = text_of(fields.take(rows.ID), "the id") or default_id
    question = Question(stem, texts, labels, key, context, name, fields.rest, multiple)

    if rows.plain_name(key_field or "") == rows.KAHOOT_KEY:
        counting = "index1"
    marks = [isinstance(cell, rows.MarkedCell) or bool(STARRED.fullmatch(str(cell))) for cell in options.texts]
    unlikely = _unlikely_kinds(counting, bool(labels), options.numbered_columns)
    return Draft(question, tuple(written_keys), unlikely, key_field, options.rekey, any(marks) and not all(marks))


def _stem(fields: Fields) -> tuple[str, str | None]:
    """With the kind of key, where the layout is a benchmark's."""
    stem, counting = fields.take(rows.STEM), None
    if isinstance(stem, Mapping):
        fields.add(stem)
        stem = fields.take((*rows.STEM, "text"))
    for (stem_name, options_name), kind in rows.BENCHMARKS.items():
        if stem is None and options_name in fields.names:
            stem, counting = fields.take([stem_name]), kind
    if stem is None:
        raise UserError('the record has no question; put its text in a field or column named "question".')
    return text_of(stem, "the question"), counting


def _labels_and_texts(options: Options, allow_gaps: bool) -> tuple[list[str], list[str]]:
    texts = [text_of(text, "an option") for text in options.texts]
    # Exams mark an option that was a picture by its label alone. Elsewhere, a gap is a slip.
    if "" in texts and not (allow_gaps and any(texts)):
        raise UserError(f"option {texts.index('') + 1} of {len(texts)} is empty; fill it in or remove it.")
    if options.labels or options.right:
        return [text_of(label, "a label") for label in options.labels], texts
    return strip_labels(texts)


def _written_keys(written: Any, field: str | None, options: Sequence[str]) -> list[str]:
    keys = [text_of(item, "the key") for item in (written if isinstance(written, list | tuple) else [written])]
    # Benchmarks hide their test keys as -1.
    if keys == ["-1"] and ("-1" not in options or rows.plain_name(field or "") in ("label", "cop")):
        return []
    return list(filter(None, keys))


def _unlikely_kinds(counting: str | None, has_labels: bool, numbered_columns: bool) -> tuple[str, ...]:
    if counting:
        return tuple(kind for kind in ("label", "text", *INDEXES) if kind != counting)
    # Under columns named 1 to 4, a key of 2 may as well be the option "2".
    return INDEXES if numbered_columns else ("text", *INDEXES) if has_labels else ()
