import shutil

import networkx as nx
import pytest

from pipeline import Opinion, Pipeline, Question, UserError, fuse_again, register_solver, train_knowledge
from pipeline.analysis.metrics import is_right
from pipeline.evidence.search import lexical_hits
from pipeline.fusion.model import Fusion, Term
from pipeline.models.names import LIGHT_READER
from pipeline.solvers.registry import COLUMNS
from reasoned_plumbing.manifest import Knowledge


@pytest.fixture(autouse=True)
def forget_registrations():
    before = dict(COLUMNS)
    yield
    COLUMNS.clear()
    COLUMNS.update(before)


@pytest.fixture(scope="module")
def pipeline(creature_knowledge):
    return Pipeline.load(creature_knowledge, reader=LIGHT_READER)


@pytest.fixture(scope="module")
def records(pipeline, creature_questions):
    return pipeline.answer(creature_questions[::3])


class Scripted:
    def __init__(self, opinion_on):
        self.opinion_on, self.seen = opinion_on, []

    def solve(self, batch):
        self.seen += batch.questions
        return [self.opinion_on(question) for question in batch.questions]


def test_answers_follow_the_corpus_and_show_it(records):
    assert all(map(is_right, records))
    for record in records:
        creature, first = record["id"].split("-")[0], record["evidence"]["passages"][0]
        assert record["question"]["options"][record["key"]] in first["text"]
        assert (first["source"], first["option"]) == (f"creatures.md, The {creature}", record["key"])
        assert sum(record["probabilities"].values()) == pytest.approx(1, abs=1e-4)
        assert record["confidence"] == record["probabilities"][record["answer"]]
        assert record["calibrated"]


def test_a_fact_that_is_stated_once_is_found_without_a_reader(creature_knowledge, creature_questions):
    pipeline = Pipeline.load(creature_knowledge, solvers=["retrieval", "dense", "match"])
    assert all(map(is_right, pipeline.answer(creature_questions)))


def test_saved_scores_fuse_to_what_a_run_gives(creature_knowledge, creature_questions, records):
    assert list(fuse_again(records, list({name for record in records for name in record["solvers"]}))) == records
    cheap = Pipeline.load(creature_knowledge, solvers=["retrieval", "dense"], reader=LIGHT_READER)
    for again, run in zip(
        fuse_again(records, ["retrieval", "dense"]), cheap.answer(creature_questions[::3]), strict=True
    ):
        assert (again["probabilities"], again["solvers"]) == (run["probabilities"], run["solvers"])


def test_retrieval_scores_the_mean_of_the_top_three_hits(pipeline, records):
    record = records[0]
    queries = [f"{record['question']['stem']} {text}" for text in record["question"]["options"].values()]
    means = [sum(hit.score for hit in hits) / 3 for hits in pipeline.resources.lucene.search(queries, 3)]
    assert list(record["solvers"]["retrieval"].values()) == pytest.approx(means, abs=1e-5)


def test_a_questions_own_passage_beats_the_corpus(pipeline):
    context = "Today the sick zorbit refuses its usual food, and eats honey."
    question = Question("What does the zorbit eat today?", ["copper", "honey", "moss"], context=context)
    [record] = pipeline.answer([question])
    assert (record["answer"], record["evidence"]["passages"][0]["text"]) == ("B", context)


def test_each_answer_gets_a_connected_proof_from_its_evidence(records, creature_corpus):
    proofs = [(record, record["evidence"]["proof"]) for record in records if record["evidence"]["proof"]]
    assert len(proofs) > 0.8 * len(records)
    assert all(record["supported"] and proof["checked"] for record, proof in proofs)
    for record, proof in proofs:
        assert (proof["option"], proof["verified"], proof["status"]) == (record["answer"], False, "predicted")
        *leaves, last = proof["nodes"]
        assert proof["sentences"][last].endswith(record["question"]["options"][record["answer"]])
        assert all(proof["sentences"][str(leaf)] in creature_corpus.read_text() for leaf in leaves)
        assert all(nx.has_path(nx.DiGraph(proof["edges"]), leaf, last) for leaf in leaves)


def test_the_proof_solver_abstains_where_nothing_bears_on_the_question(creature_knowledge):
    questions = [Question("Which planet has rings?", ["Saturn", "Venus"]), Question("植物需要什么？", ["阳光", "石头"])]
    records = Pipeline.load(creature_knowledge, solvers=["proof"]).answer(questions)
    assert [record["solvers"] for record in records] == [{"proof": None}] * 2


def test_the_reader_abstains_on_what_it_cannot_read(pipeline):
    questions = [Question("植物需要什么？", ["阳光", "石头"]), Question("zorbit " * 3000, ["copper", "moss"])]
    assert [record["solvers"]["reader"] for record in pipeline.answer(questions)] == [None, None]


def test_when_all_abstain_there_is_no_answer(creature_knowledge):
    [record] = Pipeline.load(creature_knowledge, solvers=["retrieval"]).answer([Question("Which?", ["xq", "qx"])])
    assert (record["answer"], record["confidence"], record["solvers"]) == (None, 0, {"retrieval": None})


