"""How Numba compiles our numeric kernels: once per machine, and free of the interpreter lock."""

from numba import njit

kernel = njit(nogil=True, fastmath=True, cache=True, error_model="numpy")
inlined = njit(nogil=True, fastmath=True, inline="always", error_model="numpy")
