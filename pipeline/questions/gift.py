"""Rows from Moodle's GIFT text: `::name:: Which floats? {=ice ~iron}`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.questions.moodle import category_name, shown_text
from pipeline.questions.packages import number
from pipeline.questions.rows import TRUE_FALSE, TRUTH, Row, best_scored, choice_fields, filled
from reasoned_plumbing.files import open_text

BLOCK = re.compile(r"(?:^[^\S\n]*\S.*\n?)+", re.MULTILINE)
COMMENT = re.compile(r"^[^\S\n]*//.*", re.MULTILINE)
ESCAPE = re.compile(r"\\([\\:#={}~n])")
FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
CATEGORY = re.compile(r"\s*\$CATEGORY:(.*)")
CHOICE = re.compile(r"(?P<mark>[=~](?:%(?P<weight>-?[\d.]+)%)?)(?P<text>[^=~#]*)[^=~]*")
TRUTH_VALUE = re.compile(r"\s*(T|F|TRUE|FALSE)\s*(#|$)", re.IGNORECASE)
OPENING = re.compile(r"^(?:::.+::|\$CATEGORY:)", re.MULTILINE)
ANSWERS = re.compile(r"\{\s*(?:[=~]|(?:T|F|TRUE|FALSE)\s*[#}])")
BLANK = "_____"

Span = tuple[int, int]


class Anchor(NamedTuple):
    """Positions in the file's text."""

    marks: list[Span]
    """Of each option's = or ~ with its weight, or of the T or F."""
    end: int
    """Of the closing brace."""
    feedback_format: str | None
    """None where the question has no general feedback."""
    is_true_false: bool
    takes_several: bool


def gift_text(path: Path, encoding: str | None) -> str:
    with open_text(path, encoding) as text:
        return text.read()


def read_gift(path: Path, encoding: str | None) -> Iterator[Row]:
    source = gift_text(path, encoding)
    # Both keep every position, so that the writer can edit the file in place.
    text = COMMENT.sub(lambda comment: " " * len(comment[0]), source)
    masked = ESCAPE.sub("..", text)
    category, line, position = "", 1, 0
    for block in BLOCK.finditer(source):
        start, end = block.span()
        if heading := CATEGORY.match(text, start, end):
            category, start = category_name(heading[1]), heading.end()
        if not (content := text[start:end].lstrip()):
            continue
        start = end - len(content)
        line, position = line + source.count("\n", position, start), start
        idnumber = re.search(r"\[id:([^\]]+)\]", " ".join(COMMENT.findall(block[0])))
        about = filled(id=idnumber and idnumber[1], category=category)
        yield _question(f"line {line}", text, masked, (start, end), about)


def _question(place: str, text: str, masked: str, span: Span, about: dict[str, str]) -> Row:
    start, end = span
    if masked.startswith("::", start) and (name_end := masked.find("::", start + 2, end)) > 0:
        about, start = filled(id=_unescaped(text[start + 2 : name_end]).strip()) | about, name_end + 2
    opening, closing = masked.find("{", start, end), masked.find("}", start, end)
    if opening == closing:
        return Row(place, {"question": _shown(text[start:end], "moodle")[0]} | about, other_type="description")
    if not 0 <= opening < closing:
        return Row(place, {}, "a brace has no partner; close it, and leave no blank line inside a question.")
    after = text[closing + 1 : end].rstrip()
    stem, form = _shown(text[start:opening] + (BLANK + after if after else ""), "moodle")
    answers_end, feedback_format = closing, None
    if (separator := masked.rfind("####", opening, closing)) > 0:
        feedback, feedback_format = _shown(text[separator + 4 : closing], form)
        about, answers_end = about | filled(feedback=feedback), separator
    answers = masked[opening + 1 : answers_end].strip()
    if "{" in masked[closing:end]:
        if OPENING.search(masked, closing, end) or "\n" in masked[closing : masked.find("{", closing)]:
            return Row(place, {}, "the question runs into the next one; put a blank line between them.")
        return Row(place, {"question": stem} | about, other_type="cloze")
    if truth := TRUTH_VALUE.match(masked, opening + 1, answers_end):
        fields = choice_fields(stem, TRUE_FALSE, [int(not TRUTH[truth[1].lower()])], False)
        anchor = Anchor([truth.span(1)], closing, feedback_format, True, False)
    elif "~" in answers and not answers.startswith("#"):
        choices = list(CHOICE.finditer(masked, opening, answers_end))
        if not answers.startswith(("=", "~")):
            return Row(place, {}, "the first option has no mark; open it with = if it is right, or else with ~.")
        multiple = "=" not in answers
        scores = [100 if choice[0][0] == "=" else number(choice["weight"]) for choice in choices]
        options = [_shown(text[slice(*choice.span("text"))], form)[0] for choice in choices]
        fields = choice_fields(stem, options, best_scored(scores, multiple), multiple and any(scores))
        anchor = Anchor(
            [choice.span("mark") for choice in choices], closing, feedback_format, False, multiple and any(scores)
        )
    else:
        return Row(place, {"question": stem} | about, other_type=_other_type(answers))
    return Row(place, fields | about, anchor=anchor, is_plain=True)


def _other_type(answers: str) -> str:
    if answers.startswith("#"):
        return "numerical"
    return "essay" if not answers else "matching" if "->" in answers else "shortanswer"


def _shown(text: str, default_format: str) -> tuple[str, str]:
    """With its format, which the question's other texts inherit."""
    named = FORMAT.match(text)
    form = named[1] if named else default_format
    return shown_text(_unescaped(text[named.end() :] if named else text), form), form


def _unescaped(text: str) -> str:
    return ESCAPE.sub(lambda escape: "\n" if escape[1] == "n" else escape[1], text)
