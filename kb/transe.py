"""TransE (Bordes et al. 2013): a true triple has head + relation near its tail.

The loss is the self-adversarial one of Sun et al. 2019, and the optimiser is Adagrad with one rate for each vector.
Threads share the vectors without locks, so only a run on one thread repeats exactly.
"""

from collections.abc import Iterator

import numpy as np

from kb.parallel import below, on_all_cores, random_state, workers
from kb.transe_model import Settings, TransE
from reasoned_plumbing.devices import gpu_for
from reasoned_plumbing.jit import inlined, kernel
from reasoned_plumbing.messages import log, progress

# A negative with less of the loss than this changes nothing worth the time of its update.
NEGLIGIBLE = 2e-3


def random_start(entities: int, relations: int, settings: Settings) -> TransE:
    random = np.random.default_rng(settings.seed)
    spread = np.float32(2 * settings.margin / settings.dimension ** (1 / settings.norm))
    rows = (entities, relations)
    return TransE(*((random.random((count, settings.dimension), np.float32) - 0.5) * spread for count in rows))


def train(
    model: TransE, triples: np.ndarray, settings: Settings, weights: np.ndarray | None = None, device: str = "cpu"
) -> list[float]:
    """Trains in place on rows of (head, relation, tail), and gives each epoch's mean loss."""
    triples = np.ascontiguousarray(triples, np.int32)
    weights = _rarity(triples) if weights is None else weights.astype(np.float32)
    squares = [np.full(len(vectors), 1e-3, np.float32) for vectors in model]
    losses = _epochs_on_cores(model, squares, triples, weights, settings)
    if gpu := gpu_for(device):
        from kb import transe_batches

        if transe_batches.fits(model, gpu):
            losses = transe_batches.epochs_on_gpu(model, squares, triples, weights, settings, gpu)
        else:
            log.info("The GPU has no room for the graph's vectors, so TransE is trained on the CPU.")
    return [loss / max(len(triples), 1) for loss in progress("Training TransE", "epochs", losses, settings.epochs)]


def _epochs_on_cores(
    model: TransE, squares: list[np.ndarray], triples: np.ndarray, weights: np.ndarray, settings: Settings
) -> Iterator[float]:
    random = np.random.default_rng(settings.seed)
    for epoch, rate in enumerate(settings.rates()):
        shares = np.array_split(random.permutation(len(triples)), workers())
        steps = (settings.negatives, settings.margin, rate, settings.temperature, settings.norm == 1)
        jobs = [
            (*model, *squares, triples[share], weights[share], random_state(settings.seed, epoch, worker), *steps)
            for worker, share in enumerate(shares)
        ]
        yield sum(on_all_cores(lambda job: _epoch(*job), jobs))


def _rarity(triples: np.ndarray) -> np.ndarray:
    """Weights that keep one-to-many relations from dominating, as word2vec subsamples frequent words."""
    total = np.full(len(triples), 6, np.float32)
    for end in (0, 2):
        pairs = triples[:, end].astype(np.int64) << 32 | triples[:, 1]
        _, group, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
        total += sizes[group]
    weights = total**-0.5
    return weights / weights.mean()


@inlined
def _distance(point: np.ndarray, entities: np.ndarray, row: int, manhattan: bool) -> np.float32:
    total = np.float32(0)
    if manhattan:
        for k in range(len(point)):
            total += abs(point[k] - entities[row, k])
        return total
    for k in range(len(point)):
        total += (point[k] - entities[row, k]) ** 2
    return np.sqrt(total) + np.float32(1e-6)


@kernel
def _epoch(
    entities: np.ndarray,
    relations: np.ndarray,
    entity_squares: np.ndarray,
    relation_squares: np.ndarray,
    triples: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    negatives: int,
    margin: float,
    rate: float,
    temperature: float,
    manhattan: bool,
) -> float:
    dimension = entities.shape[1]
    point, gradient = np.empty(dimension, np.float32), np.empty(dimension, np.float32)
    rows, distances = np.empty(negatives + 1, np.int64), np.empty(negatives + 1, np.float32)
    pulls = np.empty(negatives + 1, np.float32)
    loss = 0.0
    for index in range(len(triples)):
        # The point is where one end predicts the other; row 0 is the true other end, and the rest are negatives.
        side = 2 * below(state, 2)
        anchor, relation, sign = triples[index, side], triples[index, 1], np.float32(1 - side)
        for k in range(dimension):
            point[k] = entities[anchor, k] + sign * relations[relation, k]
            gradient[k] = 0
        for n in range(negatives + 1):
            rows[n] = below(state, len(entities)) if n else triples[index, 2 - side]
        for n in range(negatives + 1):
            distances[n] = _distance(point, entities, rows[n], manhattan)
        loss += _pulls(distances, rows, np.float32(margin), np.float32(temperature), pulls)
        for n in range(negatives + 1):
            if abs(pulls[n]) < NEGLIGIBLE:
                continue
            row, pull = rows[n], pulls[n] * weights[index]
            entity_squares[row] += pull * pull * (1 if manhattan else 1 / dimension)
            step = np.float32(rate / np.sqrt(entity_squares[row]))
            if manhattan:
                for k in range(dimension):
                    slope = pull if point[k] > entities[row, k] else -pull
                    gradient[k] += slope
                    entities[row, k] += step * slope
            else:
                pull /= distances[n]
                for k in range(dimension):
                    slope = pull * (point[k] - entities[row, k])
                    gradient[k] += slope
                    entities[row, k] += step * slope
        square = np.float32(0)
        for k in range(dimension):
            square += gradient[k] * gradient[k]
        entity_squares[anchor] += square / dimension
        relation_squares[relation] += square / dimension
        anchor_step = np.float32(rate / np.sqrt(entity_squares[anchor]))
        relation_step = sign * np.float32(rate / np.sqrt(relation_squares[relation]))
        for k in range(dimension):
            entities[anchor, k] -= anchor_step * gradient[k]
        for k in range(dimension):
            relations[relation, k] -= relation_step * gradient[k]
    return loss


@inlined
def _pulls(distances: np.ndarray, rows: np.ndarray, margin: float, temperature: float, pulls: np.ndarray) -> float:
    """The loss's slope along each distance. Gives the loss of the true end and of the nearest negative."""
    one, nearest, total = np.float32(1), distances[1], np.float32(0)
    for n in range(2, len(rows)):
        nearest = min(nearest, distances[n])
    for n in range(1, len(rows)):
        pulls[n] = np.exp(temperature * (nearest - distances[n]))
        total += pulls[n]
    for n in range(1, len(rows)):
        pulls[n] /= -total
        if pulls[n] < -NEGLIGIBLE:
            pulls[n] *= (rows[n] != rows[0]) / (one + np.exp(min(distances[n] - margin, np.float32(30))))
    pulls[0] = one / (one + np.exp(min(margin - distances[0], np.float32(30))))
    return max(distances[0] - margin, 0) + max(margin - nearest, 0)


@kernel
def closeness(entities: np.ndarray, points: np.ndarray, manhattan: bool) -> np.ndarray:
    """Minus the distance from each point to each entity."""
    scores = np.empty((len(points), len(entities)), np.float32)
    for row in range(len(entities)):
        for index in range(len(points)):
            scores[index, row] = -_distance(points[index], entities, row, manhattan)
    return scores
