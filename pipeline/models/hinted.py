"""Sentences and a statement as one input to an encoder, with fixed hints for its attention.

A small encoder takes very long to learn which words belong together. So a quarter of its heads are drawn to the
token's own sentence, a quarter to the same word in other sentences, and a quarter to the same pair of words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np
from Stemmer import Stemmer

from pipeline.models import hub

WORD = re.compile(r"\w+")
NO_KEY = -1
HINT_WEIGHT = 5.0
HIDDEN = -1e4
REMEMBERED_SENTENCES = 1 << 14
# They match everywhere, and lie between the words that make a pair.
UNMATCHED_WORDS = """a all an and are as at be by do does for if in is it not of on or people someone something that
the then they things to which with"""
_UNMATCHED = frozenset(UNMATCHED_WORDS.split())


@dataclass(frozen=True)
class Hinted:
    """Arrays by token."""

    tokens: np.ndarray
    types: np.ndarray
    sentences: np.ndarray
    """The position of its sentence. The statement is the last, and a special token has NO_KEY."""
    words: np.ndarray
    pairs: np.ndarray

    def __len__(self) -> int:
        return len(self.tokens)


class HintingTokenizer:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = hub.read_tokenizer(folder)
        self._tokenizer.encode_special_tokens = True
        self._stem = Stemmer("english").stemWord
        self._sentence = lru_cache(REMEMBERED_SENTENCES)(self._read)
        sample = self._tokenizer.encode("a", "a")
        first, second = (position for position, special in enumerate(sample.special_tokens_mask) if not special)
        self._before, self._between, self._after = (
            np.array([ids, [NO_KEY] * len(ids), [NO_KEY] * len(ids)], np.int64)
            for ids in (sample.ids[:first], sample.ids[first + 1 : second], sample.ids[second + 1 :])
        )
        self._statement_type, self.framing = sample.type_ids[second], len(sample.ids) - 2

    def count(self, sentence: str) -> int:
        return self._sentence(sentence).shape[1]

    def __call__(self, sentences: Sequence[str], statement: str) -> Hinted:
        parts = [self._before, *map(self._sentence, sentences), self._between, self._sentence(statement), self._after]
        lengths = [part.shape[1] for part in parts]
        tokens, words, pairs = np.concatenate(parts, axis=1)
        owners = [NO_KEY, *range(len(sentences)), NO_KEY, len(sentences), NO_KEY]
        types = [0] * (len(parts) - 2) + [self._statement_type] * 2
        return Hinted(tokens, np.repeat(types, lengths), np.repeat(owners, lengths), words, pairs)

    def _read(self, sentence: str) -> np.ndarray:
        """Rows of tokens, word keys and pair keys. Of a word's tokens only the first has keys."""
        text = f" {sentence}"
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        rows = np.full((3, len(encoding.ids)), NO_KEY)
        rows[0], previous = encoding.ids, ""
        for word in WORD.finditer(text):
            if word[0].lower() not in _UNMATCHED and (token := encoding.char_to_token(word.start())) is not None:
                stem = self._stem(word[0].lower())
                rows[1, token] = crc32(stem.encode())
                rows[2, token] = crc32(f"{previous} {stem}".encode()) if previous else NO_KEY
                previous = stem
        return rows


def attention_hints(hinted: Hinted) -> np.ndarray:
    """What is added to the attention scores, by kind of head, query and key. The heads take the kinds in turn."""

    def alike(keys: np.ndarray) -> np.ndarray:
        return (keys[:, None] == keys) & (keys != NO_KEY)

    # The first token, from which the answer is read, counts as the statement's.
    sentences = np.concatenate([[hinted.sentences.max()], hinted.sentences[1:]])
    together = alike(sentences)
    kinds = np.stack(
        [together, alike(hinted.words) & ~together, alike(hinted.pairs) & ~together, np.zeros_like(together)]
    )
    return kinds * np.float32(HINT_WEIGHT)
