"""The pipeline: questions go through rounds of solvers, in fixed chunks, until each is settled."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from pipeline.fusion.model import Scores
from pipeline.fusion.stored import choose_fusion
from pipeline.knowledge import Knowledge, fingerprint
from pipeline.models import hub
from pipeline.models.names import DEFAULT_READER
from pipeline.questions import Question, Questions, as_questions
from pipeline.records import Answer, Opinions, Record, make_record, scores_of, withhold
from pipeline.resources import Resources
from pipeline.rounds import Round, enters, thresholds
from pipeline.solvers.contract import Batch, Opinion
from pipeline.solvers.registry import choose_columns
from pipeline.starter import starter_knowledge
from support.errors import UserError

CHUNK = 128


class Pipeline:
    def __init__(
        self,
        resources: Resources,
        solvers: Sequence[str] | None,
        effort: str,
        min_confidence: float,
        evidence_only: bool,
    ) -> None:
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
        solvers: Sequence[str] | None = None,
        effort: str = "default",
        reader: str | Path = DEFAULT_READER,
        device: str = "auto",
        min_confidence: float = 0.0,
        evidence_only: bool = False,
    ) -> "Pipeline":
        """With no knowledge folder, the starter knowledge is used. Indexes and models load at the first question."""
        if knowledge is None:
            knowledge = starter_knowledge(solvers, device)
        elif not isinstance(knowledge, Knowledge):
            knowledge = Knowledge.open(knowledge)
        return cls(Resources(knowledge, str(reader), device), solvers, effort, float(min_confidence), evidence_only)

    def answer(self, questions: Questions) -> list[Record]:
        """A record for each question of a file, or of a list of `Question`s or dicts, in order."""
        return list(self.stream(questions))

    def stream(self, questions: Questions) -> Iterator[Record]:
        """The same records, as each chunk is finished."""
        for question, opinions in self._solve(questions, self._is_open):
            record = make_record(question, opinions, self.fusion, self.reader)
            yield Answer(withhold(record, *self._demands), settings=self.settings)

    def score(self, questions: Questions) -> Iterator[Scores]:
        """Every column's scores, with no early stop: what fusion is fitted on."""
        return (scores_of(opinions) for _, opinions in self._solve(questions, lambda *_: True))

    def _is_open(self, round_: Round, opinions: Opinions) -> bool:
        if any(opinion and opinion.decisive for opinion in opinions.values()):
            return False
        return enters(self.effort, round_, self.fusion.confidence(scores_of(opinions)))

    def _solve(
        self, questions: Questions, is_open: Callable[[Round, Opinions], bool]
    ) -> Iterator[tuple[Question, Opinions]]:
        remaining = as_questions(questions)
        while chunk := list(islice(remaining, CHUNK)):
            batch = Batch(self.resources, chunk)
            opinions: list[dict[str, Opinion | None]] = [{} for _ in chunk]
            still_open = list(range(len(chunk)))
            for round_ in sorted({column.round for column in self.columns.values()}):
                still_open = [position for position in still_open if is_open(round_, opinions[position])]
                for name, column in self.columns.items():
                    if column.round == round_ and still_open:
                        for position, opinion in zip(
                            still_open, column.solver.solve(batch.subset(still_open)), strict=True
                        ):
                            opinions[position][name] = _checked(name, chunk[position], opinion)
            yield from zip(chunk, opinions, strict=True)


def _checked(name: str, question: Question, opinion: Opinion | None) -> Opinion | None:
    if opinion and not (len(opinion.scores) == len(question.options) and all(map(math.isfinite, opinion.scores))):
        raise ValueError(f"the solver {name} must give one finite score per option, and gave {opinion.scores}")
    return opinion
