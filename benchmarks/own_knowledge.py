"""Whether answers follow the user's corpus: on an invented subject, and against what the model believes.

The corpora and questions in subjects/ are model-written. Each corpus is also asked the other's questions about
things that it never mentions, where no answer should count as supported.
"""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from pipeline.analysis.metrics import evaluate_answers
from pipeline.core.statistics import percent
from pipeline.engine import options
from pipeline.engine.pipeline import Pipeline
from pipeline.knowledge.building import build_knowledge

SUBJECTS = Path(__file__).with_name("subjects")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    options.add_reader(parser)
    reader = parser.parse_args().reader
    for subject, other in ("invented", "contrary"), ("contrary", "invented"):
        with TemporaryDirectory() as folder:
            knowledge = build_knowledge(folder, [SUBJECTS / f"{subject}.md"])
            records = Pipeline.load(knowledge, reader=reader).answer(SUBJECTS / f"{subject}.tsv")
            uncovered = Pipeline.load(knowledge, reader=reader).answer(SUBJECTS / f"{other}.tsv")
        own, foreign = (f"{sum(bool(r['supported']) for r in run)} of {len(run)}" for run in (records, uncovered))
        print(f"{subject}: {percent(evaluate_answers(records))}; supported: {own}, and of the other's, {foreign}")


if __name__ == "__main__":
    main()
