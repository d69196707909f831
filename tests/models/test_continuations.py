"""Batched, padded and cached likelihoods, against transformers on one whole sequence at a time."""

import numpy as np
import pytest
import torch
import transformers

from pipeline.models.continuations import CausalNetwork, Choice, EncoderDecoderNetwork

CPU, VOCABULARY, OPENING = torch.device("cpu"), 50, [3, 4]
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
GROUPED = SMALL | {"intermediate_size": 32, "num_key_value_heads": 1}
CAUSAL = {
    "llama": GROUPED,
    "gpt2": SMALL,  # Learned positions.
    "bloom": SMALL,  # Positions from the mask.
    "gemma2": GROUPED | {"head_dim": 16, "sliding_window": 5, "final_logit_softcapping": 3.0},
    "lfm2": GROUPED | {"layer_types": ["conv", "full_attention"]},
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2},
}
ENCODER_DECODER = {
    "t5": {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 2},
    "bart": {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.3},
}


def random_choices(longest_ending):
    random = np.random.default_rng(0)

    def tokens(longest):
        return random.integers(3, VOCABULARY, random.integers(1, longest + 1)).tolist()

    return [Choice(tokens(14), [tokens(longest_ending) for _ in range(count)]) for count in (2, 5, 3, 4)]


def random_model(folder, kind):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=VOCABULARY, **(CAUSAL | ENCODER_DECODER)[kind])
    auto = transformers.AutoModelForCausalLM if kind in CAUSAL else transformers.AutoModelForSeq2SeqLM
    model = auto.from_config(config).eval()
    model.save_pretrained(folder)
    return model


@torch.inference_mode()
def expected_likelihood(model, prompt, ending):
    if model.config.is_encoder_decoder:
        logits = model(torch.tensor([prompt]), decoder_input_ids=torch.tensor([OPENING + ending])).logits
    else:
        logits = model(torch.tensor([prompt + OPENING + ending])).logits
    return float(logits[0, -len(ending) - 1 : -1].log_softmax(-1)[range(len(ending)), ending].sum())


@pytest.mark.parametrize("kind", CAUSAL | ENCODER_DECODER)
def test_likelihoods_are_those_of_transformers(tmp_path, kind, some_gpu):
    model = random_model(tmp_path, kind)
    network = (CausalNetwork if kind in CAUSAL else EncoderDecoderNetwork)(tmp_path, some_gpu, torch.float32)
    for choices in random_choices(1), random_choices(6):
        for choice, found in zip(choices, network.log_likelihoods(choices, OPENING), strict=True):
            expected = [expected_likelihood(model, choice.prompt, ending) for ending in choice.endings]
            np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_prompt_is_read_once_for_all_its_endings(tmp_path):
    random_model(tmp_path, "llama")
    network, read = CausalNetwork(tmp_path, CPU, torch.float32), []
    network.model.get_input_embeddings().register_forward_pre_hook(lambda _, inputs: read.append(inputs[0].numel()))
    network.log_likelihoods([Choice([5] * 100, [[6, 7, 8]] * 4)], [])
    assert sum(read) == 100 + 4 * 2


def test_logits_that_bf16_would_round_together_do_not_tie(tmp_path):
    random_model(tmp_path, "llama")
    network = CausalNetwork(tmp_path, CPU, torch.bfloat16)
    head = network.model.get_output_embeddings().weight.data
    head[7] = head[6]
    head[6, 0], head[7, 0] = 0, 1e-4
    rounded = network.model(torch.tensor([[5, 9]])).logits[0, -1]
    [exact] = network.log_likelihoods([Choice([5, 9], [[6], [7]])], [])
    assert rounded[6] == rounded[7] and exact[0] != exact[1]
