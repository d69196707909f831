"""Merges streams of triples into the folder that `Graph` opens."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from itertools import count
from pathlib import Path

import numpy as np

from kb.graph import DESCRIPTION, EDGE, Description, Graph, Links
from kb.triples import Triple, is_negated
from kb.words import Tokenizer
from reasoned_plumbing.arrays import hashes, save_arrays, save_lookup, save_strings
from reasoned_plumbing.messages import progress

# Beyond these, extracted relations are mostly tagging errors, and a phrase said once is seldom a term.
MAX_EXTRACTED_RELATIONS = 2000
MIN_SENTENCES_PER_PHRASE = 3
MAX_NAME_WORDS = 12


def write_graph(folder: Path, inputs: Iterable[Iterable[Triple]], tokenizer: Tokenizer) -> Graph:
    """Repeats within an input become one edge; what two inputs both state stays two edges, each with its source."""
    edges, origins, names, relations, sources, sentences = _numbered(inputs)
    keys = [tokenizer.phrase_key(name) for name in names]
    key_hashes, node_of_name = np.unique(hashes(keys), return_inverse=True)
    edges["head"], edges["tail"] = node_of_name[edges["head_name"]], node_of_name[edges["tail_name"]]
    lengths = np.array([len(key.split()) if tokenizer.joiner else (len(key) + 2) // 3 for key in keys], np.int32)
    del keys
    node_lengths = np.zeros(len(key_hashes), np.int32)
    node_lengths[node_of_name] = lengths

    kept = np.flatnonzero(_worth_keeping(edges, node_lengths > 1))
    edges = _merged(edges, kept, origins[kept])
    nodes = _renumber(edges, "head", "tail")
    used_names = _renumber(edges, "head_name", "tail_name")
    relations = [relations[number] for number in _renumber(edges, "relation")]
    save_strings(folder, "names", (names[number] for number in used_names))
    save_strings(folder, "sources", (sources[number] for number in _renumber(edges, "source")))
    save_strings(folder, "sentences", (sentences[number] for number in _renumber(edges, "sentence")))
    save_lookup(folder, "nodes", key_hashes[nodes])
    del names, sentences

    # Names are now in order of frequency, so a node's lowest is its commonest.
    node_names = np.full(len(nodes), len(used_names), np.int32)
    for end in ("head", "tail"):
        np.minimum.at(node_names, edges[end], edges[f"{end}_name"])
    save_arrays(folder, **{"node-names": node_names})
    write_edges(folder, edges, len(nodes), np.array([is_negated(name) for name in relations], bool))
    longest = min(int(node_lengths[nodes].max(initial=1)) * (1 if tokenizer.joiner else 3), MAX_NAME_WORDS)
    extracted = int((edges["sentence"] >= 0).sum())
    about = Description(tokenizer.language, tokenizer.segmenter, len(nodes), len(edges), extracted, longest, relations)
    (folder / DESCRIPTION).write_text(json.dumps(asdict(about), ensure_ascii=False), encoding="utf-8")
    return Graph(folder)


def write_edges(folder: Path, edges: np.ndarray, nodes: int, negated: np.ndarray) -> None:
    """Saves the edges grouped by the pair of nodes that they join, and the links that these groups make."""
    low, high = np.minimum(edges["head"], edges["tail"]), np.maximum(edges["head"], edges["tail"])
    weights = np.where(negated[edges["relation"]], np.float32(0), edges["weight"])
    order = _by_group_then_descending(low, high, weights)
    save_arrays(folder, edges=edges[order])
    low, high, weights = low[order], high[order], weights[order]
    firsts = np.flatnonzero(_changes(low, high)).astype(np.int32)
    strengths = np.add.reduceat(weights, firsts) if len(firsts) else weights
    distinct = low[firsts] != high[firsts]
    firsts, strengths = firsts[distinct], strengths[distinct]

    origins, neighbours = np.concatenate([low[firsts], high[firsts]]), np.concatenate([high[firsts], low[firsts]])
    strengths = np.tile(strengths, 2)
    degrees = np.bincount(origins, strengths, nodes).astype(np.float32)
    scale = 1 / np.sqrt(np.maximum(degrees, np.float32(1e-6)))
    strengths *= scale[origins] * scale[neighbours]
    order = np.argsort(_descending_within(origins, strengths), kind="stable")
    starts = np.concatenate([[0], np.cumsum(np.bincount(origins, minlength=nodes))])
    links = Links(starts, neighbours[order], strengths[order], np.tile(firsts, 2)[order], degrees)
    save_arrays(folder, **{f"link-{field}": values for field, values in links._asdict().items()})


def _numbered(
    inputs: Iterable[Iterable[Triple]],
) -> tuple[np.ndarray, np.ndarray, list[str], list[str], list[str], list[str]]:
    """The triples as numbers, the input of each, and the names, relations, sources and sentences numbered."""
    tables: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(4)]
    names, relations, sources, sentences = tables
    numbers, weights, ends = array("i"), array("f"), [0]
    for triples in inputs:
        for head, relation, tail, weight, source, sentence in progress("Reading the graph", "triples", triples):
            said_in = sentences[sentence] if sentence else -1
            numbers.extend((0, relations[relation], 0, 0, names[head], names[tail], sources[source], said_in))
            weights.append(weight)
        ends.append(len(weights))
    edges = np.frombuffer(numbers, EDGE)
    edges["weight"] = weights
    origins = np.repeat(np.arange(len(ends) - 1, dtype=np.int32), np.diff(ends))
    return edges, origins, list(names), list(relations), list(sources), list(sentences)


def _worth_keeping(edges: np.ndarray, is_phrase: np.ndarray) -> np.ndarray:
    """Every curated edge, and the extracted ones with a common relation between established terms."""
    curated = edges["sentence"] < 0
    established = ~is_phrase
    mentions = np.zeros(len(is_phrase), np.int64)
    for end in ("head", "tail"):
        established[edges[end][curated]] = True
        pairs = np.sort(edges[end][~curated].astype(np.int64) << 32 | edges["sentence"][~curated])
        mentions = np.maximum(mentions, np.bincount(pairs[_changes(pairs)] >> 32, minlength=len(mentions)))
    established |= mentions >= MIN_SENTENCES_PER_PHRASE
    usable = ~curated & established[edges["head"]] & established[edges["tail"]] & (edges["head"] != edges["tail"])
    uses = np.bincount(edges["relation"][usable])
    common = np.argsort(-uses, kind="stable")[:MAX_EXTRACTED_RELATIONS]
    return curated | (usable & np.isin(edges["relation"], common, kind="table"))


def _merged(edges: np.ndarray, kept: np.ndarray, origins: np.ndarray) -> np.ndarray:
    """Repeats of an extracted edge are further evidence and add up; a curated edge keeps its highest weight."""
    if not len(kept):
        return edges[kept]
    pair = edges["head"][kept].astype(np.int64) << 32 | edges["tail"][kept]
    kind = (origins.astype(np.int64) << 32 | edges["relation"][kept]) * 2 + (edges["sentence"][kept] >= 0)
    order = np.lexsort((kind, pair))
    firsts = np.flatnonzero(_changes(pair[order], kind[order]))
    weights = edges["weight"][kept[order]]
    merged = edges[kept[order[firsts]]]
    totals, highest = np.add.reduceat(weights, firsts), np.maximum.reduceat(weights, firsts)
    merged["weight"] = np.where(merged["sentence"] >= 0, totals, highest)
    return merged


def _renumber(edges: np.ndarray, *fields: str) -> np.ndarray:
    """Numbers what the fields use from 0, commonest first, to keep hubs together in memory. Gives the old numbers."""
    uses = np.bincount(np.concatenate([edges[field][edges[field] >= 0] for field in fields]))
    old = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    new = np.full(len(uses) + 1, -1, np.int32)
    new[old] = np.arange(len(old))
    for field in fields:
        edges[field] = new[edges[field]]
    return old


def _changes(*columns: np.ndarray) -> np.ndarray:
    """Whether each row differs from the row before."""
    changed = np.ones(len(columns[0]), bool)
    changed[1:] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return changed


def _descending_within(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """One sort key for both: the bits of a float that is not negative are in the same order as its value."""
    return (groups.astype(np.int64) << 32) - values.astype(np.float32).view(np.int32)


def _by_group_then_descending(first: np.ndarray, second: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.lexsort((_descending_within(second, values), first))
