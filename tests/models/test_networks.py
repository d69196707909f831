"""Our ways of running networks, against transformers in fp32 on one unpadded sequence at a time."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers

from pipeline.models import hub, stock
from pipeline.models.encoder import SentenceEncoder
from pipeline.models.names import ENCODERS
from pipeline.readers.local import load_flan
from pipeline.readers.opening import open_reader
from reasoned_plumbing.errors import UserError

QUESTIONS = [
    ("Which of these is a fruit?", ["chair", "apple", "nail"]),
    ("Zorbits eat copper. " * 30 + "What do zorbits eat?", ["copper", "moss", "salt"]),
    ("What is frozen water called?", ["steam", "sand", "ice"]),
]
NEEDS_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(params=["fastest", "fp32", pytest.param("cuda", marks=NEEDS_CUDA)])
def path(request, monkeypatch):
    """The device, and how far its results may be from the reference."""
    if request.param == "fp32":
        monkeypatch.setattr("pipeline.models.int8.conversion.runs_int8", lambda _: False)
        monkeypatch.setattr(stock, "choose_dtype", lambda _: torch.float32)
    return "cuda" if request.param == "cuda" else "cpu", 1e-4 if request.param == "fp32" else 0.05


@pytest.mark.parametrize("opening", [[0], [0, 41]])
@torch.inference_mode()
def test_t5_letters(path, small_reader, opening):
    folder = hub.locate(small_reader)
    tokenizer = hub.read_tokenizer(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    prompts = [tokenizer.encode("{} (A) {} (B) {} (C) {}".format(stem, *options)).ids for stem, options in QUESTIONS]
    letters = [tokenizer.token_to_id(letter if opening[1:] else f"▁{letter}") for letter in "ABC"]
    rows = [model(torch.tensor([ids]), decoder_input_ids=torch.tensor([opening])).logits[0, -1] for ids in prompts]
    precision = open_reader(small_reader, device=path[0]).settings["precision"]
    network, _ = load_flan(folder, hub.revision(small_reader), path[0], precision)
    logits = torch.as_tensor(network.next_logits(prompts, opening, letters))
    np.testing.assert_allclose(logits.softmax(-1), torch.stack(rows)[:, letters].softmax(-1), atol=path[1])


@torch.inference_mode()
def test_sentence_vectors(path):
    folder = hub.locate(ENCODERS["en"])
    tokenizer, model = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModel.from_pretrained(folder),
    )
    texts = [*(stem for stem, _ in QUESTIONS), "Ice floats.", "Iron sinks."]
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
