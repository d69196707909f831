import pytest

from pipeline import answers_frame, error_causes
from pipeline.analysis import breakdown
from tests.analysis.records import judged, unjudged


def graph(stem=("water",), key=("iron",), paths=(), scores=(0, 0)):
    return {
        "scores": {"logic": scores},
        "paths": [{"option": option, "text": "ice -[is a]-> solid"} for option in paths],
        "entities": {"stem": list(stem), "options": {"A": list(key), "B": ["ice"]}},
    }


@pytest.mark.parametrize(
    ("record", "causes"),
    [
        (unjudged(key="B"), []),
        (unjudged(key=None), []),
        (unjudged(), ["other"]),
        (unjudged(key=["A", "B"]), ["other"]),
        (judged(key="A"), ["suspected wrong key"]),
        (unjudged(margin=5), ["other"]),
        (unjudged(options=("All of the above", "ice")), ["all or none of the above"]),
        (unjudged("What is 2 m in cm?", ("200", "20")), ["arithmetic"]),
        (unjudged(scores={"match": (0, 0.1)}), ["nothing retrieved"]),
        (judged(key="A", support="", coverage=0.01), ["nothing retrieved"]),
        (unjudged("Which is NOT a metal?"), ["key modifier"]),
        (unjudged(scores={"match": (0.2, 0.1)}), ["right solver outvoted"]),
        (unjudged(**graph(key=())), ["no entity in the option"]),
        (unjudged(**graph(stem=())), ["entity missing from the graph"]),
        (unjudged(options=("meteoric iron", "ice"), **graph(paths="A")), ["entity missing from the graph"]),
        (unjudged(**graph()), ["no formula"]),
        (unjudged(**graph(paths="AB", scores=(0, 1))), ["irrelevant formula"]),
        (unjudged(**graph(key=("iron", "rust", "air"), paths="A")), ["complex relation"]),
    ],
)
def test_each_cause_has_its_trigger(record, causes):
    assert list(error_causes(record)) == causes


def test_breakdowns_agree_with_pandas():
    records = [
        unjudged(
            key="AB"[n % 3 > 0],
            margin=n / 20 + 0.01,
            scores={"match": (n % 2 / 1000, 0.0005)},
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
