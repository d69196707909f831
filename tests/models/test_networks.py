"""Our ways of running networks, against transformers in fp32 on one unpadded sequence at a time."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers

from pipeline.models import encoder, hub, stock
from pipeline.models.encoder import SentenceEncoder
from pipeline.models.names import DEFAULT_READER, ENCODERS, LIGHT_READER
from pipeline.readers import language
from pipeline.readers.language import LanguageModel
from pipeline.readers.layouts import LABELLED, TERSE
from reasoned_plumbing.errors import UserError

CAUSAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = [
    ("Which of these is a fruit?", ["chair", "apple", "nail"]),
    ("Zorbits eat copper. " * 30 + "What do zorbits eat?", ["copper", "moss", "salt"]),
    ("What is frozen water called?", ["steam", "sand", "ice"]),
]
PROMPTS = [LABELLED.write(*question) for question in QUESTIONS]
NEEDS_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(params=["fastest", "fp32", pytest.param("cuda", marks=NEEDS_CUDA)])
def path(request, monkeypatch):
    """The device, and how far its results may be from the reference."""
    if request.param == "fp32":
        for module in encoder, language:
            monkeypatch.setattr(module, "can_convert", lambda *_: False)
        monkeypatch.setattr(stock, "choose_dtype", lambda _: torch.float32)
    return "cuda" if request.param == "cuda" else "cpu", 1e-4 if request.param == "fp32" else 0.05


def probabilities(logits):
    return torch.as_tensor(logits)[:, :3].softmax(-1).numpy()


@pytest.mark.parametrize(
    ("layout", "opening"), [(TERSE, ["<pad>"]), (LABELLED, ["<pad>", "▁("])], ids=["terse", "labelled"]
)
@torch.inference_mode()
def test_t5_letters(path, small_reader, layout, opening, monkeypatch):
    if layout is TERSE:
        monkeypatch.setattr(language, "LARGE_WIDTH", 0)
    folder, prompts = hub.locate(small_reader), [layout.write(*question) for question in QUESTIONS]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    opening = torch.tensor([tokenizer.convert_tokens_to_ids(opening)])
    rows = [model(**tokenizer(text, return_tensors="pt"), decoder_input_ids=opening).logits[0, -1] for text in prompts]
    expected = torch.stack(rows)[:, tokenizer.convert_tokens_to_ids(layout.tokens)]
    logits = LanguageModel(small_reader, path[0]).letter_logits(prompts)
    np.testing.assert_allclose(probabilities(logits), probabilities(expected), atol=path[1])


def test_each_terse_mark_is_written_as_the_token_that_is_scored(small_reader):
    tokens = hub.read_tokenizer(hub.locate(small_reader)).encode(TERSE.write("which", ["water"] * 26)).tokens
    assert tokens[1:-1:3] == TERSE.tokens and len(set(TERSE.tokens)) == 26


@torch.inference_mode()
def test_a_causal_models_letter_probabilities_are_those_of_transformers(monkeypatch):
    monkeypatch.setattr(stock, "choose_dtype", lambda _: torch.float32)
    folder = hub.locate(CAUSAL)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    rows = []
    for text in PROMPTS:
        turn = tokenizer.apply_chat_template(
            [{"role": "user", "content": text}], tokenize=False, add_generation_prompt=True
        )
        rows.append(model(**tokenizer(turn + "The correct answer is (", return_tensors="pt")).logits[0, -1])
    expected = torch.stack(rows)[:, tokenizer.convert_tokens_to_ids(LABELLED.tokens)]
    logits = LanguageModel(str(folder), "cpu").letter_logits(PROMPTS)
    np.testing.assert_allclose(probabilities(logits), probabilities(expected), atol=1e-4)


@torch.inference_mode()
def test_sentence_vectors(path):
    folder = hub.locate(ENCODERS["en"])
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder),
    )
    texts = [*PROMPTS, "Ice floats.", "Iron sinks."]
    means = torch.stack([model(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0) for text in texts])
    vectors = SentenceEncoder(ENCODERS["en"], path[0])(texts)
    assert np.linalg.norm(vectors - torch.nn.functional.normalize(means).numpy(), axis=1).max() < 1.5 * path[1]


@pytest.mark.parametrize(("gigabytes", "sizes"), [(2, [8] * 4), (5, [32, 16, 8, 8, 16, 8, 8])])
def test_batches_are_sized_to_the_gpu_and_halved_if_it_is_full(monkeypatch, gigabytes, sizes):
    monkeypatch.setattr(stock, "gpu_bytes", lambda _: gigabytes << 30)
    model, tried = SimpleNamespace(device=torch.device("cuda"), get_memory_footprint=lambda: 1 << 30), []

    def first_tokens(batch):
        tried.append(len(batch))
        if sum(map(len, batch)) > 1024:
            raise torch.OutOfMemoryError
        return [tokens[0] for tokens in batch]

    assert stock.run_batches(model, first_tokens, [[number] * 128 for number in range(32)]) == list(range(32))
    assert tried == sizes
    with pytest.raises(UserError, match="--device cpu"):
        stock.run_batches(model, first_tokens, [[0] * 2000])


def test_a_question_cannot_hold_special_tokens(small_reader):
    assert LanguageModel(small_reader).count_tokens("</s>") > 1


def test_a_missing_default_model_names_the_light_one(monkeypatch):
    def offline(_):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr(hub, "_download", offline)
    with pytest.raises(UserError, match=f"{DEFAULT_READER}.*--reader {LIGHT_READER}"):
        hub.locate(DEFAULT_READER)
