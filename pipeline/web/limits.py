"""What one request may ask of the server."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException, Request
from starlette.types import Message

MEGABYTE = 1_000_000
LARGEST_JSON, LARGEST_BANK, LARGEST_UPLOAD = 10 * MEGABYTE, 50 * MEGABYTE, 500 * MEGABYTE
MOST_DOCUMENTS, MOST_QUESTIONS = 200, 5_000
MOST_WAITING_REQUESTS, MOST_WAITING_QUESTIONS = 128, 10_000
RETRY_SECONDS = 5


def limited(request: Request, most_bytes: int) -> Request:
    """The same request, whose body is refused past a size, whether or not that size was declared."""
    too_large = HTTPException(413, f"the request is larger than {most_bytes // MEGABYTE} MB; send less at a time.")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > most_bytes:
            raise too_large
        return message

    return Request(request.scope, receive)


class Admission:
    """Counts what is waiting for answers. Only the event loop uses it, so it needs no lock."""

    def __init__(self) -> None:
        self._requests = self._questions = 0

    @contextmanager
    def admit(self, questions: int) -> Iterator[None]:
        if questions > MOST_QUESTIONS:
            raise HTTPException(413, f"there are {questions:,} questions; send at most {MOST_QUESTIONS:,} at a time.")
        if self._requests >= MOST_WAITING_REQUESTS or self._questions + questions > MOST_WAITING_QUESTIONS:
            raise HTTPException(
                429, "too many questions are waiting; try again soon.", {"Retry-After": str(RETRY_SECONDS)}
            )
        self._requests += 1
        self._questions += questions
        try:
            yield
        finally:
            self._requests -= 1
            self._questions -= questions
