"""The routes of the page: upload, watch, review, choose keys, download, and ask one question."""

import secrets
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader
from starlette.datastructures import FormData, UploadFile

from pipeline.analysis.saved import read_answers
from pipeline.models.names import ENCODERS
from pipeline.questions import typed_question
from pipeline.questions.keys import DESCRIPTIONS
from pipeline.render import banks, pages
from pipeline.render.findings import bank_notes
from pipeline.web import limits
from pipeline.web.reviews import About, Review, Upload, all_reviews
from pipeline.web.service import Shared
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import encodable

POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{}'; connect-src 'self'; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}

router = APIRouter(include_in_schema=False)


def _review(name: str, service: Shared) -> Review:
    if not (review := Review.find(service.reviewer.home, name)):
        raise HTTPException(404, "there is no such review; it may have been deleted.")
    return review


def _answered_review(review: Annotated[Review, Depends(_review)]) -> Review:
    if not review.answers.exists():
        raise HTTPException(409, "the review has no answers yet; wait until it has finished.")
    return review


async def _form(request: Request) -> FormData:
    return await limits.limited(request, limits.LARGEST_JSON).form(max_files=0)


Named = Annotated[Review, Depends(_review)]
Answered = Annotated[Review, Depends(_answered_review)]
Form = Annotated[FormData, Depends(_form)]


@router.get("/")
def home(service: Shared) -> Response:
    reviews = all_reviews(service.reviewer.home)[::-1]
    fields = {"limits": limits, "languages": ENCODERS, "kinds_of_key": DESCRIPTIONS}
    return _page("home.html", title="Check a question bank", service=service, reviews=reviews, **fields)


@router.post("/reviews", status_code=201)
async def create(request: Request, service: Shared) -> dict[str, str]:
    async with limits.limited(request, limits.LARGEST_UPLOAD).form() as form:
        documents, bank = _files(form, "documents"), next(iter(_files(form, "bank")), None)
        if not documents and not (bank and service.knowledge_name):
            raise UserError("there are no documents; choose the text that the questions are about.")
        if len(documents) > limits.MOST_DOCUMENTS:
            raise HTTPException(413, f"there are {len(documents)} documents; choose at most {limits.MOST_DOCUMENTS}.")
        if bank and (bank.size or 0) > limits.LARGEST_BANK:
            raise HTTPException(413, f"the bank is larger than {limits.LARGEST_BANK // limits.MEGABYTE} MB; split it.")
        about = About(str(form.get("language", "en")), str(form.get("keys", "")) or None, "skip_invalid" in form)
        if about.language not in ENCODERS:
            raise UserError(f"there is no language {about.language!r}; choose from {', '.join(ENCODERS)}.")
        uploads = _upload(bank) if bank else None, list(map(_upload, documents))
        review = await run_in_threadpool(Review.create, service.reviewer.home, *uploads, about)
    service.reviewer.add(review)
    return {"address": f"/reviews/{review.id}"}


@router.get("/reviews/{name}")
def show(name: str, service: Shared) -> Response:
    if not (review := Review.find(service.reviewer.home, name)):
        return RedirectResponse("/")
    fields = {"title": review.title, "review": review, "service": service}
    if not review.answers.exists():
        return _page("progress.html", progress=progress(review, service), **fields)
    forms = banks.bank_forms(review.folder / str(review.about.bank))
    report = pages.report_fields(read_answers(review.answers))
    return _page("review.html", forms=forms, decisions=review.decisions(), **fields, **report)


@router.get("/reviews/{name}/progress")
def progress(review: Named, service: Shared) -> dict[str, Any]:
    return {"stage": service.reviewer.stage_of(review), "answered": review.answered(), "of": review.about.questions}


@router.post("/reviews/{name}/retry", status_code=204)
def retry(review: Named, service: Shared, without_culprit: bool = False) -> None:
    if not service.reviewer.failure_of(review):
        return
    if without_culprit and (culprit := review.culprit):
        review.about.documents.remove(culprit)
        review.about.notes.append(f"{review.about.names[culprit]} was left out, as it could not be read.")
    review.update(failure=None)
    service.reviewer.add(review)


@router.delete("/reviews/{name}", status_code=204)
def delete(review: Named, service: Shared) -> None:
    service.reviewer.delete(review)


@router.put("/reviews/{name}/keys/{position}", status_code=204)
def decide(review: Answered, position: int, form: Form) -> None:
    review.decide(position, list(map(str, form.getlist("key"))))


@router.get("/reviews/{name}/bank/{form}")
def download_bank(review: Answered, form: str) -> Response:
    source, about = review.folder / str(review.about.bank), review.about
    if form not in (suffixes := banks.bank_forms(source)):
        raise UserError(f"the bank cannot be written as {form!r}; choose from {', '.join(suffixes)}.")
    notes = bank_notes(read_answers(review.answers), review.decisions())
    with TemporaryDirectory() as folder:
        output = Path(folder) / f"reviewed{suffixes[form]}"
        try:
            written = banks.write_bank(source, output, notes, form, keys=about.keys, skip_invalid=about.skip_invalid)
        except UserError as error:
            raise UserError(review.in_own_names(str(error))) from None
        counts = {"X-Changed-Keys": str(written.changed_keys), "X-Left-Out": str(written.left_out)}
        return _attachment(output.read_bytes(), output.name, counts)


@router.get("/reviews/{name}/report")
def download_report(review: Answered) -> Response:
    return _attachment(pages.report_html(read_answers(review.answers), title=review.title).encode(), "report.html", {})


@router.post("/ask")
async def ask(request: Request, service: Shared, form: Form) -> Response:
    options = [line for line in str(form.get("options", "")).splitlines() if line.strip()]
    try:
        questions = list(typed_question(str(form.get("question", "")), *options))
    except UserError as error:
        typed_fault = str(error).partition("the question: ")[2] or str(error)
        raise UserError(typed_fault if options else "there are no options; type them, one on each line.") from None
    review = _review(str(form["review"]), service) if form.get("review") else None
    if review and not review.about.built:
        raise HTTPException(409, "those documents have not been read yet; wait until they have.")
    pipeline = await run_in_threadpool(service.reviewer.pipeline_of, review) if review else service.pipeline
    [record] = await service.answer(request, pipeline, questions)
    return HTMLResponse(pages.question_html(review.citing_own_names(record) if review else record), headers=PRIVATE)


def _files(form: FormData, field: str) -> list[UploadFile]:
    """A browser sends a nameless file for an input in which nothing was chosen."""
    return [value for value in form.getlist(field) if isinstance(value, UploadFile) and value.filename]


def _upload(file: UploadFile) -> Upload:
    return Upload(file.filename or "", file.file)


def _attachment(content: bytes, name: str, headers: dict[str, str]) -> Response:
    headers = {**PRIVATE, **headers, "Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


def _page(template: str, **fields: Any) -> Response:
    nonce = secrets.token_urlsafe()
    html = encodable(_templates().get_template(template).render(fields, nonce=nonce))
    return HTMLResponse(html, headers={**PRIVATE, "Content-Security-Policy": POLICY.format(nonce)})


@cache
def _templates() -> Environment:
    loaders = [PackageLoader("pipeline.web"), PackageLoader("pipeline.render")]
    return pages.templates().overlay(loader=ChoiceLoader(loaders))