def test_an_exact_tie_is_no_answer(creature_knowledge):
    [record] = Pipeline.load(creature_knowledge, solvers=Scripted(lambda _: Opinion([1, 1, 0]))).answer(
        {"question": "Which?", "choices": ["ice", "oak", "tin"]}
    )
    assert (record["answer"], record["answers"], record["withheld"]) == (None, [], "tied")


def test_a_solver_may_be_registered_again_and_may_explain(creature_knowledge):
    class Explaining(Scripted):
        def explain(self, batch, answers):
            return [{"because": question.options[n]} for question, n in zip(batch.questions, answers, strict=True)]

    register_solver("mine", Scripted(lambda _: Opinion([1, 0])))
    register_solver("mine", Explaining(lambda _: Opinion([0, 1])))
    [record] = Pipeline.load(creature_knowledge, solvers="mine").answer(Question("Which?", {"x": "ice", "y": "oak"}))
    assert (record["answer"], record["evidence"]["proof"]) == ("y", {"because": "oak"})
    with pytest.raises(UserError, match="is taken"):
        register_solver("reader", Scripted(None))


def test_an_unfitted_reader_is_said_to_be_uncalibrated(creature_knowledge, creature_questions, small_reader):
    assert not Pipeline.load(creature_knowledge, reader=small_reader).answer(creature_questions[:1])[0]["calibrated"]


def test_later_rounds_get_only_the_doubtful_questions_and_never_the_key(creature_knowledge):
    opinions = {"sure": Opinion([0] * 25 + [1]), "unsure": Opinion([0] * 24 + [1, 1]), "silent": None}
    opinions["proved"] = Opinion([1, 0.9] + [0] * 24, decisive=True)
    register_solver("early", Scripted(lambda question: opinions[question.stem]))
    register_solver("late", late := Scripted(lambda _: Opinion(range(26))), doubtful_only=True)
    pipeline = Pipeline.load(creature_knowledge, solvers=["early", "late"])
    pipeline.fusion = Fusion("any", {Term("early", "always"): 10})
    questions = [
        Question(stem, [f"option {n}" for n in range(26)], key="A", metadata={"why": "A"}) for stem in opinions
    ]
    records = pipeline.answer(questions)
    assert [(q.stem, q.key, q.metadata) for q in late.seen] == [("unsure", None, {}), ("silent", None, {})]
    assert ["late" in record["solvers"] for record in records] == [False, True, True, False]
    assert (records[3]["answer"], records[3]["confidence"], records[3]["decided_by"]) == ("A", 1, "early")


def test_evidence_is_gathered_once_for_all_solvers(creature_knowledge, creature_questions):
    gathered = []

    def hit_counts(batch):
        gathered.extend(batch.questions)
        return [[len(hits) for hits in query_hits[:-1]] for query_hits in batch.evidence(lexical_hits)]

    class Counting:
        def solve(self, batch):
            return [Opinion(counts) for counts in batch.evidence(hit_counts)]

    register_solver("one", Counting())
    register_solver("two", Counting(), doubtful_only=True)
    Pipeline.load(creature_knowledge, solvers=["one", "two"], effort="best").answer(creature_questions)
    assert len(gathered) == len(creature_questions)


def test_training_keeps_a_refit_that_wins(tmp_path, creature_knowledge, creature_questions):
    keys = {(row["question"], *row["choices"]["text"]): "ABCD".index(row["answerKey"]) for row in creature_questions}

    def opinion(shift):
        return lambda q: Opinion([float(position == (keys[q.stem, *q.options] + shift) % 4) for position in range(4)])

    register_solver("right", Scripted(opinion(0)))
    register_solver("wrong", Scripted(opinion(1)))
    register_solver("wrong_too", Scripted(opinion(1)))
    solvers, folder = ["right", "wrong", "wrong_too"], shutil.copytree(creature_knowledge, tmp_path / "knowledge")
    assert not any(map(is_right, Pipeline.load(folder, solvers=solvers).answer(creature_questions)))
    report = train_knowledge(creature_questions, folder, solvers=solvers)
    assert (report.default.figure["accuracy"], report.refit.figure["accuracy"]) == (0, 1)
    assert all(
        is_right(r) and r["calibrated"] for r in Pipeline.load(folder, solvers=solvers).answer(creature_questions)
    )


def test_training_keeps_the_default_where_the_keys_teach_nothing(tmp_path, creature_knowledge, creature_questions):
    register_solver("flat", Scripted(lambda _: Opinion([1, 1, 1, 1])))
    folder = shutil.copytree(creature_knowledge, tmp_path / "knowledge")
    assert not train_knowledge(creature_questions, folder, solvers=["flat"]).refit_wins
    assert "fusion" not in Knowledge.open(folder)
    with pytest.raises(UserError, match="at least 20"):
        train_knowledge(creature_questions[:5] * 10, folder, solvers=["flat"])
