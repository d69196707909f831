"""A bank as Moodle XML or GIFT, with the citation in each question's general feedback."""

import re
from collections.abc import Iterator
from typing import Any

from pipeline.questions.gift import Span, gift_text
from pipeline.questions.markup import as_html
from pipeline.questions.moodle import takes_several, text_format
from pipeline.questions.packages import add_child, number, xml_bytes
from pipeline.questions.rows import TRUE_FALSE
from pipeline.render.banks.notes import Bank, Item
from reasoned_plumbing.cells import xml_text
from reasoned_plumbing.lines import encodable

# Moodle refuses a grade that is not on its list, which has a half, a third and so on down to a tenth.
SMALLEST_PART = 10


def new_xml(bank: Bank) -> bytes:
    from lxml import etree

    quiz, category = etree.Element("quiz"), None
    for item in bank.items:
        question = item.question
        if (own := question.metadata.get("category")) and own != category:
            heading = add_child(add_child(quiz, "question", type="category"), "category")
            add_child(heading, "text", f"$course$/top/{(category := own)}")
        is_true_false = tuple(question.options) == TRUE_FALSE and len(item.right) == 1 and not question.multiple
        element = add_child(quiz, "question", type="truefalse" if is_true_false else "multichoice")
        add_child(add_child(element, "name"), "text", question.id)
        add_child(add_child(element, "questiontext", format="html"), "text", as_html(item.whole_stem))
        add_child(add_child(element, "generalfeedback", format="html"), "text", as_html(item.feedback))
        if not is_true_false:
            add_child(element, "single", str(not question.multiple).lower())
            # Shuffling would break "all of the above".
            add_child(element, "shuffleanswers", "false")
            add_child(element, "answernumbering", "ABCD")
        for text, grade in zip(question.options, _grades(item, question.multiple), strict=True):
            answer = add_child(element, "answer", fraction=grade, format="html")
            add_child(answer, "text", text.lower() if is_true_false else as_html(text))
    etree.indent(quiz)
    return xml_bytes(quiz)


def edited_xml(bank: Bank) -> bytes:
    for item in bank.items:
        element = item.row.anchor
        if item.is_rekeyed:
            _rekey(element, item)
        if item.new_feedback:
            _add_feedback(element, item.new_feedback)
    return xml_bytes(bank.items[0].row.anchor)


def edited_gift(bank: Bank) -> bytes:
    text, parts, position = gift_text(bank.path, bank.encoding), [], 0
    for item in bank.items:
        for (start, end), new in _gift_edits(item, text):
            parts += [text[position:start], new]
            position = end
    return encodable("".join(parts) + text[position:]).encode()


def _grades(item: Item, several: bool) -> list[str]:
    """Where several may be ticked, wrong ones must cost, or ticking all would earn full marks."""
    count, right = len(item.question.options), item.right
    if not several:
        return ["100" if position in right else "0" for position in range(count)]
    shares = [100 / len(right) if n in right else -100 / min(count - len(right), SMALLEST_PART) for n in range(count)]
    return [f"{round(share, 5):.10g}" for share in shares]


def _rekey(element: Any, item: Item) -> None:
    answers, several = element.findall("answer"), takes_several(element)
    if element.get("type") != "multichoice":
        grades = _grades(item, False)
    elif several or len(item.right) > 1:
        grades = _grades(item, True)
        (add_child(element, "single") if element.find("single") is None else element.find("single")).text = "false"
    else:
        # The author's penalties and partial credit stay.
        old = [answer.get("fraction", "0") for answer in answers]
        lowest = min(old, key=number) if min(map(number, old)) < 0 else "0"
        best = max(map(number, old))
        grades = [
            "100" if n in item.right else lowest if number(grade) == best else grade for n, grade in enumerate(old)
        ]
    for answer, grade in zip(answers, grades, strict=True):
        answer.set("fraction", grade)


def _add_feedback(element: Any, citation: str) -> None:
    if (feedback := element.find("generalfeedback")) is None:
        feedback = add_child(element, "generalfeedback", format="html")
    text = add_child(feedback, "text") if feedback.find("text") is None else feedback.find("text")
    form = text_format(feedback, text_format(element.find("questiontext"), "moodle_auto_format"))
    if not (own := text.text or "").strip():
        feedback.set("format", form := "html")
    text.text = own + _as_feedback(xml_text(citation), form)


def _as_feedback(citation: str, form: str) -> str:
    """A paragraph that can follow others. Markdown leaves a block of HTML as it is."""
    return f"\n\n{citation}" if form.startswith("plain") else f"\n\n<p>{as_html(citation)}</p>"


def _gift_edits(item: Item, text: str) -> Iterator[tuple[Span, str]]:
    marks, end, feedback_format, is_true_false, several = item.row.anchor
    if item.is_rekeyed and is_true_false:
        yield marks[0], item.question.options[item.right[0]].upper()
    elif item.is_rekeyed and (several or len(item.right) > 1):
        yield from zip(marks, (f"~%{grade}%" for grade in _grades(item, True)), strict=True)
    elif item.is_rekeyed:
        for position, span in enumerate(marks):
            if position in item.right or text[slice(*span)] == "~%100%" or text[span[0]] == "=":
                yield span, "=" if position in item.right else "~"
    if item.new_feedback:
        opening = "" if feedback_format else "####[html]"
        feedback = _as_feedback(item.new_feedback, feedback_format or "html")
        escaped = re.sub(r"[\\:#={}~]", r"\\\g<0>", feedback if feedback_format else feedback.lstrip())
        while feedback_format and text[end - 1].isspace():
            end -= 1
        yield (end, end), opening + escaped.replace("\n", r"\n")
