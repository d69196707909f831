import csv

import pytest

from pipeline import UserError
from pipeline.analysis.bank import examine
from pipeline.render.findings import bank_note, findings_csv, read_decisions
from tests.analysis.records import judged, unjudged

THREE = ("iron", "ice", "cork")


@pytest.mark.parametrize(
    ("record", "names", "suggested"),
    [
        (judged(), [], []),
        (judged(key=None), [], []),
        (judged(key="A"), ["key disputed"], ["B"]),
        (judged(key="A", margin=0.1), [], []),
        # The model is sure of another option, and the text is silent.
        (judged(key="A", support=""), [], []),
        (judged(key="A", support="", coverage=0.01), ["not covered"], []),
        (judged(coverage=0.01), [], []),
        (judged(options=THREE, support="BC", margin=0.1), ["ambiguous"], []),
        (judged(options=THREE, key="C", support="BC", margin=0.1), ["ambiguous"], []),
        (judged(key="A", support="AB", conflict=True), ["ambiguous"], []),
        (judged(options=("iron", "ice", "Ice.")), ["ambiguous"], []),
        (judged(options=("AA", "Aa", "aa")), [], []),
        (judged(options=("cork", "ice", "All of the above"), key="C", support="AB"), [], []),
        (judged(options=("cork", "ice", "both a and b"), key="C", support="AB"), [], []),
        (judged(options=("iron", "ice", "All of the above"), key="C", against="A"), ["key disputed"], ["B"]),
        (judged(options=("iron", "ice", "None of the above"), key="C"), ["key disputed"], ["B"]),
        (judged(options=THREE, key=["B", "C"], support="BC", answers=["B", "C"]), [], []),
        (judged(options=THREE, key=["B"], support="BC", answers=["B", "C"]), ["key disputed"], ["B", "C"]),
        (judged(options=THREE, key=["A", "B"], against="A", answers=["B"]), ["key disputed"], ["B"]),
        (judged(options=THREE, key=["A", "B"], answers=["B"]), [], []),
        (judged(readings={"reader:memory": {"A": -9, "B": -0.5}}), ["guessable"], []),
        (judged(readings={"reader:memory": {"A": -1, "B": -0.5}}), [], []),
        (unjudged(margin=5), ["key disputed"], ["B"]),
        (unjudged(key="B", passages=[]), ["not covered"], []),
    ],
)
def test_findings_judge_the_key(record, names, suggested):
    findings = examine(record)
    assert (findings.names, findings.suggested, bool(findings.reason)) == (names, suggested, bool(names))


def test_the_table_is_most_urgent_first_with_the_books_words_and_the_banks_columns():
    records = [
        judged(id="fine"),
        judged(id="silent", support="", coverage=0.01),
        judged(id="=wrong", key="A", against="A", metadata={"chapter": 3, "key": "own"}),
    ]
    first, *others = csv.DictReader(findings_csv(records))
    assert [(row["id"], row["disputed"], row["not covered"]) for row in [first, *others]] == [
        ("'=wrong", "1", "0"),
        ("silent", "0", "1"),
        ("fine", "0", "0"),
    ]
    assert (first["passage"], first["source"]) == ("ice floats.", "book.pdf › Water › Ice, page 74")
    assert (first["options"], first["chapter"], first["key"], first["metadata key"]) == (
        "(A) iron (B) ice",
        "3",
        "A",
        "own",
    )


def test_feedback_never_cites_the_text_against_the_key_that_stands():
    kept, changed = bank_note(judged(key="A")), bank_note(judged(key="A"), ["B"])
    assert (kept.key, kept.citation) == (None, "") and "ice floats." in kept.findings["passage behind the finding"]
    assert (changed.key, changed.citation) == ("B", "“ice floats.” (book.pdf › Water › Ice, page 74)")


def test_keys_are_accepted_by_id():
    records = [judged(id="a=1", key="A"), judged(id="7"), judged(id="7", options=THREE), judged(id="9")]
    assert read_decisions(records, ["a=1", "7@3=C,A"]) == {0: ["B"], 2: ["A", "C"]}
    for item, cause in [("7=A", "7@2, 7@3"), ("9", "no other key"), ("9=Z", "options A, B"), ("8", "id '8'")]:
        with pytest.raises(UserError, match=cause):
            read_decisions(records, [item])
