"""Command-line options that several commands share. Importing this loads no library."""

from argparse import ArgumentParser

from pipeline.models.names import DEFAULT_READER, DEVICES, LIGHT_READER


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="where networks run (default: auto)")


def add_reader(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--reader",
        metavar="MODEL",
        default=DEFAULT_READER,
        help=f"a Hugging Face model's name or folder (default: {DEFAULT_READER}; lighter: {LIGHT_READER})",
    )


def add_solvers(parser: ArgumentParser, help_text: str) -> None:
    def names(text: str) -> list[str]:
        return [name.strip() for name in text.split(",") if name.strip()]

    parser.add_argument("--solvers", type=names, metavar="NAME,...", help=help_text)
