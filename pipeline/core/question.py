"""A multiple-choice question, checked when it is made."""

import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from reasoned_plumbing.errors import UserError

FEWEST_OPTIONS, MOST_OPTIONS = 2, len(string.ascii_uppercase)
LONGEST_STEM, LONGEST_OPTION, LONGEST_CONTEXT = 50_000, 10_000, 5_000_000


@dataclass(frozen=True, init=False)
class Question:
    stem: str
    options: tuple[str, ...]
    labels: Sequence[str]
    """Opaque names of the options. Where none are given, they are A, B, C..."""
    key: str | tuple[str, ...] | None
    """The right option's label, or the labels of all the right ones."""
    context: str
    """The question's own passage."""
    id: str
    metadata: Mapping[str, Any]
    multiple: bool
    """Whether several options may be right. A key that is a list implies it."""

    def __init__(
        self,
        stem: str,
        options: Iterable[str] | Mapping[str, str],
        labels: Sequence[str] = (),
        key: str | Sequence[str] | None = None,
        context: str | None = None,
        id: str = "",
        metadata: Mapping[str, Any] | None = None,
        multiple: bool = False,
    ) -> None:
        """`options` are texts, or a dict from each label to its text."""
        if isinstance(options, Mapping):
            if labels:
                raise UserError("the options are a dict, whose keys are the labels; leave out labels.")
            labels, options = list(map(str, options)), options.values()
        texts = tuple(options)
        if isinstance(options, str) or not all(isinstance(text, str) for text in (stem, context or "", *texts)):
            raise UserError("the question and each option must be text; give a string and a list of strings.")
        several = tuple(key) if isinstance(key, list | tuple) else None
        tidied = {
            "stem": _encodable(stem),
            "options": tuple(map(_encodable, texts)),
            "labels": tuple(labels or string.ascii_uppercase[: len(texts)]),
            "key": key if several is None else several,
            "multiple": multiple or several is not None,
            "context": _encodable(context or ""),
            "id": id,
            "metadata": metadata or {},
        }
        for name, value in tidied.items():
            object.__setattr__(self, name, value)
        self._check_options()
        self._check_lengths()

    @property
    def keys(self) -> tuple[str, ...]:
        """The labels of the right options; none where there is no key."""
        return self.key if isinstance(self.key, tuple) else () if self.key is None else (self.key,)

    def without_key(self) -> "Question":
        """What a solver may see. Metadata goes too, as it may hold an explanation of the answer."""
        return replace(self, key=None, metadata={})

    def _check_options(self) -> None:
        count = len(self.options)
        if not FEWEST_OPTIONS <= count <= MOST_OPTIONS:
            raise UserError(f"the question has {count} option(s); give it {FEWEST_OPTIONS} to {MOST_OPTIONS}.")
        if len(self.labels) != count or len(set(self.labels)) != count:
            raise UserError(f"the {count} options have the labels {', '.join(self.labels)}; give each one of its own.")
        for key in self.keys:
            if key not in self.labels:
                raise UserError(f"the key {key!r} is no option's label; use one of {', '.join(self.labels)}.")

    def _check_lengths(self) -> None:
        if not self.stem:
            raise UserError("the question's text is empty; fill it in.")
        for name, length, limit in (
            ("the question", len(self.stem), LONGEST_STEM),
            ("an option", max(map(len, self.options)), LONGEST_OPTION),
            ("the context", len(self.context), LONGEST_CONTEXT),
        ):
            if length > limit:
                raise UserError(f"{name} has {length:,} characters; shorten it to {limit:,}.")


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, which neither Java nor a tokenizer accepts."""
    return text.encode(errors="replace").decode().strip()
