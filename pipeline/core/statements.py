"""Writes a question and one of its options as a claim that a passage can bear out."""

import re

from pipeline.core.forms import BLANK, last_sentence

TRUTH_ASKED = re.compile(
    r"(?:which|what)(?: one)?(?: of (?:the following|these))?(?: \w+){0,2} (?:is|are) "
    r"(?:an? |the )?(?:most )?(?:true|correct|accurate)(?: statement)?\W*$",
    re.I,
)


def as_statement(stem: str, option: str) -> str:
    """The claim that the option answers the stem, as a statement where that is safe, or else question and answer."""
    if not option:
        return stem
    answer = option.rstrip(". ")
    blanks, parts = BLANK.findall(stem), re.split(r"\s*[;,]\s+|\s+/\s+", answer)
    if len(blanks) == 1 or len(blanks) == len(parts):
        fillers = iter([answer] if len(blanks) == 1 else parts)
        return BLANK.sub(lambda _: next(fillers), stem)
    lead, asking = last_sentence(stem)
    if TRUTH_ASKED.match(asking):
        return lead + option
    if "?" not in asking:
        return f"{stem.rstrip(': ')} {answer}."
    return f"{stem} {answer}."
