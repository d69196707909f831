"""Answers multiple-choice questions from knowledge that you control, and shows why."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a command's --help loads no library.
_HOMES = {
    "Batch": "pipeline.solvers.contract",
    "Opinion": "pipeline.solvers.contract",
    "Pipeline": "pipeline.answering",
    "Question": "pipeline.questions",
    "UserError": "support.errors",
    "answers_frame": "pipeline.analysis.breakdown",
    "build_knowledge": "pipeline.building",
    "compare_answers": "pipeline.analysis.metrics",
    "evaluate_answers": "pipeline.analysis.metrics",
    "read_answers": "pipeline.records",
    "read_questions": "pipeline.questions",
    "error_causes": "pipeline.analysis.causes",
    "fetch_source": "pipeline.sources",
    "report_html": "pipeline.analysis.pages",
    "filter_questions": "pipeline.filtering",
    "fuse_again": "pipeline.analysis.ablation",
    "register_solver": "pipeline.solvers.registry",
    "train_knowledge": "pipeline.training",
    "train_solvers": "pipeline.training",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
