"""Exact dense search with the int8 codes held on a CUDA GPU."""

from contextlib import suppress

import numpy as np
import torch

from reasoned_plumbing.devices import gpu_bytes, needing_room
from reasoned_plumbing.messages import log

# Of the GPU's memory: the codes leave room for the reader, and one step of a search takes little.
SHARE_FOR_CODES, SHARE_FOR_STEP = 0.4, 0.02
ROWS_PER_COPY = 1 << 18


class CodesOnGpu:
    def __init__(self, codes: np.ndarray, scales: np.ndarray, gpu: torch.device) -> None:
        self._codes = torch.empty(codes.shape, dtype=torch.int8, device=gpu)
        for start in range(0, len(codes), ROWS_PER_COPY):
            self._codes[start : start + ROWS_PER_COPY] = torch.tensor(codes[start : start + ROWS_PER_COPY])
        self._scales = torch.tensor(scales, device=gpu)
        self._step_bytes = int(SHARE_FOR_STEP * gpu_bytes(gpu))

    @needing_room()
    def candidates(self, query_codes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Scores and rows among which are each query's best. The sums are below 2^24, so fp32 holds them exactly."""
        queries = torch.tensor(query_codes, dtype=torch.float32, device=self._codes.device)
        step = max(1, self._step_bytes // (4 * sum(queries.shape)))
        scores, rows = [], []
        for start in range(0, len(self._codes), step):
            sums = queries @ self._codes[start : start + step].float().T
            best = sums.mul_(self._scales[start : start + step]).topk(min(count, sums.shape[1]))
            scores.append(best.values)
            rows.append(best.indices + start)
        return torch.hstack(scores).cpu().numpy(), torch.hstack(rows).cpu().numpy()


def put_on_gpu(codes: np.ndarray, scales: np.ndarray, gpu: torch.device) -> CodesOnGpu | None:
    if codes.nbytes <= SHARE_FOR_CODES * gpu_bytes(gpu):
        with suppress(torch.OutOfMemoryError):
            return CodesOnGpu(codes, scales, gpu)
    log.info("The GPU has no room for the dense index, so it is searched on the CPU.")
    return None
