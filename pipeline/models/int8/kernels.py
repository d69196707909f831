"""The fused steps between int8 products. Each makes one pass over a row while the row is in cache."""

import numpy as np

from reasoned_plumbing.jit import inlined, kernel

f32 = np.float32


@kernel
def dequantise(
    sums: np.ndarray, row_scales: np.ndarray, scales: np.ndarray, bias: np.ndarray, target: np.ndarray, add: bool
) -> None:
    for i in range(len(sums)):
        row_scale = row_scales[i]
        for j in range(sums.shape[1]):
            value = f32(sums[i, j]) * row_scale * scales[j] + bias[j]
            target[i, j] = target[i, j] + value if add else value


@inlined
def _gelu(x: f32) -> f32:
    """GELU's tanh form. Lambert's continued fraction gives tanh to 1e-4 and, unlike a libm call, is vectorised."""
    u = f32(0.7978846) * (x + f32(0.044715) * x * x * x)
    u = u if u < f32(4.9718) else f32(4.9718)
    u = u if u > f32(-4.9718) else f32(-4.9718)
    s = u * u
    above = u * (f32(135135) + s * (f32(17325) + s * (f32(378) + s)))
    below = f32(135135) + s * (f32(62370) + s * (f32(3150) + s * f32(28)))
    return f32(0.5) * x * (f32(1) + above / below)


@kernel
def dequantise_gelu(sums: np.ndarray, row_scales: np.ndarray, scales: np.ndarray, bias: np.ndarray) -> np.ndarray:
    result = np.empty(sums.shape, f32)
    for i in range(len(sums)):
        row_scale = row_scales[i]
        for j in range(sums.shape[1]):
            result[i, j] = _gelu(f32(sums[i, j]) * row_scale * scales[j] + bias[j])
    return result


@kernel
def dequantise_gated_gelu(sums: np.ndarray, row_scales: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """GELU of each row's first half, times its second half."""
    half = sums.shape[1] // 2
    result = np.empty((len(sums), half), f32)
    value_scales = scales[half:]
    for i in range(len(sums)):
        row_scale, values = row_scales[i], sums[i, half:]
        for j in range(half):
            gate = _gelu(f32(sums[i, j]) * row_scale * scales[j])
            result[i, j] = gate * f32(values[j]) * row_scale * value_scales[j]
    return result


@kernel
def rms_norm(rows: np.ndarray, gain: np.ndarray, epsilon: float) -> np.ndarray:
    result = np.empty_like(rows)
    width = rows.shape[1]
    for i in range(len(rows)):
        squares = f32(0)
        for j in range(width):
            squares += rows[i, j] * rows[i, j]
        inverse = f32(1 / np.sqrt(squares / width + epsilon))
        for j in range(width):
            result[i, j] = rows[i, j] * inverse * gain[j]
    return result
