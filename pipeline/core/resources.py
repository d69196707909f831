"""The indexes and models that solvers share. Each is opened on first use, so a run pays only for what it needs."""

import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from indexes.lucene import LuceneIndex
from indexes.store import PassageStore
from pipeline.core.reader import Reader
from reasoned_plumbing.manifest import Knowledge

if TYPE_CHECKING:
    from indexes.dense import DenseIndex

Shared = TypeVar("Shared")
Encoder = Callable[[Sequence[str]], np.ndarray]
"""Gives a unit vector for each text."""


class Resources(ABC):
    def __init__(self, knowledge: Knowledge, device: str) -> None:
        self.knowledge, self.device = knowledge, device
        self._shared: dict[Callable[..., Any], Any] = {}

    def shared(self, load: "Callable[[Resources], Shared]") -> Shared:
        """What `load` returns, loaded once. For whatever else several solvers have in common."""
        if load not in self._shared:
            self._shared[load] = load(self)
        return self._shared[load]

    @cached_property
    def sentences(self) -> PassageStore:
        return PassageStore(self.knowledge.path("sentences"))

    @cached_property
    def lucene(self) -> LuceneIndex:
        index = LuceneIndex(self.knowledge.path("lucene"), self.knowledge.language)
        # Java would keep the files of a replaced folder mapped for as long as a server runs.
        weakref.finalize(self, index.close).atexit = False
        return index

    @cached_property
    def dense(self) -> "DenseIndex":
        from indexes.dense import DenseIndex

        return DenseIndex(self.knowledge.path("dense"), self.device)

    @property
    @abstractmethod
    def encoder(self) -> Encoder: ...

    @property
    @abstractmethod
    def reader(self) -> Reader: ...

    @property
    @abstractmethod
    def expert(self) -> Reader:
        """The second reader, for what stays in doubt."""
