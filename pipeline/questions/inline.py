"""Labels that are written into the text: "Which floats? (A) ice (B) iron"."""

import re
import string
from collections.abc import Sequence

UPPER, LOWER, NUMBERS = list(string.ascii_uppercase), list(string.ascii_lowercase), [str(n) for n in range(1, 27)]
BRACKETED = re.compile(r"[(（](\w{1,2})[)）]")
TRAILED = re.compile(r"(?<!\S)(\w)(?:\)|\.(?=\s|[\u3400-\u9fff])|[．、])")
# In order of trust. Numbers come last, since a stem often lists numbered statements.
STYLES = [(BRACKETED, UPPER), (TRAILED, UPPER), (BRACKETED, LOWER), (TRAILED, LOWER), (BRACKETED, NUMBERS)]
MOST_MARKS = 200


def split_inline(text: str) -> tuple[str, list[str], list[str]] | None:
    """The stem, labels and options. Texts mention labels too, so the longest run wins, and then the latest."""
    for pattern, alphabet in STYLES:
        marks = [mark for mark in pattern.finditer(text) if mark[1] in alphabet][-MOST_MARKS:]
        runs = [_run(marks[start:], alphabet) for start, mark in enumerate(marks) if mark[1] == alphabet[0]]
        if len(run := max(reversed(runs), key=len, default=[])) >= 2:
            ends = [mark.start() for mark in run[1:]] + [len(text)]
            options = [text[mark.end() : end] for mark, end in zip(run, ends, strict=True)]
            return text[: run[0].start()], alphabet[: len(run)], options
    return None


def strip_labels(options: Sequence[str]) -> tuple[list[str], list[str]]:
    """Labels and texts, where every option opens with its letter. Else no labels, and the options as they are."""
    for pattern, alphabet in STYLES[:-1]:
        marks = [mark for option in options if (mark := pattern.match(option)) and option[mark.end() :].strip()]
        if options and [mark[1] for mark in marks] == alphabet[: len(options)]:
            return alphabet[: len(marks)], [mark.string[mark.end() :] for mark in marks]
    return [], list(options)


def _run(marks: Sequence[re.Match[str]], alphabet: Sequence[str]) -> list[re.Match[str]]:
    run: list[re.Match[str]] = []
    for mark in marks:
        if len(run) < len(alphabet) and mark[1] == alphabet[len(run)]:
            run.append(mark)
    return run
