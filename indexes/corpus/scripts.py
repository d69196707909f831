"""What type shows and characters do not: raised and lowered text (10^3, H2O), and the Symbol font."""

import re

SIGNED_TERM = re.compile(r"[-−–+]?\w+|\d*[-−–+]+")
ON_THE_LINE = re.compile(r"st|nd|rd|th|TM|[®™©°*†‡′″,]+|\[.*\]")
BEFORE_NOTE_MARK = re.compile(r"""(?:[.,;:”"。，]|(?<![\d.,])(?:1[1-9]|20)\d\d)$""")
# Adobe's encoding, in which "m" is a mu. Office also stores each code in the private range from U+F000.
SYMBOL_LETTERS = dict(
    zip(
        map(ord, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-£¥¬®°±³´¶·¸¹º»Ö«Þå"),
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤∞←→°±≥×∂•÷≠≡≈√↔⇒∑",
        strict=True,
    )
)
SYMBOL_CODES = {0xF000 + code: chr(code) for code in range(32, 64)} | {0xF000 + c: s for c, s in SYMBOL_LETTERS.items()}


def from_symbol_font(text: str, letters: bool = False) -> str:
    return text.translate(SYMBOL_CODES | SYMBOL_LETTERS if letters else SYMBOL_CODES)


def raised(text: str, before: str) -> str:
    """`before` is the text that it follows."""
    term = text.strip()
    if not term or ON_THE_LINE.fullmatch(term):
        return text
    trailing = text[len(text.rstrip()) :]
    if BEFORE_NOTE_MARK.search(before[-6:]) and term[0].isdigit():
        return f"[{term}]{trailing}"  # A footnote's mark, after punctuation or a year.
    return (f"^{term}" if SIGNED_TERM.fullmatch(term) else f"^({term})") + trailing


def lowered(text: str, before: str) -> str:
    """After a digit it needs a sign, or 101 in base 2 would read as 1012."""
    return f"_{text}" if before[-1:].isdigit() and text.strip() else text
