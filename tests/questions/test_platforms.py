import json
import random
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Font

from pipeline import UserError, read_questions
from pipeline.questions.number_formats import shown_number

CASES = Path(__file__).parent / "cases"


def test_every_format_gives_the_same_questions_and_counts_the_others(bank, three, contents):
    questions = read_questions(bank)
    assert contents(bank) == three
    assert [question.multiple for question in questions] == [False, True, False]
    assert questions.others.total() == 1 + (bank.name == "gift.txt")


@pytest.mark.parametrize("name", ["gift.txt", "moodle.xml"])
def test_moodle_keeps_names_categories_and_feedback(saved, name):
    first = next(iter(read_questions(saved(name))))
    assert (first.id, first.metadata) == ("q:1", {"category": "Water", "feedback": "Think of density."})


@pytest.mark.parametrize(
    ("name", "right"),
    {
        "aiken-explanation.txt": ["ice", "air"],
        "answers-with-flags.jsonl": ["ice"],
        "bank.docx": ["ice"],
        "blackboard.txt": ["ice", "air"],
        "gift.txt": ["ice", "air"],
        "hellaswag.jsonl": ["whisks it."],
        "incorrect-answers-cell.csv": ["ice"],
        "kahoot.xlsx": ["ice"],
        "medmcqa.jsonl": ["Liver", "Heart"],
        "mixed-true-false.csv": ["ice", "False"],
        "moodle.xml": ["ice"],
        "numpy-list.csv": ["ice", "air"],
        "star-last.txt": ["ice", ""],
        "superscript.xlsx": ["10^3"],
        "text2qti.txt": ["ice", "air"],
    }.items(),
)
def test_keys_are_found(contents, name, right):
    assert ["".join(texts) for _, _, texts in contents(CASES / name)] == right


def test_texts_are_whole(contents):
    assert contents(CASES / "aiken-code.txt")[0][0] == "What does this print?\nif False:\n    print(1)\nprint(2)"
    assert sorted(contents(CASES / "incorrect-answers-cell.csv")[0][1]) == ["ice", "iron", "lead", "tin"]
    first, second = read_questions(CASES / "aiken-explanation.txt")
    assert (first.metadata, second.stem) == ({"explanation": "Ice is less dense than water."}, "Which is a gas?")
    assert [question.id for question in read_questions(CASES / "mixed-true-false.csv")] == ["41", "42"]
    assert [options for _, options, _ in contents(CASES / "number-formats.xlsx")] == [
        ["6.02E+23", "3", "0.13", "1,234.5"],
        ["(5)", "0.5 m/s", "3 kg", "4 x10"],
    ]


@pytest.mark.parametrize(
    ("name", "cause"), [("formula-uncached.xlsx", "cell E2"), ("numbered-columns-text-key.csv", "--keys text")]
)
def test_what_could_be_misread_is_refused(name, cause):
    with pytest.raises(UserError, match=cause):
        read_questions(CASES / name)


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (-1.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1.50)"),
        (12345, "##0.0E+0", "12.3E+3"),
        (0.000999999, "0.0E+00", "1.0E-03"),
        (1234567, '0.0,," M"', "1.2 M"),
        (2.75, "# ?/8", "2 6/8"),
        (2.75, "# ?/?", "2 3/4"),
        (0.5, "#.00", ".50"),
        (5, '0" %"', "5 %"),
        (0.00001, "General", "0.00001"),
    ],
)
def test_numbers_are_as_excel_shows_them(value, pattern, shown):
    assert shown_number(value, pattern) == shown


