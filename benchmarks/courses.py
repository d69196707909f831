"""The labelled sets on which the defaults are fitted and measured, and the knowledge that each is answered from."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline import Question, build_knowledge, read_questions
from pipeline.knowledge.starter import FACTS

COURSES = ("anatomy", "biology", "sociology", "us-history", "financial-accounting")
MANUALS = ("rust-book", "hf-course")
DATA = Path("../shared/data")
BUILD = Path("build")
MEANING = Path(__file__).with_name("meaning")


@dataclass(frozen=True)
class Suite:
    name: str
    knowledge: Path
    questions: list[Question]

    @property
    def course(self) -> str:
        """What must be left out of a fit that is measured on this suite."""
        return next((name for name in (*COURSES, *MANUALS) if self.name.startswith(name)), self.name)

    def every(self, stride: int, start: int = 0) -> "Suite":
        return Suite(f"{self.name}-{start}-of-{stride}", self.knowledge, self.questions[start::stride])


def built(name: str, corpus: list[Path], graphs: tuple[Path, ...] = ()) -> Path:
    """A folder that exists is used as it is. Delete it after a change to building."""
    folder = BUILD / "suites" / name
    if not (folder / "manifest.json").exists():
        build_knowledge(folder, corpus, graphs=graphs)
    return folder


def starter() -> Path:
    return built("starter", [FACTS])


def chapters(name: str) -> list[Path]:
    return sorted((DATA / "courses" / name / "text").iterdir())


def course(name: str, file: str = "questions.jsonl") -> Suite:
    label = name if file == "questions.jsonl" else f"{name}-{Path(file).stem}"
    return Suite(label, built(name, chapters(name)), list(read_questions(DATA / "courses" / name / file)))


def several_right() -> list[Suite]:
    return [course(name, "multi.jsonl") for name in MANUALS]


def half_course(name: str) -> Suite:
    """All the questions, and every second chapter."""
    return replace(course(name), name=f"{name}-half", knowledge=built(f"{name}-half", chapters(name)[::2]))


def is_assigned(name: str, chapter: str) -> bool:
    return chapter in {path.name for path in chapters(name)[::2]}


def own_passages(name: str, knowledge: Path) -> Suite:
    """Each question with its story as its own passage, beside knowledge of another subject."""
    texts = {path.name: path.read_text("utf-8").partition("\n")[2] for path in chapters(name)}
    questions = read_questions(DATA / "courses" / name / "questions.jsonl")
    return Suite(name, knowledge, [replace(q, context=texts[q.metadata["chapter"]]) for q in questions])


def notes(name: str, folder: Path) -> Suite:
    return Suite(name, built(name, [folder / "text"]), list(read_questions(folder / "questions.jsonl")))


def families(file: str) -> Suite:
    folder = DATA / "graph-questions" / "families"
    return Suite(
        f"families-{Path(file).stem}",
        built("families", [], (folder / "graph.tsv",)),
        list(read_questions(folder / file)),
    )


def arc(split: str, knowledge: Path) -> Suite:
    files = sorted((DATA / "questions" / "arc").glob(f"*-{split}.jsonl*"))
    return Suite(
        f"arc-{split.lower()}-{knowledge.name}", knowledge, [q for file in files for q in read_questions(file)]
    )


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
