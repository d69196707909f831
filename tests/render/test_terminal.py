from pipeline.render.terminal import answer_rows, explanation
from tests.analysis.records import judged, passage, unjudged


def test_the_deciding_sentence_is_marked_under_its_place():
    paths = [{"option": "B", "text": f"ice -[is]-> thing {n}"} for n in range(9)]
    shown = explanation(judged(against="A", paths=paths))
    assert "book.pdf › Water › Ice, page 74 (supports B)\n      Try it. »ice floats.«" in shown
    assert "(A) iron  [contradicted]" in shown
    assert shown.count("-[is]->") == 3


def test_memory_and_disagreement_are_said_openly():
    sides = [passage("Ice floats.", "B", "supported"), passage("Ice sinks.", "B", "contradicted", file="errata.md")]
    for show in answer_rows, explanation:
        assert "rests on the model's memory" in show(judged(support=""))
        assert "memory" not in show(judged())
        assert all(
            part in show(judged(passages=sides, conflict=True)) for part in ("disagree", "book.pdf", "errata.md")
        )
        assert "✓ (A) iron; (B) ice" in show(judged(key=["A", "B"], answers=["A", "B"]))
        assert "notes.txt" in show(unjudged())
        assert "\x1b" not in show(judged("\x1b[2J", ["\x1b[2J", "\x1b[2J"], passages=[passage("\x1b", file="\x1b")]))


def test_two_tables_of_one_file_have_their_own_titles(run, tmp_path, write_jsonl):
    path = write_jsonl(tmp_path / "a.jsonl", [unjudged()])
    shown = run("pipeline.evaluate", path, path, "--solvers", "reader").stdout
    assert f"First: {path}, with only reader\n" in shown and f"Second: {path}, as it was answered\n" in shown
