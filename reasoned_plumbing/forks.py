"""Java's and torch's threads do not survive a fork, and a child that uses them would wait for them for ever."""

import os
from functools import cache

from reasoned_plumbing.errors import UserError


def refuse_fork() -> None:
    """Called before work that starts such threads or relies on them."""
    if _first_process() != os.getpid():
        raise UserError(
            "this process was forked from one that had already answered or built, so it would hang; "
            'start workers with multiprocessing.get_context("spawn").'
        )


@cache
def _first_process() -> int:
    return os.getpid()
