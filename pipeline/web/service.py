"""What the routes share: the pipeline, the worker that runs it, and the reviews."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from pipeline.core.question import Question
from pipeline.core.record import Record
from pipeline.engine.pipeline import Pipeline
from pipeline.web.limits import Admission
from pipeline.web.reviewer import Reviewer
from pipeline.web.worker import Worker
from reasoned_plumbing.errors import UserError


@dataclass
class Service:
    pipeline: Pipeline
    knowledge_name: str | None
    """None for the starter facts."""
    worker: Worker
    reviewer: Reviewer
    admission: Admission = field(default_factory=Admission)

    async def answer(self, request: Request, pipeline: Pipeline, questions: Sequence[Question]) -> list[Record]:
        """Stops early if the client has gone."""
        records: list[Record] = []
        with self.admission.admit(len(questions)):
            for part in self.worker.answer(pipeline, questions):
                try:
                    records += await asyncio.wrap_future(part)
                except UserError as error:
                    # The questions were checked before, so the fault is in the knowledge or the reader.
                    raise HTTPException(503, str(error)) from error
                if await request.is_disconnected():
                    break
        return records


async def _service(request: Request) -> Service:
    return request.app.state.service


Shared = Annotated[Service, Depends(_service)]
