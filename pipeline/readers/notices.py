"""What a reader's user must know, but need not hear for each question."""

from threading import Lock

from reasoned_plumbing.messages import log

said: set[str] = set()
_saying = Lock()


def say_once(notice: str) -> None:
    with _saying:
        if notice not in said:
            said.add(notice)
            log.warning(notice)
