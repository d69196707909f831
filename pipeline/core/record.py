"""The answer record's types. At run time a record is a plain dict, so it goes to JSON as it is."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict, cast

ByLabel = dict[str, float]
Verdict = Literal["supported", "contradicted", "not stated"]


class QuestionText(TypedDict):
    stem: str
    options: dict[str, str]
    context: str | None
    multiple: NotRequired[bool]


class Citation(TypedDict):
    text: str
    source: str
    option: str | None
    file: str | None
    headings: list[str]
    page: str | None
    """The printed label."""
    sentence: NotRequired[str]
    """The part of `text` that bears most on the option."""
    verdict: NotRequired[Verdict]
    """What this passage says of the option, where it was judged."""


class Evidence(TypedDict):
    passages: list[Citation]
    paths: list[Mapping[str, Any]]
    entities: Mapping[str, Any] | None
    proof: Mapping[str, Any] | None


class Fused(TypedDict):
    """The fields that follow from the solvers' scores."""

    answer: str | None
    answers: NotRequired[list[str]]
    """Every option chosen. There are several only where several may be right."""
    confidence: float
    probabilities: ByLabel
    calibrated: bool
    decided_by: str | None
    withheld: Literal["doubtful", "unsupported", "tied"] | None
    solvers: dict[str, ByLabel | None]
    grounds: NotRequired[dict[str, float]]
    contributions: dict[str, ByLabel]
    readings: dict[str, ByLabel | None]


class Record(Fused):
    id: str
    key: str | list[str] | None
    supported: bool | None
    verdicts: NotRequired[dict[str, Verdict] | None]
    """On the options that were judged; None where nothing can judge."""
    support: NotRequired[ByLabel | None]
    """For the same options: the probability that the knowledge supports it."""
    entailment: NotRequired[ByLabel | None]
    """For the same options: the reader's own probability that the option's passage bears it out."""
    coverage: NotRequired[float | None]
    """The probability that the knowledge deals with the question at all."""
    conflict: NotRequired[bool]
    """Whether passages disagree. Both are then cited, each with its verdict."""
    evidence: Evidence
    question: QuestionText
    metadata: dict[str, Any]
    reader: str
    settings: NotRequired[str]


class Answer(dict[str, Any]):
    """A record's class at run time, by which Jupyter knows to show it with its evidence."""


def as_answer(record: Record) -> Record:
    return cast(Record, Answer(record))