@pytest.mark.parametrize(
    ("row", "right"),
    [
        ({"ctx": "Go", "endings": ["x", "y"], "label": "1"}, ["y"]),
        ({"ctx": "Go", "endings": ["x", "y"], "label": ""}, []),
        ({"goal": "Go", "sol1": "x", "sol2": "y", "label": 1}, ["y"]),
        ({"goal": "Go", "sol1": "x", "sol2": "y", "label": -1}, []),
        ({"sentence": "Go", "option1": "x", "option2": "y", "answer": "1"}, ["x"]),
        ({"question": "Go", "mc1_targets": {"choices": ["x", "y"], "labels": [0, 1]}}, ["y"]),
        ({"question": "Go", "mc1_targets": {"x": 1, "y": 0}, "mc2_targets": {"x": 1, "y": 1}}, ["x"]),
        ({"question": "Go", "opa": "x", "opb": "y", "cop": -1, "choice_type": "multi"}, []),
        ({"question": "Go", "choices": "{'text': array(['x', 'y'], dtype=object)}", "answer": "B"}, ["y"]),
    ],
)
def test_benchmark_layouts(tmp_path, write_jsonl, contents, row, right):
    assert contents(write_jsonl(tmp_path / "q.jsonl", [row])) == [("Go", ["x", "y"], right)]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (
            ["<p>Is 2<sup>n+1</sup></p><p>even?</p>", "H<sub>2</sub>O", "101<sub>2</sub>"],
            ["Is 2^(n+1)\neven?", "H2O", "101_2"],
        ),
        (["Who said &quot;no&quot;?", "Ben &amp; Jo", "AT&T"], ['Who said "no"?', "Ben & Jo", "AT&T"]),
        (['See <img src="a.png" alt="a cell">', "x", "y"], ["See [image: a cell]", "x", "y"]),
        (["<p>Run</p><pre>if a:\n  b</pre>", "x", "y"], ["Run\nif a:\n  b", "x", "y"]),
        (["Is a<b and c>d?", "Vec<u8>", "Box<i>"], None),
        (["Which is bold?", "<b>x</b>", "<i>x</i>"], None),
        (["In HTML, what is &lt;?", "<b>less</b>", "more"], None),
    ],
)
def test_html_becomes_text_unless_it_is_the_subject(tmp_path, write_jsonl, contents, typed, shown):
    [(stem, options, _)] = contents(write_jsonl(tmp_path / "q.jsonl", [{"question": typed[0], "choices": typed[1:]}]))
    assert [stem, *options] == (shown or typed)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A. thaliana is a\nA. plant\nB. fish\nANSWER: A", [("A. thaliana is a", ["plant", "fish"], ["plant"])]),
        ("Which hold?\n1. p\n2. q\nA. 1\nB. 2\nANSWER: B", [("Which hold?\n1. p\n2. q", ["1", "2"], ["2"])]),
        ("1. Which?\n1. p\n2. q\na) 1\n*b) 2", [("Which?\n1. p\n2. q", ["1", "2"], ["2"])]),
        (
            "1. Which?\na) one\nmore\n*b) two\n   more\nPart Two",
            [("Which?", ["one\nmore", "two\nmore"], ["two\nmore"])],
        ),
        ("Type?\nA. char*\nB. int\nANSWER: B", [("Type?", ["char*", "int"], ["int"])]),
        ("Which?\nA. x\nB. y (correct)", [("Which?", ["x", "y"], ["y"])]),
        ("Which?\nA. x\nB. y\nCorrect answer: B) y, as p. 4 says", [("Which?", ["x", "y"], ["y"])]),
        ("Which?\nA. x\nB. y\n**Answer: B**", [("Which?", ["x", "y"], ["y"])]),
        ("Which?\nA. x\nB. y\nAns. (b)", [("Which?", ["x", "y"], ["y"])]),
        ("Which?\nA. x\nB. y\nThe correct answer is: y", [("Which?", ["x", "y"], ["y"])]),
        *(
            (
                f"1. One?\na) x\nb) y\n2. Two?\na) x\nb) y\n{keys}",
                [("One?", ["x", "y"], ["y"]), ("Two?", ["x", "y"], ["x"])],
            )
            for keys in ["\n1. B\n2. A", "Answers: 1-b, 2-a", "ANSWER KEY, QUIZ 3\n1. B (p. 4)\n2. A (p. 5)"]
        ),
        ("1．哪个浮起？\nA．冰 B．铁\n答案：A", [("哪个浮起？", ["冰", "铁"], ["冰"])]),
        ("Ice {=floats ~sinks} in a \\{glass\\}.", [("Ice _____ in a {glass}.", ["floats", "sinks"], ["floats"])]),
        (
            "One?\nA. x\nB. y\nANSWER: A\nx is it.\n\nTwo?\nA. x\nB. y\nANSWER: B",
            [("One?", ["x", "y"], ["x"]), ("Two?", ["x", "y"], ["y"])],
        ),
        (
            "One?\nA. x\nB. y\nANSWER: A\nTrue or false: two\nA. x\nB. y\nANSWER: B",
            [("One?", ["x", "y"], ["x"]), ("True or false: two", ["x", "y"], ["y"])],
        ),
    ],
)
def test_typed_banks(tmp_path, contents, text, expected):
    (tmp_path / "q.txt").write_text(text, "utf-8")
    assert contents(tmp_path / "q.txt") == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.txt", "1. Which?\n*a) x\nb) y\nd) z\n", "letters are out of order"),
        ("q.txt", "One? {=x ~y}\nTwo? {=x ~y}\n", "blank line between"),
        ("q.txt", "MC\tWhich?\tx\tcorrect\ty\n", "correct or incorrect"),
        ("q.txt", "1. One?\na) x\nb) y\nRight one: b\n", "'right one' seems to hold the keys"),
        ("q.txt", "ESS\tDescribe ice.\n", "only 1 essay"),
        ("q.csv", "question,A,B,Lösung\nOne?,x,y,A\nTwo?,x,y,y\nThree?,x,y,B\n", "'Lösung' seems to hold the keys"),
        ("q.jsonl", json.dumps({"question": "?", "choices": ["x", "y"], "target": 1}), "'target' seems to hold"),
        ("q.csv", "question,A,B\nOne?,*x,y\n", "stars or formatting"),
        ("q.xml", '<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "no standard XML entity"),
        ("q.pdf", "%PDF-1.4", "is a PDF"),
    ],
)
def test_the_cause_is_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(UserError, match=cause):
        read_questions(tmp_path / name)


def test_bold_cells_are_not_taken_for_no_keys_until_the_file_says_so(tmp_path, contents):
    book = openpyxl.Workbook()
    book.active.append(["question", "A", "B"])
    book.active.append(["Which?", "x", "y"])
    book.active["C2"].font = Font(bold=True)
    book.save(tmp_path / "q.xlsx")
    with pytest.raises(UserError, match="stars or formatting"):
        read_questions(tmp_path / "q.xlsx")
    book.active["D1"] = "answer"
    book.save(tmp_path / "q.xlsx")
    assert contents(tmp_path / "q.xlsx") == [("Which?", ["x", "y"], [])]


@pytest.mark.parametrize(
    "name", ["gift.txt", "moodle.xml", "blackboard.txt", "text2qti.txt", "examview.txt", "respondus.txt", "canvas.zip"]
)
def test_a_mangled_bank_gives_questions_or_a_message(tmp_path, saved, name, mangled):
    outcomes = []
    for content in mangled(saved(name).read_bytes(), random.Random(name)):
        (tmp_path / name).write_bytes(content)
        with suppress(UserError):
            outcomes.append(len(read_questions(tmp_path / name, skip_invalid=True)))
    assert all(0 < count <= 5 for count in outcomes)
