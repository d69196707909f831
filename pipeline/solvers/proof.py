"""PRover on exam questions: the stem and an option are the hypothesis, and the evidence is the rule-base."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from kb.triples import relation_words
from kb.words import mostly_chinese
from pipeline.core.contract import Batch, Opinion
from pipeline.core.resources import Resources
from pipeline.evidence.candidates import Candidates, candidates, text_of
from pipeline.evidence.selection import strength_for_options
from pipeline.readers.prompt import fitting
from pipeline.solvers.graph.solver import GRAPH_PARTS, logic_paths

if TYPE_CHECKING:
    from pipeline.prover.neural.network import Prover, Scored

# The window for evidence. Filling the encoder's whole window would cost as much as a reading.
RULE_BASE_TOKENS = 150
MOST_EDGES = 4


class Attempt(NamedTuple):
    hypothesis: str
    sentences: list[str]
    sources: list[str]
    scored: "Scored"

    @property
    def has_leaves(self) -> bool:
        return len(self.scored.nodes) > 1


class ProofSolver:
    """Scores an option by the log-odds that its hypothesis follows. Abstains if no option has a proof."""

    def solve(self, batch: Batch) -> list[Opinion | None]:
        wanted = [range(len(question.options)) for question in batch.questions]
        return [_opinion(attempts) for attempts in _attempts(batch, wanted)]

    def explain(self, batch: Batch, answers: Sequence[int]) -> list[dict[str, Any] | None]:
        """The predicted proof of one option of each question, where there is one."""
        return [
            _as_evidence(attempt) | {"option": question.labels[option]} if attempt and attempt.has_leaves else None
            for question, option, [attempt] in zip(
                batch.questions, answers, _attempts(batch, [[answer] for answer in answers]), strict=True
            )
        ]


def _opinion(attempts: Sequence[Attempt | None]) -> Opinion | None:
    made = [attempt for attempt in attempts if attempt]
    if len(made) < len(attempts) or not any(attempt.has_leaves for attempt in made):
        return None
    return Opinion([attempt.scored.log_odds for attempt in made])


def _as_evidence(attempt: Attempt) -> dict[str, Any]:
    from pipeline.prover.verdicts import PREDICTED, Verdict

    verdict = Verdict(
        attempt.hypothesis, True, PREDICTED, predicted=attempt.scored.graph(), sentences=attempt.sentences
    )
    leaves = map(int, attempt.scored.nodes[:-1])
    return verdict.as_evidence() | {"sources": {str(leaf): attempt.sources[leaf] for leaf in leaves}}


def _prover(resources: Resources) -> "Prover":
    from pipeline.prover.neural.network import load_prover
    from pipeline.prover.neural.recipe import CHECKPOINT

    return load_prover(CHECKPOINT, resources.device)


def _earlier_attempts(batch: Batch) -> list[dict[int, Attempt | None]]:
    return [{} for _ in batch.questions]


def _attempts(batch: Batch, wanted: Sequence[Sequence[int]]) -> list[list[Attempt | None]]:
    """Each option is tried once, whether for its score or for its proof."""
    from pipeline.prover.neural.tasks import Task, hypothesis_of

    known, tasks, sources = batch.evidence(_earlier_attempts), {}, {}
    found = batch.evidence(candidates)
    paths = batch.evidence(logic_paths) if all(part in batch.resources.knowledge for part in GRAPH_PARTS) else None
    for position, question in enumerate(batch.questions):
        if batch.resources.knowledge.language != "en" or mostly_chinese(question.stem):
            continue
        prover = batch.resources.shared(_prover)
        for option in [option for option in wanted[position] if option not in known[position]]:
            task = Task([], hypothesis_of(question.stem, question.options[option]), is_hypothesis=True)
            offered = _rule_base(found[position], paths[position] if paths else [], option, question.labels[option])
            room = min(RULE_BASE_TOKENS, prover.window - prover.length(task))
            texts = list(offered)
            if kept := [texts[n] for n in fitting(texts, room, prover.tokenizer.count)]:
                tasks[position, option] = task._replace(sentences=kept)
                sources[position, option] = [offered[text] for text in kept]
    for (position, option), scored in zip(tasks, prover.score(list(tasks.values())) if tasks else [], strict=True):
        task = tasks[position, option]
        known[position][option] = scored and Attempt(
            task.statement, list(task.sentences), sources[position, option], scored
        )
    return [[own.get(option) for option in options] for own, options in zip(known, wanted, strict=True)]


def _rule_base(found: Candidates, paths: Sequence[dict[str, Any]], option: int, label: str) -> dict[str, str]:
    """Sentences with their sources: the edges of the option's best paths, then excerpts, the strongest first."""
    edges = [edge for path in paths if path["option"] == label for edge in path["edges"] if not edge["sentence"]]
    offered = {f"{e['head']} {relation_words(e['relation'])} {e['tail']}": e["source"] for e in edges[:MOST_EDGES]}
    for position in (-strength_for_options(found)[option]).argsort(kind="stable"):
        text = text_of(excerpt := found.excerpts[position])
        if not any(text in earlier for earlier in offered):
            offered[text] = excerpt[-1].source
    return offered
