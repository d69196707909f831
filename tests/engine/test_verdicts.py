import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch

from pipeline import Pipeline, Question, UserError, build_knowledge, read_answers
from pipeline.core.reader import Judgement
from pipeline.models.names import LIGHT_READER

MEANING = Path(__file__).with_name("meaning")
SURE = 0.98


class Literal:
    """A reader of one's own. An option is true where "SUBJECT ... OPTION" is a sentence, and false under "never"."""

    def score(self, tasks):
        return [
            [
                math.log(0.02 + self._judge(task.stem, option, " ".join(task.passages)).supported)
                for option in task.options
            ]
            for task in tasks
        ]

    def judge(self, claims):
        return [self._judge(*claim) for claim in claims]

    def _judge(self, stem, option, passage):
        subject = next(word for word in stem.rstrip("?").split()[1:] if word[0].isupper())
        about = [sentence for sentence in passage.split(".") if subject in sentence]
        naming = [sentence for sentence in about if option in sentence]
        if naming:
            return Judgement(0.01, SURE) if "never" in naming[0] else Judgement(SURE, 0.01)
        return Judgement(0.01, SURE if any(" only " in sentence for sentence in about) else 0.01)


class CannotJudge:
    score, _judge = Literal.score, Literal._judge


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    (folder / "old.md").write_text(
        "# Animals\n\n## Diet\n\nMira eats hay and eats oats. Mira never eats meat.\n\n"
        "## Hours\n\nOtto wakes only at six."
    )
    (folder / "new.md").write_text("# Changes\n\nOtto wakes only at nine.")
    return build_knowledge(folder / "knowledge", [folder / "old.md", folder / "new.md"], extract=False).folder


def ask(folder, *question, reader=None, effort="best", **fields):
    return Pipeline.load(folder, reader=reader or Literal(), effort=effort).answer(Question(*question, **fields))[0]


def test_each_option_gets_its_verdict_and_the_deciding_passage_comes_first(folder):
    record = ask(folder, "What does Mira eat?", ["meat", "hay", "fish"])
    assert record["verdicts"] == {"A": "contradicted", "B": "supported", "C": "not stated"}
    assert (record["answers"], record["supported"], record["calibrated"]) == (["B"], True, False)
    first, *others = record["evidence"]["passages"]
    assert (first["option"], first["file"], first["headings"], first["page"]) == (
        "B",
        "old.md",
        ["Animals", "Diet"],
        None,
    )
    assert first["sentence"] == "Mira eats hay and eats oats."
    assert first["text"] not in [other["text"] for other in others]
    proof = record["evidence"]["proof"]
    assert (proof["checked"], [proof["sentences"][str(leaf)] for leaf in proof["nodes"][:-1]]) == (
        True,
        [first["sentence"]],
    )


def test_under_not_a_denial_supports(folder):
    record = ask(folder, "Which does Mira not eat?", ["hay", "oats", "meat"], reader=Negating())
    assert record["verdicts"] == {"A": "contradicted", "B": "contradicted", "C": "supported"}


class Negating(Literal):
    def score(self, tasks):
        rows = super().score(tasks)
        return [[-s if " not " in task.stem else s for s in row] for task, row in zip(tasks, rows, strict=True)]


def test_an_answer_that_the_text_does_not_bear_out_has_no_support_and_no_proof(folder):
    record = ask(folder, "What does Bruno eat?", ["hay", "fish"])
    assert (record["supported"], set(record["verdicts"].values()), record["evidence"]["proof"]) == (
        False,
        {"not stated"},
        None,
    )
    assert record["confidence"] < 0.7


@pytest.mark.parametrize("effort", ["fast", "default"])
def test_documents_that_disagree_are_both_cited_and_neither_is_vouched_for(folder, effort):
    record = ask(folder, "When does Otto wake?", ["six", "nine", "noon"], effort=effort)
    assert (record["conflict"], record["supported"]) == (True, False)
    assert {(p["file"], p["option"]) for p in record["evidence"]["passages"][:2]} == {("old.md", "A"), ("new.md", "B")}


