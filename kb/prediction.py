"""Filtered link prediction (Bordes et al. 2013): rank every entity as the missing end of a held-out triple."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kb.parallel import on_all_cores
from kb.readers.tables import read_table
from kb.transe import closeness
from kb.transe_model import TransE
from reasoned_plumbing.errors import UserError

SPLIT_NAMES = {"train": ("train",), "valid": ("valid", "dev"), "test": ("test",)}
QUERIES_AT_ONCE = 32
# Rows of (entity, directed relation) in; a row of scores for all entities out. Relation 2r + 1 is r backwards.
Scorer = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Dataset:
    entities: list[str]
    relations: list[str]
    splits: dict[str, np.ndarray]  # rows of (head, relation, tail)


@dataclass(frozen=True)
class Metrics:
    rankings: int
    mrr: float
    mrr_margin: float  # half the width of the 95% interval
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float
    hits_at_10_margin: float

    def __str__(self) -> str:
        return (
            f"MRR {self.mrr:.3f} ± {self.mrr_margin:.3f}, Hits@1 {self.hits_at_1:.3f}, Hits@3 {self.hits_at_3:.3f}, "
            f"Hits@10 {self.hits_at_10:.3f} ± {self.hits_at_10_margin:.3f} ({self.rankings:,} filtered rankings)"
        )


def read_dataset(folder: Path) -> Dataset:
    """The tables `train`, `valid` and `test` of a folder. Entities keep their identifiers: names are not unique."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder; name one that holds train, valid and test tables of triples.")
    entities: dict[str, int] = {}
    relations: dict[str, int] = {}
    splits = {}
    for split, names in SPLIT_NAMES.items():
        for path in [path for path in sorted(folder.iterdir()) if path.name.lower().partition(".")[0] in names][:1]:
            rows = [
                (
                    entities.setdefault(triple.head, len(entities)),
                    relations.setdefault(triple.relation, len(relations)),
                    entities.setdefault(triple.tail, len(entities)),
                )
                for triple in read_table(path, resolve_names=False)
            ]
            if not rows:
                raise UserError(f"{path} holds no triple; write head, relation and tail on each line.")
            splits[split] = np.array(rows, np.int32)
    return Dataset(list(entities), list(relations), splits)


def both_directions(triples: np.ndarray) -> np.ndarray:
    """Rows of (start, directed relation, end)."""
    heads, relations, tails = triples.T
    return np.concatenate([np.stack([heads, 2 * relations, tails], 1), np.stack([tails, 2 * relations + 1, heads], 1)])


def ranks(dataset: Dataset, held_out: np.ndarray, score: Scorer) -> np.ndarray:
    """The rank of each missing end among the entities not known to be right too. Ties share their mean rank."""
    known, asked = both_directions(np.concatenate(list(dataset.splits.values()))), both_directions(held_out)
    known = known[np.argsort(_query_keys(known))]
    known_keys = _query_keys(known)
    keys, firsts, query_of = np.unique(_query_keys(asked), return_index=True, return_inverse=True)
    starts, ends = np.searchsorted(known_keys, keys), np.searchsorted(known_keys, keys, "right")
    askers = np.split(np.argsort(query_of), np.cumsum(np.bincount(query_of))[:-1])
    result = np.empty(len(asked))

    def rank_from(first: int) -> None:
        queries = asked[firsts[first : first + QUERIES_AT_ONCE], :2]
        for query, scores in enumerate(score(np.ascontiguousarray(queries)), first):
            targets = scores[asked[askers[query], 2]]
            scores[known[starts[query] : ends[query], 2]] = -np.inf
            for asker, target in zip(askers[query], targets, strict=True):
                result[asker] = 1 + np.count_nonzero(scores > target) + np.count_nonzero(scores == target) / 2

    on_all_cores(rank_from, range(0, len(keys), QUERIES_AT_ONCE))
    return result


def _query_keys(rows: np.ndarray) -> np.ndarray:
    return rows[:, 1].astype(np.int64) << 32 | rows[:, 0]


def metrics(found: np.ndarray) -> Metrics:
    def margin(values: np.ndarray) -> float:
        return float(1.96 * values.std() / np.sqrt(len(values)))

    at_1, at_3, at_10 = (float(np.mean(found <= limit)) for limit in (1, 3, 10))
    return Metrics(len(found), float(np.mean(1 / found)), margin(1 / found), at_1, at_3, at_10, margin(found <= 10))


def transe_scorer(model: TransE, norm: int) -> Scorer:
    def score(queries: np.ndarray) -> np.ndarray:
        signs = (1 - 2 * (queries[:, 1:] & 1)).astype(np.float32)
        points = model.entities[queries[:, 0]] + signs * model.relations[queries[:, 1] >> 1]
        return closeness(model.entities, points, norm == 1)

    return score
