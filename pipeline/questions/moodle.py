"""Rows from Moodle XML."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline.questions.markup import element_text, html_text, without_html
from pipeline.questions.packages import number, parse_xml, read_bytes
from pipeline.questions.rows import TRUE_FALSE, TRUTH, Row, best_scored, choice_fields, filled

# The last two are plugins, in which several options are always right.
CHOICE_TYPES = ("multichoice", "truefalse", "multichoiceset", "oumultiresponse")


def read_moodle(path: Path, _encoding: str | None) -> Iterator[Row]:
    """Each row's anchor is its element."""
    category = ""
    for element in parse_xml(read_bytes(path), path).iter("question"):
        kind, place = element.get("type", "unknown"), f"line {element.sourceline}"
        if kind == "category":
            category = category_name(element.findtext("category/text", ""))
            continue
        form = text_format(element.find("questiontext"), "moodle_auto_format")
        name = (element.findtext("idnumber") or element.findtext("name/text") or "").strip()
        stem, feedback = (_text(element.find(tag), form) for tag in ("questiontext", "generalfeedback"))
        about = filled(id=name, category=category, feedback=feedback)
        if kind not in CHOICE_TYPES:
            yield Row(place, {"question": stem} | about, other_type=kind, anchor=element)
            continue
        answers = element.findall("answer")
        options = [_text(answer, form) for answer in answers]
        if kind == "truefalse":
            options = [TRUE_FALSE[not TRUTH[text.lower()]] if text.lower() in TRUTH else text for text in options]
        multiple = takes_several(element)
        right = best_scored([number(answer.get("fraction")) for answer in answers], multiple)
        yield Row(place, choice_fields(stem, options, right, multiple) | about, anchor=element, is_plain=True)


def takes_several(question: Any) -> bool:
    return question.get("type") in CHOICE_TYPES[2:] or question.findtext("single", "").strip() in ("false", "0")


def category_name(path: str) -> str:
    """Without the context, such as $course$/top/, that Moodle puts first."""
    path = path.strip()
    return (path.partition("/")[2] if path.startswith("$") else path).removeprefix("top/")


def text_format(element: Any, default: str) -> str:
    return default if element is None else element.get("format", default)


def shown_text(text: str, form: str) -> str:
    """Moodle's own format and Markdown may hold HTML."""
    if form == "html":
        return html_text(text)
    return text.strip() if form.startswith("plain") else without_html([text.strip()], [])[0][0]


def _text(element: Any, default_format: str) -> str:
    if element is None or (text := element.find("text")) is None:
        return ""
    if len(text):  # Tags that were typed with no CDATA around them.
        return element_text(text)
    return shown_text(text.text or "", text_format(element, default_format))
