"""Adding to a knowledge folder, and rebuilding it."""

import shutil

import numpy as np
import pytest

from indexes.corpus import documents
from indexes.lucene import LuceneIndex
from indexes.store import PassageStore
from kb.graph import Graph
from kb.growing import changed_share
from kb.space import Space
from pipeline import UserError, build_knowledge
from pipeline.knowledge.folder import revise
from reasoned_plumbing.manifest import Knowledge

FACTS = "".join(f"The {a}{b}ok eats {b}{a}ite.\n" for a in ("zor", "qui", "dru", "fen", "yar") for b in "bdglmnprst")


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def held(knowledge):
    store = PassageStore(knowledge.path("sentences"))
    return [(store.source(row), store.text(row)) for row in range(len(store))]


def edges(knowledge):
    graph = Graph(knowledge.path("graph"))
    return sorted(map(graph.triple, range(len(graph.edges))))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Its sources are gone."""
    folder = tmp_path_factory.mktemp("original")
    facts, kinds = write(folder / "facts.txt", FACTS), write(folder / "kinds.csv", "zorbok,IsA,beetle\n")
    knowledge = build_knowledge(folder / "knowledge", facts, graphs=kinds, dense=False)
    facts.unlink(), kinds.unlink()
    return knowledge


@pytest.fixture
def out(original, tmp_path):
    return shutil.copytree(original.folder, tmp_path / "knowledge")


def test_adding_needs_no_earlier_source_and_gives_what_a_whole_build_does(out, original, tmp_path, monkeypatch):
    page = write(tmp_path / "a.md", "# Plimsk\n\nThe plimsk chews zorbok.")
    kinds, facts = write(tmp_path / "kinds.csv", "zorbok,IsA,beetle\n"), write(tmp_path / "facts.txt", FACTS)
    whole = build_knowledge(tmp_path / "whole", [facts, page], graphs=kinds, dense=False)
    monkeypatch.setattr("kb.space.write_space", None)
    added = build_knowledge(out, add=page)
    assert held(added) == held(whole) and edges(added) == edges(whole) and "dense" not in added
    assert LuceneIndex(added.path("lucene"), "en").search(["plimsk"], 1)[0][0].row == 0
    old, new = ((Space(each.path("space")), Graph(each.path("graph"))) for each in (original, added))
    np.testing.assert_array_equal(*(space.nodes[graph.node("zorbok")] for space, graph in (old, new)))
    assert np.linalg.norm(new[0].nodes[new[1].node("plimsk")]) == pytest.approx(1, abs=0.01)
    stated = [{edge[:3] for edge in edges(each)} for each in (original, added)]
    assert changed_share(old[1], new[1]) == pytest.approx(len(stated[0] ^ stated[1]) / len(stated[1]))
    assert len(new[0].relations) == 2 * len(new[1].relations) > len(old[0].relations)


def test_vectors_are_learned_again_once_small_changes_add_up(out, tmp_path, monkeypatch):
    monkeypatch.setattr("kb.growing.changed_share", lambda *_: 0.06)
    knows = []
    for number, food in enumerate(["honey", "clover"]):
        page = write(tmp_path / f"{number}.txt", f"The x{food}ok eats salt.")
        space = Space(build_knowledge(out, add=page).path("space"))
        knows.append(space.words.lookup.rows(["xhoneyok"])[0] >= 0)
    assert knows == [False, True]


def test_a_rebuild_reads_and_parses_only_what_changed(out, tmp_path, monkeypatch):
    from kb.extraction import clauses

    read, parsed, contents_of, extract = [], [], documents.contents_of, clauses.extract
    monkeypatch.setattr(documents, "contents_of", lambda path: read.append(path.name) or contents_of(path))
    monkeypatch.setattr(clauses, "extract", lambda pairs, *rest: parsed.extend(pairs) or extract(pairs, *rest))
    monkeypatch.setattr("kb.readers.read_graph", None)
    corpus = [write(tmp_path / "facts.txt", FACTS), write(tmp_path / "new.txt", "Owls eat mice.")]
    knowledge = build_knowledge(out, corpus, graphs=write(tmp_path / "kinds.csv", "zorbok,IsA,beetle\n"), dense=False)
    assert read == ["new.txt"] and [sentence for sentence, _ in parsed] == ["Owls eat mice."]
    assert {edge.source for edge in edges(knowledge)} == {"facts.txt", "kinds.csv", "new.txt"}


def test_a_new_edition_replaces_its_file_and_a_namesake_does_not(tmp_path):
    first, second = (
        write(tmp_path / "a" / "notes.txt", "Take 5 mg."),
        write(tmp_path / "b" / "notes.txt", "Ice floats."),
    )
    options = {"dense": False, "extract": False}
    build_knowledge(out := tmp_path / "out", add=first, **options)
    build_knowledge(out, add=second)
    knowledge = build_knowledge(out, add=write(first, "Take 6 mg."))
    assert held(knowledge) == [("notes.txt", "Take 6 mg."), ("notes.txt (2)", "Ice floats.")]
    assert "graph" not in knowledge and build_knowledge(out, add=[first, second]) == knowledge


def test_a_repeat_comes_back_when_the_document_that_had_it_first_leaves(tmp_path):
    files = [write(tmp_path / "a.txt", "Ice floats."), write(tmp_path / "b.txt", "Ice floats.\nIron sinks.")]
    build_knowledge(tmp_path / "out", files, dense=False, extract=False)
    knowledge = build_knowledge(tmp_path / "out", files[1:], dense=False, extract=False)
    assert held(knowledge) == [("b.txt", "Ice floats."), ("b.txt", "Iron sinks.")]


def test_graph_files_are_added_and_replaced_too(out, tmp_path):
    build_knowledge(out, add=write(tmp_path / "more.csv", "quibok,IsA,bird\n"))
    knowledge = build_knowledge(out, add=write(tmp_path / "more.csv", "quibok,IsA,fish\n"))
    curated = [(edge.head, edge.tail) for edge in edges(knowledge) if not edge.sentence]
    assert curated == [("quibok", "fish"), ("zorbok", "beetle")]


def test_a_fitted_fusion_stays_while_most_of_the_knowledge_does(out, tmp_path, caplog):
    with revise(out) as revision:
        needs = list(revision.after.parts)
        revision.make("fusion", {}, lambda part: write(part / "x", "x"), needs=needs, trained=True)
    page = write(tmp_path / "a.txt", "Owls eat mice.")
    assert "fusion" in build_knowledge(out, add=page)
    assert "fusion" not in build_knowledge(out, page, dense=False, extract=False)
    assert caplog.text.count("trained fusion") == 1


def test_what_is_open_outlives_a_rebuild_and_what_is_not_says_so(out, tmp_path):
    before = Knowledge.open(out)
    store, index = PassageStore(before.path("sentences")), LuceneIndex(before.path("lucene"), "en")
    build_knowledge(out, write(tmp_path / "a.txt", "Owls eat mice."), dense=False, extract=False)
    assert store.passage(index.search(["zorbok"], 1)[0][0].row).text == "The zorbok eats bzorite."
    with pytest.raises(UserError, match="rebuilt or removed after it was opened"):
        LuceneIndex(before.path("lucene"), "en")


def test_adding_in_another_language_is_refused(out, tmp_path):
    with pytest.raises(UserError, match="is in the language 'en'"):
        build_knowledge(out, add=write(tmp_path / "a.txt", "冰会融化。"), language="zh")
