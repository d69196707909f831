"""Raised and lowered text, written on the line as people type it: 10^3, H2O."""

import re

SIGNED_TERM = re.compile(r"[-−–+]?\w+|\d*[-−–+]+")
ON_THE_LINE = re.compile(r"st|nd|rd|th|TM|[®™©°*†‡′″,]+|\[.*\]")


def raised(text: str, before: str) -> str:
    """`before` is the text that it follows."""
    term = text.strip()
    if not term or ON_THE_LINE.fullmatch(term):
        return text
    trailing = text[len(text.rstrip()) :]
    if before.endswith((".", ",", ";", ":", "”", '"', "。", "，")) and term[0].isdigit():
        return f"[{term}]{trailing}"  # A footnote's mark.
    return (f"^{term}" if SIGNED_TERM.fullmatch(term) else f"^({term})") + trailing


def lowered(text: str, before: str) -> str:
    """After a digit it needs a sign, or 101 in base 2 would read as 1012."""
    return f"_{text}" if before[-1:].isdigit() and text.strip() else text
