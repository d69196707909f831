"""What a reader's user must know, but need not hear for each question."""

from functools import cache

from reasoned_plumbing.messages import log


@cache
def say_once(notice: str) -> None:
    log.warning(notice)
