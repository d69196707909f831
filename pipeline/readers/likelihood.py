"""Any causal or encoder-decoder model as a reader. It scores the options' letters if it can, and else their texts."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from scipy.special import log_softmax, softmax

from pipeline.core.reader import Claim, Judgement, ReadingTask
from pipeline.models import stock
from pipeline.models.continuations import CausalNetwork, Choice, EncoderDecoderNetwork
from pipeline.readers import trials, wording
from pipeline.readers.framing import Framing, Template
from pipeline.readers.transcript import Transcript
from reasoned_plumbing.messages import log

TRIAL_WINDOW = 1024
# The likelihoods of long options lie far apart, however little the model knows. Dividing all by one temperature keeps
# their order. This value suits the log loss of SmolLM2-360M-Instruct on ARC-Easy dev and on textbook questions.
TEMPERATURE_PER_TOKEN = 1.5
UNSAVED = Transcript(None, "")


class LikelihoodModel:
    """A loaded model, and what has been found out about it. Readers share it."""

    def __init__(self, folder: Path, has_encoder: bool, device: torch.device, dtype: torch.dtype) -> None:
        self.network = (EncoderDecoderNetwork if has_encoder else CausalNetwork)(folder, device, dtype)
        model = self.network.model
        start = model.generation_config.decoder_start_token_id if has_encoder else None
        self.framing = Framing(stock.load_tokenizer(folder), start)

    @cached_property
    def knows_letters(self) -> bool:
        return trials.knows_letters(LikelihoodReader(self).score_letters)

    @cached_property
    def can_judge(self) -> bool:
        able = trials.can_judge(LikelihoodReader(self).judge_untried)
        if not able:
            log.warning("The reader misjudges simple claims, so it gives no verdicts. A larger model would.")
        return able


class LikelihoodReader:
    def __init__(self, model: LikelihoodModel, window: int = TRIAL_WINDOW, save: Transcript = UNSAVED) -> None:
        self._model, self._framing, self.window, self._save = model, model.framing, window, save

    def score(self, tasks: Sequence[ReadingTask]) -> list[list[float] | None]:
        return self.score_letters(tasks) if self._model.knows_letters else self.score_texts(tasks)

    def judge(self, claims: Sequence[Claim]) -> list[Judgement | None]:
        return self.judge_untried(claims) if claims and self._model.can_judge else [None] * len(claims)

    def score_letters(self, tasks: Sequence[ReadingTask]) -> list[list[float] | None]:
        template, asked = self._framing.instruction, []
        for task in tasks:
            letters = wording.LETTERS[: len(task.options)]
            room = self._room(template, letters)
            asked.append((wording.lettered(wording.fitted(task, wording.lettered, self._count, room)), list(letters)))
        return [None if row is None else log_softmax(row).tolist() for row in self._likelihoods(template, asked)]

    def score_texts(self, tasks: Sequence[ReadingTask]) -> list[list[float] | None]:
        template, asked = self._framing.plain, []
        for task in tasks:
            room = self._room(template, task.options)
            prompt = wording.unlettered(wording.fitted(task, wording.unlettered, self._count, room))
            asked.append((prompt, list(task.options)))
        temperatures = [TEMPERATURE_PER_TOKEN * np.mean(self._lengths(template, task.options)) for task in tasks]
        return [
            None if row is None else log_softmax(row / temperature).tolist()
            for row, temperature in zip(self._likelihoods(template, asked), temperatures, strict=True)
        ]

    def judge_untried(self, claims: Sequence[Claim]) -> list[Judgement | None]:
        asked = [(wording.judging(claim), list(wording.VERDICT_WORDS)) for claim in claims]
        rows = self._likelihoods(self._framing.instruction, asked)
        return [None if row is None else Judgement(*softmax(row)[:2].tolist()) for row in rows]

    def _likelihoods(self, template: Template, asked: Sequence[tuple[str, list[str]]]) -> list[np.ndarray | None]:
        """For each prompt, the log-probability of each of its endings; None where they overrun the window."""
        choices = {}
        for number, (prompt, endings) in enumerate(asked):
            tokens = self._framing.encode(prompt)
            if len(tokens) <= self._room(template, endings):
                framed = template.before + tokens + template.after
                choices[number] = Choice(framed, [self._framing.ending(template, text) for text in endings])
                self._save(self._framing.decode(framed + template.opening), endings)
        rows = self._model.network.log_likelihoods(list(choices.values()), template.opening)
        by_number = dict(zip(choices, rows, strict=True))
        return [by_number.get(number) for number in range(len(asked))]

    def _room(self, template: Template, endings: Sequence[str]) -> int:
        return self.window - template.length - max(self._lengths(template, endings))

    def _lengths(self, template: Template, endings: Sequence[str]) -> list[int]:
        return [len(self._framing.ending(template, text)) for text in endings]

    def _count(self, text: str) -> int:
        return len(self._framing.encode(text))
