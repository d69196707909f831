"""What every reader does about bad lines: large public dumps have a few, so they are named and passed over."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import log

NAMED_BAD_LINES = 10
GIVE_UP_AFTER = 1000
MAX_WEIGHT = 1e12
Line = TypeVar("Line")
Item = TypeVar("Item")


class BadLine(ValueError):
    """Its message gives the cause and the remedy."""


def parsed(path: Path, lines: Iterable[tuple[int, Line]], parse: Callable[[Line], Item | None]) -> Iterator[Item]:
    """What `parse` makes of each line. A file with more bad lines than good ones is in some other format: an error."""
    good = bad = 0
    named: list[UserError] = []
    for number, line in lines:
        try:
            item = parse(line)
        except BadLine as cause:
            bad += 1
            if bad <= NAMED_BAD_LINES:
                named.append(UserError.at(path, number, str(cause)))
            if bad > GIVE_UP_AFTER + good:
                break
        else:
            good += 1
            if item is not None:
                yield item
    if bad > good:
        raise named[0]
    for problem in named:
        log.warning("skipped %s", problem)
    if bad > NAMED_BAD_LINES:
        log.warning("skipped %d more bad lines in %s", bad - NAMED_BAD_LINES, path)


def weight_of(value: str | float) -> float:
    try:
        weight = float(unicodedata.normalize("NFKC", str(value)))
    except ValueError:
        weight = math.nan
    if not abs(weight) <= MAX_WEIGHT:
        raise BadLine(f"the weight {value!r} is not a number up to {MAX_WEIGHT:g}; write one such as 0.8.")
    return weight
