"""The resources of a run, with the models that it names."""

from dataclasses import replace
from functools import cache
from typing import Any

from pipeline.core.reader import Reader
from pipeline.core.resources import Encoder, Resources
from pipeline.models.names import ENCODERS
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge


class RunResources(Resources):
    def __init__(
        self, knowledge: Knowledge, reader: Reader | None = None, device: str = "cpu", expert: Reader | None = None
    ) -> None:
        super().__init__(knowledge, device)
        self._reader, self._expert = reader, expert

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process opens everything again, from paths that hold in any working folder."""
        knowledge = replace(self.knowledge, folder=self.knowledge.folder.resolve())
        return RunResources, (knowledge, self._reader, self.device, self._expert)

    def on(self, knowledge: Knowledge) -> "RunResources":
        """The same models with other knowledge."""
        return RunResources(knowledge, self._reader, self.device, self._expert)

    @property
    def encoder(self) -> Encoder:
        dense = self.knowledge.parts.get("dense")
        return _load_encoder(dense.settings["model"] if dense else ENCODERS[self.knowledge.language], self.device)

    @property
    def reader(self) -> Reader:
        if self._reader is None:
            raise UserError("this run has no reader; give Pipeline.load one.")
        return self._reader

    @property
    def has_expert(self) -> bool:
        return self._expert is not None

    @property
    def expert(self) -> Reader:
        if self._expert is None:
            raise UserError("the solver expert needs a model; name one with --expert.")
        return self._expert


@cache
def _load_encoder(model: str, device: str) -> Encoder:
    from pipeline.models.encoder import SentenceEncoder

    return SentenceEncoder(model, device)
