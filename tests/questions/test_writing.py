import csv
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import UserError, read_questions
from pipeline.render.banks import Note, bank_forms, write_bank
from pipeline.render.exports import answer_lines, answers_workbook

CITATION = '=1+1 <b>{a ~ b}</b> & "c": #d \\n (p. 4)'
CONVERSIONS = {"xlsx": "out.xlsx", "moodle": "out.xml", "qti": "out.zip"}


def stored_text(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes().decode(errors="replace")
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())


def test_only_the_chosen_keys_change_in_the_banks_own_format(bank, tmp_path, three, contents):
    labels = [question.labels for question in read_questions(bank)]
    keys = [labels[0][2], labels[1][1:], labels[2][0]]
    output = tmp_path / f"out{bank_forms(bank)['own']}"
    written = write_bank(bank, output, [Note("Disputed.", CITATION, key) for key in keys])
    rights = [["10^3 kg of lead"], ["tin", "CO2"], ["True"]]
    assert contents(output) == [(stem, options, right) for (stem, options, _), right in zip(three, rights, strict=True)]
    assert written == (3, 3, 1 + (bank.name == "gift.txt"), 0)
    assert read_questions(output).others == read_questions(bank).others
    if bank.name not in ("blackboard.txt", "table.docx"):
        first = next(iter(read_questions(output)))
        assert any(CITATION in str(value) for value in first.metadata.values())
    is_for_the_author = bank.suffix in (".csv", ".xlsx", ".json", ".jsonl", ".parquet")
    assert ("Disputed." in stored_text(output)) == is_for_the_author


@pytest.mark.parametrize("name", ["gift.txt", "moodle.xml", "blackboard.txt", "canvas.zip", "qti-2.zip", "table.xlsx"])
def test_a_second_key_is_added_and_a_second_review_repeats_nothing(saved, name, tmp_path, three, contents):
    once, twice = tmp_path / f"once-{name}", tmp_path / f"twice-{name}"
    write_bank(saved(name), once, [Note("x", CITATION, ["B", "C"]), Note(), Note()])
    write_bank(once, twice, [Note("x", CITATION), Note(), Note()])
    assert contents(twice) == [(*three[0][:2], three[0][1][1:]), *three[1:]]
    assert list(read_questions(twice)) == list(read_questions(once))


@pytest.mark.parametrize("name", ["gift.txt", "blackboard.txt", "examview.txt", "flags.jsonl"])
def test_a_bank_with_no_notes_keeps_every_word(saved, name, tmp_path):
    write_bank(saved(name), tmp_path / name, [Note()] * 3)
    assert (tmp_path / name).read_text().replace(', "findings": "", "citation": ""', "") == saved(name).read_text()


@pytest.mark.parametrize("form", CONVERSIONS)
@pytest.mark.parametrize("name", ["gift.txt", "table.csv", "canvas.zip"])
def test_conversions_keep_the_keys_and_carry_the_citation(saved, name, form, tmp_path, three, contents):
    output = tmp_path / CONVERSIONS[form]
    written = write_bank(saved(name), output, [Note("", CITATION)] * 3)
    assert contents(output) == three
    assert written.passed_through + written.left_out == read_questions(saved(name)).others.total()
    assert all(any(CITATION in text for text in q.metadata.values()) for q in read_questions(output))


TEXTS = st.lists(st.sampled_from(["a", "<b>", "</b>", "&lt;", "=1", "\n  é", " {~}", "]]>", "#N/A", "\tb"]), min_size=1)


@settings(max_examples=15)
@given(st.lists(TEXTS.map("".join).map(str.strip), min_size=3, max_size=5))
def test_any_text_stays_text(tmp_path_factory, contents, texts):
    folder = tmp_path_factory.mktemp("any")
    (folder / "q.json").write_text(json.dumps({"question": f"In HTML: {texts[0]}", "choices": texts[1:], "key": "B"}))
    for name in CONVERSIONS.values():
        write_bank(folder / "q.json", folder / name, [Note(texts[0], texts[0])])
        assert contents(folder / name) == [(f"In HTML: {texts[0]}", texts[1:], [texts[2]])]
    assert {cell.data_type for row in openpyxl.load_workbook(folder / "out.xlsx").active for cell in row} <= {"s", "n"}


