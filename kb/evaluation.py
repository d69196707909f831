"""Learns from a data set's train split and predicts the links of another. Each gives its seconds of learning too."""

import time

import numpy as np

from kb import formulas, transe
from kb.prediction import Dataset, Metrics, metrics, ranks, transe_scorer
from reasoned_plumbing.errors import UserError


def evaluate_transe(
    dataset: Dataset, split: str, settings: transe.Settings, device: str = "cpu"
) -> tuple[Metrics, float]:
    training, held_out, started = _split(dataset, "train"), _split(dataset, split), time.perf_counter()
    model = transe.random_start(len(dataset.entities), len(dataset.relations), settings)
    transe.train(model, training, settings, device=device)
    seconds = time.perf_counter() - started
    return metrics(ranks(dataset, held_out, transe_scorer(model, settings.norm))), seconds


def evaluate_formulas(dataset: Dataset, split: str) -> tuple[Metrics, float]:
    training, held_out, started = _split(dataset, "train"), _split(dataset, split), time.perf_counter()
    arcs = formulas.arcs_of(training, len(dataset.entities))
    mined = formulas.mine(arcs, range(2 * len(dataset.relations)), formulas.Settings())
    seconds = time.perf_counter() - started
    return metrics(ranks(dataset, held_out, formulas.formula_scorer(arcs, mined))), seconds


def _split(dataset: Dataset, name: str) -> np.ndarray:
    if name not in dataset.splits:
        raise UserError(f"the folder has no {name} table; add one, such as {name}.txt, of head, relation and tail.")
    return dataset.splits[name]
