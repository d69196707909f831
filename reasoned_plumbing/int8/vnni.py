"""The int8 product for x86 processors with AVX-512 VNNI.

torch packs the right side anew for every product. Here it is packed once, and fetched ahead of its use. VNNI
multiplies unsigned by signed bytes, so the left codes are shifted up, and each sum starts from minus what that adds.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from reasoned_plumbing.int8.assembly import INT, Assembler
from reasoned_plumbing.jit import kernel

# A tile's 24 sums, with its operands, fill the 32 vector registers.
TILE_ROWS, VECTORS, LANES = 6, 4, 16
TILE_COLUMNS = VECTORS * LANES
# A step multiplies four codes of each row and column.
STEP_BYTES = 4 * TILE_COLUMNS
STEPS_PER_FETCH, CACHE_LINE = 4, 64
SHIFT = 128
# This many bytes of left rows stay in the second-level cache while every column passes by.
CACHED_BYTES = 700_000


def pack(codes: np.ndarray) -> np.ndarray:
    """The right codes by panel of columns, step and column. A first step holds the starting values of the sums."""
    codes = np.pad(codes, ((0, -len(codes) % TILE_COLUMNS), (0, 0)))
    starts = (codes.sum(axis=1, dtype=np.int32, keepdims=True) * np.int32(-SHIFT)).view(np.int8)
    steps = np.hstack([starts, codes]).reshape(-1, TILE_COLUMNS, 1 + codes.shape[1] // 4, 4)
    return steps.transpose(0, 2, 1, 3).copy()


@kernel
def multiply(codes: np.ndarray, panels: np.ndarray) -> np.ndarray:
    rows, width = codes.shape
    columns, panel_bytes = len(panels) * TILE_COLUMNS, panels.strides[0]
    sums = np.empty((rows + TILE_ROWS, columns), np.int32)
    passes = rows * width // CACHED_BYTES + 1
    tiles = rows // (passes * TILE_ROWS) + 1
    shifted = np.zeros((tiles, width // 4, TILE_ROWS), np.uint32)
    quads, fetches = codes.view(np.uint32), width // 4 // STEPS_PER_FETCH
    for first in range(0, rows, tiles * TILE_ROWS):
        count = min(tiles * TILE_ROWS, rows - first)
        for row in range(count):
            tile, place = shifted[row // TILE_ROWS], np.uint64(row % TILE_ROWS)
            for step in range(np.uint64(width // 4)):
                tile[step, place] = quads[np.uint64(first + row), step] ^ 0x80808080
        for panel in range(len(panels)):
            right = panels.ctypes.data + panel * panel_bytes
            for row in range(0, count, TILE_ROWS):
                # Each tile fetches a further part of the next panel, until that is whole.
                fetched = min(row // TILE_ROWS * fetches * CACHE_LINE, panel_bytes - fetches * CACHE_LINE)
                target = sums.ctypes.data + 4 * ((first + row) * columns + panel * TILE_COLUMNS)
                _tile(
                    shifted.ctypes.data + row * width,
                    right,
                    right + panel_bytes + fetched,
                    fetches,
                    target,
                    4 * columns,
                )
    # It is reached by address, so Numba would otherwise free it after its last use by name.
    return sums[: rows if shifted.size else 0]


@intrinsic
def _tile(_: Any, left: Any, right: Any, ahead: Any, fetches: Any, target: Any, target_stride: Any) -> Any:
    return types.void(*[types.int64] * 6), _emit_tile


def _emit_tile(_context: Any, code: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
    left, right, ahead, fetches, target, target_stride = arguments
    emit = Assembler(code)
    ints = ir.VectorType(INT, LANES)
    cells = [(row, part) for row in range(TILE_ROWS) for part in range(VECTORS)]

    totals = {cell: cgutils.alloca_once_value(code, emit.load(right, 64 * cell[1], ints)) for cell in cells}
    with cgutils.for_range(code, fetches) as run:
        quads = emit.advance(left, run.index, STEPS_PER_FETCH * 4 * TILE_ROWS)
        weights = emit.advance(right, run.index, STEPS_PER_FETCH * STEP_BYTES)
        emit.instructions("prefetcht1 ($0)", "r", ir.VoidType(), emit.advance(ahead, run.index, CACHE_LINE))
        for step in range(STEPS_PER_FETCH):
            columns = [emit.load(weights, (1 + step) * STEP_BYTES + 64 * part, ints) for part in range(VECTORS)]
            for row in range(TILE_ROWS):
                offset = 4 * (step * TILE_ROWS + row)
                quad = emit.instructions(f"vpbroadcastd {offset}($1), $0", "=v,r,~{memory}", ints, quads)
                for part, column in enumerate(columns):
                    operands = code.load(totals[row, part]), quad, column
                    code.store(emit.instructions("vpdpbusd $3, $2, $0", "=v,0,v,v", ints, *operands), totals[row, part])
    for row, part in cells:
        emit.store(code.load(totals[row, part]), emit.advance(target, target_stride, row), 64 * part)
