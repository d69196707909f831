"""What a review adds to a bank's questions, and the bank as its writers are given it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.questions import Question
from pipeline.questions.keys import keys_as_written
from pipeline.questions.layouts import Draft
from pipeline.questions.rows import FEEDBACK, Row, plain_name
from reasoned_plumbing.errors import UserError


class Note(NamedTuple):
    findings: str | Mapping[str, Any] = ""
    """As text or by column, for the bank's author. They never go into feedback, which students see."""
    citation: str = ""
    key: str | Sequence[str] | None = None
    """The label or labels of the corrected key. None leaves the key as it is."""
    stem: str | None = None
    """The question that the note was made for. With it, a bank that has been edited since is refused."""

    def columns(self) -> dict[str, Any]:
        findings = {"findings": self.findings} if isinstance(self.findings, str) else dict(self.findings)
        return findings | {"citation": self.citation}


class Written(NamedTuple):
    questions: int
    changed_keys: int
    passed_through: int
    """Questions of other types, and invalid ones, that were written as they were."""
    left_out: int
    """Such questions, where the bank was converted to another format."""


class Item(NamedTuple):
    row: Row
    draft: Draft
    question: Question
    """With the key that is to be written."""
    note: Note
    is_rekeyed: bool

    @property
    def right(self) -> list[int]:
        return sorted(self.question.labels.index(key) for key in self.question.keys)

    @property
    def new_feedback(self) -> str:
        """The citation, unless an earlier review has put it there."""
        citation = " ".join(self.note.citation.split())
        return "" if citation in " ".join(str(self.question.metadata.get(FEEDBACK, "")).split()) else citation

    @property
    def feedback(self) -> str:
        return "\n".join(filter(None, [str(self.question.metadata.get(FEEDBACK) or ""), self.new_feedback]))

    @property
    def whole_stem(self) -> str:
        """For formats that have no place for a passage."""
        return "\n\n".join(filter(None, [self.question.context, self.question.stem]))


class Bank(NamedTuple):
    path: Path
    encoding: str | None
    kind_of_key: str
    rows: list[Row]
    """All of them: those of the items, those of other types, and invalid ones."""
    items: list[Item]

    def key_fields(self, item: Item) -> dict[str, Any]:
        """The fields that must change in a row of a table or of JSON, in the way that the file writes keys."""
        if not item.is_rekeyed:
            return {}
        if item.draft.rekey:
            return item.draft.rekey(item.right)
        name = item.draft.key_field or "answer"
        old, keys = item.row.fields.get(name), keys_as_written(item.draft, item.right, self.kind_of_key)
        if isinstance(old, bool):
            return {name: item.question.options[item.right[0]].casefold().startswith("t")}
        if isinstance(old, list):
            return {name: keys}
        if len(keys) > 1:
            return {name: ",".join(map(str, keys))}
        return {name: str(keys[0]) if isinstance(old, str) and old else keys[0]}

    def added_columns(self, taken: Iterable[str]) -> dict[str, str]:
        """The heading of each column of the notes. An earlier review's columns are used again, and no others."""
        names = list(dict.fromkeys(name for item in self.items for name in item.note.columns()))
        present = set(map(plain_name, taken))
        for number in count():
            suffix = "" if number == 0 else " (review)" if number == 1 else f" (review {number})"
            clashes = [plain_name(name + suffix) in present for name in names]
            if not any(clashes) or all(clashes):
                break
        return {name: name + suffix for name in names}


def noted(row: Row, draft: Draft, question: Question, note: Note) -> Item:
    if note.stem is not None and note.stem != question.stem:
        raise UserError(f"{row.place} is not the question that was reviewed; review the bank again.")
    keys = question.keys if note.key is None else (note.key,) if isinstance(note.key, str) else tuple(note.key)
    if set(keys) == set(question.keys):
        return Item(row, draft, question, note, False)
    if not keys or not set(keys) <= set(question.labels):
        raise UserError(f"{row.place} has no option {note.key!r}; choose from {', '.join(question.labels)}.")
    keys = tuple(label for label in question.labels if label in keys)
    return Item(row, draft, replace(question, key=keys if question.multiple or len(keys) > 1 else keys[0]), note, True)