def test_a_workbook_keeps_its_columns_numbers_and_formulas(saved, tmp_path):
    book = openpyxl.load_workbook(saved("table.xlsx"))
    book.active["A1"] = "=COUNT(A3:A6)"
    book.active.column_dimensions.group("H", "L")
    book.create_sheet("Notes")["A1"] = "Mine"
    book.save(tmp_path / "bank.xlsx")
    write_bank(tmp_path / "bank.xlsx", tmp_path / "out.xlsx", [Note("=SUM(1)", CITATION, "A"), Note(), Note()])
    written = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert (written.active["A1"].value, written["Notes"]["A1"].value) == ("=COUNT(A3:A6)", "Mine")
    assert [cell.value for cell in written.active[2][7:]] == ["citation", "findings (review)", "citation (review)"]
    assert [cell.value for cell in written.active[3][6:]] == ["A", "Mine", "=SUM(1)", CITATION]
    assert (written.active["A3"].value, written.active["I3"].data_type) == (41, "s")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"choices": [1.50, 2], "answer": 0', '"choices": [1.50, 2], "answer": 1'),
        ('"choices": ["x", "y"], "answer": "x"', '"choices": ["x", "y"], "answer": "y"'),
        ('"choices": ["x", "y"]', '"choices": ["x", "y"], "answer": "B"'),
        ('"correct_answer": "x", "incorrect_answers": ["y"]', '"correct_answer": "y", "incorrect_answers": ["x"]'),
        ('"mc1_targets": {"x": 1, "y": 0}', '"mc1_targets": {"x": 0, "y": 1}'),
        ('"answer": true', '"answer": false'),
    ],
)
def test_a_key_is_written_as_the_file_writes_keys(tmp_path, before, after):
    (source := tmp_path / "q.jsonl").write_text(f'{{"question": "?", {before}}}')
    (question,) = read_questions(source)
    write_bank(source, tmp_path / "out.jsonl", [Note(key="A" if question.key == "B" else "B")])
    assert (tmp_path / "out.jsonl").read_text().startswith(f'{{"question": "?", {after}, "findings"')


def test_aiken_gets_no_line_that_moodle_would_take_for_a_question(tmp_path):
    (tmp_path / "q.txt").write_text("Which?\nA. x\nB. y\nANSWER: A\n")
    write_bank(tmp_path / "q.txt", tmp_path / "out.txt", [Note("Disputed.", CITATION, "B")])
    assert (tmp_path / "out.txt").read_text() == "Which?\nA. x\nB. y\nANSWER: B\n"


@pytest.mark.parametrize(
    ("notes", "name", "cause"),
    [
        ([Note()] * 2, "out.xml", "has 3 questions and its review 2"),
        ([Note(stem="Another?")] * 3, "out.xml", "not the question that was reviewed"),
        ([Note(key="E")] * 3, "out.xml", "has no option 'E'"),
        ([Note(), Note(), Note(key=["A", "B"])], "out.txt", "would not read back the same"),
        ([Note()] * 3, "out.pdf", "use .txt, .xlsx, .xml, .zip"),
        ([Note()] * 3, "mine.xml", "--overwrite"),
    ],
)
def test_nothing_is_written_on_a_mistake(saved, tmp_path, notes, name, cause):
    (tmp_path / "mine.xml").write_text("mine")
    with pytest.raises(UserError, match=cause):
        write_bank(saved("gift.txt"), tmp_path / name, notes)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_tables_of_answers_show_several_keys_verdicts_and_places(tmp_path):
    place = {"source": "a.pdf", "file": "a.pdf", "headings": ["Ice", "Density"], "page": "74"}
    record = {
        "id": "1",
        "question": {"stem": "=Which?", "options": {"A": "cork", "B": "ice"}, "context": None},
        "key": ["A", "B"],
        "answer": "A",
        "answers": ["A", "B"],
        "confidence": 0.5,
        "probabilities": {"A": 0.5, "B": 0.5},
        "solvers": {},
        "verdicts": {"A": "supported", "B": "not stated"},
        "evidence": {"passages": [{"text": "Cork floats.", "option": "A", **place}], "paths": [], "proof": None},
        "metadata": {"week": 3},
    }
    expected = {"answer": "A,B", "key": "A,B", "verdicts": "A: supported; B: not stated", "source page": "74"}
    (row,) = csv.DictReader(answer_lines([record], "csv"))
    assert (expected | {"right": "1", "source headings": "Ice > Density"}).items() <= row.items()
    (tmp_path / "a.xlsx").write_bytes(answers_workbook([record]))
    cells = {name.value: cell for name, cell in zip(*openpyxl.load_workbook(tmp_path / "a.xlsx").active, strict=True)}
    assert (expected | {"B": "ice", "week": 3}).items() <= {name: cell.value for name, cell in cells.items()}.items()
    assert (cells["question"].value, cells["question"].data_type, "findings" in cells) == ("=Which?", "s", True)
    (tmp_path / "a.xlsx").write_bytes(answers_workbook([record | {"key": "B", "answers": ["A"]}]))
    assert [question.key for question in read_questions(tmp_path / "a.xlsx")] == ["B"]
