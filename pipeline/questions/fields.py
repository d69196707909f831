"""A row's fields by plain name, and their values as text."""

import ast
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pipeline.core.question import LONGEST_STEM
from pipeline.questions import rows
from reasoned_plumbing.errors import UserError

QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
# NumPy prints no commas, and Python would join the strings into one.
NUMPY_LIST = re.compile(rf"\[\s*(?:(?:{QUOTED}|[-+\d.e]+)\s+)+(?:{QUOTED}|[-+\d.e]+)\s*\]")
NUMPY_ARRAY = re.compile(rf"({QUOTED})|array\((?=\[)|(?<=\])(?:,\s*dtype=[^)]+)?\)")


class Fields:
    """What is never taken becomes metadata."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.rest: dict[str, Any] = {}
        self.add(fields)

    def add(self, fields: Mapping[str, Any]) -> None:
        self.rest |= {str(name): value for name, value in fields.items()}
        self.names = {rows.plain_name(name): name for name in reversed(self.rest)}

    def find(self, names: Sequence[str]) -> str | None:
        """The file's name for the first of these fields that has a value, or else for the first that there is."""
        present = [self.names[name] for name in names if name in self.names]
        return next((name for name in present if self.rest[name] not in (None, "")), next(iter(present), None))

    def get(self, names: Sequence[str]) -> Any:
        name = self.find(names)
        return None if name is None else self.rest[name]

    def take(self, names: Sequence[str]) -> Any:
        """The first of these fields that has a value."""
        for name in names:
            if name in self.names and (value := self.rest.pop(self.names.pop(name))) not in (None, ""):
                return value
        return None

    def take_if(self, names: Sequence[str], fits: Callable[[Any], bool]) -> Any:
        """A field of that name with another kind of value is the user's own."""
        return self.take([name for name in names if name in self.names and fits(self.rest[self.names[name]])])


def text_of(value: Any, name: str) -> str:
    if isinstance(value, list | tuple | Mapping):
        raise UserError(f"{name} is a list or an object; make it a string.")
    if isinstance(value, rows.DateCell):
        raise UserError(f"{name} was saved as the date or time {value}; format the cell as text and type it again.")
    if isinstance(value, rows.UnreadableCell):
        raise UserError(str(value))
    return "" if value is None else str(value).strip()


def is_yes(value: Any) -> bool:
    return str(value).strip().casefold() in rows.YES


def is_flag(value: Any) -> bool:
    return is_yes(value) or str(value).strip().casefold() in rows.NO


def literal(text: str) -> list[Any] | dict[Any, Any] | None:
    """A list or a dict as pandas or NumPy writes it into a cell."""
    if len(text) > LONGEST_STEM or not text.lstrip().startswith(("[", "{")):
        return None
    if NUMPY_LIST.fullmatch(text):
        text = "[" + ",".join(re.findall(rf"{QUOTED}|[^\s\[\]]+", text)) + "]"
    try:
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(NUMPY_ARRAY.sub(lambda found: found[1] or "", text))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list | dict) else None
