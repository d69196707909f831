import pytest

from pipeline import Question, UserError, read_questions

GOOD = {"question": "Which floats?", "choices": {"text": ["ice", "iron"], "label": ["1", "2"]}, "answerKey": "1"}


def test_ai2_and_hugging_face_layouts_give_the_same_question(tmp_path, write_jsonl):
    choices = [{"text": "ice", "label": 1}, {"text": "iron", "label": 2}]
    rows = [
        GOOD,
        {"question": {"stem": "Which floats?", "choices": choices}, "answerKey": 1},
        {"question_stem": "Which floats?", "choices": GOOD["choices"], "answerKey": "1"},
    ]
    path = write_jsonl(tmp_path / "q.jsonl", [row | {"id": 7, "context": "In water.", "grade": 3} for row in rows])
    expected = Question("Which floats?", ["ice", "iron"], ["1", "2"], "1", "In water.", "7", {"grade": 3})
    assert list(read_questions(path)) == [expected] * 3


def test_labels_keys_and_ids_are_optional(tmp_path, write_jsonl):
    row = {"question": "Pick one.", "choices": {"text": [f"option {n}" for n in range(26)]}, "answerKey": ""}
    first, second = read_questions(write_jsonl(tmp_path / "q.jsonl", [row, row]))
    assert (first.labels[-1], first.key, first.id, second.id) == ("Z", None, "1", "2")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"question": None}, "no question"),
        ({"question": " "}, "text is empty"),
        ({"question": ["a"]}, "a list"),
        ({"question": "x" * 50_001}, "shorten it"),
        ({"choices": "ice, iron"}, "no options"),
        ({"choices": {"text": ["ice"], "label": ["1"]}}, "1 option"),
        ({"choices": {"text": ["x"] * 27}}, "27 option"),
        ({"choices": {"text": ["ice", "iron"], "label": ["1", "1"]}}, "labels"),
        ({"choices": {"text": ["ice", "iron"], "label": ["1"]}}, "labels"),
        ({"answerKey": "C"}, "not an option's label"),
    ],
)
def test_a_bad_record_is_reported_with_its_line(tmp_path, write_jsonl, change, cause):
    with pytest.raises(UserError, match=rf"q.jsonl, line 2: .*{cause}"):
        list(read_questions(write_jsonl(tmp_path / "q.jsonl", [GOOD, GOOD | change])))


@pytest.mark.parametrize(
    ("fields", "key", "multiple"),
    [
        ({"answer": ["C", "A"]}, ("A", "C"), True),
        ({"answer": ["wood"]}, ("C",), True),
        ({"answer": [0, 2]}, ("A", "C"), True),
        ({"answer": "A, C"}, ("A", "C"), True),
        ({"answer": "AC"}, ("A", "C"), True),
        ({"answer": "A", "multiple": True}, ("A",), True),
        ({"multiple": True}, None, True),
        ({"answer": "A", "multiple": False}, "A", False),
    ],
)
def test_a_question_may_have_several_right_answers(tmp_path, write_jsonl, fields, key, multiple):
    row = {"question": "Which float?", "choices": ["ice", "iron", "wood"]} | fields
    (question,) = read_questions(write_jsonl(tmp_path / "q.jsonl", [row]))
    assert (question.key, question.multiple, question.metadata) == (key, multiple, {})
