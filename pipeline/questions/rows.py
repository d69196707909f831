"""What a file format's reader yields, and the names by which people label its fields."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple


class Row(NamedTuple):
    place: str
    """Such as "line 7"."""
    fields: Mapping[str, Any]
    fault: str = ""
    """Why the row could not be read, with the remedy."""


class DateCell(str):
    """A spreadsheet cell that holds a date, which may be what became of a typed 1/2."""


# Names as `plain_name` gives them, in order of preference.
STEM = ("question", "questionstem", "stem", "questiontext", "prompt", "题目", "问题", "题干")
OPTIONS = ("choices", "options", "answers", "answerchoices", "选项")
RIGHT_ANSWER = ("correctanswer", "rightanswer", "correct", "answer")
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
)
MULTIPLE = ("multiple",)
YES, NO = ("true", "yes", "y", "1", "correct", "right"), ("false", "no", "n", "0", "incorrect", "wrong", "none", "")
CONTEXT = ("context", "passage", "article")
ID = ("id", "questionid", "qid", "")
ONE_OPTION = re.compile(r"(?:option|choice|answer|opt|op|选项)?([a-z])|(?:option|choice|answer|opt|选项)?(\d{1,2})")
WRONG_ANSWER = re.compile(r"(?:distractor|incorrectanswer|wronganswer)(?:s|\d*)")


@lru_cache(4096)
def plain_name(name: str) -> str:
    """`Answer Key`, `answer_key` and `answerKey` are one name. A heading of punctuation stays as it is."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()
