import pytest

from pipeline import Pipeline, UserError
from pipeline.output import answer_into


@pytest.fixture(scope="module")
def pipeline(creature_knowledge):
    return Pipeline.load(creature_knowledge, solvers=["retrieval"])


@pytest.fixture
def questions(tmp_path, write_jsonl, creature_questions):
    return write_jsonl(tmp_path / "questions.jsonl", creature_questions * 4)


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
    (tmp_path / "link.jsonl").symlink_to(questions)
    with pytest.raises(UserError, match="is the file of questions"):
        list(answer_into(pipeline, questions, tmp_path / "link.jsonl", overwrite=True))
