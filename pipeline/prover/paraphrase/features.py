"""What the model sees. It makes four choices, each with a linear classifier over hashed features:

which words are attributes, which are names, whether a sentence goes on about the last person, and which of a rule's
attributes it concludes.
"""

import re
import zlib
from collections.abc import Container, Iterable, Sequence

from pipeline.prover.english.vocabulary import DETERMINERS, PREPOSITIONS
from pipeline.prover.english.words import word

BUCKETS = 1 << 15
ATTRIBUTE = "<attribute>"
_SUFFIXES = ("ness", "ish", "est", "er", "ly", "st", "r")
_CONDITIONALS = ("if", "when", "whenever", "because", "since", "while", "as", "once")


def split_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|n't|'[a-z]+|[,.;!?]", text.replace("’", "'").replace("n't", " not"))


def buckets(features: Iterable[str]) -> list[int]:
    return sorted({zlib.crc32(feature.encode()) % BUCKETS for feature in features})


def stem(low: str, attributes: Container[str]) -> str:
    """The attribute that "coldness" or "bigger" speaks of."""
    if low not in attributes:
        for suffix in _SUFFIXES:
            if low.endswith(suffix):
                for candidate in (low[: -len(suffix)], low[: -len(suffix) - 1]):
                    if candidate in attributes and low[len(candidate)] in (suffix[0], candidate[-1]):
                        return candidate
    return low


def attribute_features(words: Sequence[str], i: int, other_sentences: int, anonymous: bool = False) -> list[str]:
    """Training hides the word half of the time, so that the rest can recognise attributes that it never saw."""
    low = words[i].lower()
    around = [_shape(words, i + offset) for offset in (-2, -1, 1, 2)]
    features = ["bias", f"shape {_shape(words, i)}", f"elsewhere {min(other_sentences, 2)}"]
    features += [f"{offset} {shape}" for offset, shape in enumerate(around)]
    features += [
        f"before {around[0]} {around[1]}",
        f"between {around[1]} {around[2]}",
        f"capital {words[i] != low and i > 0}",
    ]
    return features if anonymous else [*features, identity(low)]


def identity(low: str) -> str:
    return f"word {low}"


def may_be_name(words: Sequence[str], i: int) -> bool:
    """A dictionary word that begins a sentence can be a name in "Mark is", but not in "Remember that"."""
    entry, following = word(words[i]), word(words[min(i + 1, len(words) - 1)].lower())
    if not (words[i].istitle() and entry.is_open and len(words[i]) > 1) or (
        entry.is_adverb and entry.is_known and not entry.is_noun
    ):
        return False
    return i > 0 or not entry.is_known or not (following.low in DETERMINERS or following.low in PREPOSITIONS)


def name_features(words: Sequence[str], i: int) -> list[str]:
    entry = word(words[i])
    starts = i == 0 or words[i - 1] in ".!?"
    kind = f"{starts} {entry.is_known} {bool(entry.singulars)}"
    return ["bias", f"kind {kind}", f"shape {starts} {_shape(words, i)}", f"next {starts} {_shape(words, i + 1)}"]


def continuation_features(words: Sequence[str]) -> list[str]:
    """`words` has ATTRIBUTE in place of each attribute."""
    words = [{"she": "he", "her": "his"}.get(token, token) for token in words]
    return ["bias", f"first {words[0]}", f"attributes {min(words.count(ATTRIBUTE), 2)}", *words]


def conclusion_features(words: Sequence[str], places: Sequence[int], mine: Sequence[int]) -> list[str]:
    """`places` are the positions of all attributes, and `mine` those of the one to rate."""
    i = mine[-1]
    rank = places.index(i)
    role = "last" if i == places[-1] else "first" if rank == 0 else "middle"
    before = words[places[rank - 1] + 1 if rank else 0 : i]
    after = words[i + 1 : places[rank + 1] if role != "last" else len(words)]
    # "They are kind if they are big": a condition can come after its conclusion.
    late = next((n for n in range(places[0], len(words)) if words[n] in _CONDITIONALS), None)
    side = (
        "none"
        if late is None or late > places[-1]
        else "after"
        if late < i
        else f"before {i == max(p for p in places if p < late)}"
    )
    side += f" {words[late]}" if late is not None and side != "none" else ""
    is_conditional = not set(_CONDITIONALS).isdisjoint(words[: places[0]])
    features = [
        role,
        f"from end {len(places) - rank}",
        f"repeated {len(mine) > 1} {role}",
        f"side {side} {is_conditional}",
    ]
    features += [f"side {side.rsplit(' ', 1)[0]} {is_conditional} {role}", f"gap {min(len(before), 4)} {role}"]
    features += [f"previous {' '.join(before[-n:])}" for n in (1, 2, 3)] + [
        f"next {' '.join(after[:n])}" for n in (1, 2)
    ]
    features += [f"before {token}" for token in before] + [f"after {token}" for token in after]
    return features + [f"{role} before {token}" for token in before]


def _shape(words: Sequence[str], i: int) -> str:
    """Function words stand for themselves, and the rest for their parts of speech."""
    if not 0 <= i < len(words):
        return "edge"
    entry = word(words[i].lower())
    if not entry.is_open or entry.low in ("people", "person", "very", "feel", "feels", "feeling", "look", "looks"):
        return entry.low
    if entry.is_adjective:
        return "adjective"
    return "noun" if entry.is_noun else "adverb" if entry.is_adverb else "verb" if entry.is_verb else "unknown"
