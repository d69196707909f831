"""Puts the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.requests import ClientDisconnect

from pipeline.engine.pipeline import Pipeline
from pipeline.web import api, page
from pipeline.web.guard import Guard
from pipeline.web.reviewer import Reviewer
from pipeline.web.service import Service
from pipeline.web.worker import Worker
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import json_line

REVIEW_EFFORT = "best"


def make_app(
    knowledge: Path | None, reviews: Path, *, token: str | None = None, effort: str = "default", **settings: Any
) -> FastAPI:
    """Returns once the models are loaded. `settings` go to `Pipeline.load`, for answers and for reviews."""
    pipeline = Pipeline.load(knowledge, effort=effort, **settings)
    pipeline.warm_up()

    def load_for_review(own: Path | None) -> Pipeline:
        return Pipeline.load(own or knowledge, effort=REVIEW_EFFORT, **settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        worker = Worker()
        reviewer = Reviewer(reviews, worker, load_for_review, settings.get("device", "auto"))
        app.state.service = Service(pipeline, knowledge.resolve().name if knowledge else None, worker, reviewer)
        yield
        reviewer.stop()
        worker.stop()

    # FastAPI's two documentation pages load their scripts from the internet.
    app = FastAPI(title="Reasoned answers", lifespan=lifespan, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token)
    for mistake in UserError, ClientDisconnect:
        app.add_exception_handler(mistake, _bad_request)
    app.include_router(api.router)
    app.include_router(page.router)
    return app


async def _bad_request(_: Request, error: Exception) -> Response:
    return Response(json_line({"detail": str(error)}), 400, media_type="application/json")
