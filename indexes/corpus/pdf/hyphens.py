"""Tells a hyphen that a line's end made from one that belongs to the word."""

import re
from collections import Counter
from collections.abc import Iterable

from indexes.sentences import CJK

WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
BROKEN = re.compile(r"(-?[^\W\d_]*)[-‐]$")
TIGHT = re.compile(rf"(?:\S[-‐–—/]|[{CJK}，、。；：）])$")
# They are words too, and seldom the first half of a compound.
PREFIXES = {
    "in",
    "re",
    "de",
    "pro",
    "con",
    "pre",
    "sub",
    "inter",
    "intra",
    "micro",
    "macro",
    "photo",
    "bio",
    "be",
    "an",
}
PREFIXES |= {"hyper", "hypo", "trans", "over", "under", "super", "mono", "poly", "auto", "para", "meta", "per", "dis"}
OFTEN = 5


class Joiner:
    def __init__(self, lines: Iterable[str]) -> None:
        self._words = Counter(word for line in lines for word in WORD.findall(line.lower()))

    def join(self, before: str, line: str) -> str:
        if not TIGHT.search(before[-2:]):
            return f"{before} {line}"
        broken, rest = BROKEN.search(before[-40:]), WORD.match(line)
        if broken and rest and rest[0] in ("and", "or"):
            return f"{before} {line}"  # "short- and long-term"
        return before[:-1] + line if broken and rest and self._is_one_word(broken[1], rest[0]) else before + line

    def _is_one_word(self, start: str, rest: str) -> bool:
        """The document's own spelling decides, and else a dictionary."""
        from lemminflect import getAllLemmas

        if start.startswith("-"):
            return False  # Typesetters break a compound only at its hyphens.
        whole, compound = (start + rest).lower(), f"{start}-{rest}".lower()
        if len(start) > 1 and (whole in self._words or compound in self._words):
            return compound not in self._words
        if len(start) < 2 or start.isupper() or not rest[0].islower():
            return False
        halves = [start.lower(), rest.partition("-")[0]]
        # A word that the dictionary lacks may be the document's own.
        are_words = all(getAllLemmas(half) or self._words[half] > OFTEN for half in halves)
        return bool(getAllLemmas(whole)) or halves[0] in PREFIXES or not are_words
