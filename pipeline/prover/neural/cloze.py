"""Questions made from plain sentences by taking words out.

With EntailmentBank alone, the network learns its house style, and finds no proof in anyone else's text.
"""

import random
import re
from collections.abc import Sequence

from kb.words import English
from pipeline.prover.neural.examples import TrainingExample
from pipeline.prover.neural.tasks import Task, edges_to_hypothesis, hypothesis_of
from pipeline.prover.phrasing import invent_word

WORD = re.compile(r"[A-Za-z]{3,}")
OPENINGS = ["What", "Which", "What is", "What does", "Where does", "Why", "How do", "Which of these", "In which"]
DROPPED_SHARE = 0.25
MOST_INVENTED = 4


def cloze_examples(rng: random.Random, topic: Sequence[str]) -> list[TrainingExample]:
    """A question with its answer; then with a wrong one, or without the sentence that answers it."""
    fact, *others = rng.sample(topic, len(topic))
    others.sort(key=lambda other: -len(set(_content(other)) & set(_content(fact))) - 3 * rng.random())
    fact, *others = _with_invented_words(rng, [fact, *others[: rng.randint(2, 8)]])
    foreign = [word for other in others for word in _content(other) if word not in fact]
    if len(_content(fact)) < 3 or not foreign:
        return []
    answer = rng.choice(_content(fact))
    kept = [word for word in fact.rstrip(".").split() if answer not in word and rng.random() > DROPPED_SHARE]
    for word in rng.choices(foreign, k=rng.choice([0, 0, 1, 3])):
        kept.insert(rng.randint(0, len(kept)), word)
    cut = rng.randint(0, len(kept))
    stem = f"{rng.choice(OPENINGS)} {' '.join(kept[cut:] + kept[:cut])}?"
    sentences = rng.sample([fact, *others], len(others) + 1)
    proof = [sentences.index(fact), len(sentences)]

    def example(given: list[str], option: str, nodes: list[int] | None) -> TrainingExample:
        task, edges = Task(given, hypothesis_of(stem, option), True), [(nodes[0], nodes[1])] if nodes else []
        return TrainingExample(task, bool(nodes), nodes, edges, edges_to_hypothesis(given))

    wrong = example(sentences, rng.choice(foreign), None) if rng.random() < 0.7 else example(others, answer, [])
    return [example(sentences, answer, proof), wrong]


def _content(sentence: str) -> list[str]:
    return [word for word in WORD.findall(sentence) if word.lower() not in English.function_words]


def _with_invented_words(rng: random.Random, sentences: Sequence[str]) -> list[str]:
    words = _content(sentences[0]) + _content(sentences[1])
    chosen = rng.sample(words, min(len(words), rng.randint(0, MOST_INVENTED)))
    invented = {word.lower(): invent_word(rng, set()) for word in chosen}
    return [WORD.sub(lambda word: invented.get(word[0].lower(), word[0]), sentence) for sentence in sentences]
