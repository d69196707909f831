"""A shortlist of near sentences in a large corpus, from a Faiss inverted file with 4-bit product codes."""

import math
from pathlib import Path

import faiss
import numpy as np

from support.messages import progress

SEED = 0
DIMENSIONS_PER_CODE = 4
SAMPLES_PER_LIST, TRAINING_ROUNDS = 40, 8
PROBED_LISTS = 96
ROWS_PER_ADDITION = 1 << 16


def write_shortlist(path: Path, codes: np.ndarray, scales: np.ndarray) -> None:
    lists, width = round(math.sqrt(len(codes))), codes.shape[1]
    index = faiss.index_factory(width, f"IVF{lists},PQ{width // DIMENSIONS_PER_CODE}x4fsr", faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.seed = TRAINING_ROUNDS, SEED
    sample = np.random.default_rng(SEED).choice(len(codes), min(len(codes), SAMPLES_PER_LIST * lists), replace=False)
    sample.sort()
    index.train(codes[sample] * scales[sample, None])
    for start in progress("Indexing vectors", "blocks", range(0, len(codes), ROWS_PER_ADDITION)):
        block = slice(start, start + ROWS_PER_ADDITION)
        index.add(codes[block] * scales[block, None])
    with path.open("wb") as stream:
        faiss.write_index(index, faiss.PyCallbackIOWriter(stream.write))


class Shortlist:
    def __init__(self, path: Path) -> None:
        self._index = faiss.read_index(str(path))
        self._index.nprobe = PROBED_LISTS

    def rows(self, codes: np.ndarray, scales: np.ndarray, count: int) -> list[np.ndarray]:
        _, found = self._index.search(codes * scales[:, None], count)
        return [np.sort(rows[rows >= 0]) for rows in found]
