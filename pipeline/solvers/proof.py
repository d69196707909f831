"""PRover on exam questions: the stem and an option are the hypothesis, and the evidence is the rule-base."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from kb.words import mostly_chinese
from pipeline.core.contract import Batch, Opinion
from pipeline.core.forms import form_of
from pipeline.core.question import Question
from pipeline.evidence.candidates import candidates
from pipeline.evidence.excerpts import Excerpt, best_excerpts, worth
from pipeline.evidence.verdicts import bears_out
from pipeline.solvers.judging import claim_of, judge_claims, judged_so_far
from pipeline.solvers.paths import path_excerpts

if TYPE_CHECKING:
    from pipeline.prover.neural.network import Scored
    from pipeline.prover.proofs import Graph

# Filling the encoder's whole window would cost as much as a reading.
RULE_BASE_WORDS = 110

RuleBase = dict[str, str]
"""Sentences with their sources."""


class ProofSolver:
    """Scores an option by the log-odds that its hypothesis follows. Abstains if no option has a proof."""

    def solve(self, batch: Batch) -> list[Opinion | None]:
        asked = [(p, option) for p, q in enumerate(batch.questions) for option in range(len(q.options))]
        scored = iter(_score(batch, asked, [_rule_base(batch, *pair) for pair in asked]))
        return [_opinion([next(scored) for _ in question.options]) for question in batch.questions]

    def explain(self, batch: Batch, answers: Sequence[int]) -> list[dict[str, Any] | None]:
        """The fewest sentences found that still bear the answer out. With no reader to check them, PRover's choice."""
        judged = [own.get(answer) for own, answer in zip(judged_so_far(batch), answers, strict=True)]
        asked = list(enumerate(answers))
        bases = [
            _sources([one.excerpt]) if one else _rule_base(batch, *pair)
            for one, pair in zip(judged, asked, strict=True)
        ]
        # Where the evidence is a path or one sentence, there is nothing to choose.
        is_whole = [bool(one and (one.excerpt.is_path or len(one.excerpt.sentences) == 1)) for one in judged]
        scored = _score(batch, asked, [{} if whole else base for whole, base in zip(is_whole, bases, strict=True)])
        trials = [
            [] if whole or not one else _shorter(one.excerpt, predicted)
            for one, predicted, whole in zip(judged, scored, is_whole, strict=True)
        ]
        claims = [
            [claim_of(question, answer, trial.shown) for trial in own]
            for question, answer, own in zip(batch.questions, answers, trials, strict=True)
        ]
        proofs: list[dict[str, Any] | None] = []
        for position, judgements in enumerate(judge_claims(batch, claims)):
            question, answer, one = batch.questions[position], answers[position], judged[position]
            form, predicted = form_of(question.stem, question.options), scored[position]
            graph: Graph | None
            if one:
                passed = (
                    t for t, j in zip(trials[position], judgements, strict=True) if j and bears_out(form, answer, j)
                )
                graph = _graph(one.excerpt, next(passed, one.excerpt), predicted)
            else:
                graph = predicted.graph() if predicted and len(predicted.nodes) > 1 and answer in form.plain else None
            proofs.append(graph and _as_evidence(question, answer, bases[position], graph, checked=bool(one)))
        return proofs


def _opinion(options: "Sequence[Scored | None]") -> Opinion | None:
    scored = [one for one in options if one]
    if len(scored) < len(options) or all(len(one.nodes) == 1 for one in scored):
        return None
    return Opinion([one.log_odds for one in scored])


def _rule_base(batch: Batch, position: int, option: int) -> RuleBase:
    """The option's best path, then its best sentences."""
    single = batch.subset([position])
    [found], [paths] = single.evidence(candidates), single.evidence(path_excerpts)
    excerpts = best_excerpts(found, worth(found, (option,), 1), RULE_BASE_WORDS) if found else []
    return _sources([*[path for path in paths if path.passage.option == option][:1], *excerpts])


def _sources(excerpts: Sequence[Excerpt]) -> RuleBase:
    return {sentence: excerpt.passage.source for excerpt in excerpts for sentence in excerpt.sentences}


def _score(batch: Batch, asked: Sequence[tuple[int, int]], bases: Sequence[RuleBase]) -> "list[Scored | None]":
    """For each position and option. None where there is no rule-base, or where it is not in English."""
    from pipeline.prover.neural.network import load_prover
    from pipeline.prover.neural.recipe import CHECKPOINT
    from pipeline.prover.neural.tasks import Task, hypothesis_of

    tasks = {}
    for number, ((position, option), base) in enumerate(zip(asked, bases, strict=True)):
        question = batch.questions[position]
        if base and batch.resources.knowledge.language == "en" and not mostly_chinese(question.stem):
            tasks[number] = Task(list(base), hypothesis_of(question.stem, question.options[option]), is_hypothesis=True)
    scored = load_prover(CHECKPOINT, batch.resources.device).score(list(tasks.values())) if tasks else []
    by_number = dict(zip(tasks, scored, strict=True))
    return [by_number.get(number) for number in range(len(asked))]


def _shorter(excerpt: Excerpt, predicted: "Scored | None") -> list[Excerpt]:
    """The excerpt with only PRover's leaves, or with only its best sentence where that leaves none out."""
    sentences = list(dict.fromkeys(excerpt.sentences))
    leaves = tuple(sentences[int(leaf)] for leaf in predicted.nodes[:-1]) if predicted else ()
    return [excerpt._replace(sentences=leaves if 0 < len(leaves) < len(sentences) else (excerpt.sentence,))]


def _graph(whole: Excerpt, kept: Excerpt, predicted: "Scored | None") -> "Graph":
    """PRover's edges where the leaves are its own. A path is a chain of steps."""
    from pipeline.prover.proofs import HYPOTHESIS, Graph, Node

    sentences = list(dict.fromkeys(whole.sentences))
    nodes: list[Node] = [*np.unique([sentences.index(sentence) for sentence in kept.sentences]).tolist(), HYPOTHESIS]
    if predicted and predicted.nodes == nodes:
        return predicted.graph()
    return Graph.of(nodes, list(pairwise(nodes)) if whole.is_path else [(leaf, HYPOTHESIS) for leaf in nodes[:-1]])


def _as_evidence(question: Question, option: int, base: RuleBase, graph: "Graph", checked: bool) -> dict[str, Any]:
    from pipeline.prover.neural.tasks import hypothesis_of
    from pipeline.prover.verdicts import PREDICTED, Verdict

    hypothesis = hypothesis_of(question.stem, question.options[option])
    proof = Verdict(hypothesis, True, PREDICTED, predicted=graph, sentences=list(base)).as_evidence()
    sources = {str(leaf): source for leaf, source in enumerate(base.values()) if leaf in graph.nodes}
    return proof | {"sources": sources, "option": question.labels[option], "checked": checked}
