"""How many of the exact nearest passages the approximate index finds, on the benchmark knowledge's vectors."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.graph_data import arguments_for, questions_of
from indexes.approximate import write_shortlist
from indexes.dense import DenseIndex
from pipeline.engine.resources import RunResources
from pipeline.evidence.search import HITS_PER_QUERY
from reasoned_plumbing.manifest import Knowledge


def main() -> None:
    arguments = arguments_for(__doc__).parse_args()
    resources = RunResources(Knowledge.open(arguments.knowledge))
    questions, exact = questions_of(arguments.data, "arc/*-Dev.jsonl"), resources.dense
    queries = resources.encoder([f"{question.stem} {question.options[0]}" for question in questions])
    with TemporaryDirectory() as scratch:
        for path in resources.knowledge.path("dense").glob("*.npy"):
            (Path(scratch) / path.name).symlink_to(path.resolve())
        write_shortlist(Path(scratch), exact.codes, exact.scales)
        found = DenseIndex(Path(scratch)).search(queries, HITS_PER_QUERY)
    nearest = exact.search_exactly(queries, HITS_PER_QUERY)
    shared = sum(len(dict(one).keys() & dict(other).keys()) for one, other in zip(found, nearest, strict=True))
    print(f"{shared / HITS_PER_QUERY / len(queries):.1%} of the {HITS_PER_QUERY} nearest, over {len(queries)} queries")


if __name__ == "__main__":
    main()
