"""The pipeline: questions go through rounds of solvers, in fixed chunks, until each is settled."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from more_itertools import chunked

from pipeline.core.cluster import map_on
from pipeline.core.contract import Batch, Explainer, Opinion
from pipeline.core.record import Record, as_answer
from pipeline.core.resources import Resources
from pipeline.core.rounds import Round, enters, thresholds
from pipeline.engine.records import Opinions, make_record, scores_of, withhold
from pipeline.engine.resources import RunResources
from pipeline.fusion.model import Scores
from pipeline.fusion.stored import choose_fusion
from pipeline.knowledge.folder import fingerprint
from pipeline.knowledge.starter import starter_knowledge
from pipeline.models import hub
from pipeline.models.names import DEFAULT_READER
from pipeline.questions import Question, Questions, as_questions
from pipeline.solvers.graph.solver import BASELINES, JOINT
from pipeline.solvers.registry import Solvers, choose_columns, split_solvers
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.hardware import release_freed_memory
from reasoned_plumbing.manifest import Knowledge

CHUNK = 128


class Pipeline:
    def __init__(
        self,
        resources: Resources,
        solvers: Solvers | None,
        effort: str,
        min_confidence: float,
        evidence_only: bool,
        ray: str | None = None,
    ) -> None:
        self.ray = ray
        self.resources, self.effort, self._demands = resources, effort, (min_confidence, evidence_only)
        self.columns = choose_columns(solvers, resources.knowledge)
        if not 0 <= min_confidence <= 1:
            raise UserError(f"a least confidence of {min_confidence} is not between 0 and 1; write 80% as 0.8.")
        if evidence_only and "match" not in self.columns:
            raise UserError("answering from evidence only takes the solver match, and knowledge with text; add them.")
        self.reader = hub.identity(resources.reader)
        self.fusion = choose_fusion(resources.knowledge, list(self.columns), self.reader)
        parts = resources.knowledge.folders_of(list(resources.knowledge.parts))
        self.settings = fingerprint(
            [parts, list(self.columns), thresholds(effort), self.reader, self.fusion.weights, self._demands]
        )
        """A hash of everything but the question on which an answer depends."""

    @classmethod
    def load(
        cls,
        knowledge: str | Path | Knowledge | None = None,
        *,
        solvers: Solvers | None = None,
        effort: str = "default",
        reader: str | Path = DEFAULT_READER,
        device: str = "auto",
        min_confidence: float = 0.0,
        evidence_only: bool = False,
        ray: str | None = None,
    ) -> "Pipeline":
        """With no knowledge folder, the starter knowledge is used. Indexes and models load at the first question."""
        if knowledge is None:
            knowledge = _starter_for(solvers, device)
        elif not isinstance(knowledge, Knowledge):
            knowledge = Knowledge.open(knowledge)
        resources = RunResources(knowledge, str(reader), device)
        return cls(resources, solvers, effort, float(min_confidence), evidence_only, ray)

    def answer(self, questions: Questions) -> list[Record]:
        """A record for each question of a file, or of a list of `Question`s or dicts, in order."""
        return list(self.stream(questions))

    def stream(self, questions: Questions) -> Iterator[Record]:
        """The same records, as each chunk is finished."""
        chunks = chunked(as_questions(questions), CHUNK)
        for records in map_on(self.ray, self._answer_chunk, chunks, self.resources.device):
            yield from records

    def _answer_chunk(self, chunk: Sequence[Question]) -> list[Record]:
        if self.ray and not (folder := self.resources.knowledge.folder).is_dir():
            raise UserError(f"a worker cannot see {folder}; keep the knowledge in a folder that every node shares.")
        batch = Batch(self.resources, chunk)
        opinions = self._solve(batch, self._is_open)
        records = [make_record(*pair, self.fusion, self.reader) for pair in zip(chunk, opinions, strict=True)]
        self._explain(batch, records)
        if len(chunk) == CHUNK:
            release_freed_memory()
        return [as_answer(withhold(record, *self._demands) | {"settings": self.settings}) for record in records]

    def score(self, questions: Questions) -> Iterator[Scores]:
        """Every column's scores, with no early stop: what fusion is fitted on."""
        for chunk in chunked(as_questions(questions), CHUNK):
            yield from map(scores_of, self._solve(Batch(self.resources, chunk), lambda *_: True))
            release_freed_memory()

    def _explain(self, batch: Batch, records: Sequence[Record]) -> None:
        """Asks each solver that can for a proof of the answers that have none, unless the effort leaves it out."""
        for name, column in self.columns.items():
            if not isinstance(column.solver, Explainer):
                continue
            within_effort = column.round in thresholds(self.effort)
            answers = {
                position: batch.questions[position].labels.index(record["answer"])
                for position, record in enumerate(records)
                if record["answer"] is not None
                and not record["evidence"]["proof"]
                and (within_effort or name in record["solvers"])
            }
            proofs = column.solver.explain(batch.subset(list(answers)), list(answers.values()))
            for position, proof in zip(answers, proofs, strict=True):
                records[position]["evidence"]["proof"] = proof

    def _is_open(self, round_: Round, opinions: Opinions) -> bool:
        if any(opinion and opinion.decisive for opinion in opinions.values()):
            return False
        return enters(self.effort, round_, self.fusion.confidence(scores_of(opinions)))

    def _solve(self, batch: Batch, is_open: Callable[[Round, Opinions], bool]) -> Sequence[Opinions]:
        opinions: list[dict[str, Opinion | None]] = [{} for _ in batch.questions]
        still_open = list(range(len(opinions)))
        for round_ in sorted({column.round for column in self.columns.values()}):
            still_open = [position for position in still_open if is_open(round_, opinions[position])]
            for name, column in self.columns.items():
                if column.round == round_ and still_open:
                    given = column.solver.solve(batch.subset(still_open))
                    for position, opinion in zip(still_open, given, strict=True):
                        opinions[position][name] = _checked(name, batch.questions[position], opinion)
        return opinions


def _starter_for(solvers: Solvers | None, device: str) -> Knowledge:
    """A solver should not have to wait for a model or a graph that it does not use."""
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
