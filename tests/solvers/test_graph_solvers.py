import json
import random
import shutil

import numpy as np
import pytest

from pipeline import Pipeline, Question, UserError, build_knowledge, read_questions, train_knowledge, train_solvers
from pipeline.learning import refit as training_module
from pipeline.learning.graph_solvers import TrainingSet
from pipeline.learning.infqad import filter_by_scores
from pipeline.solvers.graph.hypothesis import ASKS_FOR_THE_EXCEPTION
from pipeline.solvers.graph.solver import BASELINES
from reasoned_plumbing.manifest import Knowledge

ANIMALS = 60
EDGES = [
    *((f"beast{n}", "eats", f"food{n}") for n in range(ANIMALS)),
    *((f"beast{n}", "fears", f"food{(n + 7) % ANIMALS}") for n in range(ANIMALS)),
    ("zorbit", "IsA", "marsh bird"),
    ("marsh bird", "HasA", "feathers"),
    ("quillet", "HasA", "scales"),
    ("quillet", "NotHasA", "feathers"),
    ("drumble", "HasA", "fur"),
]


@pytest.fixture(scope="module")
def graph_alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph-alone")
    (folder / "edges.tsv").write_text("".join("\t".join(edge) + "\n" for edge in EDGES))
    generator = np.random.default_rng(0)
    words = ["what", "does", "eat", "fear", "dread", "munch"]
    (folder / "vectors.txt").write_text(
        "".join(f"{w} {' '.join(map(str, generator.normal(size=16)))}\n" for w in words)
    )
    return build_knowledge(folder / "knowledge", graphs=[folder / "edges.tsv"], vectors=folder / "vectors.txt").folder


@pytest.fixture
def own_copy(graph_alone, tmp_path):
    return shutil.copytree(graph_alone, tmp_path / "knowledge")


def riddles(numbers, verbs=("munch", "dread")):
    """Both options are one edge away, so only the verb's closeness to the formula can tell them apart."""
    return [
        Question(f"What does beast{n} {verb}?", [f"food{n}", f"food{(n + 7) % ANIMALS}"], key=key, id=f"{n}{key}")
        for n in numbers
        for verb, key in zip(verbs, "AB", strict=False)
    ]


def share_right(knowledge, solver, questions):
    records = Pipeline.load(knowledge, solvers=[solver]).answer(questions)
    return np.mean([record["answer"] == record["key"] for record in records])


def test_logic_follows_two_edges_untrained_and_shows_edges_that_exist(graph_alone):
    question = Question("What covers zorbits?", ["scales", "Feathers", "fur"])
    (record,) = Pipeline.load(graph_alone, solvers=["logic"]).answer([question])
    best, *_ = paths = record["evidence"]["paths"]
    assert record["answer"] == best["option"] == "B"
    assert best["text"] == "Zorbit is a marsh bird. Marsh bird has feathers."
    assert best["formula"] == "IsA(x, a) & HasA(a, y) => Rq(x, y)"
    assert best["weight"] > 0
    assert {(e["head"], e["relation"], e["tail"]) for path in paths for e in path["edges"]} <= set(EDGES)
    assert record["evidence"]["entities"]["stem"] == ["zorbit"]


def test_a_negated_edge_counts_against_and_a_negated_question_turns_the_scores(graph_alone):
    options = ["scales", "feathers", "fur"]
    questions = [Question("What covers a quillet?", options), Question("Which is NOT on a quillet?", options)]
    plain, turned = Pipeline.load(graph_alone, solvers=["logic"]).answer(questions)
    scores = plain["solvers"]["logic"]
    assert scores["A"] > scores["C"] == 0 > scores["B"]
    assert turned["answer"] == "B"


@pytest.mark.parametrize(
    ("stem", "turned"),
    [
        ("Which of these is not a metal?", True),
        ("All are metals except", True),
        ("Which best explains why oil does not sink?", False),
        ("下列说法不正确的是", True),
        ("下列说法正确的是", False),
    ],
)
def test_questions_that_ask_for_the_exception(stem, turned):
    assert bool(ASKS_FOR_THE_EXCEPTION.search(stem)) == turned


