"""FLAN-T5 as a reader: it picks an option's letter, and judges a claim as a task of entailment."""

import string
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from pipeline.core.reader import Claim, Judgement, ReadingTask
from pipeline.core.statements import as_statement
from pipeline.readers.symbols import Speller, spelt_in_full

# FLAN-T5 was tuned on inputs of this length, and attention's cost grows with its square.
WINDOW = 2048
LARGE_WIDTH = 1024
# After more evidence than this, the question needs its labels to stand out.
MOST_TERSE_WORDS = 160
# Past this share of characters in a script without tokens, the model cannot read the question.
MOST_FOREIGN = 0.3


class Network(Protocol):
    def next_logits(self, prompts: Sequence[list[int]], opening: list[int], candidates: list[int]) -> np.ndarray:
        """For each prompt, the candidates' logits as the token after `opening`."""


class Layout(NamedTuple):
    question: str
    option: str
    marks: Sequence[str]
    tokens: Sequence[str]
    opening: Sequence[str]
    """The tokens that an answer has before its mark."""


LETTERS = string.ascii_uppercase
LABELLED = Layout("Question: {}\nOptions:\n{}\nAnswer:", "({}) {}", LETTERS, LETTERS, ["▁("])
# Shorter, and one decoder step instead of two, but it suits only the large sizes. There is no token "▁X" or "▁Y".
TERSE_MARKS = [*"ABCDEFGHIJKLMNOPQRSTUVWZ", "II", "IV"]
TERSE = Layout("{}\n{}", "{}. {}", TERSE_MARKS, [f"▁{mark}" for mark in TERSE_MARKS], [])

ENTAILMENT = 'Can we conclude that "{}"?\nOPTIONS:\n- Yes\n- It\'s impossible to say\n- No'
ENTAILMENT_TOKENS = ["▁Yes", "▁No", "▁It"]


class FlanReader:
    window = WINDOW

    def __init__(
        self,
        network: Network,
        tokenizer: Tokenizer,
        config: dict[str, Any],
        on_prompt: Callable[[str], None] | None = None,
    ) -> None:
        self._network, self._tokenizer, self._on_prompt = network, tokenizer, on_prompt
        # A question that mentions "</s>" must not end the prompt.
        tokenizer.encode_special_tokens = True
        self._start, self._end = config["decoder_start_token_id"], config["eos_token_id"]
        self._is_large = config["d_model"] >= LARGE_WIDTH
        unknown = tokenizer.token_to_id("<unk>")
        self._spell = Speller(lambda char: unknown not in self._encode(char))

    def score(self, tasks: Sequence[ReadingTask]) -> list[list[float] | None]:
        rows: dict[int, np.ndarray | None] = {}
        for layout in TERSE, LABELLED:
            own = {number: task for number, task in enumerate(tasks) if self._layout_for(task) is layout}
            prompts = [self._prompt(t.passages, self._asking(t, layout), [t.stem, *t.options]) for t in own.values()]
            rows |= zip(own, self._logits(prompts, layout.opening, layout.tokens), strict=True)
        return [
            None if (row := rows[number]) is None else _log_softmax(row[: len(task.options)]).tolist()
            for number, task in enumerate(tasks)
        ]

    def judge(self, claims: Sequence[Claim]) -> list[Judgement | None]:
        prompts = [
            self._prompt([passage], self._spell(ENTAILMENT.format(as_statement(stem, option))), [stem, option])
            for stem, option, passage in claims
        ]
        rows = self._logits(prompts, [], ENTAILMENT_TOKENS)
        return [None if row is None else Judgement(*np.exp(_log_softmax(row))[:2].tolist()) for row in rows]

    def _layout_for(self, task: ReadingTask) -> Layout:
        is_short = sum(len(passage.split()) for passage in task.passages) <= MOST_TERSE_WORDS
        return TERSE if self._is_large and is_short else LABELLED

    def _asking(self, task: ReadingTask, layout: Layout) -> str:
        options = list(map(self._spell, task.options))
        if len({tuple(self._encode(option)) for option in options}) < len(set(task.options)):
            options = list(map(spelt_in_full, task.options))
        lines = map(layout.option.format, layout.marks, options)
        return layout.question.format(self._spell(task.stem), "\n".join(lines))

    def _prompt(self, passages: Sequence[str], asking: str, asked: Sequence[str]) -> list[int] | None:
        """The best passage stands next to the question. Evidence gives way to the window, and the question never."""
        tokens = [*self._encode(asking), self._end]
        if len(tokens) > WINDOW or self._spell.foreign_share(" ".join(asked)) > MOST_FOREIGN:
            return None
        for passage in passages:
            tokens = self._encode(self._spell(passage))[: WINDOW - len(tokens)] + tokens
        if self._on_prompt:
            self._on_prompt(self._tokenizer.decode(tokens))
        return tokens

    def _logits(
        self, prompts: Sequence[list[int] | None], opening: Sequence[str], candidates: Sequence[str]
    ) -> list[np.ndarray | None]:
        readable = [prompt for prompt in prompts if prompt]
        opening_ids, candidate_ids = (self._ids(tokens) for tokens in (opening, candidates))
        rows = iter(self._network.next_logits(readable, [self._start, *opening_ids], candidate_ids) if readable else [])
        return [next(rows) if prompt else None for prompt in prompts]

    def _ids(self, tokens: Sequence[str]) -> list[int]:
        return [number for token in tokens if (number := self._tokenizer.token_to_id(token)) is not None]

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits.astype(float) - np.logaddexp.reduce(logits.astype(float))
