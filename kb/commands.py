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
from kb.graph import DESCRIPTION, Graph, edge_records, in_words
from kb.triples import relation_words
from support.errors import UserError
from support.messages import log, some_of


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
    saved = arguments.knowledge and _folder_with(arguments.knowledge, formula_table.FILE)
    if saved:
        rows = formula_table.load_table(saved)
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
    from kb.transe import Settings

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
        yield Graph(_folder_with(arguments.knowledge, DESCRIPTION) or arguments.knowledge)
        return
    from kb.readers import graph_files, read_graph
    from kb.store import write_graph
    from kb.words import tokenizer_for

    tokenizer = tokenizer_for(arguments.language)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield write_graph(
            Path(folder), [read_graph(file, tokenizer) for file in graph_files(arguments.graph)], tokenizer
        )


def _folder_with(knowledge: Path, name: str) -> Path | None:
    """The finished part that holds the file. Two exist only after an interrupted build, which the older outlives."""
    found = [path for path in knowledge.glob(f"*/{name}") if not path.parent.suffix]
    return min(found, key=lambda path: path.stat().st_mtime).parent if found else None
