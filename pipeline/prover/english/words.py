"""Tokens, and what each can be. The dictionary only ranks readings: a word that it lacks can be anything."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from pipeline.prover.english.vocabulary import (
    CANCELLING,
    CLOSED,
    INVARIANT_PLURALS,
    NAMES,
    NOUNS,
    NUMBERS,
    SAME_IN_THE_PAST,
)

_TOKEN = re.compile(
    r"'s\b|(?:Mr|Mrs|Ms|Dr|Prof|St)\.|[$€£]?\w+(?:(?:[-/.&]|(?<=\d)[,:](?=\d)|'(?!s\b))\w+)*[%+#°]*\w*|\S"
)
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "‐": "-", "‑": "-", "“": "", "”": "", '"': "", "`": "", "*": ""})
_SPELLED_OUT = {
    r"can't|cannot": "can not",
    r"won't": "will not",
    r"(\w+)n't": r"\1 not",
    r"(it|he|she|that|there|who)'s": r"\1 is",
    r"(\w+)'re": r"\1 are",
    r"(\w+)'ll": r"\1 will",
    r"(\w+)'ve": r"\1 have",
    r"no longer": "not",
    r"no one": "nobody",
    r"he or she|she or he|s/he|he/she": "he",
    r"his or her": "his",
    r"him or her": "him",
    r"(?:provided|providing|assuming|given) that|(?<=, )provided|as long as|so long as|in case(?! of)": "if",
    r"(?:every|each|any) time|^(?:once|while|provided)": "if",
    r"provided(?= (?:it|they|the \w+) (?:is|are|has|have)\b)": "if",
    r"ought to": "should",
    r"^all that": "everything that",
    r"not only|it follows that|it is true that|^(?:also|furthermore|moreover|in addition)(?:, )?": "",
    r"(is|are|be|not) (?:(?:considered|deemed|said|known) to be|considered|deemed)": r"\1",
    r"(is|are|be|not) (?:classified|regarded|counted) as": r"\1",
    r"(is|are) called(?= an? )": r"\1",
    r"(?:counts|qualifies) as": "is",
    r"(?:even|exactly|precisely) (if|when)": r"whether \1",
    r"except for|other than|apart from": "except",
    r"(is|are|be|not) too (?!and\b|if\b|then\b)(\w+)": r"\1 too-\2",
    r"(is|are) no(?= \w+$)": r"\1 not a",
    r"none of (?:the )?(?=\w)": "no ",
    r"^for (?:every|all|each|any) [xyz](?:(?:, | and )[xyz])*[,:] (?=if )": "",
    r"as well as": "and",
    r"as well": "too",
    r"(all|each) (?:of )?the": "all",
}
_REWRITES = [(re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE), text) for pattern, text in _SPELLED_OUT.items()]
_ANY_REWRITE = re.compile(rf"\b(?:{'|'.join(_SPELLED_OUT)})\b", re.IGNORECASE)
_SIBILANT = re.compile(r"(s|x|z|ch|sh)$")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")


class Word(NamedTuple):
    text: str
    low: str
    is_open: bool
    is_known: bool = False
    is_number: bool = False
    is_adjective: bool = False
    is_adverb: bool = False
    is_noun: bool = False  # by the dictionary, in either number
    is_verb: bool = False  # by the dictionary, in any form
    is_singular: bool = False
    singulars: tuple[str, ...] = ()  # what it can be the plural of, the likeliest first
    # The verb of which it can be each form.
    base: str | None = None
    third: str | None = None
    past: str | None = None
    progressive: str | None = None

    @property
    def is_capitalised(self) -> bool:
        return self.text != self.low


def tokens(sentence: str) -> list[Word]:
    text = sentence if sentence.isascii() else unicodedata.normalize("NFKC", sentence)
    text = text.translate(_TYPOGRAPHY).strip().rstrip(".!?。 ")
    if text.isupper() and len(text.split()) > 1:
        text = text.lower()
    if _ANY_REWRITE.search(text):
        for pattern, spelled_out in _REWRITES:
            text = pattern.sub(spelled_out, text)
    words = [word(token) for token in _TOKEN.findall(re.sub(r"s'(?=\s)", "s's", text))]
    for i, entry in enumerate(words[1:], 1):
        if entry.low in NOUNS and words[i - 1].low in ("the", "a", "an", "every") and words[i - 1].text != "A":
            words[i] = entry._replace(is_open=True, is_known=True, is_noun=True, is_singular=True)
    return words


@lru_cache(maxsize=1 << 16)
def word(text: str) -> Word:
    low = text.lower()
    if low in NUMBERS or re.fullmatch(r"[$€£]?\d[\d.,:]*(?:[^A-Z\s]\S{0,2})?", text):
        return Word(text, NUMBERS.get(low, low), is_open=False, is_number=True)
    if text in NAMES:
        return Word(text, low, is_open=True, is_singular=True)
    if low in CLOSED or not low[0].isalnum():
        return Word(text, low, is_open=False)

    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(low)
    nouns, verbs = lemmas.get("NOUN", ()), lemmas.get("VERB", ())
    inflected = next((verb for verb in verbs if verb != low), None)
    guess = None if verbs else _guess_verb(low)
    return Word(
        text,
        low,
        is_open=True,
        is_known=bool(lemmas),
        is_adjective="ADJ" in lemmas or (not lemmas and low.endswith(("ous", "less", "ed"))),
        is_adverb="ADV" in lemmas or (not lemmas and low.endswith("ly")),
        is_noun=bool(nouns),
        is_verb=bool(verbs),
        is_singular=low != "people" and (low in nouns or not nouns),
        singulars=_singulars(low, nouns),
        base=low if low in verbs or not (verbs or _looks_plural(low)) else None,
        third=(inflected or guess) if low.endswith("s") else None,
        past=low if low in SAME_IN_THE_PAST else None if low.endswith(("s", "ing")) else inflected or guess,
        progressive=(inflected or guess) if low.endswith("ing") else None,
    )


@lru_cache(maxsize=1 << 16)
def is_quality(text: str) -> bool:
    """Whether it is an everyday adjective of degree, like "red" or "tall": one that has a form in -er.

    Such a word describes a thing without taking anything away from it, as "former", "expired" and "exempt" do.
    """
    from lemminflect import getAllInflections

    return "JJR" in getAllInflections(text, "ADJ") and text not in CANCELLING


def third_person(verb: str) -> str:
    if verb in ("be", "have", "do", "go"):
        return {"be": "is", "have": "has"}.get(verb, verb + "es")
    if _CONSONANT_Y.search(verb):
        return verb[:-1] + "ies"
    return verb + ("es" if _SIBILANT.search(verb) else "s")


def base_form(third: str) -> str:
    return {"is": "be", "has": "have", "does": "do"}.get(third) or word(third).third or third


def article(noun_phrase: str) -> str:
    return "an" if re.match(r"(?!uni[^nm]|us[eu]|eu|one\b)[aeiou]|hour|honest|heir", noun_phrase) else "a"


def _looks_plural(low: str) -> bool:
    return len(low) > 2 and low.endswith("s") and not low.endswith(("ss", "ous"))


def _singulars(low: str, nouns: tuple[str, ...]) -> tuple[str, ...]:
    if low == "people":
        return ("person",)
    if low in INVARIANT_PLURALS or (low.endswith("fish") and low != "selfish"):
        return (low,)
    if nouns:
        # "leaves" is seldom the plural of "leave".
        return tuple(sorted((noun for noun in nouns if noun != low), key=lambda noun: not noun.endswith(("f", "fe"))))
    if "-" in low.strip("-"):
        prefix, last = low.rsplit("-", 1)
        return tuple(f"{prefix}-{singular}" for singular in word(last).singulars)
    return _stems(low) if _looks_plural(low) else ()


def _stems(low: str) -> tuple[str, ...]:
    """What an unknown word in -s can be made from."""
    if low.endswith("ies"):
        return low[:-3] + "y", low[:-1]
    if low.endswith(("uses", "sses", "xes", "zzes", "ches", "shes")):
        return low[:-2], low[:-1]
    if low.endswith(("ses", "zes", "oes")):
        return low[:-1], low[:-2]
    return (low[:-1],)


def _guess_verb(low: str) -> str | None:
    if _looks_plural(low):
        return _stems(low)[0]
    if match := re.fullmatch(r"(.{3,}?)(?:ed|ing)", low):
        return re.sub(r"([bgmnpt])\1$", r"\1", match[1])
    return None
