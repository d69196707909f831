"""Builds a knowledge folder that holds exactly the sources named, or adds to one. Only what changed is redone."""

from argparse import ArgumentParser
from pathlib import Path

from pipeline.engine import options
from pipeline.models.names import ENCODERS
from reasoned_plumbing import command
from reasoned_plumbing.devices import add_device
from reasoned_plumbing.messages import log


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.build", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the knowledge folder")
    for option, metavar, text in (
        ("--corpus", "PATH", "files or folders of text, Markdown, HTML, PDF, office documents, JSON Lines or wikis"),
        ("--add", "PATH", "documents or graph files to add to what the folder holds, or new editions of them"),
        ("--graph", "PATH", "files or folders of triple tables, N-Triples, Turtle, ConceptNet, Freebase or WordNet"),
        ("--source", "NAME", "public sources to download and add; python -m pipeline.fetch --help lists them"),
    ):
        parser.add_argument(option, nargs="+", action="extend", default=[], metavar=metavar, help=text)
    parser.add_argument("--vectors", type=Path, metavar="PATH", help="GloVe or word2vec (default: train on the corpus)")
    parser.add_argument("--language", choices=list(ENCODERS), help="the sources' language (default: en)")
    parser.add_argument("--no-dense", action="store_true", help="leave out the dense index, which is the slow step")
    parser.add_argument("--no-extract", action="store_true", help="add no edges from the corpus to the graph")
    add_device(parser)
    options.add_ray(parser, "embed")
    arguments = parser.parse_args()

    from pipeline.knowledge.building import build_knowledge, describe

    knowledge = build_knowledge(
        arguments.out,
        arguments.corpus,
        add=arguments.add,
        graphs=arguments.graph,
        vectors=arguments.vectors,
        sources=arguments.source,
        extract=not arguments.no_extract,
        language=arguments.language,
        dense=not arguments.no_dense,
        device=arguments.device,
        ray=arguments.ray,
    )
    log.info(describe(knowledge))


if __name__ == "__main__":
    command.run(main)
