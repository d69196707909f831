import csv
import datetime
import gzip
import io
import json
import random
import sys
from collections import Counter
from contextlib import suppress

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline import UserError, read_questions

BANK = [
    ("What is half of one, in the café?", ["1/2", "None", "NA", "007"], "A"),
    ('Which is called "quicksilver"; a metal, too?', ["iron, cast", "mercury", "=1+1"], "B"),
    ("Which of these floats on water?", ["lead", "gold", "tin", "ice"], "D"),
]
HEADER = ["question", "A", "B", "C", "D", "answer"]
TABLE = [[stem, *options, *[""] * (4 - len(options)), key] for stem, options, key in BANK]


def load(path, **options):
    return [(q.stem, list(q.options), q.key) for q in read_questions(path, **options)]


def delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def labelled(options, pattern, joint):
    return joint.join(pattern.format(*pair) for pair in zip("ABCD", options, strict=False))


def plain(key_of):
    return [{"question": stem, "choices": options, "answer": key_of(options, key)} for stem, options, key in BANK]


INLINE = [[f"{stem} {labelled(options, '({}) {}', ' ')}", key] for stem, options, key in BANK]
LAYOUTS = {
    "columns.csv": delimited([HEADER, *TABLE]),
    "semicolons.csv": "sep=;\n" + delimited([["Quiz 3"], [], HEADER, TABLE[0], [""] * 6, *TABLE[1:]], ";"),
    "kaggle.tsv": delimited(
        [[" Question ", "answerA", "answerB", "answerC", "answerD", "Correct Answer"], *TABLE], "\t"
    ),
    "unquoted.tsv": "".join("\t".join(row) + "\n" for row in [HEADER, *TABLE]),
    "joined.csv": delimited([HEADER, TABLE[0], HEADER, *TABLE[1:]]),
    "mmlu.csv": delimited([["Quiz 3"], *TABLE]),
    "inline.csv": delimited([["question", "AnswerKey"], *INLINE]),
    "inline.tsv": delimited(INLINE, "\t"),
    "pandas.csv": delimited([["question", "options", "answer"], *BANK]),
    "aiken.txt": "".join(f"{s}\n{labelled(o, '{}) {}', chr(10))}\nANSWER: {key}\n\n" for s, o, key in BANK),
    "letters.json": json.dumps(plain(lambda _, key: key.lower()), indent=1, ensure_ascii=False),
    "texts.json": json.dumps({"questions": plain(lambda options, key: options["ABCD".index(key)])}),
    "from0.jsonl": "".join(json.dumps(row) + "\n" for row in plain(lambda _, key: "ABCD".index(key))),
    "from1.jsonl": "".join(json.dumps(row, indent=1) + "\n" for row in plain(lambda _, key: "ABCD".index(key) + 1)),
    "agieval.jsonl": "".join(
        json.dumps({"question": s, "options": labelled(o, "({}){}", "\n").split("\n"), "label": k, "answer": None})
        + "\n"
        for s, o, k in BANK
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_questions_however_it_was_saved(tmp_path, monkeypatch, name):
    path = tmp_path / name
    for encoding, line_end in ("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"):
        path.write_text(LAYOUTS[name], encoding, newline=line_end)
        assert load(path) == BANK
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(path.read_bytes()))))
    assert load("-") == BANK


def test_parquet(tmp_path):
    rows = [row | {"day": datetime.date(2020, 1, 2), "weight": float("nan")} for row in plain(lambda _, key: key)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "bank.parquet")
    assert load(tmp_path / "bank.parquet") == BANK
    assert next(iter(read_questions(tmp_path / "bank.parquet"))).metadata == {"day": "2020-01-02", "weight": None}


