"""Answers multiple-choice questions from knowledge that you control, and shows why."""

from importlib import import_module
from typing import TYPE_CHECKING

from pipeline.render.jupyter import register_formatters

# Editors and type checkers read these imports. A program loads each name on first use, so that --help is quick.
if TYPE_CHECKING:
    from pipeline.analysis.ablation import fuse_again as fuse_again
    from pipeline.analysis.breakdown import answers_frame as answers_frame
    from pipeline.analysis.causes import error_causes as error_causes
    from pipeline.analysis.metrics import compare_answers as compare_answers
    from pipeline.analysis.metrics import evaluate_answers as evaluate_answers
    from pipeline.analysis.saved import read_answers as read_answers
    from pipeline.core.contract import Batch as Batch
    from pipeline.core.contract import Opinion as Opinion
    from pipeline.core.contract import Solver as Solver
    from pipeline.core.question import Question as Question
    from pipeline.core.record import Record as Record
    from pipeline.engine.pipeline import Pipeline as Pipeline
    from pipeline.knowledge.building import build_knowledge as build_knowledge
    from pipeline.knowledge.sources import fetch_source as fetch_source
    from pipeline.learning.infqad import filter_questions as filter_questions
    from pipeline.learning.refit import train_knowledge as train_knowledge
    from pipeline.learning.refit import train_solvers as train_solvers
    from pipeline.questions import read_questions as read_questions
    from pipeline.render.pages import report_html as report_html
    from pipeline.solvers.registry import register_solver as register_solver
    from reasoned_plumbing.errors import UserError as UserError
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)


_HOMES = {
    "Batch": "pipeline.core.contract",
    "Opinion": "pipeline.core.contract",
    "Pipeline": "pipeline.engine.pipeline",
    "Question": "pipeline.core.question",
    "Record": "pipeline.core.record",
    "Solver": "pipeline.core.contract",
    "UserError": "reasoned_plumbing.errors",
    "answers_frame": "pipeline.analysis.breakdown",
    "build_knowledge": "pipeline.knowledge.building",
    "compare_answers": "pipeline.analysis.metrics",
    "error_causes": "pipeline.analysis.causes",
    "evaluate_answers": "pipeline.analysis.metrics",
    "fetch_source": "pipeline.knowledge.sources",
    "filter_questions": "pipeline.learning.infqad",
    "fuse_again": "pipeline.analysis.ablation",
    "read_answers": "pipeline.analysis.saved",
    "read_questions": "pipeline.questions",
    "register_solver": "pipeline.solvers.registry",
    "report_html": "pipeline.render.pages",
    "train_knowledge": "pipeline.learning.refit",
    "train_solvers": "pipeline.learning.refit",
}
__all__ = list(_HOMES)

register_formatters()
