"""The graph's paths as evidence, which the reader reads and judges as it does passages."""

from indexes.sentences import sentences_of
from pipeline.core.contract import Batch
from pipeline.evidence.excerpts import Excerpt
from pipeline.solvers.graph.evidence import path_passages


def path_excerpts(batch: Batch) -> list[list[Excerpt]]:
    return [
        [Excerpt(path, tuple(sentences_of(path.text)), path.text, is_path=True) for path in paths]
        for paths in batch.evidence(path_passages)
    ]
