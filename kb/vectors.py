"""Word vectors by word key: read from a GloVe or word2vec file, or trained on the corpus, both through gensim."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kb.parallel import workers
from kb.readers.lines import BadLine, parsed
from kb.words import Tokenizer
from reasoned_plumbing.arrays import Lookup, hashes, load_array, save_arrays, save_lookup
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import format_suffix, numbered_lines, require_file
from reasoned_plumbing.messages import log

DIMENSION = 100
MAX_WORDS = 400_000
# Small corpora need many passes, and large ones few.
TRAINING_WORDS, MIN_EPOCHS, MAX_EPOCHS = 3_000_000, 3, 30
MOST_WORDS_ON_ONE_THREAD = 20_000


class WordVectors:
    """Centred and of unit length."""

    def __init__(self, folder: Path) -> None:
        self.table = load_array(folder, "word-vectors")
        self.lookup = Lookup(folder, "words")


def import_vectors(folder: Path, path: Path, tokenizer: Tokenizer) -> WordVectors:
    """Of words that share a key the first is kept, as these files list frequent words first."""
    vectors: dict[str, np.ndarray] = {}
    for word, vector in _binary(path) if format_suffix(path) == ".bin" else _text(path):
        # Numberbatch names its rows as ConceptNet does.
        words = tokenizer.words(word.removeprefix(f"/c/{tokenizer.language}/"))
        if len(words) == 1:
            vectors.setdefault(tokenizer.key(words[0]), vector)
        if len(vectors) == MAX_WORDS:
            log.info("Using the first %d words of %s.", MAX_WORDS, path)
            break
    if not any(map(tokenizer.can_read, vectors)):
        raise UserError(f"{path} holds no vector for a word in {tokenizer.language!r}; check it, or set --language.")
    return _saved(folder, list(vectors), np.stack(list(vectors.values())))


def train_vectors(folder: Path, sentences: Iterable[str], tokenizer: Tokenizer, seed: int = 0) -> WordVectors:
    from gensim.models import Word2Vec

    with TemporaryDirectory(dir=folder) as scratch:
        corpus, words = Path(scratch) / "keys.txt", 0
        with corpus.open("w", encoding="utf-8") as stream:
            for sentence in sentences:
                keys = [tokenizer.key(word) for word in tokenizer.words(sentence)]
                words += len(keys)
                print(*keys, file=stream)
        if not words:
            return _saved(folder, [], np.zeros((0, DIMENSION), np.float32))
        large = words > TRAINING_WORDS
        model = Word2Vec(
            corpus_file=str(corpus),
            vector_size=DIMENSION,
            sg=not large,
            min_count=3 if large else 1,
            max_final_vocab=MAX_WORDS,
            epochs=int(np.clip(TRAINING_WORDS // words, MIN_EPOCHS, MAX_EPOCHS)),
            # One thread repeats exactly, and for a small corpus it is quick enough.
            workers=workers() if words > MOST_WORDS_ON_ONE_THREAD else 1,
            seed=seed,
        )
    return _saved(folder, model.wv.index_to_key, model.wv.vectors)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))


def _saved(folder: Path, keys: list[str], table: np.ndarray) -> WordVectors:
    # The mean is what all words share, and would make any two sums of words look alike.
    centred = table - table.mean(0) if len(table) > table.shape[1] else table
    save_arrays(folder, **{"word-vectors": unit(centred).astype(np.float16)})
    save_lookup(folder, "words", hashes(keys))
    return WordVectors(folder)


def _binary(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    from gensim.models import KeyedVectors

    require_file(path)
    try:
        loaded = KeyedVectors.load_word2vec_format(str(path), binary=True, limit=4 * MAX_WORDS)
    except (ValueError, EOFError) as error:
        raise UserError(f"{path} is not in word2vec's binary format; name a GloVe or word2vec file.") from error
    return zip(loaded.index_to_key, np.nan_to_num(loaded.vectors), strict=True)


def _text(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """gensim's own text loader names no line in its errors, and stops at GloVe's words with spaces in them."""
    dimension = 0

    def parse(line: str) -> tuple[str, np.ndarray] | None:
        nonlocal dimension
        fields = line.split()
        if not dimension and len(fields) == 2 and line.replace(" ", "").isdigit():
            dimension = int(fields[1])  # word2vec's header
            return None
        width = dimension or len(fields) - 1
        try:
            vector = np.array(fields[-width:], np.float32)
        except ValueError:
            vector = np.full(1, np.nan)
        if not 0 < width < len(fields) or not np.isfinite(vector).all():
            raise BadLine(f"not a word and its {dimension or 'vector of'} numbers; name a GloVe or word2vec file.")
        dimension = width
        return " ".join(fields[:-width]), vector

    return parsed(path, numbered_lines(path), parse)
