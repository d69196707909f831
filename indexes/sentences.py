"""Splits text into sentences."""

import re
import unicodedata
from collections.abc import Iterator

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
CLOSERS = "\"'”’)]」』）"
BOUNDARY = re.compile(r"""[.!?]["'”’)\]]*(?:\[\d+\])*(?= ["'“‘(\[]?[^\W_a-z])|[。！？][”’」』）]*""")
ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Capt|Lt|Figs?|Eq|Vol|Ch|approx|ca|cf|vs|al|pp|e\.g|i\.e|U\.S)"
    r"|(?<![\w°])[A-Z]\. ?[A-Z])\.$"
)
NUMBER_SIGN = re.compile(r"\b(?:No|p|c)\. \d")
# "John F. Kennedy" goes on, but "vitamin C. It" does not.
INITIAL = re.compile(r"(?:^|[A-Z][a-z]+ |\bby )[A-Z]\.$")
OPENING_WORD = re.compile(r" (?:The|A|An|It|Its|This|These|That|They|He|She|We|In|On|If|When|But|As|For|There)\b")
ITEM_NUMBER = re.compile(r"\(?(?:\d{1,3}|[A-Za-z]|[ivx]+|[IVX]+)\.")
# Lone surrogates cannot be stored; the rest, with colour codes, are invisible, and would split words for Lucene.
INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\xad\u200b\u2060\ufeff\ud800-\udfff]")
LIGATURE = re.compile("[\ufb00-\ufb06]")


def ends_sentence(text: str) -> bool:
    text = text.rstrip(CLOSERS)
    return text.endswith((".", "!", "?", "。", "！", "？")) and not ABBREVIATION.search(text[-9:])


def sentences_of(text: str) -> list[str]:
    """The sentences, list items or table rows of a passage. Each is a substring, and only white space is dropped."""
    return [sentence for line in text.split("\n") for sentence in _split(line)]


def split_sentences(paragraph: str) -> list[str]:
    return sentences_of(normalise(paragraph))


def normalise(text: str) -> str:
    return " ".join(storable(text).split())


def storable(text: str) -> str:
    text = INVISIBLE.sub("", text)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text))


def _split(text: str) -> Iterator[str]:
    start = 0
    for boundary in BOUNDARY.finditer(text):
        end = boundary.end()
        tail = text[max(start, end - 24) : end].lstrip()
        if not start and ITEM_NUMBER.fullmatch(tail):
            continue
        if (
            ABBREVIATION.search(tail[-9:])
            or INITIAL.search(tail)
            or NUMBER_SIGN.search(tail[-4:] + text[end : end + 2])
        ) and not OPENING_WORD.match(text, end):
            continue
        yield text[start:end].strip()
        start = end
    if rest := text[start:].strip():
        yield rest
