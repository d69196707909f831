import math
import random
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from indexes import approximate, dense, gpu, journal, lucene
from indexes.corpus.documents import find_documents
from indexes.dense import DenseIndex, write_dense
from indexes.lucene import LuceneIndex, update_lucene, write_lucene
from indexes.store import PassageStore, write_store
from reasoned_plumbing.hardware import CAN_LOAD_FAISS

WIDTH = 384


def lucene_over(folder, sentences, language="en"):
    write_lucene(folder, sentences, len(sentences), language)
    return LuceneIndex(folder, language)


def test_lucene_scores_are_bm25(tmp_path):
    generator = random.Random(0)
    vocabulary = [f"w{number}x" for number in range(40)]
    documents = [generator.choices(vocabulary, k=generator.randint(3, 12)) for _ in range(200)]
    mean_length = np.mean([len(document) for document in documents])
    uses = Counter(word for document in documents for word in set(document))

    def bm25(query, document):
        damping = 0.9 * (0.6 + 0.4 * len(document) / mean_length)
        idf = {word: math.log(1 + (len(documents) - uses[word] + 0.5) / (uses[word] + 0.5)) for word in query}
        return sum(idf[word] * document.count(word) / (document.count(word) + damping) for word in query)

    queries = [generator.choices(vocabulary, k=5) for _ in range(10)]
    found = lucene_over(tmp_path, [" ".join(d) for d in documents]).search([" ".join(q) for q in queries], 3)
    for query, hits in zip(queries, found, strict=True):
        expected = [bm25(query, document) for document in documents]
        assert [hit.score for hit in hits] == pytest.approx(sorted(expected, reverse=True)[:3], abs=1e-3)
        assert [hit.score for hit in hits] == pytest.approx([expected[hit.row] for hit in hits], abs=1e-3)


@pytest.mark.parametrize(("stop", "kept"), [(47, 40), (3, 0), (None, 0)])
def test_an_interrupted_lucene_index_is_finished(tmp_path, monkeypatch, stop, kept):
    monkeypatch.setattr(lucene, "DOCUMENTS_PER_CALL", 10)
    monkeypatch.setattr(lucene, "CALLS_PER_CHECKPOINT", 3)
    sentences = [f"common w{row}x" for row in range(75)]

    def interrupted():
        yield from ["stale"] * stop
        raise KeyboardInterrupt

    if stop is None:  # What a call that failed halfway leaves.
        write_lucene(tmp_path, ["stale"] * 15, 15, "en")
    else:
        with pytest.raises(KeyboardInterrupt):
            write_lucene(tmp_path, interrupted(), len(sentences), "en")
    stale, fresh = lucene_over(tmp_path, sentences).search(["stale", "common"], 100)
    assert sorted(hit.row for hit in stale) == list(range(kept))
    assert sorted(hit.row for hit in fresh) == list(range(kept, 75))


def test_a_query_is_never_parsed_as_syntax(tmp_path):
    index = lucene_over(tmp_path, ["Copper conducts heat.", "Rubber is soft 🙂."])
    many_terms = " ".join(f"term{number}" for number in range(3000))
    queries = [
        "NOT copper",
        "-copper",
        'title:"( copper~ [a TO',
        f"{many_terms} copper",
        "\0 copper 🧪",
        "cop*",
        "the",
        "",
    ]
    assert [[hit.row for hit in hits] for hits in index.search(queries, 2)] == [[0]] * 5 + [[]] * 3


@pytest.mark.parametrize(
    "texts",
    [
        ["Take vitamin A daily.", "Take vitamin D daily.", "A vitamin to take daily."],
        ["Write C# code.", "Write C++ code.", "Write C code."],
        ["Nerves use Na+ ions.", "Nerves use NO ions.", "Nerves use Na ions."],
    ],
)
def test_terms_that_the_analyzer_would_drop_are_searched(tmp_path, texts):
    index = lucene_over(tmp_path, texts)
    for row, (best, second) in enumerate(index.search([" ".join(text.split()[1:3]) for text in texts[:2]], 2)):
        assert best.row == row and best.score > second.score


