"""Does the graph help? The text solvers with and without the graph's, under the default fusion and with no reader."""

from benchmarks.graph_data import arguments_for, figure, gain, print_table, questions_of, right_answers
from pipeline.engine.pipeline import Pipeline
from reasoned_plumbing import command

EXAMS = {"ARC": "arc/*-{split}.jsonl", "CommonsenseQA dev": "commonsenseqa/dev.jsonl"}
TEXT = "retrieval,dense,match"
SOLVERS = {"Text": TEXT, "Text and graph": f"{TEXT},logic,embedding", "logic": "logic", "embedding": "embedding"}


def main() -> None:
    parser = arguments_for(__doc__)
    parser.add_argument("--split", choices=["Dev", "Test"], default="Test", help="of ARC")
    arguments = parser.parse_args()
    pipelines = {name: Pipeline.load(arguments.knowledge, solvers=solvers) for name, solvers in SOLVERS.items()}
    rows = {}
    for exam, pattern in EXAMS.items():
        questions = questions_of(arguments.data, pattern.format(split=arguments.split))
        right = {name: right_answers(pipeline.answer(questions)) for name, pipeline in pipelines.items()}
        rows[f"{exam} ({len(questions):,})"] = {name: figure(own) for name, own in right.items()} | {
            "Gain of the graph": gain(right["Text and graph"], right["Text"])
        }
    print_table("Questions", rows)


if __name__ == "__main__":
    command.run(main)
