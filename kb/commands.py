"""What the subcommands of `python -m kb` print."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from kb import formula_table
from kb.graph import Graph, edge_records, in_words
from kb.triples import relation_words
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge
from reasoned_plumbing.messages import log, some_of


def paths(arguments: Namespace) -> None:
    from kb.walks import paths_between

    with _graph(arguments) as graph:
        found = paths_between(graph, arguments.terms[0], arguments.terms[1], limit=arguments.limit)
    if not found:
        log.warning("No path of up to four edges was found between %r and %r.", *arguments.terms)
    for strength, walked in found:
        if arguments.json:
            record = {"text": in_words(walked), "strength": strength, "edges": edge_records(walked)}
            print(json.dumps(record, ensure_ascii=False))
            continue
        print(f"{strength:.2g}  {in_words(walked)}")
        for edge, _ in walked:
            print(f"    {edge.source}" + (f": {edge.sentence}" if edge.sentence else ""))


def formulas(arguments: Namespace) -> None:
    if arguments.knowledge and "formulas" in (knowledge := Knowledge.open(arguments.knowledge)):
        rows = formula_table.load_table(knowledge.path("formulas"))
    else:
        with _graph(arguments) as graph:
            rows = formula_table.mine_table(graph)
    if not rows:
        log.warning("No formula holds for two pairs of entities or more.")
    elif arguments.relation:
        known = list(dict.fromkeys(row.relation for row in rows))
        rows = [row for row in rows if relation_words(row.relation) == relation_words(arguments.relation)]
        if not rows:
            raise UserError(f"no formula implies {arguments.relation!r}; choose from {some_of(known)}.")
    rows.sort(key=lambda row: -getattr(row, arguments.sort))
    formula_table.write_table(sys.stdout, rows[: arguments.limit])


def evaluate(arguments: Namespace) -> None:
    from kb.evaluation import evaluate_formulas, evaluate_transe
    from kb.prediction import read_dataset
    from kb.transe_model import Settings

    dataset = read_dataset(arguments.folder)
    settings = Settings(arguments.dimension, arguments.negatives, arguments.epochs)
    for method in ("transe", "formulas") if arguments.method == "both" else (arguments.method,):
        if method == "transe":
            found, seconds = evaluate_transe(dataset, arguments.split, settings, arguments.device)
        else:
            found, seconds = evaluate_formulas(dataset, arguments.split)
        if arguments.json:
            print(json.dumps({"method": method, "split": arguments.split, **asdict(found), "seconds": seconds}))
        else:
            print(f"{method} on {arguments.split}, learned in {seconds:.0f} s: {found}", flush=True)


@contextmanager
def _graph(arguments: Namespace) -> Iterator[Graph]:
    if arguments.knowledge:
        knowledge = Knowledge.open(arguments.knowledge)
        if "graph" not in knowledge:
            raise UserError(f"{knowledge.folder} has no graph; build one with pipeline.build --graph.")
        yield Graph(knowledge.path("graph"))
        return
    from kb.readers import graph_files, read_graph
    from kb.store import write_graph
    from kb.words import tokenizer_for

    tokenizer = tokenizer_for(arguments.language)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield write_graph(
            Path(folder), [read_graph(file, tokenizer) for file in graph_files(arguments.graph)], tokenizer
        )