def test_subscripts_and_the_micro_sign_match_what_is_typed(tmp_path):
    index = lucene_over(tmp_path, ["Plants take CO₂.", "Cells span 5 \u00b5m.", "The room has 103 seats."])
    assert [[hit.row for hit in hits] for hits in index.search(["CO2", "\u03bcm", "10³"], 3)] == [[0], [1], []]


def test_an_updated_index_scores_as_a_fresh_one_from_any_thread(tmp_path):
    old = store_of(tmp_path / "store", range(30))
    earlier = tmp_path / "earlier"
    earlier.mkdir()
    write_lucene(earlier, old, len(old), "en")
    for step, numbers in enumerate([range(40, 10, -1), range(35)]):
        new, updated, fresh = store_of(tmp_path / f"store{step}", numbers), tmp_path / f"u{step}", tmp_path / f"f{step}"
        updated.mkdir(), fresh.mkdir()
        update_lucene(updated, earlier, new.rows_of(old.ids), new, "en")
        queries, index = [f"sentence {number}" for number in range(45)], LuceneIndex(updated, "en")
        # Anserini parts equal scores by a millionth.
        expected = [pytest.approx(dict(hits), abs=1e-4) for hits in lucene_over(fresh, list(new)).search(queries, 50)]
        with ThreadPoolExecutor(4) as pool:
            assert [dict(hits) for [hits] in pool.map(index.search, ([q] for q in queries), [50] * 45)] == expected
        old, earlier = new, updated


def test_chinese_is_indexed_in_pairs_of_characters(tmp_path):
    index = lucene_over(tmp_path, ["植物需要阳光。", "光阳是反过来写的。"], "zh")
    assert [hit.row for hit in index.search(["阳光"], 2)[0]] == [0]


