"""The int8 product for x86 processors without VNNI.

Libraries widen each pair of products to 32 bits at once, which takes a second multiply. The limits that `quantise`
keeps let us add 32 products in 16 bits first. AVX2 multiplies unsigned by signed bytes, so the left codes are shifted
up, and each 16-bit sum starts from minus what the shift will add. It may wrap on the way; it ends exact.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from reasoned_plumbing.int8.assembly import INT, Assembler
from reasoned_plumbing.int8.quantise import BLOCK, LARGEST_CODE
from reasoned_plumbing.jit import kernel

# A tile's 12 sums, with its operands, fill the 16 vector registers.
TILE_ROWS, TILE_COLUMNS = 6, 16
# A step multiplies four codes of each row and column.
STEPS = BLOCK // 4
# This many left rows stay in the second-level cache while every column passes by.
CACHED_ROWS = 16 * TILE_ROWS


def pack(codes: np.ndarray) -> np.ndarray:
    """The right codes in the order that tiles read them: by panel of columns, block, step, column.

    Each block has one step more, which holds the starting values of its 16-bit sums.
    """
    codes = np.pad(codes, ((0, -len(codes) % TILE_COLUMNS), (0, 0)))
    steps = codes.reshape(-1, TILE_COLUMNS, codes.shape[1] // BLOCK, STEPS, 4).transpose(0, 2, 3, 1, 4).copy()
    by_position = steps.sum(axis=2, dtype=np.int16, keepdims=True)
    starts = (by_position[..., 0::2] + by_position[..., 1::2]) * np.int16(-LARGEST_CODE)
    return np.concatenate([steps, starts.view(np.int8)], axis=2)


@kernel
def multiply(codes: np.ndarray, panels: np.ndarray) -> np.ndarray:
    rows, width = codes.shape
    columns = len(panels) * TILE_COLUMNS
    sums = np.empty((rows + TILE_ROWS, columns), np.int32)
    shifted = np.zeros((CACHED_ROWS // TILE_ROWS, width // 4, TILE_ROWS), np.uint32)
    quads = codes.view(np.uint32)
    for first in range(0, rows, CACHED_ROWS):
        count = min(CACHED_ROWS, rows - first)
        for row in range(count):
            for step in range(width // 4):
                # Flipping the sign bits adds 128 to all four codes, and no byte then borrows from its neighbour.
                quad = (quads[first + row, step] ^ 0x80808080) - (128 - LARGEST_CODE) * 0x01010101
                shifted[row // TILE_ROWS, step, row % TILE_ROWS] = quad
        for panel in range(len(panels)):
            for row in range(0, count, TILE_ROWS):
                _tile(
                    shifted.ctypes.data + row * width,
                    panels.ctypes.data + panel * panels.strides[0],
                    width // BLOCK,
                    sums.ctypes.data + 4 * ((first + row) * columns + panel * TILE_COLUMNS),
                    4 * columns,
                )
    return sums[:rows]


@intrinsic
def _tile(_: Any, left: Any, right: Any, blocks: Any, target: Any, target_stride: Any) -> Any:
    return types.void(*[types.int64] * 5), _emit_tile


def _emit_tile(_context: Any, code: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
    left, right, blocks, target, target_stride = arguments
    emit = Assembler(code)
    octets, shorts, ints = ir.VectorType(ir.IntType(8), 32), ir.VectorType(ir.IntType(16), 16), ir.VectorType(INT, 8)
    cells = [(row, half) for row in range(TILE_ROWS) for half in range(2)]

    totals = {cell: cgutils.alloca_once_value(code, ints(None)) for cell in cells}
    with cgutils.for_range(code, blocks) as block:
        quads = emit.advance(left, block.index, BLOCK * TILE_ROWS)
        weights = emit.advance(right, block.index, (STEPS + 1) * 64)
        sums = {(row, half): emit.load(weights, STEPS * 64 + 32 * half, shorts) for row, half in cells}
        for step in range(STEPS):
            columns = [emit.load(weights, step * 64 + 32 * half, octets) for half in range(2)]
            for row in range(TILE_ROWS):
                both = emit.instructions(
                    f"vpbroadcastd {4 * (step * TILE_ROWS + row)}($6), %ymm14\n"
                    "vpmaddubsw $4, %ymm14, %ymm15\nvpaddw %ymm15, $0, $0\n"
                    "vpmaddubsw $5, %ymm14, %ymm14\nvpaddw %ymm14, $1, $1",
                    "=x,=x,0,1,x,x,r,~{ymm14},~{ymm15},~{memory}",
                    ir.LiteralStructType([shorts, shorts]),
                    *(sums[row, 0], sums[row, 1], *columns, quads),
                )
                sums[row, 0], sums[row, 1] = code.extract_value(both, 0), code.extract_value(both, 1)
        for cell in cells:
            widened = emit.instructions("vpmaddwd $2, $1, $0", "=x,x,x", ints, sums[cell], shorts([1] * 16))
            code.store(code.add(code.load(totals[cell]), widened), totals[cell])
    for row, half in cells:
        emit.store(code.load(totals[row, half]), emit.advance(target, target_stride, row), 32 * half)
