"""A question as virtual hypotheses Rq(H, T): the stem's entities H, each option's entities T, and the words left."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kb.graph import Graph
from kb.linking import Linked, Mention, link
from kb.space import Space
from kb.walks import Reach, connect
from pipeline.questions import Question

MAX_HEADS, MAX_TAILS_PER_OPTION = 32, 12
MAX_STEM_CHARACTERS, MAX_OPTION_CHARACTERS = 2000, 500
FEATURES = 9
SENTENCE_END = re.compile(r"[.?!]\s+(?=\S)|[。？！](?=.{4})")
ASKS_FOR_THE_EXCEPTION = re.compile(
    r"\b(?:NOT|EXCEPT|LEAST)\b|\bexcept\W*$|\bleast likely\b"
    r"|^(?:Which|What)\b(?:(?!\b(?:why|that|but|and|if|when|because|how)\b).)*"
    r"\b(?:is|are|does|do|would|will|can|could) ?not\b"
    r"|(?:不正确|错误|不属于|不符合|不包括|不合理|不是).{0,12}[的是]"
)


class World(NamedTuple):
    graph: Graph
    space: Space


@dataclass(frozen=True)
class Hypothesis:
    """Pairs are numbered head by head, and a cell is a pair and a kind of path."""

    heads: np.ndarray
    tails: np.ndarray  # option after option
    tail_options: np.ndarray
    head_features: np.ndarray
    tail_features: np.ndarray
    totals: np.ndarray  # by pair and kind
    counts: np.ndarray
    path_cells: np.ndarray
    path_shares: np.ndarray  # of the strength of the paths kept in that cell
    path_steps: np.ndarray
    path_formulas: np.ndarray  # directed relations, padded with -1
    remainder: np.ndarray  # this and the next two are rows of the word vectors
    stem_words: np.ndarray
    option_words: list[np.ndarray]
    polarity: int  # -1 where the question asks which option does not hold


def hypothesise(world: World, question: Question) -> Hypothesis | None:
    """None where the question is not in the graph's language."""
    graph = world.graph
    if not graph.tokenizer.can_read(" ".join((question.stem, *question.options))):
        return None
    text = question.stem[-MAX_STEM_CHARACTERS:]
    asked = SENTENCE_END.split(text)[-1]
    stem = link(graph, text)
    options = [link(graph, option[:MAX_OPTION_CHARACTERS]) for option in question.options]
    # Of a long stem, the end holds the question.
    head_mentions = sorted(_distinct(stem), key=lambda mention: (mention.nested, -mention.start))[:MAX_HEADS]
    tail_mentions = [_distinct(option)[:MAX_TAILS_PER_OPTION] for option in options]
    heads = np.array([mention.node for mention in head_mentions], np.int32)
    tails = np.array([mention.node for mentions in tail_mentions for mention in mentions], np.int32)

    distinct, tail_of, sharers = np.unique(tails, return_inverse=True, return_counts=True)
    totals, counts, strengths, steps = (found[:, tail_of] for found in connect(graph, heads, distinct))
    kept = np.flatnonzero(strengths)
    shares = strengths / np.maximum(strengths.sum(-1, keepdims=True), np.float32(1e-30))
    path_steps = steps.reshape(-1, steps.shape[-1])[kept]

    among_heads = connect(graph, heads, heads, Reach(first=0, kept=1)).totals[:, :, 0]
    asked_from = len(stem.words) - len(graph.tokenizer.words(asked))
    head_features = _features(
        graph,
        [(stem, mention) for mention in head_mentions],
        np.isin(heads, tails),
        np.array([mention.start >= asked_from for mention in head_mentions]),
        np.log1p(among_heads * 1e3).sum(1) / max(len(heads), 1),
    )
    tail_features = _features(
        graph,
        [(option, mention) for option, mentions in zip(options, tail_mentions, strict=True) for mention in mentions],
        np.isin(tails, heads),
        (sharers[tail_of] - 1) / (len(options) - 1),
        sharers[tail_of] > 1,
    )

    def rows(keys: list[str]) -> np.ndarray:
        found = world.space.words.lookup.rows(keys)
        return found[found >= 0]

    return Hypothesis(
        heads,
        tails,
        np.repeat(np.arange(len(options)), [len(mentions) for mentions in tail_mentions]),
        head_features,
        tail_features,
        totals.reshape(-1, totals.shape[-1]),
        counts.reshape(-1, counts.shape[-1]),
        kept // strengths.shape[-1],
        shares.ravel()[kept],
        path_steps,
        graph.relations_of(path_steps),
        rows(stem.remainder),
        rows(stem.keys),
        [rows(option.keys) for option in options],
        -1 if ASKS_FOR_THE_EXCEPTION.search(asked) else 1,
    )


def _distinct(linked: Linked) -> list[Mention]:
    first: dict[int, Mention] = {}
    for mention in linked.mentions:
        first.setdefault(mention.node, mention)
    return list(first.values())


def _features(graph: Graph, mentions: list[tuple[Linked, Mention]], *more: np.ndarray) -> np.ndarray:
    """What tells how much an entity matters, in terms that mean the same in any graph."""
    degrees = graph.links.degrees
    # Nodes are numbered from the commonest.
    commonness = np.log1p(degrees[[mention.node for _, mention in mentions]]) / np.log1p(degrees[:100].max() + 1)
    shape = [
        (m.nested, m.end - m.start > 1, m.end / len(text.words), 1 / (1 + len(text.words) - m.end))
        for text, m in mentions
    ]
    columns = [2 * commonness - 1, (2 * commonness - 1) ** 2, np.reshape(shape, (-1, 4)), *more]
    return np.column_stack(columns).astype(np.float32)
