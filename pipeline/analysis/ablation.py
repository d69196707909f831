"""What a run would have answered with fewer solvers, from its saved scores."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import cast

from pipeline.analysis.metrics import answers_of
from pipeline.core.contract import solver_of
from pipeline.core.record import Record
from pipeline.engine.records import fuse, saved_votes
from pipeline.fusion.model import Fusion
from pipeline.fusion.stored import choose_fusion
from pipeline.models.names import DEFAULT_READER
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge


def fuse_again(
    records: Iterable[Record], solvers: str | Sequence[str], knowledge: str | Path | None = None
) -> Iterator[Record]:
    """Uses the default fusion, or that trained in `knowledge`. A round that the run skipped stays skipped."""
    solvers = [name.strip() for name in solvers.split(",")] if isinstance(solvers, str) else solvers
    opened = Knowledge.open(knowledge) if knowledge else None

    @cache
    def fusion_for(columns: tuple[str, ...], reader: str) -> Fusion:
        return choose_fusion(opened, columns, reader)

    saved: set[str] = set()
    for record in records:
        saved |= record["solvers"].keys()
        votes = saved_votes(record)
        votes = votes.only([name for name in votes.scores if solver_of(name) in solvers])
        decided_by = record.get("decided_by") if record.get("decided_by") in votes.scores else None
        reader = record.get("reader", DEFAULT_READER)
        fused = fuse(list(record["probabilities"]), votes, decided_by, fusion_for(tuple(votes.scores), reader), reader)
        again = cast(Record, record | fused)
        if again["answer"] in answers_of(record):
            again["answers"] = answers_of(record)
        elif "supported" in again:
            # The saved scores cannot tell what the knowledge says of an option that was not judged.
            verdict = (record.get("verdicts") or {}).get(again["answer"] or "")
            again["supported"] = None if verdict is None else verdict == "supported"
        yield again
    for solver in solvers or [""]:
        if solver not in saved:
            raise UserError(f"the answers have no scores from {solver!r}; choose from {', '.join(sorted(saved))}.")
