"""Fits the paraphrase model to ParaRules' maps from sentences to logic."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from pipeline.prover.english.sentences import split_sentences
from pipeline.prover.english.words import word
from pipeline.prover.gold import Paraphrase, read_paraphrase_map
from pipeline.prover.paraphrase import features as f
from pipeline.prover.paraphrase.reader import CHOICES
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import replacing

# Inverse strengths of regularisation, chosen on the dev split.
STRENGTHS = {"attribute": 10.0, "name": 10.0, "continuation": 1.0, "conclusion": 0.3}
# The same paraphrase recurs in many theories, with other names.
MAX_REPEATS = 3

Example = tuple[str, list[str], bool]


def train(maps: Sequence[Path], output: Path, seed: int = 0) -> dict[str, int]:
    """Writes the weights, and returns how many examples each of the model's choices had."""
    rows: dict[str, list[list[int]]] = defaultdict(list)
    labels: dict[str, list[bool]] = defaultdict(list)
    theories = [theory for path in maps for theory in read_paraphrase_map(path).values()]
    for choice, features, label in _examples(theories, random.Random(seed)):
        rows[choice].append(f.buckets(features))
        labels[choice].append(label)
    if lacking := [choice for choice in CHOICES if len(set(labels[choice])) < 2]:
        raise UserError(f"{maps[0]} has too few paraphrases to learn each {lacking[0]}; use ParaRules' training map.")
    weights = {choice: _fit(rows[choice], labels[choice], STRENGTHS[choice]) for choice in CHOICES}
    with replacing(output) as scratch:
        scratch.write_bytes(save(weights))
    return {choice: len(rows[choice]) for choice in CHOICES}


def _fit(rows: list[list[int]], labels: list[bool], strength: float) -> np.ndarray:
    columns = np.concatenate(rows).astype(np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    matrix = csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), f.BUCKETS))
    classifier = LogisticRegression(C=strength, fit_intercept=False, solver="liblinear", random_state=0)
    return classifier.fit(matrix, labels).coef_[0].astype(np.float16)


def _examples(theories: Sequence[Sequence[Paraphrase]], rng: random.Random) -> Iterator[Example]:
    seen: Counter[str] = Counter()
    for theory in theories:
        spread = Counter(low for row in theory for low in set(f.split_words(row.text.lower())))
        for row in theory:
            triples = re.findall(r'\("([^"]+)" "is" "([^"]+)"', row.logic)
            if not triples:
                continue
            name, attributes = triples[0][0], [attribute for _, attribute in triples]
            seen[template := row.text.replace(name, "")] += 1
            if seen[template] > MAX_REPEATS:
                continue
            words = f.split_words(row.text)
            for i, text in enumerate(words):
                if word(low := text.lower()).is_open:
                    features = f.attribute_features(words, i, spread[low] - 1, anonymous=rng.random() < 0.5)
                    yield "attribute", features, low in attributes
                    if f.may_be_name(words, i) and low not in attributes:
                        yield "name", f.name_features(words, i), text == name
            if seen[template] == 1:
                yield from _sentence_examples(row, name, attributes)


def _sentence_examples(row: Paraphrase, name: str, attributes: list[str]) -> Iterator[Example]:
    def stems(text: str) -> tuple[list[str], list[str]]:
        found = [f.stem(low, attributes) for low in f.split_words(text.lower())]
        return found, [f.ATTRIBUTE if stem in attributes else stem for stem in found]

    is_rule = "->" in row.logic
    for sentence in split_sentences(row.text):
        if (is_rule or name not in sentence) and (masked := stems(sentence)[1]):
            yield "continuation", f.continuation_features(masked), not is_rule
    if is_rule:
        found, masked = stems(row.text)
        places = [i for i, token in enumerate(masked) if token == f.ATTRIBUTE]
        for attribute in dict.fromkeys(found[i] for i in places):
            mine = [i for i in places if found[i] == attribute]
            yield "conclusion", f.conclusion_features(masked, places, mine), attribute == attributes[-1]
