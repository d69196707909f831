"""How often answers on pages of notes are right, and how often a wrong or uncovered one is vouched for."""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.accuracy import share
from pipeline import Pipeline, Record, build_knowledge
from pipeline.analysis.metrics import is_right
from pipeline.engine import options
from reasoned_plumbing import command


def is_covered(record: Record) -> bool:
    return record["metadata"]["kind"] not in ("uncovered", "conflict")


def is_handled(record: Record) -> bool:
    """An uncovered question must not be supported, and must have its key where general knowledge gives one."""
    if record["metadata"]["kind"] == "conflict":
        return record["conflict"]
    return (
        is_right(record) if is_covered(record) else not record["supported"] and (not record["key"] or is_right(record))
    )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each has text/ and questions.jsonl")
    options.add_reader(parser)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        with TemporaryDirectory() as knowledge:
            build_knowledge(knowledge, folder / "text")
            records = Pipeline.load(knowledge, **options.reader_settings(arguments)).answer(folder / "questions.jsonl")
        print(folder)
        print(f"  Handled rightly: {share(map(is_handled, records))}")
        misleading = (r["supported"] and not (is_covered(r) and is_right(r)) for r in records)
        print(f"  Wrong or uncovered, yet supported: {share(misleading)}")
        print(f"  Supported, of the covered: {share(r['supported'] for r in records if is_covered(r))}")
        for kind in sorted({record["metadata"]["kind"] for record in records}):
            print(f"  {kind}: {share(is_handled(r) for r in records if r['metadata']['kind'] == kind)}", flush=True)


if __name__ == "__main__":
    command.run(main)
