"""The indexes and models that solvers share. Each is opened on first use, so a run pays only for what it needs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from indexes.lucene import LuceneIndex
from indexes.store import SentenceStore
from pipeline.knowledge import Knowledge

if TYPE_CHECKING:
    from indexes.dense import DenseIndex
    from pipeline.models.encoder import SentenceEncoder
    from pipeline.models.language import LanguageModel

Shared = TypeVar("Shared")


class Resources:
    def __init__(self, knowledge: Knowledge, reader: str, device: str) -> None:
        self.knowledge, self.reader, self.device = knowledge, reader, device
        self._shared: dict[Callable[..., Any], Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy for another process opens everything again, from paths that hold in any working folder."""
        reader = str(Path(self.reader).resolve()) if Path(self.reader).is_dir() else self.reader
        return Resources, (replace(self.knowledge, folder=self.knowledge.folder.resolve()), reader, self.device)

    def shared(self, load: "Callable[[Resources], Shared]") -> Shared:
        """What `load` returns, loaded once. For whatever else several solvers have in common."""
        if load not in self._shared:
            self._shared[load] = load(self)
        return self._shared[load]

    @cached_property
    def sentences(self) -> SentenceStore:
        return SentenceStore(self.knowledge.path("sentences"))

    @cached_property
    def lucene(self) -> LuceneIndex:
        return LuceneIndex(self.knowledge.path("lucene"), self.knowledge.language)

    @cached_property
    def dense(self) -> "DenseIndex":
        from indexes.dense import DenseIndex

        return DenseIndex(self.knowledge.path("dense"), self.device)

    @cached_property
    def encoder(self) -> "SentenceEncoder":
        from pipeline.models.encoder import SentenceEncoder

        return SentenceEncoder(self.knowledge.parts["dense"].settings["model"], self.device)

    @cached_property
    def language_model(self) -> "LanguageModel":
        from pipeline.models.language import LanguageModel

        return LanguageModel(self.reader, self.device)
