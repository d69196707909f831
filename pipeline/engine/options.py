"""Command-line options that several commands share. Importing this loads no library."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from pipeline.models.names import DEFAULT_READER, LIGHT_READER, PRECISIONS
from pipeline.questions import QuestionSet, read_questions
from pipeline.questions.keys import KINDS


def add_ray(parser: ArgumentParser, work: str) -> None:
    parser.add_argument(
        "--ray", metavar="ADDRESS", help=f"{work} on a Ray cluster whose nodes share the knowledge folder"
    )


def add_reader(parser: ArgumentParser, with_expert: bool = True) -> None:
    parser.add_argument(
        "--reader",
        metavar="MODEL",
        default=DEFAULT_READER,
        help=f"a Hugging Face model's name or folder (default: {DEFAULT_READER}; lighter: {LIGHT_READER})",
    )
    parser.add_argument(
        "--reader-url",
        metavar="URL",
        help="an OpenAI-compatible endpoint that serves the model, which is then sent the questions and the evidence",
    )
    if with_expert:
        parser.add_argument("--expert", metavar="MODEL", help="a second reader, for what stays in doubt")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto", help="of a local model (default: auto)")


def reader_settings(arguments: Namespace) -> dict[str, Any]:
    """What `add_reader` gathered, as arguments of `Pipeline.load`."""
    names = ("reader", "reader_url", "expert", "precision")
    return {name: getattr(arguments, name) for name in names if name in arguments}


def add_question_options(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", help="the question file's encoding, such as cp1252 (default: detected)")
    parser.add_argument("--keys", choices=list(KINDS), help="what the file's keys are, where that is unclear")
    parser.add_argument("--skip-invalid", action="store_true", help="count and skip bad rows instead of stopping")


def questions_from(path: Path, arguments: Namespace) -> QuestionSet:
    return read_questions(path, encoding=arguments.encoding, keys=arguments.keys, skip_invalid=arguments.skip_invalid)


def add_solvers(parser: ArgumentParser, help_text: str) -> None:
    def names(text: str) -> list[str]:
        return [name.strip() for name in text.split(",") if name.strip()]

    parser.add_argument("--solvers", type=names, metavar="NAME,...", help=help_text)
