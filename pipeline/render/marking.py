"""Marks a passage's deciding sentences, or the words that it shares with a question."""

import re
from collections.abc import Sequence
from functools import lru_cache

from markupsafe import Markup, escape

from indexes.sentences import CJK

WORD = re.compile(rf"([{CJK}]+|[^\W{CJK}]+)")
CJK_RUN = re.compile(f"[{CJK}]")
FUNCTION_WORDS = """a an and are as at be by can for from has have how in is it its most of on or that the their
these this to was what when which with"""
UNMARKED = set(FUNCTION_WORDS.split())
ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")


def pieces(text: str, sentences: Sequence[str]) -> list[tuple[str, bool]]:
    """The text, cut round these sentences. Each piece comes with whether it is one of them."""
    longest_first = sorted(sentences, key=len, reverse=True)
    parts = re.split(f"({'|'.join(map(re.escape, longest_first))})", text) if sentences else [text]
    return [(part, position % 2 == 1) for position, part in enumerate(parts)]


def word_keys(texts: Sequence[str]) -> set[str]:
    """Words without their endings, and for Chinese, pairs of characters."""
    keys = set()
    for word in WORD.findall(" ".join(texts)):
        keys |= {word[i : i + 2] for i in range(len(word) - 1)} if CJK_RUN.match(word) else {_stem(word)}
    return keys - UNMARKED


@lru_cache(1 << 16)
def _stem(word: str) -> str:
    return word.casefold() if word.casefold() in UNMARKED else ENDING.sub("", word.casefold())


def marked(text: str, keys: set[str]) -> Markup:
    """Words hold only letters and digits, so it is what lies between them that needs escaping."""
    parts = []
    for position, piece in enumerate(WORD.split(text)):
        if position % 2 == 0:
            parts.append(str(escape(piece)) if piece != " " else piece)
        elif CJK_RUN.match(piece):
            shared = {i + offset for i in range(len(piece) - 1) if piece[i : i + 2] in keys for offset in (0, 1)}
            parts += [f"<mark>{char}</mark>" if i in shared else char for i, char in enumerate(piece)]
        else:
            parts.append(f"<mark>{piece}</mark>" if _stem(piece) in keys else piece)
    return Markup("".join(parts).replace("</mark><mark>", ""))
