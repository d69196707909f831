"""The worker and the reviewer, with a stand-in for the pipeline that records its batches and can be held up."""

import io
import time
from threading import Event

import pytest

from pipeline import Question, read_answers
from pipeline.web.reviewer import Reviewer
from pipeline.web.reviews import About, Review, Upload
from pipeline.web.worker import Worker
from tests.analysis.records import judged


class Recorder:
    def __init__(self):
        self.batches, self.entered, self.go = [], Event(), Event()

    def answer(self, questions):
        self.batches.append([question.stem for question in questions])
        self.entered.set()
        self.go.wait()
        if "poison" in self.batches[-1]:
            raise ValueError("poison")
        return [judged(question.stem, id=question.id) for question in questions]


@pytest.fixture
def pipeline():
    return Recorder()


@pytest.fixture
def worker(pipeline):
    yield (worker := Worker())
    pipeline.go.set()
    worker.stop()


def ask(worker, pipeline, *stems):
    return worker.answer(pipeline, [Question(stem, ["yes", "no"]) for stem in stems])


def test_waiting_requests_share_a_batch_and_go_before_the_rest_of_a_bank(worker, pipeline):
    bank = ask(worker, pipeline, *(f"bank {n}" for n in range(300)))
    first = next(bank)
    pipeline.entered.wait()
    second = next(bank)
    short = [next(ask(worker, pipeline, f"short {n}")) for n in range(16)]
    pipeline.go.set()
    records = first.result() + second.result() + [record for part in bank for record in part.result()]
    assert pipeline.batches[1] == [f"short {n}" for n in range(16)]
    assert [part.result()[0]["question"]["stem"] for part in short] == pipeline.batches[1]
    assert [record["question"]["stem"] for record in records] == [f"bank {n}" for n in range(300)]


def test_a_failing_or_abandoned_request_harms_no_other(worker, pipeline):
    next(ask(worker, pipeline, "first"))
    pipeline.entered.wait()
    poison, abandoned, sound = (next(ask(worker, pipeline, stem)) for stem in ("poison", "abandoned", "sound"))
    abandoned.cancel()
    pipeline.go.set()
    assert sound.result()[0]["question"]["stem"] == "sound"
    assert isinstance(poison.exception(), ValueError)
    assert not any("abandoned" in batch for batch in pipeline.batches)


def test_a_review_goes_on_from_its_last_whole_answer(worker, pipeline, tmp_path, write_jsonl):
    bank = "question,A,B\n" + "".join(f"Is {n} odd?,yes,no\n" for n in range(9))
    review = Review.create(tmp_path, Upload("bank.csv", io.BytesIO(bank.encode())), [], About())
    write_jsonl(review.unfinished, [judged(f"Is {n} odd?") for n in range(4)])
    review.unfinished.write_bytes(review.unfinished.read_bytes()[:-20])
    (cut_short := tmp_path / f"review-{'0' * 16}").mkdir()
    (unrelated := tmp_path / "holiday").mkdir()
    pipeline.go.set()
    reviewer = Reviewer(tmp_path, worker, lambda _: pipeline, "cpu")
    while reviewer.stage_of(review) == "checking questions":
        time.sleep(0.01)
    reviewer.stop()
    assert [record["question"]["stem"] for record in read_answers(review.answers)] == [f"Is {n} odd?" for n in range(9)]
    assert pipeline.batches[0][0] == "Is 3 odd?"
    assert unrelated.exists() and not cut_short.exists()
