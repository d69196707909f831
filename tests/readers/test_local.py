"""Readers that run here, with small real models."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from pipeline.core.reader import Claim, Judgement, ReadingTask
from pipeline.models import hub
from pipeline.models.int8.conversion import runs_int8
from pipeline.readers import trials, wording
from pipeline.readers.framing import Framing
from pipeline.readers.likelihood import TEMPERATURE_PER_TOKEN
from pipeline.readers.opening import open_reader
from pipeline.readers.scripts import is_foreign
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import said

CAUSAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASK = ReadingTask("What do zorbits eat?", ["moss", "thin copper wire", "salt"], ["Zorbits eat thin copper wire."])
CHINESE = ReadingTask("下列哪一种物质能浮在水面上？", ["铁块", "冰块"])
# Like DeepSeek-R1's and Qwen3's in what matters here: a reply opens a thought, and a switch closes it.
THINKING_TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}>"
    "{% if m.role == 'assistant' and enable_thinking is false %}<think></think>{% endif %}{{ m.content }}{% endfor %}"
    "{% if add_generation_prompt %}<assistant><think>{% endif %}"
)


@pytest.fixture(scope="module")
def causal():
    return open_reader(CAUSAL, device="cpu", precision="fp32")


@pytest.fixture(scope="module")
def causal_tokenizer():
    return transformers.AutoTokenizer.from_pretrained(hub.locate(CAUSAL))


@pytest.fixture(scope="module")
def likelihood(causal_tokenizer):
    model = transformers.AutoModelForCausalLM.from_pretrained(hub.locate(CAUSAL), dtype=torch.float32)

    @torch.inference_mode()
    def likelihood(prompt, ending):
        tokens, start = causal_tokenizer.encode(prompt + ending), len(causal_tokenizer.encode(prompt))
        steps = model(torch.tensor([tokens])).logits[0, start - 1 : -1].log_softmax(-1)
        return float(steps[range(len(steps)), tokens[start:]].sum())

    return likelihood


def test_opening_loads_no_heavy_library():
    code = (
        "import sys; from pipeline.readers.opening import open_reader;"
        "open_reader('a/b').name, open_reader('c', url='http://127.0.0.1/v1').settings;"
        "sys.exit(' '.join({'torch', 'transformers', 'openai', 'numba', 'tokenizers'} & set(sys.modules)) or 0)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_model_that_cannot_use_letters_scores_the_options_texts(causal, likelihood):
    prompt = "Zorbits eat thin copper wire.\n\nQuestion: What do zorbits eat?\nAnswer:"
    temperature = TEMPERATURE_PER_TOKEN * 5 / 3  # The three options have five tokens.
    expected = torch.tensor([likelihood(prompt, f" {option}") / temperature for option in TASK.options]).log_softmax(0)
    np.testing.assert_allclose(causal.score([TASK])[0], expected, atol=1e-3)


def test_letters_and_verdicts_are_scored_in_the_chat_template(causal, causal_tokenizer, likelihood, monkeypatch):
    def expected(prompt, endings):
        turn = [{"role": "user", "content": prompt}]
        text = causal_tokenizer.apply_chat_template(turn, tokenize=False, add_generation_prompt=True)
        return torch.tensor([likelihood(text, ending) for ending in endings]).softmax(0)

    for ability in "knows_letters", "can_judge":
        monkeypatch.setitem(vars(causal._loaded[0]._model), ability, True)
    claim = Claim(TASK.stem, "moss", TASK.passages[0])
    np.testing.assert_allclose(np.exp(causal.score([TASK])[0]), expected(wording.lettered(TASK), "ABC"), atol=1e-3)
    verdicts = expected(wording.judging(claim), ["Yes", "No", "Unknown"])
    np.testing.assert_allclose(causal.judge([claim])[0], verdicts[:2], atol=1e-3)


def test_the_trials_tell_a_model_that_reads_from_one_with_a_habit():
    def reads(tasks):
        return [[float(option in task.passages[0]) for option in task.options] for task in tasks]

    assert trials.knows_letters(reads) and not trials.knows_letters(lambda tasks: [[1, 0, 0, 0]] * len(tasks))
    assert trials.can_judge(lambda claims: [Judgement(claim.option in claim.passage, 0) for claim in claims])
    assert not trials.can_judge(lambda claims: [Judgement(0.9, 0.1)] * len(claims))


def test_evidence_gives_way_and_the_saved_prompt_is_what_was_read(causal, tmp_path):
    path = tmp_path / "prompts.jsonl"
    reader = pickle.loads(pickle.dumps(open_reader(CAUSAL, device="cpu", precision="fp32", prompts=path)))
    endless = "word " * reader.window
    scores = reader.score([TASK._replace(passages=[*TASK.passages, endless]), TASK._replace(stem=endless)])
    assert scores == [*causal.score([TASK]), None]
    assert reader._loaded[0]._model is causal._loaded[0]._model
    [row] = map(json.loads, path.read_text().splitlines())
    assert row == {"reader": CAUSAL, "prompt": f"{wording.unlettered(TASK)}\nAnswer:", "endings": TASK.options}


def test_thinking_is_off_and_a_question_cannot_hold_special_tokens():
    wrapper = transformers.AutoTokenizer.from_pretrained(hub.locate(CAUSAL), chat_template=THINKING_TEMPLATE)
    framing = Framing(wrapper, None)
    assert framing.decode(framing.instruction.opening) == "<assistant><think></think>"
    assert wrapper.eos_token_id not in framing.encode(wrapper.eos_token)


def test_another_encoder_decoder_reads():
    assert np.argmax(open_reader("google-t5/t5-small", device="cpu").score([TASK])[0]) == 1


def test_flan_keeps_int8_when_saved_again_in_shards(small_reader, tmp_path):
    if not runs_int8(torch.device("cpu")):
        pytest.skip("this processor has no int8 product")
    source = hub.locate(small_reader)
    transformers.AutoModelForSeq2SeqLM.from_pretrained(source).save_pretrained(tmp_path, max_shard_size="100MB")
    transformers.AutoTokenizer.from_pretrained(source).save_pretrained(tmp_path)
    again = open_reader(str(tmp_path), device="cpu")
    assert len(hub.safetensors_files(tmp_path)) > 1 and again.settings["precision"] == "int8"
    assert again.score([TASK]) == open_reader(small_reader, device="cpu").score([TASK])


def test_int8_is_refused_where_it_cannot_be_had():
    with pytest.raises(UserError, match="--precision auto"):
        open_reader(CAUSAL, precision="int8").warm_up()


def test_a_language_that_cannot_be_read_is_mentioned_once(small_reader, caplog):
    said.clear()
    reader = open_reader(small_reader)
    reader.score([TASK, TASK._replace(stem="What does 水 mean, and is α + β = γ?")])
    assert not caplog.messages
    assert reader.score([CHINESE]) == reader.score([CHINESE]) == [None]
    [notice] = caplog.messages
    assert "cannot read the language" in notice and "--reader Qwen" in notice


def test_a_script_that_is_spelt_in_bytes_is_foreign_and_one_with_tokens_is_not():
    tokenizer = hub.read_tokenizer(hub.locate(CAUSAL))
    assert is_foreign(tokenizer, CHINESE.stem)
    tokenizer.add_tokens(list(CHINESE.stem))
    assert not is_foreign(tokenizer, CHINESE.stem)
