"""What a review adds to a bank's questions."""

from collections.abc import Sequence
from typing import NamedTuple


class Note(NamedTuple):
    findings: str = ""
    """For the bank's author. They never go into feedback, which students see."""
    citation: str = ""
    key: str | Sequence[str] | None = None
    """The label or labels of the corrected key. None leaves the key as it is."""
    stem: str | None = None
    """The question that the note was made for. With it, a bank that has been edited since is refused."""


class Written(NamedTuple):
    questions: int
    changed_keys: int
    passed_through: int
    """Questions of other types, and invalid ones, that were written as they were."""
    left_out: int
    """Those that another format than the bank's own could not take."""
