"""Self-attention in fp32 over sequences that lie end to end.

torch's kernel is made for long sequences and a padded batch, and takes three times as long on ours. The vectors here
are LLVM's own, so they compile for any processor.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from reasoned_plumbing.jit import kernel

# A head's width must be a multiple of this.
LANES = 32
# A tile's sums, with its operands, fit the vector registers.
TILE_ROWS = 8 if binding.get_host_cpu_features().get("avx512f") else 3
MASKED = -1e9

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(_FLOAT, LANES), ir.VectorType(_INT, LANES)
_FAST = ("fast",)


def padded_bias(biases: Sequence[np.ndarray]) -> np.ndarray:
    """By sequence, head, query and key. Sequences and heads are taken in turn, so one of either serves them all."""
    longest = max(bias.shape[-1] for bias in biases)
    padded = np.zeros((len(biases), len(biases[0]), longest, room_for(longest)), np.float32)
    for target, bias in zip(padded, biases, strict=True):
        target[:, : bias.shape[1], : bias.shape[2]] = bias
    return padded


def room_for(length: int) -> int:
    return -(-length // LANES) * LANES


def distance_bias(by_distance: np.ndarray, length: int) -> np.ndarray:
    """The same shape, from a head's bias for keys from `length - 1` behind the query to `room_for(length) - 1` ahead.

    Its rows are views of one another, so they stay in cache where a whole matrix would not.
    """
    windows = np.lib.stride_tricks.sliding_window_view(np.ascontiguousarray(by_distance), room_for(length), axis=1)
    return windows[None, :, ::-1]


@kernel
def self_attention(
    projected: np.ndarray, lengths: np.ndarray, heads: int, scale: float, bias: np.ndarray
) -> np.ndarray:
    """Each row of `projected` is a token's queries, then its keys, then its values."""
    width, room = projected.shape[1] // 3, bias.shape[3]
    depth = width // heads
    result = np.empty((len(projected), width), np.float32)
    keys, values = np.zeros((depth, room), np.float32), np.empty((room, depth), np.float32)
    queries, mixed = np.zeros((TILE_ROWS, depth), np.float32), np.empty((TILE_ROWS, depth), np.float32)
    scores, shares = np.zeros((TILE_ROWS, room), np.float32), np.empty(TILE_ROWS, np.float32)
    padding, start, factor = np.empty(room, np.float32), 0, np.float32(scale)
    for sequence, length in enumerate(lengths):
        padding[:length], padding[length:], runs = 0, MASKED, (length + LANES - 1) // LANES
        for head in range(heads):
            own_bias = bias[sequence % len(bias), head % bias.shape[1]]
            for token in range(length):
                source = projected.ctypes.data + 4 * ((start + token) * 3 * width + width + head * depth)
                _scale(source + 4 * width, np.float32(1), values.ctypes.data + 4 * token * depth, depth)
                for j in range(np.uint64(depth)):
                    keys[j, np.uint64(token)] = projected[np.uint64(start + token), np.uint64(width + head * depth) + j]
            for first in range(0, length, TILE_ROWS):
                rows = min(TILE_ROWS, length - first)
                for row in range(rows):
                    source = projected.ctypes.data + 4 * ((start + first + row) * 3 * width + head * depth)
                    _scale(source, factor, queries.ctypes.data + 4 * row * depth, depth)
                for at in range(0, 4 * runs * LANES, 4 * LANES):
                    _tile(queries.ctypes.data, depth, keys.ctypes.data + at, room, depth, scores.ctypes.data + at)
                for row in range(rows):
                    added = np.int64(own_bias.ctypes.data) + (first + row) * own_bias.strides[0]
                    shares[row] = 1 / _exponentiate(
                        scores.ctypes.data + 4 * row * room, added, padding.ctypes.data, runs
                    )
                for at in range(0, 4 * depth, 4 * LANES):
                    _tile(scores.ctypes.data, room, values.ctypes.data + at, depth, length, mixed.ctypes.data + at)
                for row in range(rows):
                    target = result.ctypes.data + 4 * ((start + first + row) * width + head * depth)
                    _scale(mixed.ctypes.data + 4 * row * depth, shares[row], target, depth)
        start += length
    # The buffers are reached by address, so Numba would otherwise free them after their last use by name.
    return result if keys.size + values.size + queries.size + mixed.size + scores.size + padding.size else result[:0]


