from pipeline import read_questions
from tests.analysis.records import judged


def test_the_bank_comes_back_with_only_the_accepted_keys_changed(run, tmp_path, write_jsonl):
    stems = ["Which floats?", "Which melts?", "Which is cold?"]
    (bank := tmp_path / "quiz.gift").write_text("".join(f"{stem} {{=iron ~ice}}\n\n" for stem in stems))
    answers = write_jsonl(tmp_path / "a.jsonl", [judged(stem, key="A", id=str(n)) for n, stem in enumerate(stems, 1)])
    for name in "checked.gift", "checked.xlsx":
        done = run("pipeline.report", answers, "--bank", bank, "--save-bank", tmp_path / name, "--accept", "1", "3=B")
        assert "2 key(s) changed" in done.stderr and not done.stdout
        assert [question.key for question in read_questions(tmp_path / name)] == ["B", "A", "B"]
    assert (
        "is also an input" in run("pipeline.report", answers, "--bank", bank, "--save-bank", bank, "--overwrite").stderr
    )
