"""The triples of a corpus's sentences. They are saved beside the graph, so that no sentence is parsed twice."""

import json
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from more_itertools import chunked

from indexes.corpus.blocks import BULLET
from indexes.sentences import sentences_of
from indexes.store import PassageStore
from kb.triples import Triple
from kb.words import Tokenizer
from reasoned_plumbing.arrays import Lookup, Strings, hash_of, save_lookup, writing_strings
from reasoned_plumbing.messages import log

# A passage gives about forty triples, which are merged in memory.
MOST_EXTRACTED_PASSAGES = 400_000
SENTENCES_AT_ONCE = 4096
TABLE = "extracted"


def sampled_rows(store: PassageStore) -> list[int]:
    """Chosen by id, so that the choice stays the same when documents are added."""
    stride = -(-len(store) // MOST_EXTRACTED_PASSAGES)
    if stride > 1:
        log.info("The corpus is large, so the graph learns from one passage in %d.", stride)
    return np.flatnonzero(store.ids % stride == 0).tolist()


def extracted_triples(
    folder: Path, store: PassageStore, tokenizer: Tokenizer, earlier: Path | None
) -> Iterator[Triple]:
    """`earlier` is a graph's folder, whose saved triples are used where it has them."""
    saved = (
        (Lookup(earlier, TABLE), Strings(earlier, TABLE)) if earlier and (earlier / f"{TABLE}.npy").exists() else None
    )
    keys = array("Q")
    with writing_strings(folder, TABLE) as table:
        for batch in chunked(_statements(store), SENTENCES_AT_ONCE):
            sentences = [sentence for sentence, _ in batch]
            rows = zip(sentences, saved[0].rows(sentences).tolist(), strict=True) if saved else ()
            found = {sentence: json.loads(saved[1][row]) for sentence, row in rows if saved and row >= 0}
            found |= _parsed([sentence for sentence in sentences if sentence not in found], tokenizer)
            for sentence, source in batch:
                keys.append(hash_of(sentence))
                table.append(json.dumps(found[sentence], ensure_ascii=False, separators=(",", ":")))
                for head, relation, tail, weight in found[sentence]:
                    yield Triple(head, relation, tail, weight, source, sentence)
    save_lookup(folder, TABLE, np.array(keys, np.uint64))


def _statements(store: PassageStore) -> Iterator[tuple[str, str]]:
    """Each sentence with its source."""
    for row in sampled_rows(store):
        if (passage := store.passage(row)).kind != "code":
            source = store.source(row)
            yield from ((sentence.removeprefix(f"{BULLET} "), source) for sentence in sentences_of(passage.text))


def _parsed(sentences: list[str], tokenizer: Tokenizer) -> dict[str, list[tuple[str, str, str, float]]]:
    from kb.extraction.clauses import extract

    found: dict[str, list[tuple[str, str, str, float]]] = {sentence: [] for sentence in sentences}
    # The sentence stands as its own source, to say which one a triple is from.
    for triple in extract([(sentence, sentence) for sentence in found], tokenizer):
        found[triple.source].append(triple[:4])
    return found
