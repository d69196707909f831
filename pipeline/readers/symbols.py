"""Spells out the symbols that a reader has no token for, in the same way wherever they stand."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

WORDS = {
    "<": "less than",
    ">": "greater than",
    "≤": "at most",
    "≥": "at least",
    "≠": "not equal to",
    "≈": "about",
    "~": "about",
    "×": "times",
    "÷": "divided by",
    "±": "plus or minus",
    "^": "to the power",
    "√": "square root of",
    "∞": "infinity",
    "→": "to",
    "↑": "up",
    "↓": "down",
    "✓": "yes",
    "✔": "yes",
    "✗": "no",
    "✘": "no",
    "{": "open brace",
    "}": "close brace",
    "\\": "backslash",
    "λ": "lambda",
}
# Marks that a token with the same meaning can stand for.
LOOK_ALIKES = str.maketrans({"−": "-", "‐": "-", "‑": "-", "`": "", "′": "'", "⁄": "/", "\xad": "", "µ": "μ", "∆": "Δ"})
# The tokenizer would fold these into plain digits, and 10³ into 103.
SUPERSCRIPT = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ]+")
FRACTION = re.compile("[¼-¾⅐-⅞]")
CHARGE = re.compile(r"\^[{(]?(\d?[+\-–])[})]?(?![\w.]?\d)")
COMPARISONS = {"<=": "≤", ">=": "≥", "!=": "≠"}
COMPARISON = re.compile(r"(?<![<>=!-])(?:<=|>=|!=)(?!=)")
# ">" has a token and "<" has none. Between quantities they are spelt alike, and as brackets neither is.
GREATER = re.compile(r"(?<!\S)>(?= ?\w)|(?<=\w)>(?=\d)")
ANGLE_BRACKET = re.compile(r"<(?=[A-Za-z&'/(\[][^<>\n]*(?:<[^<>\n]*>[^<>\n]*)*>)")
UNUSUAL = re.compile(r"[^\sA-Za-z0-9.,;:?!()'\"%$/-]")
LETTER_NAME = re.compile(r"(?:greek|latin) (?:small |(capital ))letter ")


class Speller:
    def __init__(self, has_token: Callable[[str], bool]) -> None:
        self._has_token = cache(has_token)

    def __call__(self, text: str) -> str:
        text = SUPERSCRIPT.sub(lambda raised: "^" + unicodedata.normalize("NFKC", raised[0]), text)
        text = FRACTION.sub(lambda fraction: " " + unicodedata.normalize("NFKC", fraction[0]), text)
        text = CHARGE.sub(r"\1", text.translate(LOOK_ALIKES))
        text = COMPARISON.sub(lambda sign: COMPARISONS[sign[0]], text)
        text = GREATER.sub(f" {WORDS['>']} ", ANGLE_BRACKET.sub("[", text))
        return UNUSUAL.sub(lambda found: self._spelt(found[0]), text)

    def foreign_share(self, text: str) -> float:
        """The share of the characters that form words in a script without tokens. A lone letter is a symbol."""
        marks = "".join("x" if char.isalpha() and not self._has_token(char) else " " for char in text)
        return sum(len(run) for run in marks.split() if len(run) > 1) / max(len(text), 1)

    def _spelt(self, char: str) -> str:
        if self._has_token(char):
            return char
        bare = unicodedata.normalize("NFD", char)[0]
        return bare if bare.isascii() and bare.isalpha() else f" {WORDS.get(char) or _name(char)} "


def spelt_in_full(text: str) -> str:
    """Every character but plain letters and digits by its name, for texts that would otherwise read alike."""
    return re.sub(r"(?<=\S) (?=\S)|([^A-Za-z0-9])", lambda found: f" {_name(found[1])} " if found[1] else " ", text)


def _name(char: str) -> str:
    name = {"\n": "new line", "\t": "tab"}.get(char) or unicodedata.name(char, f"character {ord(char)}").lower()
    return LETTER_NAME.sub(lambda found: found[1] or "", name)
