import errno
import json
import os

import pytest

from indexes.store import PassageStore
from pipeline import UserError, build_knowledge
from pipeline.knowledge import text
from pipeline.knowledge.folder import revise
from pipeline.knowledge.starter import FACTS
from reasoned_plumbing.manifest import Knowledge


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    (folder / "ice.txt").write_text("Ice floats.")
    (folder / "iron.txt").write_text("Iron sinks.")
    return folder


@pytest.fixture
def built(tmp_path, corpus):
    return build_knowledge(tmp_path / "knowledge", [corpus], dense=False).folder


def sentences(folder):
    return list(PassageStore(Knowledge.open(folder).path("sentences")))


def add_trained_part(folder):
    with revise(folder) as revision:
        revision.make("notes", {}, lambda part: (part / "x").write_text("x"), needs=["sentences"], trained=True)


def test_an_unchanged_build_writes_no_part_and_keeps_what_was_trained(built, corpus, monkeypatch):
    add_trained_part(built)
    before = Knowledge.open(built)
    monkeypatch.delattr(text, "write_store")
    monkeypatch.delattr(text, "write_lucene")
    assert build_knowledge(built, [corpus], dense=False) == before


def test_a_removed_document_leaves_with_what_was_trained_on_it(built, corpus, caplog):
    add_trained_part(built)
    (corpus / "iron.txt").unlink()
    knowledge = build_knowledge(built, [corpus], dense=False)
    assert sentences(built) == ["Ice floats."]
    assert "notes" not in knowledge
    assert "iron.txt" in caplog.text and "trained notes" in caplog.text
    assert not any(b"Iron sinks" in path.read_bytes() for path in built.rglob("*") if path.is_file())


def test_a_failed_build_leaves_the_last_good_knowledge(built, corpus):
    (corpus / "bad.jsonl").write_text("{")
    with pytest.raises(UserError, match=r"bad\.jsonl, line 1"):
        build_knowledge(built, [corpus], dense=False)
    assert sentences(built) == ["Ice floats.", "Iron sinks."]


def test_a_full_disk_is_named_and_leaves_the_last_good_knowledge(built, corpus, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (corpus / "oil.txt").write_text("Oil floats.")
    monkeypatch.setattr("indexes.store.save_strings", fill)
    with pytest.raises(UserError, match=f"the disk that holds .*{built.name} is full"):
        build_knowledge(built, [corpus], dense=False)
    assert sentences(built) == ["Ice floats.", "Iron sinks."]


def test_knowledge_inside_its_corpus_is_not_indexed(corpus):
    for _ in range(2):
        build_knowledge(corpus / "knowledge", [corpus], dense=False)
    assert sentences(corpus / "knowledge") == ["Ice floats.", "Iron sinks."]


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json"])
def test_somebody_elses_folder_is_left_alone(tmp_path, corpus, name):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / name).write_text("{}")
    with pytest.raises(UserError, match="not a knowledge folder"):
        build_knowledge(tmp_path / "theirs", [corpus], dense=False)
    assert [path.name for path in (tmp_path / "theirs").iterdir()] == [name]


def test_a_damaged_part_is_named_and_a_build_mends_it(built, corpus):
    (Knowledge.open(built).path("sentences") / "texts.utf8").write_text("Ice")
    with pytest.raises(UserError, match=r"sentences part .* is damaged"):
        Knowledge.open(built)
    build_knowledge(built, [corpus], dense=False)
    assert sentences(built) == ["Ice floats.", "Iron sinks."]


def test_a_newer_or_misleading_manifest_is_refused(built, tmp_path):
    path = built / "manifest.json"
    manifest = json.loads(path.read_text())
    assert str(tmp_path) not in path.read_text()
    path.write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(UserError, match="newer release"):
        Knowledge.open(built)
    manifest["parts"]["lucene"]["folder"] = "../corpus"
    path.write_text(json.dumps(manifest))
    with pytest.raises(UserError, match="damaged"):
        Knowledge.open(built)


def test_the_starter_has_over_4000_distinct_facts():
    assert len({line for path in FACTS.glob("*/*.txt") for line in path.read_text("utf-8").splitlines()}) > 4000
