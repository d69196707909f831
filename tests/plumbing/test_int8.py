import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite.binding import get_host_cpu_features
from scipy.linalg import hadamard

from reasoned_plumbing.int8.product import AVX2, FLOATS, TORCH, VNNI
from reasoned_plumbing.int8.quantise import quantise

HAS_AVX2 = pytest.mark.skipif(not get_host_cpu_features().get("avx2"), reason="the processor has no AVX2")
HAS_VNNI = pytest.mark.skipif(not get_host_cpu_features().get("avx512vnni"), reason="the processor has no VNNI")
PRODUCTS = [TORCH, FLOATS, pytest.param(VNNI, marks=HAS_VNNI), pytest.param(AVX2, marks=HAS_AVX2)]


def assert_exact(product, left, right):
    sums = product.multiply(left, product.pack(right))[:, : len(right)]
    np.testing.assert_array_equal(sums, left.astype(float) @ right.astype(float).T)


@pytest.mark.parametrize("product", PRODUCTS, ids=lambda product: product.name)
@given(
    rows=st.integers(1, 210), columns=st.integers(1, 140), width=st.sampled_from([384, 8192]), seed=st.integers(0, 99)
)
def test_sums_are_exact_for_any_shape(product, rows, columns, width, seed):
    generator = np.random.default_rng(seed)
    left, right = (quantise(generator.standard_t(2, (count, width)))[0] for count in (rows, columns))
    assert_exact(product, left, right)


@pytest.mark.parametrize("product", PRODUCTS, ids=lambda product: product.name)
def test_sums_are_exact_where_every_code_is_as_large_as_allowed(product):
    # One channel rotates into equal values, and a Hadamard row into one value: the two extremes.
    extremes = np.tile(np.concatenate([np.eye(64), hadamard(64)]).repeat(6, axis=1), (2, 1))
    extremes[128:] *= -1
    codes, _ = quantise(extremes)
    assert np.abs(codes).max() == 90
    assert_exact(product, codes, codes)


def test_huge_channels_leave_the_product_accurate():
    generator = np.random.default_rng(0)
    left, right = generator.standard_normal((2, 50, 384))
    left[:, 7] *= 60
    right[:, 7] /= 60
    (left_codes, left_scales), (right_codes, right_scales) = quantise(left), quantise(right)
    estimate = left_codes.astype(float) @ right_codes.T * np.outer(left_scales, right_scales)
    assert np.std(estimate - left @ right.T) < 0.06 * np.std(left @ right.T)


def test_a_row_of_zeros_has_zero_codes_and_a_positive_scale():
    codes, scales = quantise(np.zeros((1, 384)))
    assert not codes.any()
    assert scales[0] > 0


def test_kernels_cached_by_different_processes_work_together(tmp_path, pytestconfig):
    program = "import numpy\nfrom reasoned_plumbing.int8.quantise import quantise\n"
    program += "for width in {}: print(quantise(numpy.ones((1, width)))[0].size)"
    for widths in [64], [128], [64, 128]:
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        command = [sys.executable, "-c", program.format(widths)]
        printed = subprocess.check_output(command, env=environment, cwd=pytestconfig.rootpath)
        assert list(map(int, printed.split())) == widths
