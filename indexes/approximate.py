"""A shortlist of near passages in a large corpus, from a Faiss inverted file with 4-bit product codes."""

import math
from collections.abc import Sequence
from pathlib import Path

import faiss
import numpy as np

from reasoned_plumbing.files import replacing
from reasoned_plumbing.messages import progress

SEED = 0
DIMENSIONS_PER_CODE = 4
SAMPLES_PER_LIST, TRAINING_ROUNDS = 40, 8
PROBED_LISTS = 96
ROWS_PER_ADDITION = 1 << 16
# Faiss builds an index in memory, and in a time that grows faster than its size.
MOST_ROWS_PER_SHARD = 4_000_000


def write_shortlist(folder: Path, codes: np.ndarray, scales: np.ndarray) -> None:
    """Writes the shards that an interrupted write has not."""
    count = math.ceil(len(codes) / MOST_ROWS_PER_SHARD)
    for number, shard in enumerate(zip(np.array_split(codes, count), np.array_split(scales, count), strict=True)):
        if not (path := folder / f"shortlist-{number:04}.faiss").exists():
            _write_shard(path, *shard)


def _write_shard(path: Path, codes: np.ndarray, scales: np.ndarray) -> None:
    lists, width = round(math.sqrt(len(codes))), codes.shape[1]
    index = faiss.index_factory(width, f"IVF{lists},PQ{width // DIMENSIONS_PER_CODE}x4fsr", faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.seed = TRAINING_ROUNDS, SEED
    sample = np.random.default_rng(SEED).choice(len(codes), min(len(codes), SAMPLES_PER_LIST * lists), replace=False)
    sample.sort()
    index.train(codes[sample] * scales[sample, None])
    for start in progress("Indexing vectors", "blocks", range(0, len(codes), ROWS_PER_ADDITION)):
        block = slice(start, start + ROWS_PER_ADDITION)
        index.add(codes[block] * scales[block, None])
    with replacing(path) as scratch, scratch.open("wb") as stream:
        faiss.write_index(index, faiss.PyCallbackIOWriter(stream.write))


class Shortlist:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._shards = [faiss.read_index(str(path)) for path in paths]
        for shard in self._shards:
            shard.nprobe = min(PROBED_LISTS, shard.nlist)  # With more, Faiss returns the wrong rows.

    def rows(self, codes: np.ndarray, scales: np.ndarray, count: int) -> list[np.ndarray]:
        """For each query, the `count` likeliest rows of each shard."""
        queries, parts, first = codes * scales[:, None], [], 0
        for shard in self._shards:
            _, found = shard.search(queries, count)
            parts.append(np.where(found >= 0, first + found, -1))
            first += shard.ntotal
        return [np.sort(rows[rows >= 0]) for rows in np.hstack(parts)]
