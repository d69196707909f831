"""Rows of floats to int8 codes with a scale per row.

Transformer activations have a few huge channels, which leave plain int8 no levels for the others. A 64-wide
Hadamard rotation spreads them out first (as in QuaRot, Ashkboos et al. 2024). It is orthogonal, and both sides of
a product get it, so the product is unchanged. Dense indexes store these codes: changing them changes that format.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from reasoned_plumbing.jit import inlined, kernel

# Widths must be a multiple of this.
BLOCK = 64
# Two limits let AVX2 add products in 16 bits. Two products of a code and a code made unsigned fit: 2 x 90 x 180.
LARGEST_CODE = 90
# A lane is the half of a block at positions 0 and 1, or 2 and 3, modulo 4. Rounding adds under 3 to its norm, and by
# Cauchy-Schwarz the dot product of two lanes is then at most 181 x 181, which fits too.
LARGEST_LANE_NORM = 178

f32 = np.float32


def quantise(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Codes and scales such that `a @ b.T` is close to `(a_codes @ b_codes.T) * outer(a_scales, b_scales)`."""
    return _quantiser(rows.shape[1])(np.ascontiguousarray(rows, f32))


@cache
def _quantiser(width: int) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
    """A kernel for each width, since fixed strides are what lets the loops be vectorised."""
    if width % BLOCK:
        raise ValueError(f"a width of {width} is not a multiple of {BLOCK}")

    def quantise_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        codes, scales = np.empty((len(rows), width), np.int8), np.empty(len(rows), f32)
        halfway, rotated, peak = np.empty(width, f32), np.empty(width, f32), np.empty(1, f32)
        # With the sign cleared, floats order as their bits do, and an integer maximum is vectorised.
        bits, peak_bits = rotated.view(np.int32), peak.view(np.int32)
        first_lane = (np.arange(BLOCK) % 4 < 2).astype(f32)
        for i in range(len(rows)):
            _hadamard8(rows[i], halfway, width // 8)
            for part in range(8):
                _hadamard8(halfway[part * (width // 8) :], rotated[part * (width // 8) :], width // 64)
            top = np.int32(0)
            for j in range(width):
                top = max(top, np.int32(bits[j] & 0x7FFFFFFF))
            peak_bits[0] = top
            squares = f32(0)
            for block in range(width // BLOCK):
                squares = max(squares, _larger_lane(rotated[block * BLOCK :], first_lane))
            step = max(peak[0] / f32(LARGEST_CODE), np.sqrt(squares) / f32(LARGEST_LANE_NORM), f32(1e-18))
            inverse = f32(1) / step
            for j in range(width):
                codes[i, j] = np.int32(np.rint(rotated[j] * inverse))
            scales[i] = step / f32(8)
        return codes, scales

    # Numba links cached code by name, so two widths that were compiled by different processes must not share one.
    quantise_rows.__qualname__ += f"_{width}"
    return kernel(quantise_rows)


@inlined
def _larger_lane(block: np.ndarray, first_lane: np.ndarray) -> f32:
    both = first = f32(0)
    for j in range(BLOCK):
        square = block[j] * block[j]
        both += square
        first += square * first_lane[j]
    return max(first, both - first)


@inlined
def _hadamard8(x: np.ndarray, y: np.ndarray, stride: int) -> None:
    """Mixes eight runs of `stride` values of `x` into `y`. Runs, not neighbours, so that the loop is vectorised."""
    for j in range(stride):
        a, b = x[j] + x[j + stride], x[j] - x[j + stride]
        c, d = x[j + 2 * stride] + x[j + 3 * stride], x[j + 2 * stride] - x[j + 3 * stride]
        e, f = x[j + 4 * stride] + x[j + 5 * stride], x[j + 4 * stride] - x[j + 5 * stride]
        g, h = x[j + 6 * stride] + x[j + 7 * stride], x[j + 6 * stride] - x[j + 7 * stride]
        a, b, c, d = a + c, b + d, a - c, b - d
        e, f, g, h = e + g, f + h, e - g, f - h
        y[j], y[j + stride], y[j + 2 * stride], y[j + 3 * stride] = a + e, b + f, c + g, d + h
        y[j + 4 * stride], y[j + 5 * stride], y[j + 6 * stride], y[j + 7 * stride] = a - e, b - f, c - g, d - h