@intrinsic
def _scale(_: Any, source: Any, factor: Any, target: Any, count: Any) -> Any:
    def emit(_context: Any, code: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        source, factor, target, count = arguments
        with cgutils.for_range(code, code.udiv(count, count.type(LANES))) as run:
            scaled = code.fmul(_load(code, source, run.index, LANES), _spread(code, factor))
            _store(code, scaled, target, run.index, LANES)

    return types.void(types.int64, types.float32, types.int64, types.int64), emit


@intrinsic
def _tile(_: Any, left: Any, left_width: Any, right: Any, right_width: Any, steps: Any, target: Any) -> Any:
    """TILE_ROWS rows of `left` times LANES columns of `right`, into rows as wide as those of `right`."""

    def emit(_context: Any, code: ir.IRBuilder, _signature: Any, arguments: Any) -> None:
        left, left_width, right, right_width, steps, target = arguments
        sums = [cgutils.alloca_once_value(code, _FLOATS(None)) for _ in range(TILE_ROWS)]
        with cgutils.for_range(code, steps) as step:
            columns = _load(code, right, step.index, right_width)
            for row, total in enumerate(sums):
                index = code.add(code.mul(left_width, left_width.type(row)), step.index)
                factor = _spread(code, _load(code, left, index, 1, _FLOAT))
                code.store(code.fadd(code.load(total), code.fmul(factor, columns, flags=_FAST), flags=_FAST), total)
        for row, total in enumerate(sums):
            _store(code, code.load(total), target, steps.type(row), right_width)

    return types.void(*[types.int64] * 6), emit


@intrinsic
def _exponentiate(_: Any, row: Any, bias: Any, padding: Any, runs: Any) -> Any:
    """Turns a row of scores into the numerators of their softmax, and gives the denominator."""

    def emit(_context: Any, code: ir.IRBuilder, _signature: Any, arguments: Any) -> ir.Value:
        row, bias, padding, runs = arguments
        peaks, totals = (cgutils.alloca_once_value(code, _FLOATS([start] * LANES)) for start in (MASKED, 0.0))
        with cgutils.for_range(code, runs) as run:
            own, added, mask = (_load(code, address, run.index, LANES) for address in (row, bias, padding))
            scores = code.fadd(code.fadd(own, added), mask)
            _store(code, scores, row, run.index, LANES)
            code.store(_larger(code, code.load(peaks), scores), peaks)
        peak = _spread(code, _fold(code, code.load(peaks), lambda a, b: _larger(code, a, b)))
        with cgutils.for_range(code, runs) as run:
            powers = _exp(code, code.fsub(_load(code, row, run.index, LANES), peak))
            _store(code, powers, row, run.index, LANES)
            code.store(code.fadd(code.load(totals), powers), totals)
        return _fold(code, code.load(totals), code.fadd)

    return types.float32(*[types.int64] * 4), emit


def _exp(code: ir.IRBuilder, x: ir.Value) -> ir.Value:
    """For x <= 0, as 2^n times a Taylor series in the rest. The floor keeps products from becoming subnormal."""

    def every(value: float) -> ir.Value:
        return _FLOATS([value] * LANES)

    x = _larger(code, x, every(-50.0))
    whole = code.fptosi(code.fsub(code.fmul(x, every(1 / math.log(2))), every(0.5)), _INTS)
    rest, series = code.fsub(x, code.fmul(code.sitofp(whole, _FLOATS), every(math.log(2)))), every(1 / 120)
    for power in range(4, -1, -1):
        series = code.fadd(code.fmul(series, rest, flags=_FAST), every(1 / math.factorial(power)), flags=_FAST)
    return code.bitcast(code.add(code.bitcast(series, _INTS), code.shl(whole, _INTS([23] * LANES))), _FLOATS)


def _larger(code: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return code.select(code.fcmp_ordered(">", a, b), a, b)


def _fold(code: ir.IRBuilder, vector: ir.Value, combine: Any) -> ir.Value:
    while (half := vector.type.count // 2) > 0:
        halves = (ir.VectorType(_INT, half)(list(range(start, start + half))) for start in (0, half))
        vector = combine(*(code.shuffle_vector(vector, vector, lanes) for lanes in halves))
    return code.extract_element(vector, _INT(0))


def _spread(code: ir.IRBuilder, value: ir.Value) -> ir.Value:
    first = code.insert_element(_FLOATS(None), value, _INT(0))
    return code.shuffle_vector(first, first, _INTS(None))


def _pointer(code: ir.IRBuilder, address: ir.Value, index: ir.Value, stride: Any, kind: ir.Type) -> ir.Value:
    floats = code.mul(index, index.type(stride) if isinstance(stride, int) else stride)
    return code.inttoptr(code.add(address, code.shl(floats, index.type(2))), kind.as_pointer())


def _load(code: ir.IRBuilder, address: ir.Value, index: ir.Value, stride: Any, kind: ir.Type = _FLOATS) -> ir.Value:
    return code.load(_pointer(code, address, index, stride, kind), align=4)


def _store(code: ir.IRBuilder, vector: ir.Value, address: ir.Value, index: ir.Value, stride: Any) -> None:
    code.store(vector, _pointer(code, address, index, stride, _FLOATS), align=4)
