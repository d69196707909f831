"""The pipeline: questions go through rounds of solvers, in fixed chunks, until each is settled."""

import math
import threading
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from more_itertools import chunked

from pipeline.core.cluster import map_on
from pipeline.core.contract import Batch, Explainer, Opinion, solver_of
from pipeline.core.reader import Reader
from pipeline.core.record import Record, as_answer
from pipeline.core.rounds import Round, enters, thresholds
from pipeline.engine.records import Opinions, make_record, votes_of, withhold
from pipeline.engine.resources import RunResources
from pipeline.engine.verdicts import add_verdicts
from pipeline.fusion.model import Votes
from pipeline.fusion.stored import choose_fusion
from pipeline.knowledge.folder import fingerprint
from pipeline.knowledge.starter import starter_knowledge
from pipeline.models.names import DEFAULT_READER
from pipeline.questions import Question, Questions, as_questions
from pipeline.readers.opening import open_reader
from pipeline.solvers.graph.solver import BASELINES, JOINT
from pipeline.solvers.registry import COLUMNS, Solvers, choose_columns, split_solvers
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.hardware import release_freed_memory
from reasoned_plumbing.manifest import Knowledge, read_manifest

CHUNK = 128
# The models are shared by the whole process, and one chunk already keeps every core busy.
_ONE_AT_A_TIME = threading.RLock()


