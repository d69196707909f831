"""A trained PRover, ready to answer."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file

from pipeline.models import hub
from pipeline.models.hinted import Hinted, HintingTokenizer
from pipeline.models.states import load_states, window_of
from pipeline.prover.neural import decoding
from pipeline.prover.neural.checkpoint import read_architecture
from pipeline.prover.neural.heads import Heads, answer_log_odds
from pipeline.prover.neural.recipe import CHECKPOINT
from pipeline.prover.neural.tasks import Task, edges_to_hypothesis
from pipeline.prover.proofs import HYPOTHESIS, NAF, Graph, Node
from reasoned_plumbing.devices import choose_device


class Scored(NamedTuple):
    log_odds: float
    """That the statement is true."""
    nodes: list[Node]
    edge_probabilities: np.ndarray
    allowed: np.ndarray

    def graph(self, decoder: str = "spanning") -> Graph:
        if HYPOTHESIS in self.nodes:
            # Each sentence takes its likeliest edge. These form a tree that ends at the hypothesis.
            targets = np.where(self.allowed, self.edge_probabilities, -1).argmax(axis=1)[:-1]
            pairs = [[source, target] for source, target in enumerate(targets.tolist())]
        else:
            pairs = np.argwhere(decoding.DECODERS[decoder](self.edge_probabilities, self.allowed)).tolist()
        return Graph.of(self.nodes, [(self.nodes[source], self.nodes[target]) for source, target in pairs])


class Prover:
    def __init__(self, checkpoint: Path = CHECKPOINT, device: str = "auto") -> None:
        architecture = read_architecture(checkpoint)
        folder = hub.locate(architecture.encoder)
        config = hub.read_config(folder)
        self.tokenizer, self.window = HintingTokenizer(folder), window_of(config)
        self._states = load_states(folder, checkpoint, architecture.hints, choose_device(device))
        self._heads = Heads(config["hidden_size"], architecture)
        stored = load_file(checkpoint)
        self._heads.load_state_dict({name: stored[f"heads.{name}"] for name in self._heads.state_dict()})

    def length(self, task: Task) -> int:
        return self.tokenizer.framing + sum(map(self.tokenizer.count, [*task.sentences, task.asked]))

    def score(self, tasks: Sequence[Task]) -> list[Scored | None]:
        """None for a task that is longer than the window."""
        fitting = {
            n: self.tokenizer(t.sentences, t.asked) for n, t in enumerate(tasks) if self.length(t) <= self.window
        }
        states = dict(zip(fitting, self._states(list(fitting.values())), strict=True))
        return [self._scored(task, fitting[n], states[n]) if n in fitting else None for n, task in enumerate(tasks)]

    @torch.inference_mode()
    def _scored(self, task: Task, hinted: Hinted, states: torch.Tensor) -> Scored:
        last = len(task.sentences)
        logits = self._heads(states[None], torch.from_numpy(hinted.sentences)[None], torch.tensor([last]))
        if task.is_hypothesis:
            leaves = np.flatnonzero(logits.nodes[0, :last].numpy() > 0).tolist()
            chosen, allowed = [*leaves, last], edges_to_hypothesis([task.sentences[leaf] for leaf in leaves])
        else:
            chosen, is_rule = np.flatnonzero(logits.nodes[0].numpy() > 0).tolist(), logits.rules[0].numpy() > 0
            is_rule[last] = False
            allowed = decoding.allowed_edges(is_rule[chosen])
        vectors = logits.vectors[0, chosen]
        edges = self._heads.edges(*torch.broadcast_tensors(vectors[:, None], vectors[None])).sigmoid().numpy()
        nodes: list[Node] = [n if n < last else HYPOTHESIS if task.is_hypothesis else NAF for n in chosen]
        return Scored(answer_log_odds(*logits.answers[0].tolist()), nodes, edges, allowed)


def load_prover(checkpoint: Path, device: str) -> Prover:
    """Kept for the next call, unless the file has changed."""
    return _loaded(checkpoint, checkpoint.exists() and checkpoint.stat().st_mtime_ns, device)


@lru_cache(1)
def _loaded(checkpoint: Path, _changed: int, device: str) -> Prover:
    return Prover(checkpoint, device)
