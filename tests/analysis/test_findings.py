import csv

import pytest

from pipeline import Opinion, answers_frame, error_causes
from pipeline.analysis import breakdown
from pipeline.analysis.bank import by_doubt, examine, findings_csv


def graph(stem=("water",), key=("iron",), paths=(), scores=(0, 0)):
    paths = [{"option": option, "formula": "IsA"} for option in paths]
    return Opinion(scores, paths=paths, entities={"stem": list(stem), "options": {"A": list(key), "B": ["ice"]}})


@pytest.mark.parametrize(
    ("fields", "causes"),
    [
        ({"key": "B"}, []),
        ({"key": None}, []),
        ({}, ["other"]),
        ({"margin": 5, "match": (0.1, 0.9)}, ["suspected wrong key"]),
        ({"margin": 5}, ["other"]),
        ({"options": ("All of the above", "ice")}, ["all or none of the above"]),
        ({"stem": "What is 2 m in cm?", "options": ("200", "20")}, ["arithmetic"]),
        ({"match": (0, 0.1)}, ["nothing retrieved"]),
        ({"stem": "Which is NOT a metal?"}, ["key modifier"]),
        ({"match": (0.2, 0.1)}, ["right solver outvoted"]),
        ({"logic": graph(key=())}, ["no entity in the option"]),
        ({"logic": graph(stem=())}, ["entity missing from the graph"]),
        ({"logic": graph(paths="A"), "options": ("meteoric iron", "ice")}, ["entity missing from the graph"]),
        ({"logic": graph()}, ["no formula"]),
        ({"logic": graph(paths="AB", scores=(0, 1))}, ["irrelevant formula"]),
        ({"logic": graph(key=("iron", "rust", "air"), paths="A")}, ["complex relation"]),
    ],
)
def test_each_cause_has_its_trigger(make, fields, causes):
    assert list(error_causes(make(**fields))) == causes


def test_findings_for_exam_writers(make):
    fine, disputed = make(key="B", match=(0.1, 0.9), id="fine"), make(margin=5, id="=disputed")
    assert [examine(record)[1:] for record in (fine, disputed)] == [(False, False, True), (True, True, False)]
    assert by_doubt([fine, make(), disputed])[::2] == [disputed, fine]
    assert [row["id"] for row in csv.DictReader(findings_csv([fine, disputed]))] == ["'=disputed", "fine"]


def test_breakdowns_agree_with_pandas(make):
    records = [
        make(
            key="AB"[n % 3 > 0],
            margin=n / 20 + 0.01,
            match=(n % 2 / 1000, 0.0005),
            metadata={"grade": n % 4, "note": n},
        )
        for n in range(100)
    ]
    frame = answers_frame(records)
    [(name, groups)] = breakdown.by_metadata(records).items()
    assert [group["accuracy"] for group in groups.values()] == pytest.approx(list(frame.groupby(name).right.mean()))
    by_tenth = frame.groupby((frame.confidence * 10).astype(int)).right.mean()
    assert [point["accuracy"] for point in breakdown.reliability(records)] == pytest.approx(list(by_tenth))
    [half] = [point for point in breakdown.accuracy_by_coverage(records) if point["coverage"] == 0.5]
    assert half["accuracy"] == frame.nlargest(50, "confidence").right.mean()
    [pair] = breakdown.solver_pairs(records)
    assert pair["agree"] == (frame.match == frame.reader).mean()
    assert pair["only_first"] == ((frame.match == frame.key) & (frame.reader != frame.key)).mean()