def test_a_workbook_is_read_as_excel_shows_it(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "bank.xlsx"
    for row in [["Quiz 3"], HEADER, *TABLE[::2], ["How much?", 0.5, 7, 1.5, 0.25, "c"]]:
        book.active.append(row)
    for cell, pattern in zip(book.active[5][1:], ["0%", "000", '"$"#,##0.00', "# ?/?"], strict=False):
        cell.number_format = pattern
    book.save(path)
    assert load(path) == [*BANK[::2], ("How much?", ["50%", "007", "$1.50", "1/4"], "C")]
    book.active["B3"] = datetime.date(2020, 1, 2)
    book.save(path)
    with pytest.raises(UserError, match="row 3: an option was saved as the date"):
        load(path)


def test_the_encoding_can_be_named(tmp_path):
    (tmp_path / "q.csv").write_text("question,A,B\nЧто плавает?,лёд,железо\n", "koi8-r")
    assert load(tmp_path / "q.csv", encoding="koi8-r") == [("Что плавает?", ["лёд", "железо"], None)]


@pytest.mark.parametrize(
    ("options", "key", "meanings"),
    [(["x", "y", "z"], 1, {"index0": "B", "index1": "A"}), (["B", "A"], "A", {"label": "A", "text": "B"})],
)
def test_unclear_keys_are_never_guessed(tmp_path, write_jsonl, options, key, meanings):
    path = write_jsonl(tmp_path / "q.jsonl", [{"question": "Which?", "choices": options, "answer": key}])
    with pytest.raises(UserError, match=" or ".join(f"--keys {kind}" for kind in meanings)):
        load(path)
    assert {kind: load(path, keys=kind)[0][2] for kind in meanings} == meanings


def test_the_column_decides_a_key_that_is_unclear_alone(tmp_path, write_jsonl):
    rows = [{"question": "Which?", "choices": ["B", "A", "O"], "answer": key} for key in "AO"]
    assert [key for _, _, key in load(write_jsonl(tmp_path / "q.jsonl", rows))] == ["B", "C"]


def test_the_right_answers_position_gives_nothing_away(tmp_path, write_jsonl):
    wrong = {f"distractor{number}": f"wrong {number}" for number in (1, 2, 3)}
    rows = [{"question": f"Question {number}?", "correct_answer": "right", **wrong} for number in range(400)]
    questions = load(write_jsonl(tmp_path / "sciq.jsonl", rows))
    assert all(options["ABCD".index(key)] == "right" for _, options, key in questions)
    assert all(70 < Counter(key for _, _, key in questions)[label] < 130 for label in "ABCD")


def test_inline_options_may_mention_labels(tmp_path):
    (tmp_path / "q.tsv").write_text("Of points (A) and (B), which? (A) one (B) two (C) both (A) and (B)\tC\n")
    assert load(tmp_path / "q.tsv") == [("Of points (A) and (B), which?", ["one", "two", "both (A) and (B)"], "C")]


def test_json_numbers_stay_as_typed(tmp_path):
    (tmp_path / "q.jsonl").write_text('{"question": "Which?", "choices": [1.50, 1e3], "answer": "B"}')
    assert load(tmp_path / "q.jsonl") == [("Which?", ["1.50", "1e3"], "B")]


def test_no_row_or_column_is_lost(tmp_path):
    (tmp_path / "q.csv").write_text("id,question,A,B,Topic,Topic\n7,One?,x,y,a,b\n7,Two?,x,y,,\n,Three?,x,y\n")
    questions = list(read_questions(tmp_path / "q.csv"))
    assert [question.id for question in questions] == ["7", "7", "3"]
    assert questions[0].metadata == {"Topic": "a", "Topic (2)": "b"}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Which, then?,a,b,c,d,A", "7 cells and the header 6"),
        ("Which?,a,b,c,A", "5 cells and the header 6"),
        ("Which?,a,,c,d,A", "option 2 of 4 is empty"),
        ("Which?,a,b,c,d,E", "'E' is not an option's label"),
    ],
)
def test_a_bad_row_is_named_or_skipped_and_counted(tmp_path, row, cause):
    path = tmp_path / "q.csv"
    path.write_text(delimited([HEADER, *TABLE]) + row + "\n", "utf-8")
    with pytest.raises(UserError, match=f"q.csv, line 5: .*{cause}"):
        load(path)
    assert (load(path, skip_invalid=True), read_questions(path, skip_invalid=True).skipped) == (BANK, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('question,A,B\n"Which?,a,b\nNext?,c,d\n', "line 2: a quotation mark"),
        ("q1,Which floats?,ice,iron,A\nq2,Which sinks?,ice,iron,B\n", "no known layout"),
        ("How many legs?,2,4,6,3\n", "no known layout"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, text, cause):
    (tmp_path / "q.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        load(tmp_path / "q.csv")


CELLS = st.text("abc ,;\t|\"'\né", min_size=1, max_size=12).map(str.strip).filter(bool)


@given(
    st.lists(st.tuples(CELLS, st.lists(CELLS, min_size=4, max_size=4), st.sampled_from("ABCD")), min_size=1), st.data()
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, bank, data):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    rows = [HEADER, *([stem, *options, key] for stem, options, key in bank)]
    path.write_text(delimited(rows, data.draw(st.sampled_from(",;\t"))), "utf-8")
    assert load(path) == bank


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_mangled_file_gives_questions_or_a_message(tmp_path, name, mangled):
    path, loaded = tmp_path / name, 0
    for content in mangled(LAYOUTS[name].encode(), random.Random(name)):
        path.write_bytes(content)
        with suppress(UserError):
            loaded += len(json.dumps([dict(q.metadata) for q in read_questions(path, skip_invalid=True)])) > 2
    assert loaded


def test_every_public_file_loads_with_no_flag(shared_data):
    paths = [path for path in shared_data.glob("questions/*/*") if "train" not in path.name.lower()]
    counts = {path.name: len(read_questions(path, skip_invalid="errors" in path.name)) for path in paths}
    expected = {"ARC-Easy-Dev.jsonl": 570, "Middle-NDMC-Test.csv": 679, "moodle_errors.aiken.txt": 2}
    assert expected.items() <= counts.items()
