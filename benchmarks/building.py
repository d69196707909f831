"""Whole builds of a textbook beside the chunk baseline's indexing, adding a page, and more input, as commands."""

import shutil
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pypandoc

from benchmarks.baseline import INDEXES
from benchmarks.timing import Run, run_python
from reasoned_plumbing.files import numbered_lines, write_whole

PARTS = {
    "baseline": "chunk_rag.py index",
    "markdown": "a whole build, then adding a page to it",
    "docx": "a whole build from the book as one Word file",
    "tenth": "a whole build of the book's first tenth",
    "tenfold": "a whole build of ten times as much text from Wikipedia, which takes ten times as long to run",
}
PAGE_CHARACTERS = 3000


def build(out: Path, option: str, path: Path) -> Run:
    return run_python(["-m", "pipeline.build", "--out", out, option, path, "--device", "cpu"])


def first_lines(path: Path, characters: int) -> Iterator[str]:
    for _, line in numbered_lines(path):
        yield f"{line}\n"
        if (characters := characters - len(line)) <= 0:
            return


def main() -> None:
    parser = ArgumentParser(description=__doc__, epilog="; ".join(f"{name}: {text}" for name, text in PARTS.items()))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS)[:-1])
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and baselines/")
    parser.add_argument("--course", default="anatomy")
    arguments = parser.parse_args()
    parts, courses = arguments.parts, arguments.shared / "data" / "courses"
    book = courses / arguments.course / "text"
    text = "\n\n".join(path.read_text(encoding="utf-8") for path in sorted(book.iterdir()))

    def report(work: str, run: Run) -> None:
        print(f"| {work} | {run.seconds:.1f} | {run.own_gigabytes:.2f} | {run.gigabytes:.2f} |", flush=True)

    print("| Work | Seconds | GB | GB with mapped files |")
    with TemporaryDirectory() as name:
        scratch = Path(name)
        out, page = scratch / "knowledge", scratch / "page.md"
        other_book = sorted((courses / "sociology" / "text").iterdir())[0]
        write_whole(page, [other_book.read_text(encoding="utf-8")[:PAGE_CHARACTERS]])
        # The first build on a machine also converts the encoder and compiles kernels.
        build(out, "--corpus", page)

        def whole(work: str, corpus: Path) -> Run:
            shutil.rmtree(out)
            report(work, run := build(out, "--corpus", corpus))
            return run

        if "baseline" in parts:
            baseline = arguments.shared / "baselines" / "chunk_rag.py"
            report("`chunk_rag.py index`", run_python([baseline, "index", INDEXES / arguments.course, book]))
        if "markdown" in parts:
            seconds, added = whole("`build`, Markdown", book).seconds, build(out, "--add", page)
            report(f"`build --add`, a page: {added.seconds / seconds:.0%} of a whole build", added)
        if "docx" in parts:
            pypandoc.convert_text(text, "docx", "gfm", outputfile=scratch / "book.docx")
            whole("`build`, DOCX", scratch / "book.docx")
        if "tenth" in parts:
            write_whole(scratch / "tenth.md", [text[: len(text) // 10]])
            whole("`build`, a tenth of the book", scratch / "tenth.md")
        if "tenfold" in parts:
            wikipedia = arguments.shared / "data" / "corpus" / "en" / "wikipedia_en_science.jsonl.xz"
            write_whole(scratch / "tenfold.jsonl", first_lines(wikipedia, 10 * len(text)))
            whole("`build`, ten times as much", scratch / "tenfold.jsonl")


if __name__ == "__main__":
    main()
