import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import scaled_dot_product_attention

from pipeline.models.int8.attention import padded_bias, self_attention


@given(st.lists(st.integers(1, 70), min_size=1, max_size=4), st.sampled_from([32, 64]), st.sampled_from([0.1, 3.0]))
def test_attention_agrees_with_torch(lengths, depth, scale):
    random, heads = np.random.default_rng(sum(lengths)), 4
    projected = random.standard_normal((sum(lengths), 3 * heads * depth), np.float32)
    biases = [random.standard_normal((2, length, length), np.float32) for length in lengths]
    ours = self_attention(projected, np.array(lengths), heads, scale, padded_bias(biases))
    expected = []
    for rows, bias in zip(torch.from_numpy(projected).split(lengths), biases, strict=True):
        parts = rows.view(len(rows), 3, heads, depth).permute(1, 2, 0, 3)
        mixed = scaled_dot_product_attention(*parts, torch.from_numpy(bias).repeat(2, 1, 1), scale=scale)
        expected.append(mixed.transpose(0, 1).flatten(1))
    np.testing.assert_allclose(ours, torch.cat(expected), atol=2e-4)
