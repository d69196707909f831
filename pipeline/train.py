"""Trains the graph's solvers on your labelled questions, refits fusion, and keeps the refit if it beats the default."""

from argparse import ArgumentParser
from pathlib import Path

from pipeline.engine import options
from reasoned_plumbing import command
from reasoned_plumbing.devices import add_device


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.train", description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+", metavar="QUESTIONS", help="files of questions with keys")
    parser.add_argument("--knowledge", type=Path, required=True, metavar="DIR", help="from pipeline.build")
    fusion = parser.add_mutually_exclusive_group()
    fusion.add_argument("--fusion-on", type=Path, nargs="+", metavar="QUESTIONS", help="fit fusion on these instead")
    fusion.add_argument("--no-fusion", action="store_true", help="train the solvers only, which runs no reader")
    options.add_solvers(parser, "the solvers to train and fuse (default: all that the knowledge allows)")
    options.add_question_options(parser)
    options.add_reader(parser, with_expert=False)
    add_device(parser)
    arguments = parser.parse_args()

    from pipeline.learning.refit import train_knowledge, train_solvers
    from pipeline.questions import Question

    def read(paths: list[Path]) -> list[Question]:
        return [question for path in paths for question in options.questions_from(path, arguments)]

    if arguments.no_fusion:
        trained = train_solvers(read(arguments.questions), arguments.knowledge, solvers=arguments.solvers)
        print(f"Trained {', '.join(trained)}. The default fusion is in use.")
        return
    report = train_knowledge(
        read(arguments.questions),
        arguments.knowledge,
        fusion_on=read(arguments.fusion_on) if arguments.fusion_on else None,
        solvers=arguments.solvers,
        **options.reader_settings(arguments),
        device=arguments.device,
    )
    print(report)


if __name__ == "__main__":
    command.run(main)
