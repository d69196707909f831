"""EntailmentBank (Dalvi et al. 2021): science hypotheses, each with sentences and the tree of those that entail it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pipeline.prover.proofs import HYPOTHESIS
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import json_lines


class Entailment(NamedTuple):
    id: str
    question: str
    answer: str
    hypothesis: str
    sentences: list[str]
    targets: dict[int, int | None]
    """For each leaf, the longer sentence that it is next combined with; None where only the hypothesis is left."""


def read_entailments(path: Path) -> Iterator[Entailment]:
    """Reads the release's plain files and its `angles` files."""
    for line, row in json_lines(path):
        try:
            if "input" in row:
                row |= dict(re.findall(r"\$(\w+)\$ = (.*?)(?= ; \$|$)", f"{row['input']} ; {row['output']}"))
            sentences = [text.strip() for text in re.split(r"sent\d+:", row["context"])[1:]]
            targets = _targets(row["proof"], sentences)
            yield Entailment(row["id"], row["question"], row["answer"], row[HYPOTHESIS], sentences, targets)
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise UserError.at(path, line, f"it is no entailment tree ({error!r}); use EntailmentBank's.") from error


def _targets(proof: str, sentences: list[str]) -> dict[int, int | None]:
    """A proof graph has no intermediate conclusions, so each is stood in for by its longest sentence."""
    targets: dict[int, int | None] = {}
    stand_ins: dict[str, int] = {}
    for premises, conclusion in re.findall(r"((?:(?:sent|int)\d+(?: & )?)+) -> (\w+)", proof):
        names = premises.split(" & ")
        leaves = [stand_ins[name] if name in stand_ins else int(name.removeprefix("sent")) - 1 for name in names]
        longest = stand_ins[conclusion] = max(leaves, key=lambda leaf: (len(sentences[leaf]), leaf))
        for leaf in leaves:
            targets[leaf] = None if leaf == longest or conclusion == HYPOTHESIS else longest
    return targets
