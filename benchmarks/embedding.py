"""Embedding passages beside sentence-transformers at several settings, on the same sample of a corpus."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.graph_data import arguments_for
from indexes.store import PassageStore
from pipeline.models.encoder import SentenceEncoder
from pipeline.models.names import ENCODERS
from reasoned_plumbing.manifest import Knowledge

PASSAGES = 1024


def main() -> None:
    store = PassageStore(Knowledge.open(arguments_for(__doc__).parse_args().knowledge).path("sentences"))
    texts = [store.searched_text(row) for row in np.random.default_rng(0).choice(len(store), PASSAGES)]

    def timed(name: str, encode: Callable[[Sequence[str]], np.ndarray]) -> tuple[float, np.ndarray]:
        encode(texts[:64])
        started = time.perf_counter()
        vectors = encode(texts)
        print(f"{name}: {(rate := len(texts) / (time.perf_counter() - started)):,.0f} passages/s", flush=True)
        return rate, vectors

    peers = []
    for dtype, batch in product([torch.float32, torch.bfloat16], [32, 128]):
        model = SentenceTransformer(ENCODERS["en"], device="cpu", model_kwargs={"dtype": dtype})
        peers.append(timed(f"sentence-transformers, {dtype}, {batch}", partial(model.encode, batch_size=batch)))
    rate, vectors = timed("ours", SentenceEncoder(ENCODERS["en"], "cpu"))
    cosine = (vectors * peers[0][1]).sum(axis=1).mean()
    print(f"{rate / max(own for own, _ in peers):.2f} times the best; mean cosine with fp32 {cosine:.4f}")


if __name__ == "__main__":
    main()
