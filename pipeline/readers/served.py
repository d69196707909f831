"""A model behind an OpenAI-compatible chat endpoint as a reader."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cached_property
from typing import Any, TypeVar

from pipeline.core.reader import Claim, Judgement, ReadingTask
from pipeline.readers import replies, wording
from pipeline.readers.endpoint import Endpoint, TooLongError, positive_setting
from pipeline.readers.journal import Journal
from pipeline.readers.transcript import Transcript
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import say_once

Item = TypeVar("Item", ReadingTask, Claim)

REQUESTS_VARIABLE, WINDOW_VARIABLE = "REASONED_ANSWERS_REQUESTS", "REASONED_ANSWERS_WINDOW"
CONCURRENT_REQUESTS = 4
# Ollama's smallest default. It does not tell its window, and silently cuts a longer prompt.
ASSUMED_WINDOW = 4096
# Enough for a letter in a sentence, and for a model that thinks or explains first.
SHORT_REPLY_TOKENS, LONG_REPLY_TOKENS = 16, 8192
TEMPLATE_TOKENS = 128
# The server's tokenizer is unknown. This is about right for Chinese, and leaves a margin for English.
BYTES_PER_TOKEN = 3


class ServedReader:
    def __init__(self, name: str, url: str, save: Transcript) -> None:
        self.name, self._url, self._save = name, url, save
        self._endpoint, self._journal = Endpoint(name, url), Journal()
        self._thinks = self._has_read = False
        address = self._endpoint.address
        self.settings = {"endpoint": address, "window": os.environ.get(WINDOW_VARIABLE)}
        route = "on this machine" if self._endpoint.is_local else "off this machine"
        if address.startswith("http:") and not self._endpoint.is_local:
            route += ", unencrypted"
        say_once(f"The questions and their evidence go to {name} at {address} ({route}).")

    def __reduce__(self) -> tuple[Any, ...]:
        return ServedReader, (self.name, self._url, self._save)

    @cached_property
    def window(self) -> int:
        return positive_setting(WINDOW_VARIABLE, self._stated_window or ASSUMED_WINDOW)

    def score(self, tasks: Sequence[ReadingTask]) -> list[list[float] | None]:
        return [list(map(math.log, row)) if row else None for row in self._map(self._choose, tasks)]

    def judge(self, claims: Sequence[Claim]) -> list[Judgement | None]:
        return [Judgement(*row[:2]) if row else None for row in self._map(self._judge, claims)]

    def finish(self) -> None:
        """The run's answers are safe, so its replies need not be kept."""
        self._journal.forget()

    def _choose(self, task: ReadingTask) -> list[float]:
        task = wording.fitted(task, wording.lettered, _estimate_tokens, self.window - TEMPLATE_TOKENS)
        while True:
            try:
                return self._ask(wording.lettered(task), wording.LETTERS[: len(task.options)], task.options)
            except TooLongError:
                if not task.passages:
                    raise
                say_once(f"Some prompts are too long for {self.name}, so it is shown less evidence.")
                task = task._replace(passages=task.passages[: len(task.passages) // 2])

    def _judge(self, claim: Claim) -> list[float]:
        return self._ask(wording.judging(claim), wording.VERDICT_WORDS)

    def _ask(self, prompt: str, labels: Sequence[str], texts: Sequence[str] = ()) -> list[float]:
        """Each label's probability, or nothing if the model chooses none."""
        if not self._stated_window and _estimate_tokens(prompt) > self.window:
            raise TooLongError  # The server might cut it without a word.
        # The entry's other fields change while the model stays: llama-server gives the present time as "created".
        model = {key: self._endpoint.description.get(key) for key in ("id", "root", "meta")}
        request = [self._endpoint.address, self.name, model, prompt]
        row = self._journal.read(request)
        if row is None:
            self._save(prompt)
            row = self._request(prompt, labels, texts) or []
            self._journal.write(request, row)
        self._has_read = True
        if not row:
            say_once(f"Some replies of {self.name} choose nothing, so it abstains on those.")
        return row

    def _request(self, prompt: str, labels: Sequence[str], texts: Sequence[str]) -> list[float] | None:
        left = self.window - TEMPLATE_TOKENS - _estimate_tokens(prompt)
        # Only a window that the server stated limits the reply: vLLM refuses a request that could overrun it.
        long = max(SHORT_REPLY_TOKENS, min(left, LONG_REPLY_TOKENS)) if self._stated_window else LONG_REPLY_TOKENS
        for most_tokens in [long] if self._thinks else [SHORT_REPLY_TOKENS, long]:
            choice = self._endpoint.complete(prompt, most_tokens)
            row = replies.probabilities(choice, labels, texts)
            self._thinks |= replies.thinks(choice)
            if row or not replies.is_cut(choice):
                break
        if row and not replies.has_logprobs(choice):
            say_once(f"{self._endpoint.address} gives no log-probabilities, so confidences are rough.")
        return row

    def _map(self, read: Callable[[Item], list[float]], items: Sequence[Item]) -> list[list[float]]:
        """At the first failure no more is sent, and the requests that are under way are waited for and kept."""
        if not items:
            return []
        _ = self.window, self._endpoint.description  # Asked once, before there are threads.

        def read_if_it_fits(item: Item) -> list[float] | None:
            try:
                return read(item)
            except TooLongError:
                return None

        pool = ThreadPoolExecutor(positive_setting(REQUESTS_VARIABLE, CONCURRENT_REQUESTS))
        try:
            distinct = {repr(item): item for item in items}
            pending = {key: pool.submit(read_if_it_fits, item) for key, item in distinct.items()}
            for future in wait(pending.values(), return_when=FIRST_EXCEPTION).done:
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)
        rows = [pending[repr(item)].result() for item in items]
        if None in rows:
            problem = f"too long for the context window of {self.name} at {self._endpoint.address}"
            remedy = f"serve it with a larger one, and set {WINDOW_VARIABLE} to its size"
            if not self._has_read:
                raise UserError(f"the prompt is {problem}, even without evidence; {remedy}.")
            say_once(f"Some questions are {problem}, so it abstains on those; {remedy}.")
        return [row or [] for row in rows]

    @property
    def _stated_window(self) -> int | None:
        """As vLLM, llama-server and OpenRouter state it."""
        entry = self._endpoint.description
        stated = entry.get("max_model_len") or (entry.get("meta") or {}).get("n_ctx") or entry.get("context_length")
        return stated if isinstance(stated, int) and stated > 0 else None


def _estimate_tokens(text: str) -> int:
    return len(text.encode(errors="replace")) // BYTES_PER_TOKEN
