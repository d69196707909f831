"""Trains PRover. An interrupted run can be resumed."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

from pipeline.models import hub, stock
from pipeline.models.batching import by_length
from pipeline.models.hinted import Hinted, HintingTokenizer
from pipeline.models.states import StockStates, padded_rows, window_of
from pipeline.prover.neural.checkpoint import Architecture, save_checkpoint
from pipeline.prover.neural.curriculum import Curriculum
from pipeline.prover.neural.examples import TrainingExample
from pipeline.prover.neural.heads import Heads
from pipeline.prover.neural.recipe import Recipe
from reasoned_plumbing.devices import choose_device
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import check_output, replacing
from reasoned_plumbing.hardware import cores
from reasoned_plumbing.messages import log, progress

SAVE_SECONDS = 120
# On a CPU, small groups stay in cache and need little padding.
GROUP_TOKENS = {"cpu": 900, "cuda": 1 << 16}
WARM_UP_SHARE, DECAY_SHARE = 0.02, 0.4
# Few sentences are in a proof, so the mean over sentences would be the smallest of the losses.
NODE_WEIGHT = 4.0
# The answer's loss is the mean over its two outputs, so this weight makes it their sum.
ANSWER_WEIGHT = 2.0


class Learner(nn.Module):
    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        self.ablations, self.device = recipe.ablations, device
        self.architecture = Architecture(
            recipe.encoder, hints="no-hints" not in recipe.ablations, learns_naf="no-naf" not in recipe.ablations
        )
        folder = hub.locate(recipe.encoder)
        self.tokenizer, self.window = HintingTokenizer(folder), window_of(hub.read_config(folder))
        # Dropout stays off: most examples are seen once, and it would double the time of a step on a CPU.
        self.states = StockStates(folder, device, self.architecture.hints, torch.float32)
        self.encoder = self.states.model
        if device.type == "cpu":  # The fused attention's backward pass is three times slower there in bf16.
            self.encoder.set_attn_implementation("eager")
        for name, weight in self.encoder.named_parameters():
            weight.requires_grad_(not name.startswith(("embeddings.", "pooler.")))
        self.heads = Heads(self.encoder.config.hidden_size, self.architecture).to(device)

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def losses(self, given: Sequence[TrainingExample]) -> dict[str, Tensor]:
        examples, inputs = [], []
        for example in given:
            tokens = self.tokenizer(example.task.sentences, example.task.asked)
            if len(tokens) <= self.window:
                examples.append(example)
                inputs.append(tokens)
        if not examples:
            return {}
        counts = torch.tensor([len(example.task.sentences) for example in examples], device=self.device)
        sentences = padded_rows([one.sentences for one in inputs], -1).to(self.device)
        logits = self.heads(self._encode(inputs), sentences, counts)
        nodes, rules, edges = (labels.to(self.device) for labels in self._labels(examples, logits.nodes.shape[1]))
        denials = [example.is_denial and self.architecture.hints for example in examples]
        answers = [[example.answer != denies, denies] for example, denies in zip(examples, denials, strict=True)]
        losses = {"answer": ANSWER_WEIGHT * _loss(logits.answers, torch.tensor(answers, device=self.device).float())}
        if "no-proof" not in self.ablations:
            losses |= {"nodes": NODE_WEIGHT * _loss(logits.nodes, nodes), "rules": _loss(logits.rules, rules)}
        if not {"no-proof", "no-edges"} & set(self.ablations):
            row, source, target = torch.nonzero(edges >= 0, as_tuple=True)
            scores = self.heads.edges(logits.vectors[row, source], logits.vectors[row, target])
            losses["edges"] = _loss(scores, edges[row, source, target])
        return losses

    def _encode(self, inputs: Sequence[Hinted]) -> Tensor:
        states: dict[int, Tensor] = {}
        for group in by_length(list(map(len, inputs)), GROUP_TOKENS[self.device.type]):
            states.update(zip(group, self.states.padded([inputs[n] for n in group]), strict=True))
        return pad_sequence([states[n] for n in range(len(inputs))], batch_first=True)

    def _labels(self, examples: Sequence[TrainingExample], size: int) -> tuple[Tensor, Tensor, Tensor]:
        """For nodes, rules and edges: 1, 0, or -1 where the loss is masked."""
        nodes, rules = torch.full((2, len(examples), size), -1.0)
        edges = torch.full((len(examples), size, size), -1.0)
        for row, example in enumerate(examples):
            count = len(example.allowed)
            if example.is_rule:
                rules[row, :count] = torch.tensor(example.is_rule)
            if example.nodes is not None:
                nodes[row, :count] = 0
                nodes[row, example.nodes] = 1
                present = nodes[row, :count] > 0
                counted = torch.from_numpy(example.allowed) & present & present[:, None]
                edges[row, :count, :count][counted | ("unconstrained" in self.ablations)] = 0
                for edge in example.edges:
                    edges[row][edge] = 1 if edges[row][edge] == 0 else -1
        return nodes, rules, edges


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    counted = labels >= 0
    total = binary_cross_entropy_with_logits(logits[counted].float(), labels[counted], reduction="sum")
    return total / counted.sum().clamp(min=1)


def train_prover(output: str | Path, recipe: Recipe, *, minutes: float | None = None, device: str = "auto") -> int:
    """Trains for at most `minutes`, and gives the number of steps done. The same call goes on from there."""
    started, output, where = time.monotonic(), Path(output), choose_device(device)
    check_output(output, filter(None, [recipe.pararules, recipe.entailments, *recipe.questions]))
    curriculum = Curriculum(recipe)
    torch.manual_seed(recipe.seed)
    learner = Learner(recipe, where)
    optimiser = torch.optim.AdamW(learner.trained().values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    state = _State(output.with_name(f"{output.name}.unfinished"), recipe, learner, optimiser)
    step, saved = state.restore(), started
    # A GPU would wait for the theories. Workers are spawned, since CUDA and the JVM do not survive a fork.
    workers = min(cores() - 1, 12) if where.type == "cuda" else 0
    batches = DataLoader(
        range(step, recipe.steps),  # type: ignore[arg-type, var-annotated]
        batch_size=None,
        collate_fn=curriculum.examples,  # type: ignore[arg-type]
        num_workers=workers,
        multiprocessing_context="spawn" if workers else None,
    )
    means: dict[str, float] = {}
    with progress("Training", "steps", batches, recipe.steps - step) as bar:
        for examples in bar:
            with torch.autocast(where.type, torch.bfloat16, enabled=stock.choose_dtype(where) == torch.bfloat16):
                losses = learner.losses(examples)
            if losses:
                _descend(optimiser, torch.stack(list(losses.values())).sum(), recipe.rate * _pace(step / recipe.steps))
            step += 1
            means |= {name: 0.99 * means.get(name, loss.item()) + 0.01 * loss.item() for name, loss in losses.items()}
            bar.set_postfix(means, refresh=False)
            is_late = minutes is not None and time.monotonic() - started > 60 * minutes
            if is_late or time.monotonic() - saved > SAVE_SECONDS:
                state.save(step)
                saved = time.monotonic()
            if is_late:
                break
    save_checkpoint(output, learner.architecture, learner.trained())
    if step == recipe.steps:
        state.path.unlink(missing_ok=True)
    return step


def _pace(done: float) -> float:
    return min((done + 1e-3) / WARM_UP_SHARE, 1, (1 - done) / DECAY_SHARE)


def _descend(optimiser: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    [group] = optimiser.param_groups
    group["lr"] = rate
    optimiser.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(group["params"], 1.0, foreach=True)
    optimiser.step()


class _State:
    """The weights at full precision and the optimiser's moments, kept beside the output until the run ends."""

    def __init__(self, path: Path, recipe: Recipe, learner: Learner, optimiser: torch.optim.Optimizer) -> None:
        self.path, self.recipe, self.learner, self.optimiser = path, json.dumps(asdict(recipe)), learner, optimiser

    def save(self, step: int) -> None:
        tensors = {name: weight.detach() for name, weight in self.learner.trained().items()}
        for number, moments in self.optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{kind}": tensor for kind, tensor in moments.items()}
        with replacing(self.path) as scratch:
            save_file(tensors, scratch, {"recipe": self.recipe, "step": str(step)})

    def restore(self) -> int:
        if not self.path.exists():
            return 0
        with safe_open(self.path, "pt") as stored:
            about = stored.metadata()
        if about["recipe"] != self.recipe:
            raise UserError(f"{self.path} is of a run with other settings; repeat those, or delete it to start again.")
        tensors, state = load_file(self.path), self.optimiser.state_dict()
        self.learner.load_state_dict(tensors, strict=False)
        for name, tensor in tensors.items():
            if "/" in name:
                number, kind = name.split("/")
                state["state"].setdefault(int(number), {})[kind] = tensor
        self.optimiser.load_state_dict(state)
        log.info("Going on from step %s.", about["step"])
        return int(about["step"])
