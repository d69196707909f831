"""Rows from a bank that was typed as text: Aiken, Respondus, text2qti, ExamView and their like."""

import html
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.questions import text_lines as kinds
from pipeline.questions.inline import split_inline
from pipeline.questions.rows import CONTEXT, FEEDBACK, KEY, TRUTH, Row, letter, plain_name
from pipeline.questions.text_blocks import FEEDBACK_SIGNS, Block, Grouping
from pipeline.questions.text_lines import MARKS, Line, Option
from reasoned_plumbing.files import numbered_lines

# A remark under such a name would be taken for a part of the question.
RESERVED = (*KEY, *CONTEXT)
RESPONDUS_TYPES = {"e": "essay", "f": "fill in the blank", "s": "short answer", "mt": "matching", "ord": "ordering"}
# "B", "B, C" or "True", before whatever else the line says.
LEADING_KEY = re.compile(r"\(?([A-Za-z](?:\s*(?:,|&|and)\s*[A-Za-z])*|(?i:true|false))(?:[.)]?\s*$|[.)]\s|\s+[-–—(])")


class Anchor(NamedTuple):
    block: Block
    style: str
    """How the bank marks right options: "answer", "star", "emphasis", "none", or a name in MARKS."""
    is_text2qti: bool


def read_text(path: Path, encoding: str | None) -> Iterator[Row]:
    return text_rows([Line(number, text) for number, text in numbered_lines(path, encoding)], "line")


def text_rows(lines: Sequence[Line], unit: str) -> Iterator[Row]:
    grouping = Grouping(lines)
    blocks = grouping.blocks
    style = _style(blocks)
    for block in blocks:
        block.options.sort(key=lambda option: option.label.upper())
        first = block.stem[0] if block.stem else block.last
        assert first is not None
        row = Row(f"{unit} {first.number}", _fields(block, style), is_plain=not grouping.is_text2qti)
        row = row._replace(anchor=Anchor(block, style, grouping.is_text2qti))
        if other_type := _other_type(block, row.fields):
            yield row._replace(other_type=other_type)
        else:
            yield row._replace(fault=_fault(block, style, unit))


def is_right(option: Option, style: str) -> bool:
    if style in MARKS:
        return bool(MARKS[style].pattern.search(option.text))
    return option.is_starred or (style == "emphasis" and option.line.is_emphasised)


def key_span(answer: Line, options: Sequence[Option]) -> tuple[int, int]:
    """Where the key stands in an answer line."""
    text = answer.text
    start = next(kinds.ANSWER.finditer(text)).end()
    rest = re.sub(r"\*\*$", "", kinds.FIELD.split(text[start:])[0].rstrip())
    is_an_option = rest.casefold() in [option.text.casefold() for option in options]
    leading = None if is_an_option else LEADING_KEY.match(rest)
    return (start + leading.start(1), start + leading.end(1)) if leading else (start, start + len(rest))


def _style(blocks: Sequence[Block]) -> str:
    """A mark within the options counts only where the bank has no other keys, and most questions have it."""
    if any(option.is_starred for block in blocks for option in block.options):
        return "star"
    if any(block.answer or block.listed_key for block in blocks):
        return "answer"
    choices = [block.options for block in blocks if block.options]
    for style in *MARKS, "emphasis":
        marked = [0 < sum(is_right(option, style) for option in options) < len(options) for options in choices]
        if 2 * sum(marked) > len(choices):
            return style
    return "none"


def _fields(block: Block, style: str) -> dict[str, Any]:
    right = [option.label for option in block.options if is_right(option, style)]
    key, remarks = "" if len(right) == len(block.options) and style == "emphasis" else ",".join(right), block.remarks
    if block.answer:
        start, end = key_span(block.answer, block.options)
        key, rest = block.answer.text[start:end], block.answer.text[end:].lstrip(" \t.)-–—*")
        remarks = [Line(0, rest), *remarks]
    elif block.listed_key:
        key = block.listed_key[1]
    choices = [
        {
            "label": option.label,
            "text": _joined(MARKS[style].pattern.sub("", option.text) if style in MARKS else option.text),
        }
        for option in block.options
    ]
    has_boxes = any(option.line.text.lstrip().startswith("[*]") for option in block.options)
    multiple = block.header.get("type", "").upper() in ("MA", "MR") or has_boxes
    fields = {"question": _stem(block), "choices": choices or None, "multiple": multiple}
    if key or block.answer:
        fields["answer"] = key
    return (_remarks(remarks, block) | block.header) | fields | {"id": block.number}


def _stem(block: Block) -> str:
    text = ""
    for position, line in enumerate(block.stem):
        is_apart = position and line.number > block.stem[position - 1].number + 1
        text += "\n" * bool(is_apart) + line.text.rstrip() + "\n"
    if block.number is None:
        return textwrap.dedent(text)
    return _joined(kinds.NUMBER.sub("", text.lstrip(), count=1))


def _joined(text: str) -> str:
    """Lines after the first are indented under a number or a label, which is no part of their own indentation."""
    first, _, rest = text.partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}".strip()


def _remarks(lines: Sequence[Line], block: Block) -> dict[str, str]:
    remarks: dict[str, str] = {}
    name = "remarks"
    for line in lines:
        text = line.text.strip()
        if kinds.FIELD.match(text):
            parts = kinds.FIELD.split(text)
            # KEY is ExamView's word for keywords.
            remarks |= {
                "keywords" if field == "KEY" else field: value.strip()
                for field, value in zip(parts[1::2], parts[2::2], strict=True)
            }
            name = "remarks"
            continue
        if text.startswith(FEEDBACK_SIGNS):
            is_general = not block.options or line.number < block.options[0].line.number
            name, text = FEEDBACK if is_general else "option feedback", html.unescape(text.partition(" ")[2].strip())
        elif (named := kinds.REMARK.match(text) or kinds.NAMED.match(text)) and plain_name(named[1]) not in RESERVED:
            name, text = named[1].lower(), text[named.end() :]
        if text:
            remarks[name] = f"{remarks[name]}\n{text}" if name in remarks else text
    return remarks


def _other_type(block: Block, fields: Mapping[str, Any]) -> str:
    if kind := RESPONDUS_TYPES.get(block.header.get("type", "").lower()):
        return kind
    key = fields.get("answer", "")
    if block.options:
        return "matching" if not key and fields["question"].lower().startswith("match ") else ""
    is_choice = key.lower() in TRUTH or (split_inline(fields["question"]) and len(key) < 9)
    return "" if is_choice or block.number is None else "written answer"


def _fault(block: Block, style: str, unit: str) -> str:
    labels = [option.label.upper() for option in block.options]
    strays = [
        line for line in block.remarks if kinds.OPTION.fullmatch(line.text.strip()) and _precedes(line, block.answer)
    ]
    if labels != [letter(position) for position in range(len(labels))] or (labels and strays):
        place = f" at {unit} {strays[0].number}" if strays else ""
        return f"the options' letters are out of order{place}; letter them A, B, C..."
    if style == "answer" and not (block.answer or block.listed_key):
        return "the question has no ANSWER line after its options; add one."
    return ""


def _precedes(line: Line, answer: Line | None) -> bool:
    return answer is None or line.number < answer.number
