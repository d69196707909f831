"""What a file format's reader yields, and the names by which people label its fields."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple


class Row(NamedTuple):
    place: str
    """Such as "line 7"."""
    fields: Mapping[str, Any]
    fault: str = ""
    """Why the row could not be read, with the remedy."""
    other_type: str = ""
    """Such as "essay", for a question that offers no choice."""
    anchor: Any = None
    """What the format's writer needs to find the question again."""
    is_plain: bool = False
    """Whether the texts are known to hold no HTML."""


class DateCell(str):
    """A spreadsheet cell that holds a date, which may be what became of a typed 1/2."""


class MarkedCell(str):
    """A spreadsheet cell that is bold, underlined or filled with colour."""


class UnreadableCell(str):
    """Stands for a spreadsheet cell that has no value. Its text says why, with the remedy."""


# Names as `plain_name` gives them, in order of preference.
STEM = ("question", "questionstem", "stem", "questiontext", "prompt", "题目", "问题", "题干")
# Such a field is the question only beside its benchmark's options, and then the benchmark says how keys count.
BENCHMARKS = {("ctx", "endings"): "index0", ("goal", "sol1"): "index0", ("sentence", "option1"): "index1"}
OPTIONS = (
    "choices",
    "options",
    "answers",
    "answerchoices",
    "answeroptions",
    "选项",
    "endings",
    "mc1targets",
    "mc2targets",
)
RIGHT_ANSWER = ("correctanswer", "rightanswer", "correct", "answer")
KAHOOT_KEY = "correctanswerschooseatleastone"
KEY = (
    "answerkey",
    *RIGHT_ANSWER,
    "key",
    "correctoption",
    "correctchoice",
    "label",
    "gold",
    "答案",
    "正确答案",
    "answerindex",
    "answeridx",
    "correctindex",
    "correctanswers",
    "correctoptions",
    "correctanswerindex",
    "ans",
    "cop",
    KAHOOT_KEY,
)
FEEDBACK = "feedback"
MULTIPLE = ("multiple",)
TYPE = ("questiontype", "type")
CONTEXT = ("context", "passage", "article")
ID = (
    "id",
    "questionid",
    "qid",
    "no",
    "nr",
    "number",
    "questionno",
    "questionnumber",
    "qno",
    "#",
    "题号",
    "序号",
    "ind",
    "",
)
ONE_OPTION = re.compile(r"(?:option|choice|answer|opt|op|选项)?([a-z])|(?:option|choice|answer|opt|sol|选项)?(\d{1,2})")
WRONG_ANSWER = re.compile(r"(?:distractor|incorrectanswer|wronganswer)(?:s|\d*)")
# Advice that a template puts in its headings: "Question - max 120 characters", "Answer (A-D)".
ADVICE = re.compile(r"\s[-–]\s+max\b.*|\((?:max\b[^)]*|optional|required|\w\s*[-–]\s*\w)\)")

YES, NO = ("true", "yes", "y", "1", "correct", "right"), ("false", "no", "n", "0", "incorrect", "wrong", "none", "")
TRUE_FALSE = ("True", "False")
TRUTH = {"true": True, "t": True, "false": False, "f": False}


@lru_cache(4096)
def plain_name(name: str) -> str:
    """`Answer Key`, `answer_key` and `answerKey` are one name. A heading of punctuation stays as it is."""
    return re.sub(r"[\W_]+", "", ADVICE.sub("", name.casefold())) or name.strip()


def letter(position: int) -> str:
    return chr(ord("A") + position)


def choice_fields(stem: str, options: Sequence[str], right: Sequence[int], multiple: bool) -> dict[str, Any]:
    """The fields of a question whose format says which options are right."""
    choices = {letter(position): text for position, text in enumerate(options)}
    return {"question": stem, "choices": choices, "answer": ",".join(map(letter, right)), "multiple": multiple}


def filled(**fields: str | None) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}


def best_scored(scores: Sequence[float], multiple: bool) -> list[int]:
    """The right options' positions. Where one option is to be chosen, partial credit does not make a key."""
    return [position for position, score in enumerate(scores) if score > 0 and (multiple or score == max(scores))]
