"""Answers as HTML: one question for a notebook or a page, and the whole report. Templates escape all text."""

import base64
import gzip
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from more_itertools import chunked

from pipeline.analysis import bank, breakdown, grounds
from pipeline.analysis.causes import error_causes
from pipeline.analysis.metrics import answers_of, compare_answers, evaluate_answers, is_right, keys_of, pair_answers
from pipeline.core.record import Record
from pipeline.core.statistics import percent
from pipeline.render.drawing import draw_path, draw_proof
from pipeline.render.findings import findings_table, references
from pipeline.render.marking import marked, pieces, word_keys
from pipeline.render.terminal import comparison_line, fitted
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import encodable

MOST_QUESTIONS = 30_000
# The opened questions are most of a report. They are compressed in blocks, and a block is unpacked when it is needed.
QUESTIONS_PER_BLOCK = 100
LONGEST_QUOTE, LONGEST_SEARCHED_VALUE = 320, 80


def report_html(records: Iterable[Record], other: Iterable[Record] | None = None, title: str = "Question bank") -> str:
    """One self-contained page. With `other`, an earlier run, it also shows what was fixed and what broke."""
    return encodable(templates().get_template("report.html").render(report_fields(records, other), title=title))


def report_fields(records: Iterable[Record], other: Iterable[Record] | None = None) -> dict[str, Any]:
    """What the template report.html shows, and so any template that extends it."""
    run = list(islice(records, MOST_QUESTIONS + 1))
    if len(run) > MOST_QUESTIONS:
        raise UserError(f"a report holds at most {MOST_QUESTIONS:,} answers; split the file of answers.")
    earlier = None if other is None else list(other)
    before = {id(record): old for record, old in pair_answers(run, earlier or [])}
    rows = [_row(record, name, before.get(id(record))) for record, name in zip(run, references(run), strict=True)]
    details = (str(_macros().details(record, before.get(id(record)))) for record in run)
    groups = breakdown.metadata_groups(run)
    return {
        "count": len(run),
        "flagged": sum(bool(row["findings"]) for row in rows),
        "unjudged": sum(len(record.get("verdicts") or ()) < len(record["probabilities"]) for record in run),
        "tags": Counter(tag for row in rows for tag in row["findings"] + row["tags"]),
        "groups": {name: values for name, values in groups.items() if len(values) > 1},
        "rows": rows,
        "questions_per_block": QUESTIONS_PER_BLOCK,
        "blocks": [_packed(block) for block in chunked(details, QUESTIONS_PER_BLOCK)],
        "table": _packed(findings_table(run)),
        "statistics": _statistics(run, earlier) if any(record["key"] is not None for record in run) else None,
    }


def question_html(record: Record) -> str:
    """With no styles, for a page that has those of question.css."""
    return encodable(_macros().question(record))


def answer_html(record: Record) -> str:
    return encodable(_macros().alone(_macros().question(record)))


def paths_html(paths: Iterable[Mapping[str, Any]]) -> str:
    return encodable(_macros().alone(_macros().paths(paths)))


def proof_html(proof: Mapping[str, Any]) -> str:
    return encodable(_macros().alone(_macros().proof(proof)))


@cache
def templates() -> Environment:
    environment = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        share="{:.1%}".format,
        number="{:,}".format,
        percent=percent,
        marked=marked,
        word_keys=word_keys,
        script_json=_script_json,
    )
    for function in draw_path, draw_proof, error_causes, comparison_line, pieces, answers_of, keys_of:
        environment.globals[function.__name__] = function
    environment.globals.update(bank=bank, grounds=grounds)
    return environment


def _row(record: Record, reference: str, before: Record | None) -> dict[str, Any]:
    findings, right, proof = bank.examine(record), is_right(record), record["evidence"]["proof"]
    flags = {
        "right": right,
        "wrong": record["key"] is not None and not right,
        "documents disagree": record.get("conflict"),
        "has a proof": proof,
        "has a verified proof": proof and proof["verified"],
        "fixed": before and right and not is_right(before),
        "broke": before and not right and is_right(before),
    }
    passage = bank.cited_passage(record, findings) if findings.names else None
    metadata = [str(value)[:LONGEST_SEARCHED_VALUE] for value in record.get("metadata", {}).values()]
    return {
        "id": reference,
        "stem": record["question"]["stem"],
        "more": " ".join([*record["question"]["options"].values(), *metadata]),
        "key": keys_of(record),
        "answers": answers_of(record),
        "multiple": isinstance(record["key"], list) or len(answers_of(record)) > 1,
        "confidence": record["confidence"],
        "doubt": findings.doubt,
        "urgency": findings.urgency,
        "findings": findings.names,
        "suggested": findings.suggested,
        "reason": findings.reason,
        "quote": passage
        and [fitted(passage.get("sentence") or passage["text"], LONGEST_QUOTE), grounds.place_of(passage)],
        "tags": [*(name for name, applies in flags.items() if applies), *error_causes(record)],
    }


def _statistics(run: Sequence[Record], earlier: Sequence[Record] | None) -> dict[str, Any]:
    groups = breakdown.by_metadata(run)
    columns = dict.fromkeys(name for record in run for name in record.get("metadata", {}))
    return {
        "figures": evaluate_answers(run),
        "comparison": None if earlier is None else compare_answers(run, earlier),
        "groups": groups,
        "ungrouped": [name for name in columns if name not in groups],
        "reliability": breakdown.reliability(run),
        "coverage": breakdown.accuracy_by_coverage(run),
        "pairs": breakdown.solver_pairs(run),
        "causes": breakdown.cause_counts(run),
    }


def _packed(value: Any) -> str:
    return base64.b64encode(gzip.compress(json.dumps(value).encode(), compresslevel=6, mtime=0)).decode()


def _script_json(value: Any) -> Markup:
    """Only `</` and `<!` can end or upset a script element."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.replace("</", "<\\/").replace("<!", "\\u003c!"))


@cache
def _macros() -> Any:
    return templates().get_template("question.html").module
