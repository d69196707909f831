"""A typed bank, with only the lines changed that hold a corrected key, and the citation added as feedback."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pipeline.questions import text_lines as kinds
from pipeline.questions.keys import keys_as_written
from pipeline.questions.text import is_right, key_span
from pipeline.questions.text_blocks import Block
from pipeline.questions.text_lines import MARKS, Line, Option
from pipeline.render.banks.notes import Bank, Item
from reasoned_plumbing.files import open_text
from reasoned_plumbing.lines import encodable

Edit = Callable[[str], str]


@dataclass
class LineEdits:
    """By line number. An edit takes the line as it is stored, which in Word lacks its automatic number."""

    edits: defaultdict[int, list[Edit]] = field(default_factory=lambda: defaultdict(list))
    added_after: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    emphasis: list[tuple[list[int], list[int]]] = field(default_factory=list)
    """The lines of a question that are emphasised, and those that are to be."""

    def edited(self, number: int, text: str) -> str:
        for edit in self.edits.get(number, []):
            text = edit(text)
        return text


def edited_text(bank: Bank) -> bytes:
    edits = key_edits(bank)
    for item in bank.items:
        if item.new_feedback:
            _add_feedback(edits, item)
    return _edited_file(bank, edits)


def edited_blackboard(bank: Bank) -> bytes:
    """The format has no place for feedback."""

    def rekeyed(item: Item, line: str) -> str:
        cells = line.strip().split("\t")
        if cells[0].upper() == "TF":
            return "\t".join([*cells[:2], item.question.options[item.right[0]].lower()])
        cells[3::2] = ["correct" if n in item.right else "incorrect" for n in range(len(cells[3::2]))]
        return "\t".join(["MA" if len(item.right) > 1 else cells[0], *cells[1:]])

    edits = LineEdits()
    for item in bank.items:
        if item.is_rekeyed:
            edits.edits[item.row.anchor].append(partial(rekeyed, item))
    return _edited_file(bank, edits)


def key_edits(bank: Bank) -> LineEdits:
    edits = LineEdits()
    for item in (item for item in bank.items if item.is_rekeyed):
        block, style, _ = item.row.anchor
        key = ", ".join(map(str, keys_as_written(item.draft, item.right, bank.kind_of_key)))
        if block.answer:
            edits.edits[block.answer.number].append(partial(_with_answer, key, block))
        elif block.listed_key:
            edits.edits[block.listed_key[0].number].append(partial(_with_listed_key, key, block.number))
        elif style in ("none", "answer") or not block.options or (style == "emphasis" and not item.draft.written_keys):
            edits.added_after[last_option_line(block)].append(f"ANSWER: {key}")
        _move_marks(edits, block, style, item.right)
    return edits


def _last_line(block: Block) -> int:
    """Remarks after a blank line may be the next part's heading."""
    last = last_option_line(block)
    for line in block.remarks:
        last += line.number == last + 1
    return last


def _edited_file(bank: Bank, edits: LineEdits) -> bytes:
    with open_text(bank.path, bank.encoding) as source:
        lines = [
            text
            for number, line in enumerate(source, 1)
            for text in (edits.edited(number, line.rstrip("\n")), *edits.added_after.get(number, []))
        ]
    return encodable("".join(f"{line}\n" for line in lines)).encode()


def _with_answer(key: str, block: Block, text: str) -> str:
    start, end = key_span(Line(0, text), block.options)
    return text[:start] + key + text[end:]


def _with_listed_key(key: str, number: int, text: str) -> str:
    entries = (entry for entry in kinds.LIST_ENTRY.finditer(text) if int(entry[1]) == number)
    entry = next(entries, None)
    return text[: entry.start(2)] + key + text[entry.end(2) :] if entry else re.sub(r"\w+", key, text, count=1)


def _move_marks(edits: LineEdits, block: Block, style: str, right: list[int]) -> None:
    before = [position for position, option in enumerate(block.options) if is_right(option, style)]
    if style in ("none", "answer") or not block.options or (not before and (block.answer or block.listed_key)):
        return
    if style == "emphasis":
        numbers = [option.line.number for option in block.options]
        edits.emphasis.append(([numbers[position] for position in before], [numbers[position] for position in right]))
        return
    for position in set(before) ^ set(right):
        option = block.options[position]
        edits.edits[option.line.number].append(partial(_with_mark, option, style, position in right))


def _with_mark(option: Option, style: str, is_marked: bool, text: str) -> str:
    if box := kinds.BOX.fullmatch(text.strip()):
        tick = "*" if box[0].startswith("[") else "x"
        return re.sub(r"\[[*xX]? ?\]", f"[{tick if is_marked else ' '}]", text, count=1)
    label = re.search(rf"(?<!\S)(\*\s*)?([(（]?{option.label}[.)．、）]\s*)", text)
    if style == "star":
        return text[: label.start()] + "*" * is_marked + text[label.start(2) :] if label else text
    start = label.end() if label and not text[: label.start()].strip() else 0
    own = text[start:].rstrip()
    return text[:start] + (MARKS[style].template.format(own) if is_marked else MARKS[style].pattern.sub("", own))


def _add_feedback(edits: LineEdits, item: Item) -> None:
    """As the dialect has it. Moodle would take a line of feedback in Aiken for the next question."""
    block, style, is_text2qti = item.row.anchor
    if style == "star" and block.number is not None and block.options:
        sign = "... " if is_text2qti else "@ "
        # text2qti reads Markdown.
        citation = re.sub(r"[\\`*_\[\]<&$]", lambda mark: f"&#{ord(mark[0])};", item.new_feedback)
        citation = citation if is_text2qti else item.new_feedback
        before_options = [line for line in block.remarks if line.number < block.options[0].line.number]
        if own := next((line for line in before_options if line.text.startswith(sign)), None):
            edits.edits[own.number].append(lambda text: f"{text} {citation}")
        else:
            edits.added_after[block.stem[-1].number].append(sign + citation)
    elif block.number is not None and block.last and not _is_aiken(block):
        edits.added_after[_last_line(block)].append(f"Feedback: {item.new_feedback}")


def _is_aiken(block: Block) -> bool:
    return block.answer is not None and block.answer.text.startswith("ANSWER:") and not block.remarks


def last_option_line(block: Block) -> int:
    """Or its answer line. Options in two columns do not end with the last letter."""
    return max((block.last or block.stem[-1]).number, *(option.line.number for option in block.options), 0)
