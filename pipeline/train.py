"""Refits fusion on your labelled questions, and keeps the refit in the knowledge folder if it beats the default."""

from argparse import ArgumentParser
from pathlib import Path

from pipeline import options
from support import command


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.train", description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+", metavar="QUESTIONS", help="files of questions with keys")
    parser.add_argument("--knowledge", type=Path, required=True, metavar="DIR", help="from pipeline.build")
    parser.add_argument("--fusion-on", type=Path, nargs="+", metavar="QUESTIONS", help="fit fusion on these instead")
    options.add_solvers(parser, "the solvers to fuse (default: all that the knowledge allows)")
    options.add_reader(parser)
    options.add_device(parser)
    arguments = parser.parse_args()

    from pipeline.questions import Question, read_questions
    from pipeline.training import train_knowledge

    def read(paths: list[Path]) -> list[Question]:
        return [question for path in paths for question in read_questions(path)]

    report = train_knowledge(
        read(arguments.questions),
        arguments.knowledge,
        fusion_on=read(arguments.fusion_on) if arguments.fusion_on else None,
        solvers=arguments.solvers,
        reader=arguments.reader,
        device=arguments.device,
    )
    print(report)


if __name__ == "__main__":
    command.run(main)
