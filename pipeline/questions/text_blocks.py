"""Groups the lines of a typed bank into questions, each with its stem, options, answer line and remarks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.questions import text_lines as kinds
from pipeline.questions.rows import letter
from pipeline.questions.text_lines import Line, Option, number_of

FEEDBACK_SIGNS, TEXT2QTI_SIGNS = ("... ", "@ "), ("+ ", "- ", "! ")


@dataclass
class Block:
    stem: list[Line]
    number: int | None = None
    header: dict[str, str] = field(default_factory=dict)
    options: list[Option] = field(default_factory=list)
    answer: Line | None = None
    listed_key: tuple[Line, str] | None = None
    """From a list of answers after the questions."""
    remarks: list[Line] = field(default_factory=list)
    last: Line | None = None
    """The last line of its options or its answer."""


class Grouping:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.blocks: list[Block] = []
        self._lines = lines
        self._loose: list[Line] = []
        """Lines since the last question ended: its remarks, or the next one's stem."""
        self._listing = False
        self._listed_number = 0
        """Of the last item of a list inside a stem or a remark."""
        self._kinds = [self._kind(line) for line in lines]
        self._next_kinds = self._following_kinds()
        self._is_numbered = self._has_numbers()
        self._is_spaced = 4 * sum(b.number > a.number + 1 for a, b in pairwise(lines)) >= 3 * (
            self._kinds.count("A") - 1
        )
        self.is_text2qti = any(kinds.TEXT2QTI.match(line.text) for line in lines)
        for position in range(len(lines)):
            self._add(position)
        self._close()

    @staticmethod
    def _kind(line: Line) -> str | int:
        """A question's number, an option's letter, "answer", or nothing."""
        text = line.text.strip()
        if kinds.ANSWER.match(text):
            return "answer"
        if option := kinds.OPTION.fullmatch(text):
            return option["label"].upper()
        number = number_of(text)
        return "box" if kinds.BOX.fullmatch(text) else "" if number is None else number

    def _following_kinds(self) -> list[str | int]:
        following: list[str | int] = [""]
        for kind in reversed(self._kinds[1:]):
            following.append(following[-1] if kind == "" else kind)
        return following[::-1]

    def _has_numbers(self) -> bool:
        """Whether most questions are numbered. A list from 1 that follows a stem's first line is no such number."""
        votes: list[bool] = []
        numbers: list[int] = []
        has_text = False
        for kind in self._kinds:
            if isinstance(kind, int):
                numbers.append(kind)
            elif not kind:
                has_text = has_text or not numbers
            else:
                if numbers or (has_text and kind in ("A", "box")):
                    is_list = has_text and len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))
                    votes.append(bool(numbers) and not is_list)
                numbers, has_text = [], False
        return 2 * sum(votes) >= len(votes)

    def _add(self, position: int) -> None:
        line, kind = self._lines[position], self._kinds[position]
        block = self.blocks[-1] if self.blocks else None
        in_stem = block is not None and block.last is None
        if self._is_listed_answer(position):
            return
        if kind == "answer":
            block = block if block and not block.answer and (in_stem or block.options) else self._open_unnumbered()
            self._continue_option(block)
            block.answer = block.last = line
        elif isinstance(kind, int) and self._opens_question(position, kind, in_stem):
            self._open_numbered(line, kind)
        elif self._add_options(position, block, in_stem):
            self._listed_number = 0
        elif block and (in_stem or not self._loose) and self._is_feedback(line):
            block.remarks.append(line)
        elif block and in_stem:
            block.stem.append(line)
        else:
            self._loose.append(line)

    def _is_feedback(self, line: Line) -> bool:
        signs = FEEDBACK_SIGNS + (TEXT2QTI_SIGNS if self.is_text2qti else ("~ ",))
        return self._is_numbered and line.text.startswith(signs)

    def _is_listed_answer(self, position: int) -> bool:
        line = self._lines[position]
        if not self._listing and self._opens_list(position):
            self._close()
            self._listing = True
        if not self._listing:
            return False
        kind = self._kinds[position]
        if isinstance(kind, int) and self._next_kinds[position] in ("A", "box"):
            self._listing = False
            return False
        text = kinds.ANSWER.sub("", line.text.strip(), count=1) if kind == "answer" else line.text.strip()
        for entry in kinds.LIST_ENTRY.finditer(text) if kinds.LIST_ENTRY.match(text) else []:
            waiting = (one for one in self.blocks if one.number == int(entry[1]) and not (one.listed_key or one.answer))
            if block := next(waiting, None):
                block.listed_key = line, entry[2]
        return True

    def _opens_list(self, position: int) -> bool:
        """A heading such as "Answer key" with entries after it, or a line of entries after a question's options."""
        if not (self._is_numbered and self.blocks):
            return False
        text, *ahead = (line.text.strip() for line in self._lines[position : position + 4])
        bare = kinds.ANSWER.sub("", text, count=1)
        entries = kinds.LIST_ENTRY.findall(bare)
        if entries and not kinds.LIST_ENTRY.sub("", bare).strip(" ,;|\t"):
            is_waiting = any(block.number == int(entries[0][0]) and not block.answer for block in self.blocks)
            return is_waiting and self.blocks[-1].last is not None and (bare == text or len(entries) > 1)
        is_heading = kinds.ANSWER_LIST.fullmatch(text) and not (self._kinds[position] == "answer" and bare)
        first = next(filter(None, map(kinds.LIST_ENTRY.match, ahead)), None)
        return bool(is_heading and first and any(block.number == int(first[1]) for block in self.blocks))

    def _opens_question(self, position: int, number: int, in_stem: bool) -> bool:
        if not self._is_numbered:
            return False
        last = next((block.number for block in reversed(self.blocks) if block.number is not None), None)
        following = self._next_kinds[position]
        is_asked = following in ("A", "box", "answer", 1)
        if number == self._listed_number + 1 and last is not None and (in_stem or not is_asked):
            self._listed_number = number
            return False
        return last is None or (number > last if in_stem else is_asked or number == last + 1)

    def _add_options(self, position: int, block: Block | None, in_stem: bool) -> bool:
        kind, following = self._kinds[position], self._next_kinds[position]
        below = self._lines[position + 1].text if position + 1 < len(self._lines) else ""
        is_open = block is not None and bool(block.options) and not block.answer
        taken = [option.label.upper() for option in block.options] if block and is_open else []
        wanted = next(letter(n) for n in range(len(taken) + 1) if letter(n) not in taken)
        goes_on = kind == wanted or (kind == "box" and not self._split_loose()[1])
        if not (is_open and goes_on):
            # Otherwise a question that opens with "A. thaliana" or "E. coli" would be taken for an option.
            if kind not in ("A", "box") or (kind == following == "A" and not self._holds_several(position)):
                return False
            if not (in_stem or self._split_loose()[1]):
                return False
            block = block if in_stem else self._open_unnumbered()
        assert block is not None
        self._continue_option(block)
        block.options += kinds.options_on(self._lines[position], len(block.options), below)
        block.last = self._lines[position]
        return True

    def _holds_several(self, position: int) -> bool:
        return len(kinds.options_on(self._lines[position], 0, "")) > 1

    def _continue_option(self, block: Block, count: int | None = None) -> None:
        """The loose lines, or the first `count` of them, are the rest of the block's last option."""
        lines = self._loose[:count]
        del self._loose[: len(lines)]
        for position, line in enumerate(lines):
            is_stray = block.options and _is_level_option(line, block.options[-1].line)
            if not block.options or is_stray or kinds.REMARK.match(line.text.strip()):
                block.remarks += lines[position:]
                break
            last = block.options[-1]
            block.options[-1] = last._replace(text=f"{last.text}\n{line.text.rstrip()}")
            block.last = line

    def _wrapped_lines(self) -> int:
        """How many loose lines plainly go on with the last option: those that are indented, or start in lower case."""
        block = self.blocks[-1] if self.blocks else None
        if not (block and block.last and block.options and not block.answer):
            return 0
        count, first = 0, block.options[-1].line
        for count, line in enumerate([*self._loose, Line(0, "")]):
            goes_on = _indent(line) > _indent(first) or (self._is_numbered and line.text[:1].islower())
            if not (goes_on and line.number == block.last.number + count + 1):
                break
        return count

    def _split_loose(self) -> tuple[list[Line], list[Line]]:
        """The last question's remarks, and the stem of one that has no number."""
        loose, last = self._loose, self.blocks[-1].last if self.blocks else None
        starts = [n + 1 for n, (one, other) in enumerate(pairwise(loose)) if other.number > one.number + 1]
        count = self._wrapped_lines()
        while last and count < len(loose):
            text = loose[count].text.strip()
            paragraph_end = next((start for start in starts if start > count), None)
            is_attached = loose[count].number == (loose[count - 1] if count else last).number + 1
            if kinds.REMARK.match(text) or kinds.FIELD.match(text):
                count = paragraph_end or count + 1
            elif is_attached and paragraph_end and (self._is_spaced or kinds.NAMED.match(text)):
                count = paragraph_end
            else:
                break
        return loose[:count], loose[count:]

    def _open_unnumbered(self) -> Block:
        self._loose, stem = self._split_loose()
        self._close()
        self.blocks.append(Block(stem))
        return self.blocks[-1]

    def _open_numbered(self, line: Line, number: int) -> None:
        before = self.blocks[-1].stem if self.blocks and not self.blocks[-1].last else self._loose
        header = {}
        while before and (found := kinds.HEADER.fullmatch(before[-1].text.strip())):
            header[found[1].lower()] = found[2]
            before.pop()
        self._close()
        self.blocks.append(Block([line], number, header))
        self._listed_number = 0

    def _close(self) -> None:
        """What is still loose remarks on the last question, or is the file's title."""
        if self.blocks:
            self._continue_option(self.blocks[-1], self._wrapped_lines())
            self.blocks[-1].remarks += self._loose
        self._loose = []


def _is_level_option(line: Line, option: Line) -> bool:
    return bool(kinds.OPTION.fullmatch(line.text.strip())) and _indent(line) <= _indent(option)


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())
