"""`left @ right.T` on int8 codes, by the fastest way that the processor has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from llvmlite.binding import get_host_cpu_features

from reasoned_plumbing.int8 import avx2, vnni


@dataclass(frozen=True)
class Product:
    """`multiply(left, pack(right))` gives int32 sums, possibly with further columns of padding."""

    name: str
    pack: Callable[[np.ndarray], np.ndarray]
    multiply: Callable[[np.ndarray, np.ndarray], np.ndarray]


def _multiply_with_torch(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    import torch

    return torch._int_mm(torch.from_dlpack(left), torch.from_dlpack(right).T).numpy()


def _multiply_as_floats(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (left.astype(np.float32) @ right.T).astype(np.int32)


# torch has fast int8 kernels for AMX and AVX-512 VNNI only; on other processors they are far slower than fp32.
TORCH = Product("torch", np.ascontiguousarray, _multiply_with_torch)
VNNI = Product("vnni panels", vnni.pack, vnni.multiply)
AVX2 = Product("avx2", avx2.pack, avx2.multiply)
FLOATS = Product("floats", lambda codes: codes.astype(np.float32), _multiply_as_floats)


@cache
def fastest_product() -> Product:
    features = get_host_cpu_features()
    if features.get("amx-int8"):
        return TORCH
    return VNNI if features.get("avx512vnni") else AVX2 if features.get("avx2") else FLOATS
