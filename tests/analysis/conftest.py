import pytest

from pipeline.fusion.model import Fusion
from pipeline.questions import Question
from pipeline.records import make_record
from pipeline.solvers.contract import Opinion, Passage

FUSION = Fusion(
    "reader", {name: {"base": [weight, 0]} for name, weight in [("reader", 1), ("match", 1), ("logic", 0.1)]}
)


@pytest.fixture(scope="session")
def make():
    """A record as the pipeline writes it, in which the reader prefers option B by `margin`."""

    def make(stem="Which floats?", options=("iron", "ice"), key="A", margin=1, match=(0.1, 0.1), logic=None, **fields):
        passages = [Passage(f"{text} 是答案 and floats.", f"{stem}.txt", n) for n, text in enumerate(options)]
        opinions = {"reader": Opinion([0, margin], passages), "match": Opinion(match)} | (
            {"logic": logic} if logic else {}
        )
        return make_record(Question(stem, options, key=key, **fields), opinions, FUSION, "reader")

    return make