def test_several_right_options_are_all_chosen_and_saved(folder, tmp_path):
    record = ask(folder, "What does Mira eat?", ["hay", "meat", "oats"], key=["A", "C"], effort="default")
    assert (record["answers"], record["key"], record["supported"]) == (["A", "C"], ["A", "C"], True)
    (tmp_path / "answers.jsonl").write_text(json.dumps(record))
    assert list(read_answers(tmp_path / "answers.jsonl")) == [record]


def test_with_nothing_to_judge_there_is_no_verdict(folder):
    asked = "What does Mira eat?", ["meat", "hay"]
    unread = Pipeline.load(folder, solvers="retrieval,match").answer(Question(*asked))[0]
    for record in ask(folder, *asked, reader=CannotJudge()), unread:
        assert (record["supported"], record["verdicts"], record["calibrated"]) == (None, None, False)
    with pytest.raises(UserError, match="takes the solver reader"):
        Pipeline.load(folder, solvers="match", evidence_only=True)


def test_a_closed_book_run_is_shown_no_evidence():
    [record] = Pipeline.load(closed_book=True, reader=LIGHT_READER).answer(
        Question("Which is a fruit?", ["apple", "iron"])
    )
    assert (record["answer"], record["supported"], record["evidence"]["passages"]) == ("A", False, [])


def test_only_what_stays_in_doubt_goes_to_the_expert(folder):
    class Expert:
        def score(self, tasks):
            self.stems = [task.stem for task in tasks]
            return [[0 if option == "fish" else -5 for option in task.options] for task in tasks]

    questions = [Question(f"What does {name} eat?", ["hay", "fish"]) for name in ("Mira", "Bruno")]
    records = Pipeline.load(folder, reader=Literal(), expert=(expert := Expert())).answer(questions)
    assert expert.stems == ["What does Bruno eat?"]
    assert [record["answer"] for record in records] == ["A", "B"]


def test_a_loaded_pipeline_takes_up_a_rebuilt_folder(tmp_path):
    question, notes = Question("What does Mira eat?", ["hay", "fish"]), tmp_path / "notes.md"
    notes.write_text("Mira eats hay.")
    pipeline = Pipeline.load(build_knowledge(tmp_path / "k", notes, extract=False).folder, reader=Literal())
    [before] = pipeline.answer(question)
    notes.write_text("Mira eats fish.")
    build_knowledge(tmp_path / "k", notes, extract=False)
    [after] = pipeline.answer(question)
    assert (before["answer"], after["answer"]) == ("A", "B")
    assert before["settings"] != after["settings"]


def test_threads_get_the_same_answers_and_leave_torch_its_cores(creature_knowledge, creature_questions, small_reader):
    pipeline, threads = Pipeline.load(creature_knowledge, reader=small_reader, effort="fast"), torch.get_num_threads()
    parts = [creature_questions[start : start + 3] for start in range(0, 12, 3)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(pipeline.answer, parts))
    assert [[r["answer"] for r in part] for part in together] == [
        [r["answer"] for r in pipeline.answer(p)] for p in parts
    ]
    assert torch.get_num_threads() == threads


def test_the_light_reader_vouches_for_nothing_denied_or_left_out_but_one_known_case(tmp_path):
    knowledge = build_knowledge(tmp_path, MEANING / "text")
    records = Pipeline.load(knowledge, reader=LIGHT_READER).answer(MEANING / "questions.jsonl")
    covered = [record for record in records if record["metadata"]["kind"] != "uncovered"]
    vouched = [record for record in records if record["supported"]]
    assert sum(record["answer"] == record["key"] for record in covered) >= 16
    assert len(vouched) >= 10
    # flan-t5-base takes "It is a myth that..." for a statement. The default reader does not.
    assert {r["id"] for r in vouched if r not in covered or r["answer"] != r["key"]} <= {"deny6"}