class Pipeline:
    def __init__(
        self,
        resources: RunResources,
        solvers: Solvers | None,
        effort: str,
        min_confidence: float,
        evidence_only: bool,
        ray: str | None = None,
        follows_folder: bool = False,
    ) -> None:
        thresholds(effort)
        if not 0 <= min_confidence <= 1:
            raise UserError(f"a least confidence of {min_confidence} is not between 0 and 1; write 80% as 0.8.")
        self.effort, self.ray, self.reader = effort, ray, _name_of(resources.reader)
        self._solvers, self._demands, self._follows_folder = solvers, (min_confidence, evidence_only), follows_folder
        self._take_up(resources)
        if evidence_only and not self._reads:
            raise UserError("answering from evidence only takes the solver reader, which judges the evidence; add it.")

    @classmethod
    def load(
        cls,
        knowledge: str | Path | Knowledge | None = None,
        *,
        solvers: Solvers | None = None,
        effort: str = "default",
        reader: str | Path | Reader = DEFAULT_READER,
        reader_url: str | None = None,
        expert: str | Path | Reader | None = None,
        precision: str = "auto",
        save_prompts: str | Path | None = None,
        closed_book: bool = False,
        device: str = "auto",
        min_confidence: float = 0.0,
        evidence_only: bool = False,
        ray: str | None = None,
    ) -> "Pipeline":
        """With no knowledge folder, the starter knowledge is used. Indexes and models load at the first question.

        `reader_url` is where the expert is served if there is one, and otherwise the reader.
        """

        def opened(model: str | Path | Reader, url: str | None) -> Reader:
            if isinstance(model, str | Path):
                prompts = Path(save_prompts) if save_prompts else None
                return open_reader(str(model), url=url, device=device, precision=precision, prompts=prompts)
            if not isinstance(model, Reader):
                raise UserError(f"{model!r} is no reader; give a model's name, or an object with a score method.")
            return model

        if reader_url and expert is None and reader == DEFAULT_READER:
            raise UserError("a reader's URL needs the name of the model that is served there; add --reader NAME.")
        first = opened(reader, reader_url if expert is None else None)
        second = None if expert is None else opened(expert, reader_url)
        is_folder = isinstance(knowledge, str | Path)
        resources = RunResources(_knowledge_for(knowledge, closed_book, solvers, device), first, device, second)
        return cls(resources, solvers, effort, float(min_confidence), evidence_only, ray, follows_folder=is_folder)

    @cached_property
    def settings(self) -> str:
        """A hash of everything but the question on which an answer depends."""
        knowledge = self.resources.knowledge
        readers = [(_name_of(reader), getattr(reader, "settings", None)) for reader in self._readers]
        ours = [version("reasoned-answers"), list(self.columns), thresholds(self.effort), self._demands]
        return fingerprint(
            [knowledge.folders_of(list(knowledge.parts)), ours, readers, sorted(self.fusion.weights.items())]
        )

    def answer(self, questions: Questions) -> list[Record]:
        """A record for each question of a file, or of a list of `Question`s or dicts, in order."""
        return list(self.stream(questions))

    def stream(self, questions: Questions) -> Iterator[Record]:
        """The same records, as each chunk is finished."""
        self._follow_folder()
        run = self._frozen()
        for records in map_on(
            self.ray, run._answer_chunk, chunked(as_questions(questions), CHUNK), run.resources.device
        ):
            yield from records
        self._tell_readers("finish")

    def score(self, questions: Questions) -> Iterator[Votes]:
        """Every column's scores, with no early stop: what fusion is fitted on."""
        for chunk in chunked(as_questions(questions), CHUNK):
            with _ONE_AT_A_TIME:
                opinions = self.solve(Batch(self.resources, chunk), stop_early=False)
            yield from map(votes_of, chunk, opinions)
            release_freed_memory()
        self._tell_readers("finish")

    def warm_up(self) -> None:
        """Loads the indexes and models now, so that the first question does not wait for them."""
        self._tell_readers("warm_up")
        local = [name for name in self.columns if solver_of(name) not in ("reader", "expert")]
        with _ONE_AT_A_TIME:
            batch = Batch(self.resources, [Question("Which floats on water?", ["iron", "ice"])])
            for name in local:
                self.columns[name].solver.solve(batch)

    def solve(self, batch: Batch, stop_early: bool = True) -> Sequence[Opinions]:
        opinions: list[dict[str, Opinion | None]] = [{} for _ in batch.questions]
        for round_ in sorted({column.round for column in self.columns.values()}):
            asked = [
                position
                for position, question in enumerate(batch.questions)
                if not stop_early or self._enters(round_, question, opinions[position])
            ]
            for name, column in self.columns.items():
                if column.round == round_ and asked:
                    for position, opinion in zip(asked, column.solver.solve(batch.subset(asked)), strict=True):
                        opinions[position][name] = _checked(name, batch.questions[position], opinion)
        return opinions

    def answer_batch(self, batch: Batch, questions: Sequence[Question]) -> list[Record]:
        """`questions` are those of the batch, with their keys."""
        opinions = self.solve(batch)
        records = [make_record(*pair, self.fusion, self.reader) for pair in zip(questions, opinions, strict=True)]
        if self._reads:
            add_verdicts(batch, records, judge_all=self.effort == "best")
        self._explain(batch, records)
        return [as_answer(withhold(record, *self._demands) | {"settings": self.settings}) for record in records]

    @property
    def _reads(self) -> bool:
        return "reader" in map(solver_of, self.columns)

    @property
    def _readers(self) -> list[Reader]:
        reader = [self.resources.reader] if self._reads else []
        return [*reader, self.resources.expert] if "expert" in self.columns else reader

    def _tell_readers(self, step: str) -> None:
        for reader in self._readers:
            if hasattr(reader, step):
                getattr(reader, step)()

    def _take_up(self, resources: RunResources) -> None:
        columns = choose_columns(self._solvers, resources.knowledge)
        columns |= {"expert": COLUMNS["expert"]} if resources.has_expert else {}
        self.fusion = choose_fusion(resources.knowledge, list(columns), self.reader)
        self.resources, self.columns = resources, columns
        self.__dict__.pop("settings", None)

    def _follow_folder(self) -> None:
        """Takes up a folder that was built again since the last call."""
        with _ONE_AT_A_TIME:
            known = self.resources.knowledge
            if self._follows_folder and read_manifest(known.folder).parts != known.parts:
                self._take_up(self.resources.on(Knowledge.open(known.folder)))

    def _frozen(self) -> "Pipeline":
        """A run ends on the knowledge that it began with, though another thread's call takes up a newer one."""
        with _ONE_AT_A_TIME:
            _ = self.settings
            return copy(self)

    def _answer_chunk(self, chunk: Sequence[Question]) -> list[Record]:
        knowledge = self.resources.knowledge
        if self.ray and knowledge.parts and not knowledge.folder.is_dir():
            raise UserError(f"a worker cannot see {knowledge.folder}; keep it in a folder that every node shares.")
        with _ONE_AT_A_TIME:
            records = self.answer_batch(Batch(self.resources, chunk), chunk)
        if len(chunk) == CHUNK:
            release_freed_memory()
        return records

    def _explain(self, batch: Batch, records: Sequence[Record]) -> None:
        """Asks each solver that can for a proof of the answers that have none, and that did not fail their check."""
        for name, column in self.columns.items():
            if not isinstance(column.solver, Explainer):
                continue
            answers = {
                position: batch.questions[position].labels.index(record["answer"])
                for position, record in enumerate(records)
                if record["answer"] is not None
                and record["supported"] is not False
                and not record["evidence"]["proof"]
                and (self.effort != "fast" or name in record["solvers"])
            }
            proofs = column.solver.explain(batch.subset(list(answers)), list(answers.values())) if answers else []
            for position, proof in zip(answers, proofs, strict=True):
                records[position]["evidence"]["proof"] = proof

    def _enters(self, round_: Round, question: Question, opinions: Opinions) -> bool:
        if any(opinion and opinion.decisive for opinion in opinions.values()):
            return False
        # Being sure of one right option says nothing of the others.
        if question.multiple and round_ in (Round.DOUBTFUL, Round.EXPERT):
            return True
        return enters(self.effort, round_, self.fusion.confidence(votes_of(question, opinions)))


def _name_of(reader: Reader) -> str:
    return getattr(reader, "name", type(reader).__name__)


def _knowledge_for(
    named: str | Path | Knowledge | None, closed_book: bool, solvers: Solvers | None, device: str
) -> Knowledge:
    if closed_book:
        if named is not None:
            raise UserError("a closed-book run uses no knowledge; leave out the knowledge folder.")
        return Knowledge(Path())
    if named is not None:
        return named if isinstance(named, Knowledge) else Knowledge.open(named)
    # A solver should not have to wait for a part of the starter knowledge that it does not use.
    names, objects = split_solvers(solvers)
    if names is None or objects:
        return starter_knowledge(dense=True, graph=True, device=device)
    graph_solvers = {*JOINT, *BASELINES}
    needs_dense = any(name != "retrieval" and name not in graph_solvers for name in names)
    return starter_knowledge(dense=needs_dense, graph=not graph_solvers.isdisjoint(names), device=device)


def _checked(name: str, question: Question, opinion: Opinion | None) -> Opinion | None:
    if opinion and not (len(opinion.scores) == len(question.options) and all(map(math.isfinite, opinion.scores))):
        raise ValueError(f"the solver {name} must give one finite score per option, and gave {opinion.scores}")
    return opinion
