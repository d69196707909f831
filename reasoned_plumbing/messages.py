"""Progress and notes for the person who runs a command. Both go to standard error, through `logging`."""

import logging
from collections.abc import Iterable, Sequence
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm

log = logging.getLogger("reasoned_answers")

QUIET_SECONDS = 2

said: set[str] = set()
_saying = Lock()


def progress(label: str, unit: str, items: Iterable[object] | None = None, total: int | None = None) -> "tqdm":
    """A bar that appears only if the step turns out to be long, and only where `log` shows notes."""
    import sys

    from tqdm import tqdm

    return tqdm(
        items,
        desc=label,
        unit=f" {unit}",
        total=total,
        delay=QUIET_SECONDS,
        mininterval=0.2 if sys.stderr.isatty() else 30,
        smoothing=0.05,
        disable=not log.isEnabledFor(logging.INFO),
    )


def print_beside(bar: "tqdm", text: str) -> None:
    """Writing through a bar draws it, which a step that is still within its quiet seconds does not need."""
    if bar.disable or bar.format_dict["elapsed"] < QUIET_SECONDS or bar.n <= 1:
        print(text)
    else:
        bar.write(text)


def some_of(names: Sequence[str], shown: int = 8) -> str:
    rest = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest


def say_once(notice: str) -> None:
    """For what a user must know, but need not hear for each question."""
    with _saying:
        if notice not in said:
            said.add(notice)
            log.warning(notice)
