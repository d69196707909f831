"""Builds a knowledge folder that holds exactly the sources named, reusing what has not changed."""

from argparse import ArgumentParser
from pathlib import Path

from pipeline import options
from pipeline.models.names import ENCODERS
from support import command
from support.messages import log


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.build", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the knowledge folder")
    parser.add_argument(
        "--corpus",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="PATH",
        help="files or folders of text, Markdown, HTML, PDF, DOCX, JSON Lines or Wikipedia, compressed or not",
    )
    parser.add_argument("--language", choices=list(ENCODERS), default="en", help="the sources' language (default: en)")
    parser.add_argument("--no-dense", action="store_true", help="leave out the dense index, which is the slow step")
    options.add_device(parser)
    arguments = parser.parse_args()

    from pipeline.building import build_knowledge, describe

    knowledge = build_knowledge(
        arguments.out,
        arguments.corpus,
        language=arguments.language,
        dense=not arguments.no_dense,
        device=arguments.device,
    )
    log.info(describe(knowledge))


if __name__ == "__main__":
    command.run(main)
