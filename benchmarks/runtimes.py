"""The reader on other runtimes: speed, and agreement with fp32, on the same prompts. Conversion is not timed."""

import os
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import Mock, patch

import numpy as np
import torch

from benchmarks.graph_data import arguments_for, questions_of
from benchmarks.quantisation import first_readings
from pipeline.models import hub, stock
from pipeline.models.batching import by_length
from pipeline.models.int8.t5 import Int8T5
from pipeline.models.names import DEFAULT_READER
from pipeline.readers.flan import FlanReader
from reasoned_plumbing.folders import HOME_VARIABLE
from reasoned_plumbing.hardware import cores
from reasoned_plumbing.int8.product import fastest_product

# OpenVINO, NNCF and ONNX Runtime report their use to their makers unless these are set.
os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", NNCF_CI="1", ORT_DISABLE_TELEMETRY="1")

CPU, WARMING_PROMPTS, BATCH_TOKENS = torch.device("cpu"), 24, 1024
Reader = Callable[[list[list[int]]], np.ndarray]
"""From the tokens of a batch of prompts to the logits of the first token of each answer."""


class FirstToken(torch.nn.Module):
    def __init__(self, folder: Path, dtype: torch.dtype) -> None:
        super().__init__()
        self.model = stock.load_model("AutoModelForSeq2SeqLM", folder, CPU, dtype)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        start = torch.zeros_like(input_ids[:, :1])
        return self.model(input_ids, attention_mask, decoder_input_ids=start, use_cache=False).logits[:, 0].float()


def as_arrays(batch: list[list[int]]) -> dict[str, np.ndarray]:
    return {name: tensor.numpy() for name, tensor in stock.padded(batch, CPU).items()}


def with_torch(folder: Path, dtype: torch.dtype, compiled: bool = False) -> Reader:
    network = FirstToken(folder, dtype)
    for block in network.model.encoder.block if compiled else []:
        block.compile(dynamic=True)
    return lambda batch: network(**stock.padded(batch, CPU)).numpy()


@cache
def exported(folder: Path, scratch: Path) -> Path:
    example, axes = stock.padded([[5] * 9, [5] * 7], CPU), {0: "prompts", 1: "tokens"}
    network, path = FirstToken(folder, torch.float32).eval(), scratch / "fp32.onnx"
    for stack in network.model.encoder, network.model.decoder:
        stack.config._attn_implementation = "eager"  # The fused kernel does not export.
    torch.onnx.export(network, (), path, kwargs=example, dynamic_shapes=dict.fromkeys(example, axes), verbose=False)
    return path


def with_onnx_runtime(folder: Path, scratch: Path) -> Reader:
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    path = scratch / "int8.onnx"
    quantize_dynamic(exported(folder, scratch), path, ["MatMul"], per_channel=True, use_external_data_format=True)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = cores()
    session = onnxruntime.InferenceSession(path, settings)
    return lambda batch: session.run(None, as_arrays(batch))[0]


def with_openvino(folder: Path, scratch: Path, int8: bool) -> Reader:
    import nncf
    import openvino

    core = openvino.Core()
    model, settings = core.read_model(exported(folder, scratch)), {}
    if int8:
        model = nncf.compress_weights(model, mode=nncf.CompressWeightsMode.INT8_SYM)
        # It quantises activations, and so multiplies in int8, only where the rest is in fp32.
        settings = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": "64"}
    network = core.compile_model(model, "CPU", settings)
    return lambda batch: network(as_arrays(batch))[0].copy()


def with_ctranslate2(folder: Path, scratch: Path) -> Reader:
    import ctranslate2

    path = ctranslate2.converters.TransformersConverter(str(folder)).convert(str(scratch / "ct2"), quantization="int8")
    translator, tokenizer = ctranslate2.Translator(path, intra_threads=cores()), hub.read_tokenizer(folder)

    def read(batch: list[list[int]]) -> np.ndarray:
        texts = [list(map(tokenizer.id_to_token, tokens)) for tokens in batch]
        results = translator.translate_batch(texts, beam_size=1, max_decoding_length=1, return_logits_vocab=True)
        return np.stack([np.array(result.logits[0][0]).ravel() for result in results])

    return read


@torch.inference_mode()
def in_batches(read: Reader, prompts: list[list[int]], marks: list[int]) -> np.ndarray:
    logits = np.empty((len(prompts), len(marks)))
    for batch in by_length(list(map(len, prompts)), BATCH_TOKENS):
        logits[batch] = read([prompts[position] for position in batch])[:, marks]
    return logits


def timed(run: Callable[[list[Any]], np.ndarray], prompts: list[Any]) -> tuple[float, np.ndarray]:
    run(prompts[:WARMING_PROMPTS])
    started = time.perf_counter()
    choices = run(prompts)[:, :4].argmax(axis=1)
    return len(prompts) / (time.perf_counter() - started), choices


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("--every", type=int, default=9, help="take every Nth question of ARC dev")
    arguments = parser.parse_args()
    questions = [q for q in questions_of(arguments.data, "arc/*-Dev.jsonl") if len(q.options) == 4][:: arguments.every]
    folder, listener = hub.locate(DEFAULT_READER), Mock()
    listener.next_logits.side_effect = lambda prompts, _, marks: np.zeros((len(prompts), len(marks)))
    config = hub.read_config(folder)
    FlanReader(listener, hub.read_tokenizer(folder), config).score(first_readings(arguments.knowledge, questions))
    prompts, opening, marks = listener.next_logits.call_args.args

    def time_ours() -> tuple[float, np.ndarray]:
        return timed(partial(Int8T5(folder, config).next_logits, opening=opening, candidates=marks), prompts)

    our_speed, our_choices = time_ours()
    print(f"| {len(prompts)} prompts | Prompts/s | Ours is faster by | Agrees with fp32 |")

    def report(runtime: str, speed: float, choices: np.ndarray) -> None:
        print(f"| {runtime} | {speed:.2f} | {our_speed / speed:.1f} | {(choices == reference).sum()} |", flush=True)

    _, reference = fp32 = timed(partial(in_batches, with_torch(folder, torch.float32), marks=marks), prompts)
    report("Ours", our_speed, our_choices)
    report("torch, fp32", *fp32)
    with TemporaryDirectory() as name:
        scratch = Path(name)
        peers: dict[str, Callable[[], Reader]] = {
            "torch, bf16": lambda: with_torch(folder, torch.bfloat16),
            "Compiled torch, bf16": lambda: with_torch(folder, torch.bfloat16, compiled=True),
            "CTranslate2, int8": lambda: with_ctranslate2(folder, scratch),
            "ONNX Runtime, int8": lambda: with_onnx_runtime(folder, scratch),
            "OpenVINO, bf16": lambda: with_openvino(folder, scratch, int8=False),
            "OpenVINO, int8": lambda: with_openvino(folder, scratch, int8=True),
        }
        for peer, load in peers.items():
            report(peer, *timed(partial(in_batches, load(), marks=marks), prompts))
        fastest_product.cache_clear()
        with (
            patch("reasoned_plumbing.int8.product.get_host_cpu_features", return_value={"avx2": True}),
            patch.dict(os.environ, {HOME_VARIABLE: name}),
        ):
            report("Ours, with the AVX2 product", *time_ours())


if __name__ == "__main__":
    main()
