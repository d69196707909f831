"""Answers as HTML: one question for a notebook or the report, and the whole report. Templates escape all text."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from pipeline.analysis import bank, breakdown
from pipeline.analysis.causes import error_causes
from pipeline.analysis.metrics import compare_answers, evaluate_answers, is_right, pair_answers
from pipeline.core.record import Record
from pipeline.core.statistics import percent
from pipeline.render.drawing import draw_path, draw_proof
from pipeline.render.marking import marked, word_keys
from pipeline.render.terminal import comparison_line
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import csv_line, encodable

MOST_QUESTIONS = 30_000


def report_html(records: Iterable[Record], other: Iterable[Record] | None = None) -> str:
    """One self-contained page. With `other`, an earlier run, it also shows what was fixed and what broke."""
    run = list(islice(records, MOST_QUESTIONS + 1))
    if len(run) > MOST_QUESTIONS:
        raise UserError(f"a report holds at most {MOST_QUESTIONS:,} answers; split the file of answers.")
    earlier = None if other is None else list(other)
    before = {id(record): old for record, old in pair_answers(run, earlier or [])}
    keyed = any(record["key"] is not None for record in run)
    rows = [_list_row(record, before.get(id(record))) for record in run]
    page = (
        _templates()
        .get_template("report.html")
        .render(
            count=len(run),
            figures=evaluate_answers(run) if keyed else None,
            comparison=None if earlier is None else compare_answers(run, earlier),
            groups=breakdown.by_metadata(run),
            reliability=breakdown.reliability(run),
            coverage=breakdown.accuracy_by_coverage(run),
            pairs=breakdown.solver_pairs(run),
            causes=breakdown.cause_counts(run),
            tags=Counter(tag for row in rows for tag in row["tags"]),
            rows=rows,
            csv_header=csv_line(bank.CSV_HEADER),
            details=[str(_macros().question(record, before.get(id(record)))) for record in run],
        )
    )
    return encodable(page)


def answer_html(record: Record) -> str:
    return encodable(_macros().alone(_macros().question(record, None)))


def paths_html(paths: Iterable[Mapping[str, Any]]) -> str:
    return encodable(_macros().alone(_macros().paths(paths)))


def proof_html(proof: Mapping[str, Any]) -> str:
    return encodable(_macros().alone(_macros().proof(proof)))


def _list_row(record: Record, before: Record | None) -> dict[str, Any]:
    findings, right = bank.examine(record), is_right(record)
    flags = {
        "right": right,
        "wrong": record["key"] is not None and not right,
        "disputed key": findings.disputed,
        "not covered": findings.not_covered,
        "keywords suffice": findings.keywords_suffice,
        "has a proof": record["evidence"]["proof"],
        "fixed": before and right and not is_right(before),
        "broke": before and not right and is_right(before),
    }
    groups = [str(value)[:80] for value in record.get("metadata", {}).values()]
    return {
        **{name: record[name] for name in ("answer", "key", "confidence")},
        "id": str(record["id"]),
        "stem": record["question"]["stem"],
        "more": " ".join([*record["question"]["options"].values(), *groups]),
        "doubt": findings.doubt,
        "tags": [*(name for name, applies in flags.items() if applies), *error_causes(record)],
        "csv": bank.findings_line(record),
    }


def _script_json(value: Any) -> Markup:
    """Only `</` and `<!` can end or upset a script element. Escaping every bracket would double the page."""
    return Markup(json.dumps(value, ensure_ascii=False).replace("</", "<\\/").replace("<!", "\\u003c!"))


@cache
def _templates() -> Environment:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters.update(
        share="{:.1%}".format, percent=percent, marked=marked, word_keys=word_keys, script_json=_script_json
    )
    templates.globals.update(
        draw_path=draw_path, draw_proof=draw_proof, error_causes=error_causes, comparison_line=comparison_line
    )
    return templates


@cache
def _macros() -> Any:
    return _templates().get_template("question.html").module