def test_with_no_vectors_and_no_training_the_relation_that_is_asked_for_wins(tmp_path):
    (tmp_path / "edges.tsv").write_text("".join("\t".join(edge) + "\n" for edge in EDGES))
    knowledge = build_knowledge(tmp_path / "knowledge", graphs=[tmp_path / "edges.tsv"])
    assert share_right(knowledge, "logic", riddles(range(ANIMALS), ["eat", "fear"])) == 1


@pytest.mark.parametrize("edges_away", [1, 2, 3, 4])
def test_untrained_logic_prefers_the_shorter_path(tmp_path, edges_away):
    (tmp_path / "chain.csv").write_text("".join(f"n{n},PartOf,n{n + 1}\n" for n in range(20)))
    knowledge = build_knowledge(tmp_path / "knowledge", graphs=[tmp_path / "chain.csv"])
    question = Question("What is n10 in?", [f"n{11 + edges_away}", f"n{10 + edges_away}"], key="B")
    assert share_right(knowledge, "logic", [question]) == 1


def test_both_abstain_without_a_basis(graph_alone):
    questions = [
        Question("Who wrote it?", ["fur", "scales"]),
        Question("What covers a zorbit?", ["feathers", "fur"], context="This zorbit has grown fur."),
        Question("What covers a zorbit?", ["7", "8"]),
        Question("What covers a zorbit?", ["food1", "food2"]),
        Question("这种叫做 zorbit 的动物身上覆盖着什么？", ["feathers", "fur"]),
    ]
    for record in Pipeline.load(graph_alone, solvers=["logic", "embedding"]).answer(questions):
        assert record["answer"] is None and record["solvers"] == {"logic": None, "embedding": None}


def test_scores_depend_neither_on_the_order_of_options_nor_on_the_batch(graph_alone):
    pipeline = Pipeline.load(graph_alone, solvers=["logic", "embedding"])
    question = Question("What does beast1 eat?", ["food1", "food8 or fur", "nothing"], labels="xyz")
    mirrored = Question(question.stem, question.options[::-1], labels="zyx")
    alone, among = pipeline.answer([question])[0], pipeline.answer([*riddles(range(3)), mirrored])[-1]
    for solver, scores in alone["solvers"].items():
        assert among["solvers"][solver] == pytest.approx(scores, abs=1e-4)


def test_training_teaches_which_formula_a_question_asks_for(own_copy):
    nonsense = ("glorp", "snib")
    unseen = riddles(range(40, ANIMALS), nonsense)
    assert share_right(own_copy, "logic", unseen) < 0.7
    assert train_solvers(riddles(range(40), nonsense), own_copy) == ["logic", "embedding"]
    assert share_right(own_copy, "logic", unseen) == 1


def test_baselines_are_off_until_trained_and_named(own_copy, monkeypatch):
    monkeypatch.setattr("pipeline.learning.graph_networks.EPOCHS", 20)
    with pytest.raises(UserError, match="--solvers mln"):
        Pipeline.load(own_copy, solvers=["mln"])
    train_solvers(riddles(range(40), ["munch"]), own_copy, solvers=BASELINES)
    assert not set(BASELINES) & set(Pipeline.load(own_copy).columns)
    for solver in ("mln", "cluster-mln"):
        assert share_right(own_copy, solver, riddles(range(40, ANIMALS), ["munch"])) == 1
    same_words = [Question("munch", ["dread", "munch"], key="B")]
    assert share_right(own_copy, "sum", same_words) == share_right(own_copy, "gru", same_words) == 1


