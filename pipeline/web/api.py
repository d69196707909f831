"""The routes for programs."""

import json
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from pipeline.core.record import Verdict
from pipeline.questions import Question, as_questions
from pipeline.questions.objects import DECODER
from pipeline.web import limits
from pipeline.web.service import Shared
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import json_line

router = APIRouter()


class Asking(BaseModel):
    questions: list[dict[str, Any]] = Field(
        description="Each in any layout that a line of a JSON Lines question file may have.",
        max_length=limits.MOST_QUESTIONS,
        examples=[[{"question": "Which floats on water?", "choices": ["iron", "ice"]}]],
    )


class Answer(BaseModel, extra="allow"):
    """The main fields of the record that `python -m pipeline.answer` writes."""

    id: str
    answer: str | None = Field(description="The label of the option chosen.")
    answers: list[str] = Field(description="Every option chosen, where several may be right.")
    confidence: float
    probabilities: dict[str, float]
    supported: bool | None = Field(description="Whether the knowledge supports the answer.")
    verdicts: dict[str, Verdict] | None = Field(description="What the knowledge says of each option that was judged.")
    evidence: dict[str, Any] = Field(description="`passages`, the deciding one first; graph `paths`; and a `proof`.")


class Answers(BaseModel):
    answers: list[Answer]


class Refusal(BaseModel):
    detail: str


REFUSALS = {
    400: "The body or a question is malformed.",
    401: "The token is missing or wrong.",
    403: "The Host or the Origin is another site's.",
    413: "The request is too large.",
    429: "Too much is waiting; see Retry-After.",
    503: "The knowledge or the reader's server cannot be used.",
}
ASKING = {"required": True, "content": {"application/json": {"schema": Asking.model_json_schema()}}}


@router.get("/health")
async def health() -> dict[str, str]:
    """The server listens only once its models are loaded."""
    return {"status": "ok"}


@router.post(
    "/answer",
    response_model=Answers,
    responses={status: {"model": Refusal, "description": text} for status, text in REFUSALS.items()},
    openapi_extra={"requestBody": ASKING},
)
async def answer(request: Request, service: Shared) -> Response:
    """A record for each question, in order."""
    body = await limits.limited(request, limits.LARGEST_JSON).body()
    questions = await run_in_threadpool(_questions_in, body)
    records = await service.answer(request, service.pipeline, questions)
    return Response(await run_in_threadpool(json_line, {"answers": records}), media_type="application/json")


def _questions_in(body: bytes) -> list[Question]:
    """With the decoder of question files, so that an option of 1.50 is the same here as there."""
    try:
        asking = DECODER.decode(body.decode(json.detect_encoding(body)))
    except (ValueError, RecursionError) as error:
        raise UserError(f'the body is not valid JSON ({error}); send {{"questions": [...]}}.') from None
    # Only a list will do: to the library, a string is the path of a file.
    if not isinstance(asking, dict) or not isinstance(asking.get("questions"), list):
        raise UserError('the body has no list of questions; send {"questions": [...]}.')
    if unknown := sorted(asking.keys() - Asking.model_fields.keys()):
        raise UserError(f"the body has the unknown field {unknown[0]!r}; settings are options of pipeline.serve.")
    return list(as_questions(asking["questions"]))
