import csv
from itertools import islice

import pytest

from pipeline import Pipeline, UserError, read_questions
from pipeline.render.output import answer_into


@pytest.fixture(scope="module")
def pipeline(creature_knowledge):
    return Pipeline.load(creature_knowledge, solvers=["retrieval"])


@pytest.fixture
def questions(tmp_path, write_jsonl, creature_questions):
    return read_questions(write_jsonl(tmp_path / "questions.jsonl", creature_questions * 4))


@pytest.mark.parametrize("share", [0, 0.00001, 0.3, 0.9, 0.99999, 1])
def test_a_file_cut_anywhere_is_finished_with_the_same_answers(tmp_path, pipeline, questions, share):
    output = tmp_path / "answers.jsonl"
    records, whole = list(answer_into(pipeline, questions, output)), output.read_bytes()
    output.write_bytes(whole[: int(share * len(whole))])
    assert list(answer_into(pipeline, questions, output)) == records
    assert output.read_bytes() == whole
    assert {path.name for path in tmp_path.iterdir()} == {"questions.jsonl", "answers.jsonl"}


def test_other_files_are_replaced_only_on_request(tmp_path, pipeline, questions, creature_knowledge):
    output = tmp_path / "answers.jsonl"
    list(answer_into(Pipeline.load(creature_knowledge, solvers=["dense"]), questions, output))
    for content in output.read_bytes(), b"my only notes":
        output.write_bytes(content)
        with pytest.raises(UserError, match="--overwrite"):
            list(answer_into(pipeline, questions, output))
        assert output.read_bytes() == content
    assert len(list(answer_into(pipeline, questions, output, overwrite=True))) == len(output.read_bytes().splitlines())


def test_the_input_is_never_overwritten(tmp_path, pipeline, questions):
    (tmp_path / "link.jsonl").symlink_to(questions.name)
    with pytest.raises(UserError, match="is also an input"):
        list(answer_into(pipeline, questions, tmp_path / "link.jsonl", overwrite=True))


def test_tables_keep_formulas_as_text_and_go_on_after_an_interruption(tmp_path, pipeline, write_jsonl, caplog):
    row = {"id": "=1+1", "question": "@zorbit eats?", "choices": ["-copper", "-5"], "answer": "A", "note": "+x"}
    questions, output = read_questions(write_jsonl(tmp_path / "q.jsonl", [row] * 200)), tmp_path / "answers.csv"
    interrupted = answer_into(pipeline, questions, output)
    list(islice(interrupted, 150))
    interrupted.close()
    assert not output.exists()
    with caplog.at_level("INFO"):
        list(answer_into(pipeline, questions, output))
    assert "Keeping the 128 answers" in caplog.text
    rows = list(csv.DictReader(output.read_text("utf-8-sig").splitlines()))
    cells = [rows[0][name] for name in ("id", "question", "answer text", "note", "right")]
    assert (len(rows), cells) == (200, ["'=1+1", "'@zorbit eats?", "'-copper", "'+x", "1"])


def test_the_leaderboard_form_has_a_tie_where_there_is_no_answer(tmp_path, pipeline, write_jsonl):
    rows = [{"question": stem, "choices": options} for stem, options in [("x", ["xq", "copper"]), ("x", ["xq", "qx"])]]
    list(answer_into(pipeline, read_questions(write_jsonl(tmp_path / "q", rows)), tmp_path / "a", form="leaderboard"))
    assert (tmp_path / "a").read_text() == "1,B\n2,A;B\n"
