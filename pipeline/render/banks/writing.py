"""Chooses the writer, and reads what it wrote back before that takes the output's place."""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.questions import Question, QuestionSet, formats, read_questions
from pipeline.questions.markup import IMAGE
from pipeline.render.banks import moodle, objects, qti, sheets, tables, text, word
from pipeline.render.banks.notes import Bank, Note, Written, noted
from reasoned_plumbing.cells import xml_text
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import check_output, format_suffix, replacing, require_unused
from reasoned_plumbing.messages import log

Writer = Callable[[Bank], bytes]

EDITORS: dict[formats.Format, Writer] = {
    formats.JSON: objects.edited_json,
    formats.PARQUET: objects.edited_parquet,
    formats.DELIMITED: tables.edited_delimited,
    formats.WORKBOOK: sheets.edited_workbook,
    formats.TEXT: text.edited_text,
    formats.WORD: word.edited_word,
    formats.BLACKBOARD: text.edited_blackboard,
    formats.GIFT: moodle.edited_gift,
    formats.MOODLE: moodle.edited_xml,
    formats.QTI_PACKAGE: qti.edited_qti,
    formats.QTI_FILE: qti.edited_qti,
}
CONVERSIONS: dict[str, tuple[formats.Format, Writer]] = {
    "xlsx": (formats.WORKBOOK, tables.new_workbook),
    "moodle": (formats.MOODLE, moodle.new_xml),
    "qti": (formats.QTI_PACKAGE, qti.new_package),
}
FORMS = ("own", *CONVERSIONS)
TEXT_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".gift", ".md")


def bank_forms(source: str | Path, encoding: str | None = None) -> dict[str, str]:
    """The suffix of each form in which the bank can be written. A form that is the bank's own is left out."""
    own, suffix = formats.format_of(Path(source), encoding), format_suffix(Path(source))
    is_well_named = suffix in TEXT_SUFFIXES and own.suffix in TEXT_SUFFIXES
    others = {form: target.suffix for form, (target, _) in CONVERSIONS.items() if target != own}
    return {"own": suffix if is_well_named else own.suffix} | others


def write_bank(
    source: str | Path,
    output: str | Path,
    notes: Sequence[Note],
    form: str | None = None,
    *,
    overwrite: bool = False,
    encoding: str | None = None,
    keys: str | None = None,
    skip_invalid: bool = False,
) -> Written:
    """`notes` has one Note for each question that `read_questions` gives. With no `form`, the output's suffix says."""
    source, output = Path(source), Path(output)
    check_output(output, [source])
    if not overwrite:
        require_unused(output)
    form = form or _form_by_suffix(source, output, encoding)
    if form not in FORMS:
        raise UserError(f"there is no form {form!r}; choose from {', '.join(FORMS)}.")
    bank = _bank(
        source, encoding, read_questions(source, encoding=encoding, keys=keys, skip_invalid=skip_invalid), notes
    )
    writer, is_whole = _writer(bank, form)
    content = writer(bank)
    suffix = bank_forms(source, encoding)["own"] if form == "own" else CONVERSIONS[form][0].suffix
    _check_reading(content, suffix, bank, is_whole)
    with replacing(output) as scratch:
        scratch.write_bytes(content)
    rest = len(bank.rows) - len(bank.items)
    if rest and not is_whole:
        log.warning("%s lacks %d question(s) that were not reviewed. The bank's own format keeps them.", output, rest)
    if not is_whole and any(IMAGE in part for item in bank.items for part in (item.whole_stem, *item.question.options)):
        log.warning("%s lacks the questions' images. The bank's own format keeps them.", output)
    changed = sum(item.is_rekeyed for item in bank.items)
    return Written(len(bank.items), changed, rest if is_whole else 0, 0 if is_whole else rest)


def _form_by_suffix(source: Path, output: Path, encoding: str | None) -> str:
    forms = bank_forms(source, encoding)
    if form := next((form for form, suffix in forms.items() if suffix == output.suffix.lower()), None):
        return form
    raise UserError(f"{output} has a suffix that the bank cannot be written with; use {', '.join(forms.values())}.")


def _bank(source: Path, encoding: str | None, questions: QuestionSet, notes: Sequence[Note]) -> Bank:
    if len(notes) != len(questions):
        raise UserError(f"{source} has {len(questions):,} questions and its review {len(notes):,}; review it again.")
    entries, remaining = list(questions.entries()), iter(notes)
    try:
        items = [
            noted(row, draft, question, next(remaining)) for row, draft, question, _ in entries if draft and question
        ]
    except UserError as error:
        raise UserError(f"{source}, {error}") from None
    return Bank(source, encoding, questions.kind_of_key, [entry.row for entry in entries], items)


def _writer(bank: Bank, form: str) -> tuple[Writer, bool]:
    """With whether it keeps all that the bank holds."""
    own = formats.format_of(bank.path, bank.encoding)
    if form == "xlsx" and own in (formats.WORKBOOK, formats.DELIMITED):
        if not all(row.anchor.header for row in bank.rows):
            return tables.new_workbook, False
        if own == formats.DELIMITED:
            return tables.delimited_as_workbook, True
    return (EDITORS[own], True) if form == "own" or CONVERSIONS[form][0] == own else (CONVERSIONS[form][1], False)


def _check_reading(content: bytes, suffix: str, bank: Bank, is_whole: bool) -> None:
    """A bank that went back to the platform with another key than its author chose would be the worst of faults."""
    remedy = "write the bank in another form, or make the change in the bank itself"
    with TemporaryDirectory() as folder:
        (path := Path(folder) / f"bank{suffix}").write_bytes(content)
        rows = list(formats.format_of(path, None).read(path, None))
    kind = bank.kind_of_key if is_whole else "label"
    written = list(QuestionSet(str(bank.path), lambda: rows, kind, skip_invalid=True))
    for item, question in zip_longest(bank.items, written):
        if not (item and question and _essence(item.question) == _essence(question)):
            place = (item or bank.items[-1]).row.place
            raise UserError(f"{bank.path}, {place}: the question would not read back the same; {remedy}.")


def _essence(question: Question) -> tuple[list[str], list[tuple[list[str], bool]]]:
    """The options' order is left aside, as a layout with a field for the right answer keeps none."""
    options = zip(question.labels, question.options, strict=True)
    marked = sorted((xml_text(text).split(), label in question.keys) for label, text in options)
    return xml_text(f"{question.context} {question.stem}").split(), marked
