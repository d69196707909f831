"""Graph files as streams of triples. The format is told from the content, and a folder stands for its files."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from kb.readers.conceptnet import read_conceptnet
from kb.readers.rdf import read_freebase, read_ntriples, read_turtle
from kb.readers.tables import is_name_table, read_table
from kb.readers.wordnet import is_wordnet, read_wordnet
from kb.triples import Triple
from kb.words import Tokenizer
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import format_suffix, numbered_lines

NOT_DATA = ("readme", "license", "licence", "copying", ".")
UNREAD_SUFFIXES = {".rdf", ".owl", ".xml", ".json", ".jsonl", ".jsonld", ".xlsx", ".xls", ".zip", ".pdf", ".parquet"}


def graph_files(paths: Iterable[Path]) -> list[Path]:
    """The graphs that the paths name, each once. A WordNet folder counts as one."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = list(_graphs_in(path))
        if not files:
            raise UserError(f"{path} holds no graph file; name a folder of triple tables, RDF, ConceptNet or WordNet.")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _graphs_in(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise UserError(f"{path} does not exist; check the path.")
    if not path.is_dir() or is_wordnet(path):
        yield path
        return
    for child in sorted(path.iterdir()):
        if not child.name.lower().startswith(NOT_DATA) and not is_name_table(child):
            yield from _graphs_in(child)


def read_graph(path: Path, tokenizer: Tokenizer) -> Iterator[Triple]:
    """The file's triples in the tokenizer's language. It is an error if there are none."""
    triples = _triples(path, tokenizer)
    first = next(triples, None)
    if first is None:
        raise UserError(
            f"{path} holds no edge in the language {tokenizer.language!r}; check the file, or set --language."
        )
    yield from chain([first], triples)


def _triples(path: Path, tokenizer: Tokenizer) -> Iterator[Triple]:
    if is_wordnet(path):
        return read_wordnet(path, tokenizer)
    suffix = format_suffix(path)
    if suffix in UNREAD_SUFFIXES:
        raise UserError(f"{path} is in a format that is not read as a graph; save it as Turtle, N-Triples or CSV.")
    first = next((line for _, line in numbered_lines(path) if not line.startswith("#")), "")
    if first.startswith("/a/["):
        return read_conceptnet(path, tokenizer.language)
    if suffix in (".ttl", ".turtle") or first.lower().startswith(("@prefix", "@base", "prefix ")):
        return read_turtle(path, tokenizer.language)
    if first.startswith("<http://rdf.freebase.com/") and first.count("\t") >= 3:
        return read_freebase(path, tokenizer.language)
    if suffix in (".nt", ".ntriples") or (first.startswith(("<", "_:")) and first.rstrip().endswith(".")):
        return read_ntriples(path, tokenizer.language)
    return read_table(path)
