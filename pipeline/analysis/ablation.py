"""What a run would have answered with fewer solvers, from its saved scores."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import cast

from pipeline.analysis.metrics import answers_of
from pipeline.core.contract import solver_of
from pipeline.core.record import Record
from pipeline.engine.records import fuse, saved_scores
from pipeline.fusion.model import Fusion
from pipeline.fusion.stored import choose_fusion
from pipeline.models.names import DEFAULT_READER
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge


def fuse_again(
    records: Iterable[Record], solvers: Sequence[str], knowledge: str | Path | None = None
) -> Iterator[Record]:
    """Uses the default fusion, or that trained in `knowledge`. A round that the run skipped stays skipped."""
    opened = Knowledge.open(knowledge) if knowledge else None

    @cache
    def fusion_for(columns: tuple[str, ...], reader: str) -> Fusion:
        return choose_fusion(opened, columns, reader)

    saved: set[str] = set()
    for record in records:
        saved |= record["solvers"].keys()
        scores = {name: values for name, values in saved_scores(record).items() if solver_of(name) in solvers}
        decided_by = record.get("decided_by") if record.get("decided_by") in scores else None
        reader = record.get("reader", DEFAULT_READER)
        fused = fuse(list(record["probabilities"]), scores, decided_by, fusion_for(tuple(scores), reader), reader)
        again = cast(Record, record | fused)
        if again["answer"] not in answers_of(record):
            again["answers"] = [] if again["answer"] is None else [again["answer"]]
        yield again
    for solver in solvers or [""]:
        if solver not in saved:
            raise UserError(f"the answers have no scores from {solver!r}; choose from {', '.join(sorted(saved))}.")
