import os
import stat
from pathlib import Path

import pytest

from pipeline.render.output import _only_writer
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import write_whole

RULES = "examples/rules.txt", "Errol needs the vet."


def test_a_link_and_the_files_mode_are_kept(tmp_path):
    (target := tmp_path / "target").write_text("old")
    target.chmod(0o640)
    (link := tmp_path / "link").symlink_to(target)
    write_whole(link, ["new"])
    assert (link.is_symlink(), target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (True, "new", 0o640)


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_whole(pipe, ["new"])
        assert (reader.read(), pipe.is_fifo()) == ("new", True)


def test_prove_replaces_only_its_own_files(run, tmp_path):
    output = tmp_path / "proofs.jsonl"
    assert [run("pipeline.prove", *RULES, "-o", output).returncode for _ in range(2)] == [0, 0]
    output.write_text(bank := '{"id": "1", "question": "Which floats?"}\n')
    assert "a file of another kind" in run("pipeline.prove", *RULES, "-o", output).stderr
    assert output.read_text() == bank


def test_filter_does_not_replace_another_bank(run, tmp_path):
    (output := tmp_path / "mine.jsonl").write_text(bank := '{"id": "1", "question": "Which floats?"}\n')
    assert "--overwrite" in run("pipeline.filter", "examples/questions.jsonl", "-o", output).stderr
    assert output.read_text() == bank


def test_the_lock_works_where_an_open_file_cannot_be_deleted(tmp_path, monkeypatch):
    def refuse_as_windows_does(*_, **__):
        raise PermissionError

    monkeypatch.setattr(Path, "unlink", refuse_as_windows_does)
    for _ in range(2):
        with _only_writer(tmp_path / "a"), pytest.raises(UserError, match="another run"), _only_writer(tmp_path / "a"):
            pass
