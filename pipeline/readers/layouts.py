"""How a question and its options are written for a reader, and with which tokens the reader answers."""

import string
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    question: str
    option: str
    marks: Sequence[str]
    token_prefix: str
    """What a mark's token has before the mark."""
    opening: str
    """What an answer has before that token."""

    def write(self, stem: str, options: Sequence[str]) -> str:
        lines = (self.option.format(mark, text) for mark, text in zip(self.marks, options, strict=False))
        return self.question.format(stem, "\n".join(lines))

    @property
    def tokens(self) -> list[str]:
        return [self.token_prefix + mark for mark in self.marks]


LABELLED = Layout("Question: {}\nOptions:\n{}\nAnswer:", "({}) {}", string.ascii_uppercase, "", "(")
# For FLAN-T5, about 18 fewer tokens with four options, and one decoder step instead of two.
# Its vocabulary has no "▁X" or "▁Y".
TERSE = Layout("{}\n{}", "{}. {}", [*"ABCDEFGHIJKLMNOPQRSTUVWZ", "II", "IV"], "▁", "")
