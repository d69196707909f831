"""Search by cosine over passage vectors, which are stored as int8 codes with a scale each."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from more_itertools import sliced
from numpy.lib.format import open_memmap

from indexes.store import Hit, PassageStore
from reasoned_plumbing.arrays import load_array
from reasoned_plumbing.devices import gpu_for
from reasoned_plumbing.files import reserve_space
from reasoned_plumbing.hardware import CAN_LOAD_FAISS, cores
from reasoned_plumbing.int8.product import fastest_product
from reasoned_plumbing.int8.quantise import quantise
from reasoned_plumbing.jit import kernel
from reasoned_plumbing.messages import progress

if TYPE_CHECKING:
    from indexes.approximate import Shortlist

Embed = Callable[[Iterable[np.ndarray]], Iterable[np.ndarray]]
"""Given batches of a store's rows, yields each batch's vectors."""

PASSAGES_PER_CHECKPOINT = 4096
ROWS_AT_ONCE = 1 << 18
ROWS_PER_PRODUCT = 1536
# Past this, only a shortlist from an approximate index is compared with each query.
MOST_FOR_EXACT_SEARCH = 1_500_000
SHORTLIST_PER_HIT = 24
# Kernels are compiled on the promise that no number is infinite.
NO_SCORE = -1e30


class DenseIndex:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.codes, self.scales, self.ids = (load_array(folder, name) for name in ("codes", "scales", "ids"))
        self._folder, self._on_gpu = folder, None
        if gpu := gpu_for(device):
            from indexes.gpu import put_on_gpu

            self._on_gpu = put_on_gpu(self.codes, self.scales, gpu)

    @cached_property
    def _shortlist(self) -> "Shortlist | None":
        if self._on_gpu or not CAN_LOAD_FAISS or not (shards := sorted(self._folder.glob("shortlist*.faiss"))):
            return None
        from indexes.approximate import Shortlist

        return Shortlist(shards)

    def search(self, queries: np.ndarray, count: int) -> list[list[Hit]]:
        """The nearest passages to each unit vector, nearest first."""
        if self._shortlist is None:
            return self.search_exactly(queries, count)
        found = []
        for query, rows in zip(
            queries, self._shortlist.rows(*quantise(queries), SHORTLIST_PER_HIT * count), strict=True
        ):
            [cosines] = self.cosines(query[None], rows)
            found.append([Hit(int(rows[n]), float(cosines[n])) for n in np.argsort(-cosines, kind="stable")[:count]])
        return found

    def search_exactly(self, queries: np.ndarray, count: int) -> list[list[Hit]]:
        codes, query_scales = quantise(queries)
        scores, rows = self._on_gpu.candidates(codes, count) if self._on_gpu else self._candidates(codes, count)
        order = np.lexsort((rows, -scores))[:, :count]
        scores, rows = np.take_along_axis(scores, order, 1) * query_scales[:, None], np.take_along_axis(rows, order, 1)
        return [
            [Hit(row, score) for row, score in zip(*found, strict=True) if row >= 0]
            for found in zip(rows.tolist(), scores.tolist(), strict=True)
        ]

    def _candidates(self, codes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each query's best scores and rows in each core's part of the corpus."""
        product = fastest_product()
        packed = product.pack(codes)

        def search_part(starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            scores, rows = np.full((len(codes), count), NO_SCORE, np.float32), np.full((len(codes), count), -1)
            for start in starts:
                block = slice(start, start + ROWS_PER_PRODUCT)
                _keep_best(
                    product.multiply(np.array(self.codes[block]), packed), self.scales[block], start, scores, rows
                )
            return scores, rows

        with ThreadPoolExecutor(cores()) as pool:
            parts = pool.map(search_part, np.array_split(np.arange(0, len(self.codes), ROWS_PER_PRODUCT), cores()))
            scores, rows = (np.hstack(arrays) for arrays in zip(*parts, strict=True))
        return scores, rows

    def cosines(self, queries: np.ndarray, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        """The cosine of each unit vector with each of the given passages."""
        codes, scales = quantise(queries)
        return codes.astype(np.float32) @ self.codes[rows].T * np.outer(scales, self.scales[rows])


@kernel
def _keep_best(sums: np.ndarray, scales: np.ndarray, first_row: int, scores: np.ndarray, rows: np.ndarray) -> None:
    """Inserts this block's passages into each query's sorted list of the best so far."""
    queries, count = scores.shape
    floors = scores[:, -1].copy()
    for i in range(len(sums)):
        scale, better = scales[i], 0
        for query in range(queries):
            better += np.float32(sums[i, query]) * scale > floors[query]
        for query in range(queries if better else 0):
            score = np.float32(sums[i, query]) * scale
            if score > floors[query]:
                place = count - 1
                while place and scores[query, place - 1] < score:
                    scores[query, place], rows[query, place] = scores[query, place - 1], rows[query, place - 1]
                    place -= 1
                scores[query, place], rows[query, place] = score, first_row + i
                floors[query] = scores[query, -1]


def write_dense(folder: Path, store: PassageStore, embed: Embed, width: int, earlier: DenseIndex | None) -> None:
    """Embeds the passages that neither `earlier` nor an interrupted write into `folder` has embedded."""
    resumed = (folder / "ids.npy").exists()
    codes = open_memmap(folder / "codes.npy", "r+" if resumed else "w+", np.int8, (len(store), width))
    # A scale is written after its codes and is never zero, so a zero marks work that is still to do.
    scales = open_memmap(folder / "scales.npy", "r+" if resumed else "w+", np.float32, (len(store),))
    if not resumed:
        # Claims the disk space now: a full disk under a memory map kills the process instead of raising an error.
        for path in folder / "codes.npy", folder / "scales.npy":
            reserve_space(path)
    np.save(folder / "ids.npy", store.ids)

    def checkpoint(rows: np.ndarray, new_codes: np.ndarray, new_scales: np.ndarray) -> None:
        codes[rows] = new_codes
        codes.flush()
        scales[rows] = new_scales

    starts = range(0, len(store), ROWS_AT_ONCE)
    if earlier:
        by_id = np.argsort(earlier.ids)
        for start in starts:
            ids = store.ids[start : start + ROWS_AT_ONCE]
            nearest = by_id[np.searchsorted(earlier.ids, ids, sorter=by_id).clip(max=len(by_id) - 1)]
            known = np.flatnonzero(earlier.ids[nearest] == ids)
            checkpoint(start + known, earlier.codes[nearest[known]], earlier.scales[nearest[known]])
    missing = (start + np.flatnonzero(scales[start : start + ROWS_AT_ONCE] == 0) for start in starts)
    batches, to_embed = tee(batch for rows in missing for batch in sliced(rows, PASSAGES_PER_CHECKPOINT))
    with progress("Embedding", "passages", total=len(store) - int(np.count_nonzero(scales))) as bar:
        for rows, vectors in zip(batches, embed(to_embed), strict=True):
            checkpoint(rows, *quantise(vectors))
            bar.update(len(rows))
    scales.flush()
    if len(store) > MOST_FOR_EXACT_SEARCH and CAN_LOAD_FAISS:
        from indexes.approximate import write_shortlist

        write_shortlist(folder, codes, scales)
