"""Splits a paragraph into the statements that are indexed."""

import re
import textwrap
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
STATEMENT = re.compile(rf"\w\S* .*\w|[{CJK}].*[{CJK}]")
# Lone surrogates cannot be stored; the rest are invisible, and would split a word in two for Lucene.
INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\xad\u200b\u2060\ufeff\ud800-\udfff]")
LIGATURE = re.compile("[\ufb00-\ufb06]")
LONGEST = 600
WORDS_IN_SHORT_REPLY = 6


def ends_sentence(text: str) -> bool:
    text = text.rstrip(CLOSERS)
    return text.endswith((".", "!", "?", "。", "！", "？")) and not ABBREVIATION.search(text[-9:])


def split_sentences(paragraph: str) -> Iterator[str]:
    """Lone words and questions state nothing and are left out, but a question stays with its short reply."""
    question = ""
    for sentence in _split(_normalise(paragraph)):
        if sentence.rstrip(CLOSERS).endswith(("?", "？")):
            question = sentence
            continue
        if question and sentence.count(" ") < WORDS_IN_SHORT_REPLY:
            sentence = f"{question} {sentence}"
        question = ""
        yield from filter(STATEMENT.search, [sentence] if len(sentence) <= LONGEST else _pieces(sentence))


def _normalise(text: str) -> str:
    text = LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", text).split())


def _split(text: str) -> Iterator[str]:
    start = 0
    for boundary in BOUNDARY.finditer(text):
        end = boundary.end()
        tail = text[max(start, end - 24) : end].lstrip()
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


def _pieces(sentence: str) -> list[str]:
    """An endless sentence in pieces of about equal length, since a reader has no room for the whole."""
    count = len(sentence) // LONGEST + 1
    return textwrap.wrap(sentence, min(LONGEST, len(sentence) // count + 30), break_on_hyphens=False)
