"""The kinds of line in a bank that was typed as text, in an editor or in Word."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipeline.questions.rows import letter

OPTION = re.compile(r"(?P<star>\*\s*)?[(（]?(?P<label>[A-Za-z])[.)．、）]\s*(?P<text>.*)")
BOX = re.compile(r"(?:[-*]\s+)?\[(?P<star>[*xX])? ?\]\s+(?P<text>.*)")
NEXT_ON_LINE = re.compile(r"(\s+)(?=(?:\*\s*)?[(（]?([A-Za-z])(?:[.)]\s|[．、）]|\.(?=[\u3400-\u9fff])))")
NUMBER = re.compile(
    r"(?:Q(?:uestion)?\s*(\d{1,5})(?:[.):]\s*|\s*(?:\n|$))|(\d{1,5})(?:[.)](?:\s+|$|(?=[A-Z\u3400-\u9fff]))|[．、]))"
)
# Without a colon, or under another word, only a lone letter shows that the line is no sentence.
ANSWER = re.compile(
    r"\**(?:(?:the )?(?:correct|right) (?:answers?|option)(?: is| are)?|answers?|ans\.?|【?(?:正确)?答案)"
    r"\**\s*[:：】]\**\s*"
    r"|(?:(?:the )?(?:correct )?answer(?: is)?|ans|key|correct|solution)\b[-–=.:\s]+(?=\(?[A-Z][.)]?\s*$)",
    re.IGNORECASE,
)
ANSWER_LIST = re.compile(r"[\W_]*(?:answers|answer (?:key|section|sheet)|key|(?:参考)?答案)\b[^?]{0,40}", re.IGNORECASE)
LIST_ENTRY = re.compile(
    r"(?<!\S)(\d{1,5})\s*[-.):．、|]?\s*(?:ANS:\s*)?((?i:true|false)|[A-Za-z](?:\s*,\s*[A-Za-z])*|[A-H]+)\b"
)
# ExamView's fields, which may share a line: "ANS: B  PTS: 1  DIF: Easy".
FIELD = re.compile(r"(?<!\S)(PTS|DIF|REF|OBJ|NAT|STA|LOC|TOP|KEY|MSC|NOT|BLM):\s*")
REMARK = re.compile(r"【?(explanation|rationale|feedback|solution|findings|解析)\s*[:：】]\s*", re.IGNORECASE)
NAMED = re.compile(r"([^\W\d][\w ']{1,24}):\s+")
# Respondus and text2qti put these before the question's number.
HEADER = re.compile(r"(type|title|points)\s*:\s*(.*)", re.IGNORECASE)
TEXT2QTI = re.compile(r"quiz title:|\.\.\.\s", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    text: str
    is_emphasised: bool = False


class Option(NamedTuple):
    line: Line
    label: str
    text: str
    is_starred: bool


class Mark(NamedTuple):
    """A way to set the right option apart within its own text."""

    pattern: re.Pattern[str]
    """Matches the mark alone."""
    template: str


MARKS = {
    "star first": Mark(re.compile(r"^\*\s*(?=[^*]+$)"), "*{}"),
    "star last": Mark(re.compile(r"(?<![\s*])\s*\*$"), "{} *"),
    "word": Mark(re.compile(r"\s*[(\[]correct(?: answer)?[)\]]$", re.IGNORECASE), "{} (correct)"),
    "tick": Mark(re.compile(r"\s*[✓✔✅]\ufe0f?$"), "{} ✓"),
}


def options_on(line: Line, count: int, following: str) -> list[Option]:
    """The options that a line holds, after `count` others. Printed exams put several on one line."""
    text = line.text.strip()
    if box := BOX.fullmatch(text):
        return [Option(line, letter(count), box["text"], bool(box["star"]))]
    if not (first := OPTION.fullmatch(text)):
        return []
    cuts, last = [0], ord(first["label"])
    next_line = OPTION.fullmatch(following.strip())
    continues_below = bool(next_line and ord(next_line["label"]) == last + 1)
    for gap in NEXT_ON_LINE.finditer(text, first.start("text")):
        is_column = gap[1] != " " and 0 < ord(gap[2]) - last <= 3
        # "D. both A. and E. coli" stays whole: only a first or a third option runs on after a single space.
        runs_on = ord(gap[2]) == last + 1 and not continues_below and first["label"] in "AaCc"
        if is_column or runs_on:
            cuts.append(gap.end())
            last = ord(gap[2])
    parts = [OPTION.fullmatch(text[start:end].strip()) for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
    return [Option(line, part["label"], part["text"], bool(part["star"])) for part in parts if part]


def number_of(text: str) -> int | None:
    number = NUMBER.match(text.strip())
    return int(number[1] or number[2]) if number else None


def looks_like_text_bank(lines: Sequence[str]) -> bool:
    options = [options_on(Line(0, line), 0, "") for line in lines]
    labels = "".join("".join(option.label.upper() for option in line) or " " for line in options)
    boxes = sum(bool(BOX.fullmatch(line)) for line in lines)
    return bool(re.search(" A *C?B", labels)) or boxes > 1 or any(ANSWER.match(line) for line in lines[1:])
