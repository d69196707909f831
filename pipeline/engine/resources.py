"""The resources of a run, with the models that it names."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pipeline.core.resources import Encoder, Resources
from pipeline.models.names import ENCODERS


class RunResources(Resources):
    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process opens everything again, from paths that hold in any working folder."""
        reader = str(Path(self.reader).resolve()) if Path(self.reader).is_dir() else self.reader
        return RunResources, (replace(self.knowledge, folder=self.knowledge.folder.resolve()), reader, self.device)

    @cached_property
    def encoder(self) -> Encoder:
        from pipeline.models.encoder import SentenceEncoder

        dense = self.knowledge.parts.get("dense")
        return SentenceEncoder(dense.settings["model"] if dense else ENCODERS[self.knowledge.language], self.device)

    @cached_property
    def language_model(self) -> Any:
        from pipeline.readers.language import LanguageModel

        return LanguageModel(self.reader, self.device)
