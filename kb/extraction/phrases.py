"""Groups tagged words into noun phrases, verb groups and the words that join them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kb.extraction.tagging import tagged
from kb.words import Tokenizer, lemmas

PHRASE = re.compile(
    r"(?P<noun>!?(?:A+P(?=A))?[A#]*(?:R*J(?:[C,](?=J))?'?|N'?|#){0,12}N#?)"
    r"|(?P<verb>[XR!]*(?:H[R!]*)?(?:B[R!]*)*[VGD]|[XR!]*(?:H[R!]*)?B[BR!]*|[XR!]*H)"
    r"|(?P<adjective>J)|(?P<joint>[PTCWSO,(.])"
)
MAX_TERM_WORDS = 3
# "A type of rock" is about rock.
TRANSPARENT_NOUNS = "type kind form sort variety example group number amount lot piece member class range series set"
TRANSPARENT = frozenset(noun + ending for noun in TRANSPARENT_NOUNS.split() for ending in ("", "s"))
DOCUMENT_WORDS = frozenset({"figure", "table", "chapter", "section", "example", "lesson", "page", "etc"})


@dataclass(slots=True)
class Phrase:
    """`kind` is N (noun phrase), J (adjective), V (verb group), or the tag of a joining word."""

    kind: str
    head: str
    term: str = ""  # the head with its nearest modifiers
    modifiers: tuple[str, ...] = ()
    owner: str = ""
    negated: bool = False
    passive: bool = False
    finite: bool = True


def phrases(sentence: str, tokenizer: Tokenizer) -> Iterator[Phrase]:
    words, tags = tagged(sentence, tokenizer)
    skip_until = 0
    for match in PHRASE.finditer(tags):
        start, end = match.span()
        if start < skip_until:
            continue
        if match.lastgroup == "verb":
            yield _verb_group(words[end - 1], match[0], tags[end : end + 1])
        elif match.lastgroup != "noun":
            yield Phrase(match[0], words[start], words[start])
        elif words[end - 1] in TRANSPARENT and words[end : end + 1] == ["of"]:
            skip_until = end + 1
        elif noun := _noun_phrase(words[start:end], match[0], tokenizer):
            yield noun


def _noun_phrase(words: list[str], tags: str, tokenizer: Tokenizer) -> Phrase | None:
    last = tags.rindex("N")
    head = words[last]
    if head in DOCUMENT_WORDS:
        return None
    first = last
    while first > 0 and tags[first - 1] in "NJ" and last - first + 1 < MAX_TERM_WORDS:
        first -= 1
    modifiers = tuple(word for word, tag in zip(words[:last], tags, strict=False) if tag in "NJ")
    owner = words[tags.rindex("N'")] if "N'" in tags else ""
    term = tokenizer.joiner.join(words[first : last + 1])
    return Phrase("N", head, term, modifiers, owner, negated=tags[0] == "!")


def _verb_group(word: str, tags: str, next_tag: str) -> Phrase:
    main = tags.rstrip("R!")[-1]
    verb = {"B": "be", "H": "have"}.get(main) or lemmas(word).get("VERB", (word,))[0]
    helped = "B" in tags or "H" in tags or "X" in tags
    passive = main == "D" and ("B" in tags or (not helped and (next_tag in ("P", "T") or verb == "call")))
    finite = helped or not (passive or main == "G")
    return Phrase("V", verb, word, negated="!" in tags, passive=passive, finite=finite)