def test_fusion_never_sees_a_score_for_a_question_that_was_learned(own_copy, monkeypatch):
    """Here a model's score for option A tells whether it was trained on the question."""
    questions, fused = riddles(range(20)), []

    def telltale(training_set, names, asked, left_out):
        learned = {q.stem for p, q in enumerate(training_set.questions) if p not in left_out}
        return {"logic": [np.array([99.0 if q.stem in learned else -99.0, 0]) for q in asked]}

    validate = training_module.cross_validate
    monkeypatch.setattr(TrainingSet, "scores", telltale)
    monkeypatch.setattr(training_module, "cross_validate", lambda e, reader: fused.extend(e) or validate(e, reader))
    train_knowledge(questions[::2], own_copy, fusion_on=[*questions[::2], *riddles([50])], solvers=["logic"])
    assert [example.votes.scores["logic"][0] == -99 for example in fused] == [True] * 20 + [False] * 2


def test_a_changed_graph_drops_what_was_trained(own_copy, tmp_path, caplog):
    train_solvers(riddles(range(20)), own_copy)
    (tmp_path / "other.csv").write_text("ant,digs,nest\n")
    assert set(build_knowledge(own_copy, graphs=[tmp_path / "other.csv"]).parts) == {"graph", "space", "formulas"}
    assert "trained inference" in caplog.text and "edges.tsv" in caplog.text


def test_text_alone_gives_a_graph_whose_edges_cite_their_sentences(creature_knowledge, creature_questions):
    for record in Pipeline.load(creature_knowledge, solvers=["logic"]).answer(creature_questions):
        assert record["answer"] == record["key"]
        (edge, *_) = next(path for path in record["evidence"]["paths"] if path["option"] == record["key"])["edges"]
        assert edge["source"].startswith("creatures.md") and edge["tail"] in edge["sentence"].lower()


def test_chinese_throughout(tmp_path):
    (tmp_path / "书.txt").write_text("熊貓吃竹子。企鹅吃磷虾。骆驼生活在沙漠。", encoding="utf-8")
    knowledge = build_knowledge(tmp_path / "knowledge", [tmp_path / "书.txt"], language="zh", dense=False)
    assert "jieba" in Knowledge.open(knowledge.folder).parts["graph"].settings["segmenter"]
    questions = [Question("熊猫的食物是什么？", ["沙漠", "竹子", "磷虾"]), Question("What eats?", ["panda", "krill"])]
    chinese, english = Pipeline.load(knowledge, solvers=["retrieval", "logic"]).answer(questions)
    assert chinese["answer"] == max(chinese["solvers"]["logic"], key=chinese["solvers"]["logic"].get) == "B"
    assert english["answer"] is None


@pytest.mark.parametrize("seed", range(10))
def test_the_filter_drops_the_easiest_one_by_one_until_chance(seed):
    generator = random.Random(seed)
    questions = [Question("Q", list("abcd")[: generator.randint(2, 4)], key="A", id=str(n)) for n in range(60)]
    scores = [[generator.random() + 0.4 * (option == "a") for option in q.options] for q in questions]
    left = sorted(zip(questions, scores, strict=True), key=lambda pair: pair[1][0] - max(pair[1][1:]))
    while sum((own[0] == max(own)) - 1 / len(own) for _, own in left) > 1e-9:
        left.pop()
    assert filter_by_scores(questions, scores).questions == sorted((q for q, _ in left), key=lambda q: int(q.id))


def test_the_filter_command_writes_questions_that_read_back(run, tmp_path, write_jsonl, creature_knowledge):
    rows = [
        {"id": name, "question": "What does the zorbit eat?", "choices": ["copper", "ice"], "answer": key, "grade": 4}
        for name, key in [("easy", "A"), ("hard", "B"), ("easy too", "A")]
    ]
    given, kept = write_jsonl(tmp_path / "given.jsonl", rows), tmp_path / "kept.jsonl"
    done = run("pipeline.filter", given, "-o", kept, "--knowledge", creature_knowledge)
    assert "Kept 2 of 3" in done.stderr
    assert list(read_questions(kept)) == list(read_questions(given))[:2]
    assert run("pipeline.filter", given, "-o", given).returncode == 2
    assert json.loads(given.read_text().splitlines()[2])["id"] == "easy too"