class Encoder:
    """Gives each text a random unit vector of its own, and counts the texts."""

    def __init__(self, fail_after=math.inf):
        self.count, self.fail_after = 0, fail_after

    def __call__(self, texts):
        if self.count >= self.fail_after:
            raise KeyboardInterrupt
        self.count += len(texts)
        vectors = np.stack([np.random.default_rng(zlib.crc32(t.encode())).standard_normal(WIDTH) for t in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def by_rows(store, encode):
    return lambda batches: (encode([store.text(row) for row in rows]) for rows in batches)


def store_of(folder, numbers):
    folder.mkdir()
    (folder / "corpus.txt").write_text("".join(f"This is sentence {number}.\n" for number in numbers))
    write_store(folder, find_documents([folder / "corpus.txt"]))
    return PassageStore(folder)


def test_an_interrupted_reading_goes_on_and_keeps_the_first_of_each_passage(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "PASSAGES_AT_ONCE", 7)
    monkeypatch.setattr(journal, "SECONDS_PER_CHECKPOINT", 0)
    monkeypatch.setattr("reasoned_plumbing.arrays.NUMBERS_AT_ONCE", 16)
    generator, expected, hash_of, hashed = random.Random(0), {}, journal.hash_of, []
    for name in "abc":
        lines = [f"This is {generator.choice(['fact', 'FACT'])} {generator.randrange(90)}." for _ in range(50)]
        (tmp_path / f"{name}.txt").write_text("\n".join(lines))
        for line in lines:
            expected.setdefault(line, (line, f"{name}.txt"))

    def hash_until_interrupted(text):
        hashed.append(text)
        if len(hashed) == 50 + 3 * 7 + 2:
            raise KeyboardInterrupt
        return hash_of(text)

    monkeypatch.setattr(journal, "hash_of", hash_until_interrupted)
    documents, folder = find_documents([tmp_path]), tmp_path / "store"
    folder.mkdir()
    with pytest.raises(KeyboardInterrupt):
        write_store(folder, documents)
    (tmp_path / "a.txt").unlink()
    write_store(folder, documents)
    store = PassageStore(folder)
    assert [(store.text(row), store.source(row)) for row in range(len(store))] == list(expected.values())
    assert len(hashed) == 150 + 2 and not list(folder.glob("journal*"))


@pytest.mark.parametrize("size", [2, 4000])
def test_dense_search_agrees_with_brute_force(tmp_path, size):
    store = store_of(tmp_path / "store", range(size))
    write_dense(tmp_path, store, by_rows(store, Encoder()), WIDTH, None)
    queries = Encoder()([f"query {number}" for number in range(21)])
    for cosines, hits in zip(queries @ Encoder()(list(store)).T, DenseIndex(tmp_path).search(queries, 5), strict=True):
        assert [hit.score for hit in hits] == pytest.approx(np.sort(cosines)[::-1][:5], abs=0.004)
        assert [hit.score for hit in hits] == pytest.approx([cosines[hit.row] for hit in hits], abs=0.004)


def test_a_gpu_finds_what_the_cpu_finds(tmp_path, monkeypatch, some_gpu):
    store = store_of(tmp_path / "store", range(3000))
    write_dense(tmp_path, store, by_rows(store, Encoder()), WIDTH, None)
    queries = Encoder()([f"query {number}" for number in range(21)])
    expected = DenseIndex(tmp_path).search(queries, 5)
    monkeypatch.setattr(dense, "gpu_for", lambda _: some_gpu)
    monkeypatch.setattr(gpu, "ROWS_PER_COPY", 700)
    for memory, is_held in (1 << 22, True), (1 << 20, False):
        monkeypatch.setattr(gpu, "gpu_bytes", lambda _, memory=memory: memory)
        index = DenseIndex(tmp_path, "cuda")
        assert (index._on_gpu is not None) == is_held
        assert index.search(queries, 5) == expected


@pytest.mark.skipif(not CAN_LOAD_FAISS, reason="Faiss is not used on this system")
def test_a_large_corpus_is_searched_through_a_shortlist(tmp_path, monkeypatch):
    monkeypatch.setattr(dense, "MOST_FOR_EXACT_SEARCH", 1000)
    monkeypatch.setattr(approximate, "MOST_ROWS_PER_SHARD", 7000)
    store, random = store_of(tmp_path / "store", range(12_000)), np.random.default_rng(0)
    # Like sentences, and unlike noise, these vary in far fewer ways than they have dimensions.
    vectors = random.standard_normal((12_040, 12)) @ random.standard_normal((12, WIDTH))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    write_dense(tmp_path, store, lambda batches: (vectors[rows] for rows in batches), WIDTH, None)
    assert len(list(tmp_path.glob("*.faiss"))) == 2
    index, queries = DenseIndex(tmp_path), vectors[-40:]
    found, exact = ([dict(hits) for hits in search(queries, 8)] for search in (index.search, index.search_exactly))
    shared = [(one[row], other[row]) for one, other in zip(found, exact, strict=True) for row in one.keys() & other]
    assert len(shared) > 0.9 * 40 * 8
    assert all(one == pytest.approx(other, abs=1e-5) for one, other in shared)


def test_embedding_reuses_an_earlier_index_and_an_interrupted_one(tmp_path, monkeypatch):
    monkeypatch.setattr(dense, "PASSAGES_PER_CHECKPOINT", 10)
    monkeypatch.setattr(dense, "ROWS_AT_ONCE", 20)
    old, new = store_of(tmp_path / "old", range(50)), store_of(tmp_path / "new", range(80, 20, -1))
    for name in "earlier", "resumed", "fresh":
        (tmp_path / name).mkdir()
    write_dense(tmp_path / "earlier", old, by_rows(old, Encoder()), WIDTH, None)
    earlier = DenseIndex(tmp_path / "earlier")
    with pytest.raises(KeyboardInterrupt):
        write_dense(tmp_path / "resumed", new, by_rows(new, Encoder(fail_after=20)), WIDTH, earlier)
    write_dense(tmp_path / "resumed", new, by_rows(new, encoder := Encoder()), WIDTH, earlier)
    write_dense(tmp_path / "fresh", new, by_rows(new, Encoder()), WIDTH, None)
    assert encoder.count == 31 - 20
    for array in "codes", "scales":
        np.testing.assert_array_equal(*(getattr(DenseIndex(tmp_path / name), array) for name in ("resumed", "fresh")))


def test_terms_and_their_rarity_are_those_of_the_index(tmp_path):
    index = lucene_over(tmp_path, ["Metals conduct heat.", "A metal shines.", "Rubber is soft."])
    assert index.terms(["The METALS conducted", "", "of 0ENDOFTEXT0"]) == [{"metal", "conduct"}, set(), set()]
    assert [index.idf(term) for term in ("metal", "rubber")] == pytest.approx([math.log(4 / 2.5), math.log(4 / 1.5)])
