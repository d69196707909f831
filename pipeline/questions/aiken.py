"""Rows from Moodle's Aiken text: a question, a line for each option, and a line with the answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.questions.rows import Row
from reasoned_plumbing.files import numbered_lines

OPTION = re.compile(r"\(?([A-Za-z])[.)]\s*(.*)")
ANSWER = re.compile(r"answer\s*:\s*(.*)", re.IGNORECASE)


@dataclass
class _Block:
    line: int
    stem: list[str] = field(default_factory=list)
    choices: list[dict[str, str]] = field(default_factory=list)
    key: str | None = None

    def is_next_option(self, label: str) -> bool:
        """Otherwise a question that opens with "E. coli" would be taken for an option."""
        return ord(label.upper()) - ord("A") == len(self.choices)


def looks_like_aiken(lines: list[str]) -> bool:
    options = [OPTION.fullmatch(line.strip()) for line in lines]
    labels = "".join(option[1].upper() if option else " " for option in options)
    return " AB" in labels


def read_aiken(path: Path, encoding: str | None) -> Iterator[Row]:
    """A file with no ANSWER line at all is a set of questions without keys."""
    keyed = any(block.key is not None for block in _blocks(path, encoding))
    for block in _blocks(path, encoding):
        unfinished = keyed and block.key is None and block.stem
        fault = "the question has no ANSWER line after its options; add one, and keep each option on one line."
        fields = {"question": "\n".join(block.stem), "choices": block.choices, "answer": block.key}
        yield Row(f"line {block.line}", fields, fault if unfinished else "")


def _blocks(path: Path, encoding: str | None) -> Iterator[_Block]:
    block = None
    for number, line in numbered_lines(path, encoding):
        block = block or _Block(number)
        option = OPTION.fullmatch(line.strip())
        if answer := ANSWER.fullmatch(line.strip()):
            block.key = answer[1]
            yield block
            block = None
        elif option and block.stem and block.is_next_option(option[1]):
            block.choices.append({"label": option[1], "text": option[2]})
        elif block.choices:
            yield block
            block = _Block(number, [line.strip()])
        else:
            block.stem.append(line.strip())
    if block:
        yield block
