"""The loss and optimiser of `kb.transe` in large batches, which is the form that a CUDA GPU needs."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from kb.transe_model import Settings, TransE
from reasoned_plumbing.devices import gpu_bytes, needing_room

# Of the GPU's memory: the vectors, and one batch, of whose vectors about eight copies exist at once.
SHARE_FOR_VECTORS, SHARE_FOR_BATCH, COPIES = 0.5, 0.1, 8
# A batch moves each of its vectors once, so batches that are too few would learn less than the CPU does.
FEWEST_BATCHES_PER_EPOCH, FEWEST_BATCHES = 32, 3200


def fits(model: TransE, gpu: torch.device) -> bool:
    return model.entities.nbytes <= SHARE_FOR_VECTORS * gpu_bytes(gpu)


class Table:
    """Vectors with Adagrad's sum of squares for each."""

    def __init__(self, vectors: np.ndarray, squares: np.ndarray, gpu: torch.device) -> None:
        self.vectors, self._squares = torch.tensor(vectors, device=gpu), torch.tensor(squares, device=gpu)

    def take(self, rows: Tensor) -> Tensor:
        self._rows, places = rows.unique(return_inverse=True)
        self._taken = self.vectors[self._rows].requires_grad_()
        return torch.nn.functional.embedding(places, self._taken)

    def step(self, rate: float) -> None:
        """Moves the vectors that were last taken against their gradient."""
        gradient = self._taken.grad
        assert gradient is not None
        self._squares[self._rows] += gradient.square().mean(dim=1)
        self.vectors[self._rows] -= rate * gradient * self._squares[self._rows, None].rsqrt()


def epochs_on_gpu(
    model: TransE,
    squares: list[np.ndarray],
    triples: np.ndarray,
    weights: np.ndarray,
    settings: Settings,
    gpu: torch.device,
) -> Iterator[float]:
    """Yields each epoch's summed loss. After the last, the model has the trained vectors."""
    with needing_room():
        entities, relations = (Table(*pair, gpu) for pair in zip(model, squares, strict=True))
        random = torch.Generator(gpu).manual_seed(settings.seed)
        all_triples, all_weights = torch.tensor(triples, device=gpu), torch.tensor(weights, device=gpu)
        size = _batch_size(len(triples), model.entities.shape[1], settings, gpu)
        for rate in settings.rates():
            loss = torch.zeros((), device=gpu)
            for batch in torch.randperm(len(triples), generator=random, device=gpu).split(size):
                taken = all_triples[batch].long(), all_weights[batch]
                loss += _backpropagate(entities, relations, *taken, settings, random)
                entities.step(rate)
                relations.step(rate)
            yield float(loss)
        for vectors, table in zip(model, (entities, relations), strict=True):
            vectors[:] = table.vectors.cpu().numpy()


def _batch_size(triples: int, dimension: int, settings: Settings, gpu: torch.device) -> int:
    room = SHARE_FOR_BATCH * gpu_bytes(gpu) / (COPIES * 4 * dimension * (settings.negatives + 2))
    return max(1, int(min(room, triples / max(FEWEST_BATCHES_PER_EPOCH, FEWEST_BATCHES / settings.epochs))))


@torch.enable_grad()
def _backpropagate(
    entities: Table, relations: Table, triples: Tensor, weights: Tensor, settings: Settings, random: torch.Generator
) -> Tensor:
    def draw(limit: int, count: int) -> Tensor:
        return torch.randint(limit, (len(triples), count), generator=random, device=triples.device)

    # Column 0 predicts column 1, and the rest are negatives.
    side = 2 * draw(2, 1)
    negatives = draw(len(entities.vectors), settings.negatives)
    rows = torch.hstack([triples.gather(1, side), triples.gather(1, 2 - side), negatives])
    anchors, ends = entities.take(rows).split([1, settings.negatives + 1], dim=1)
    points = anchors + ((1 - side) * relations.take(triples[:, 1]))[:, None]
    excess = torch.linalg.vector_norm(points - ends, settings.norm, dim=2) - settings.margin
    true, false = excess[:, 0], excess[:, 1:]
    shares = (-settings.temperature * false.detach()).softmax(dim=1) * (negatives != rows[:, 1:2])
    softplus = torch.nn.functional.softplus
    (weights * (softplus(true) + (shares * softplus(-false)).sum(dim=1))).sum().backward()
    return (true.relu() + (-false.amin(dim=1)).relu()).sum().detach()
