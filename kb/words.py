"""Splitting text into words, and reducing a word to a key that its inflections share."""

import re
import unicodedata
from functools import cache, lru_cache

from kb.triples import OPAQUE_PREFIXES
from reasoned_plumbing.errors import UserError

CACHED_WORDS = 1 << 19
WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+(?:\+\+?|#)?")
HAN = re.compile(r"[\u3400-\u9fff]")
LATIN_WORD = re.compile(r"[A-Za-z]{2,}")

ENGLISH_FUNCTION_WORDS = """
a about above after again all also am among an and another any are as at be because been before being below best
between both but by can cannot could describe described describes did do does doing done during each either else
example explain explains following for from had has have having he her here hers him his how however i if in into is it
its itself just likely may me might more most mostly much must my neither no nor not of off on once only onto or other
our out over own s same shall she should so some statement statements such t than that the their them themselves then
there these they this those through to too under until up upon us very was we were what when where whether which while
who whom whose why will with within would you your
"""
CHINESE_FUNCTION_WORDS = """
的 地 得 了 着 过 是 在 和 与 或 及 等 都 也 而 且 就 被 把 对 从 向 以 为 于 中 上 下 之 其 该 这 那 这些 那些 这种
一个 一种 有 不 可 可以 能 会 将 由 所 某 最 哪 哪个 哪些 什么 下列 以下 关于 有关 叙述 说法 正确 错误 属于 主要
"""


class English:
    language = "en"
    segmenter = "regular expression, LemmInflect lemmas, Snowball stems"
    function_words = frozenset(ENGLISH_FUNCTION_WORDS.split())
    articles = ("a", "an", "the")
    joiner = " "

    def __init__(self) -> None:
        from Stemmer import Stemmer

        self._stem = Stemmer("english", 0).stemWord
        self.key = lru_cache(CACHED_WORDS)(self._key)

    def words(self, text: str) -> list[str]:
        return WORD.findall(unicodedata.normalize("NFKC", text).lower())

    def can_read(self, text: str) -> bool:
        return not mostly_chinese(text)

    def _key(self, word: str) -> str:
        if not word.isalpha() or word in self.function_words:
            return word
        # The lemma joins irregular forms (mice, mouse); the stem joins derived ones (evaporate, evaporation).
        return self._stem(lemma(word))

    def content_keys(self, text: str) -> set[str]:
        return set(map(self.key, set(self.words(text)) - self.function_words))

    def phrase_key(self, name: str) -> str:
        """What the names of one entity have in common."""
        if name.startswith(OPAQUE_PREFIXES):
            return name
        words = self.words(name)
        if len(words) > 1 and words[0] in self.articles:
            del words[0]
        return self.joiner.join(map(self.key, words)) or name


class Chinese(English):
    """Traditional characters are read as simplified ones. Latin words among them are keyed as in English."""

    language = "zh"
    segmenter = "jieba (rjieba), OpenCC t2s"
    function_words = frozenset(CHINESE_FUNCTION_WORDS.split())
    # Keys ignore word boundaries, since a name is not always cut the same way alone and in a sentence.
    joiner = ""

    def __init__(self) -> None:
        from opencc import OpenCC

        super().__init__()
        self._converter = OpenCC("t2s")

    def simplified(self, text: str) -> str:
        return self._converter.convert(unicodedata.normalize("NFKC", text)).lower()

    def words(self, text: str) -> list[str]:
        import rjieba

        return [word for word in rjieba.cut(self.simplified(text)) if WORD.match(word)]

    def can_read(self, text: str) -> bool:
        return HAN.search(text) is not None

    def _key(self, word: str) -> str:
        return super()._key(word) if word.isascii() else word


Tokenizer = English | Chinese


@cache
def tokenizer_for(language: str) -> Tokenizer:
    for kind in (English, Chinese):
        if kind.language == language:
            return kind()
    raise UserError(f"The language {language!r} is not supported; use en or zh.")


def mostly_chinese(text: str) -> bool:
    return len(HAN.findall(text)) > len(LATIN_WORD.findall(text))


@lru_cache(CACHED_WORDS)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """The dictionary forms of an English word, by part of speech."""
    from lemminflect import getAllLemmas

    return getAllLemmas(word)


def lemma(word: str) -> str:
    forms = lemmas(word)
    choices = next((forms[part] for part in ("NOUN", "VERB", "ADJ") if part in forms), (word,))
    # "Leaves" may be of "leave" or of "leaf"; a plural of this shape is nearly always the irregular one.
    return next((form for form in choices if word.endswith("ves") and "f" in form[-2:]), choices[0])
