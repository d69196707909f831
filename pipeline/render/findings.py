"""The findings as a table, and as notes for the bank that goes back to its platform."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pipeline.analysis.bank import cited_passage, examine
from pipeline.analysis.grounds import passage_for, place_of
from pipeline.analysis.metrics import answers_of, keys_of
from pipeline.core.record import Citation, Record
from pipeline.render.banks import Note
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import csv_line

COLUMNS = [
    *("id", "question", "key", "answer", "confidence", "doubt", "disputed", "not covered", "ambiguous", "guessable"),
    *("reason", "suggested key", "options", "passage", "source"),
]

Decisions = Mapping[int, Sequence[str]]
"""The keys that the bank's owner has chosen, by the question's position from 0."""


def findings_table(records: Sequence[Record]) -> tuple[str, list[str]]:
    """The CSV header, and a line for each record. The bank's own columns come last."""
    own = list(dict.fromkeys(name for record in records for name in record.get("metadata", {})))
    header = csv_line([*COLUMNS, *(f"metadata {name}" if name in COLUMNS else name for name in own)])
    return header, [csv_line([*_cells(record), *map(record.get("metadata", {}).get, own)]) for record in records]


def findings_csv(records: Iterable[Record]) -> Iterator[str]:
    """The most urgent first."""
    header, lines = findings_table(sorted(records, key=lambda record: examine(record).urgency))
    yield header
    yield from lines


def bank_note(record: Record, chosen: Sequence[str] = ()) -> Note:
    """Students read the citation as feedback, so it is given only where the text supports the key that stands."""
    findings, keys = examine(record), list(chosen or keys_of(record))
    verdicts = record.get("verdicts") or {}
    passage = next(filter(None, (passage_for(record, k) for k in keys if verdicts.get(k) == "supported")), None)
    cited = cited_passage(record, findings) if findings.rivals else None
    columns = {
        "findings": ", ".join(findings.names),
        "disputed": int(findings.disputed),
        "not covered": int(findings.not_covered),
        "reason": findings.reason,
        "suggested key": ", ".join(findings.suggested),
        "passage behind the finding": _quoted(cited) if cited else "",
    }
    new_key = None if set(keys) == set(keys_of(record)) else keys[0] if len(keys) == 1 else keys
    return Note(columns, _quoted(passage) if passage else "", new_key, record["question"]["stem"])


def bank_notes(records: Iterable[Record], decisions: Decisions) -> list[Note]:
    return [bank_note(record, decisions.get(position, ())) for position, record in enumerate(records)]


def references(records: Sequence[Record]) -> list[str]:
    """A name for each question: its id, or where ids repeat, the id and the position from 1, as in 7@31."""
    uses = Counter(str(record["id"]) for record in records)
    return [str(r["id"]) if uses[str(r["id"])] == 1 else f"{r['id']}@{n}" for n, r in enumerate(records, 1)]


def read_decisions(records: Sequence[Record], accepted: Iterable[str]) -> Decisions:
    """From "ID", which takes the suggested key, or "ID=B", or "ID=A,C"."""
    positions = {reference: position for position, reference in enumerate(references(records))}
    decisions = {}
    for item in accepted:
        name, _, typed = (item, "", "") if item in positions or "=" not in item else item.rpartition("=")
        if name not in positions:
            sharing = [reference for reference in positions if reference.rpartition("@")[0] == name]
            remedy = f"several have it, so name one of {', '.join(sharing[:8])}" if sharing else "see the report's ids"
            raise UserError(f"no one question has the id {name!r}; {remedy}.")
        record = records[positions[name]]
        labels = [label.strip() for label in typed.split(",")] if typed else examine(record).suggested
        if not labels:
            raise UserError(f"no other key is suggested for question {name}; name one, as in {name}=B.")
        decisions[positions[name]] = checked_key(record, labels)
    return decisions


def checked_key(record: Record, labels: Sequence[str]) -> list[str]:
    options = record["question"]["options"]
    if not labels or not set(labels) <= options.keys():
        raise UserError(f"question {record['id']} has the options {', '.join(options)}; choose its key from them.")
    return [label for label in options if label in labels]


def _quoted(passage: Citation) -> str:
    return f"“{passage.get('sentence') or passage['text']}” ({place_of(passage)})"


def _cells(record: Record) -> list[Any]:
    findings, question = examine(record), record["question"]
    passage = cited_passage(record, findings)
    return [
        str(record["id"]),
        question["stem"],
        ", ".join(keys_of(record)),
        ", ".join(answers_of(record)),
        record["confidence"],
        findings.doubt,
        *map(int, (findings.disputed, findings.not_covered, findings.ambiguous, findings.guessable)),
        findings.reason,
        ", ".join(findings.suggested),
        " ".join(f"({label}) {text}" for label, text in question["options"].items()),
        passage and (passage.get("sentence") or passage["text"]),
        passage and place_of(passage),
    ]
