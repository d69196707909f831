"""A bank in Word, edited in the document's own XML so that its look stays."""

import copy
from typing import Any

from pipeline.questions.packages import add_child, local_name, parse_xml, xml_bytes, zip_bytes, zip_members
from pipeline.questions.text import Anchor
from pipeline.questions.word import DOCUMENT, add_text, emphasis_of, word_lines
from pipeline.render.banks.notes import Bank, Note
from pipeline.render.banks.tables import cell_edits
from pipeline.render.banks.text import key_edits, last_option_line
from reasoned_plumbing.cells import xml_text

Runs = list[Any]


def edited_word(bank: Bank) -> bytes:
    members = zip_members(bank.path)
    document = parse_xml(members[DOCUMENT], bank.path)
    lines = dict(enumerate(word_lines(document), 1))
    (_edit_text if isinstance(bank.rows[0].anchor, Anchor) else _edit_tables)(bank, lines)
    for run in [run for runs in lines.values() for run in runs if not len(run)]:
        run.getparent().remove(run)
    return zip_bytes(members | {DOCUMENT: xml_bytes(document)})


def _edit_text(bank: Bank, lines: dict[int, Runs]) -> None:
    edits = key_edits(bank)
    for item in bank.items:
        if item.new_feedback and (block := item.row.anchor.block).last:
            edits.added_after[last_option_line(block)].append(f"Feedback: {item.new_feedback}")
    for number in edits.edits:
        _set_text(lines[number], edits.edited(number, "".join(map(_own_text, _parts(lines[number])))))
    for before, after in edits.emphasis:
        _move_emphasis([lines[number] for number in before], [lines[number] for number in after])
    for number, texts in edits.added_after.items():
        for text in reversed(texts):
            _add_paragraph(lines[number], text, lines.get(number + 1))


def _edit_tables(bank: Bank, lines: dict[int, Runs]) -> None:
    """A row's address is the first line of each of its cells. A page has no room for columns of notes."""
    unnoted = bank._replace(items=[item._replace(note=Note()) for item in bank.items])
    for address, cells in cell_edits(unnoted).items():
        for column, value in cells.items():
            if column < len(address) and value != "" and address[column]:
                _set_text(lines[address[column]], str(value))


def _parts(runs: Runs) -> list[Any]:
    return [part for run in runs for part in run if local_name(part) in ("t", "tab")]


def _own_text(part: Any) -> str:
    return "\t" if local_name(part) == "tab" else part.text or ""


def _set_text(runs: Runs, new: str) -> None:
    """Only the stretch that differs is touched."""
    if not _parts(runs):
        add_text(runs[0], "")
    parts = _parts(runs)
    old = "".join(map(_own_text, parts))
    start = _shared_length(old, new)
    kept = _shared_length(old[start:][::-1], new[start:][::-1])
    end, inserted, position = len(old) - kept, new[start : len(new) - kept], 0
    for part in parts:
        text = _own_text(part)
        first, position = position, position + len(text)
        if (position > start or part is parts[-1]) and (first < end or inserted):
            changed = text[: max(start - first, 0)] + inserted + text[max(end - first, 0) :]
            part.tag, part.text, inserted = part.tag.removesuffix("ab"), xml_text(changed), ""
            part.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _shared_length(one: str, other: str) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _move_emphasis(before: list[Runs], after: list[Runs]) -> None:
    looks = [emphasis_of(run) for runs in before for run in runs]
    marks = [copy.deepcopy(mark) for mark in max([[], *looks], key=len)]
    for mark in (mark for look in looks for mark in look):
        mark.getparent().remove(mark)
    for run in (run for runs in after for run in runs if len(run) and marks):
        if (look := run.find("{*}rPr")) is None:
            run.insert(0, look := add_child(run, "rPr"))
        names = list(map(local_name, marks))
        look[:] = [*map(copy.deepcopy, marks), *(own for own in look if local_name(own) not in names)]


def _add_paragraph(runs: Runs, text: str, next_line: Runs | None) -> None:
    """After the line; or after its table, where the options are laid out in one."""
    paragraph = runs[0].getparent()
    if next_line and next_line[0].getparent() is paragraph:
        next_line[0].addprevious(run := add_child(paragraph, "r"))
        add_text(run, xml_text(text))
        add_child(run, "br")
        return
    table = next(paragraph.iterancestors("{*}tbl"), None)
    goes_on = next_line and table in next_line[0].iterancestors()
    (paragraph if table is None or goes_on else table).addnext(added := paragraph.makeelement(paragraph.tag))
    add_text(add_child(added, "r"), xml_text(text))
