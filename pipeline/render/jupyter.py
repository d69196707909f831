"""Tells Jupyter how to show answers, proofs and paths. Types go by name, so that this loads nothing."""

import sys
from typing import Any


def register_formatters() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return
    html = shell.display_formatter.formatters["text/html"]
    html.for_type_by_name("pipeline.core.record", "Answer", lambda answer: _pages().answer_html(answer))
    html.for_type_by_name("pipeline.prover.verdicts", "Verdict", lambda v: _pages().proof_html(v.as_evidence()))
    html.for_type_by_name("pipeline.analysis.graph_view", "Paths", lambda paths: _pages().paths_html(paths))


def _pages() -> Any:
    from pipeline.render import pages

    return pages
