"""A review on disk: the uploads, the knowledge, the answers so far, and the keys that were chosen.

All of a review's state is in its folder, so it outlasts the server. A folder is a review while it has ABOUT.
"""

import json
import re
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from filelock import FileLock

from pipeline.analysis.saved import read_answers
from pipeline.core.record import Record
from pipeline.questions import QuestionSet, read_questions
from pipeline.questions.markup import IMAGE
from pipeline.render.findings import Decisions, checked_key
from pipeline.web.limits import MOST_QUESTIONS
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import write_whole
from reasoned_plumbing.lines import printable

ABOUT = "review.json"
FOLDER_NAME = re.compile(r"review-[0-9a-f]{16}")
STORED_NAME = re.compile(r"upload-\d{4}(?:\.[a-z0-9]+)?")
SUFFIX = re.compile(r"\.[a-z0-9]{1,10}$")
LONGEST_NAME = 150


class Upload(NamedTuple):
    name: str
    content: IO[bytes]


@dataclass
class About:
    language: str = "en"
    keys: str | None = None
    skip_invalid: bool = False
    created: str = field(default_factory=lambda: datetime.now().astimezone().isoformat())
    names: dict[str, str] = field(default_factory=dict)
    """The user's name for each stored file. It is shown, and is never part of a path."""
    bank: str | None = None
    documents: list[str] = field(default_factory=list)
    questions: int = 0
    notes: list[str] = field(default_factory=list)
    built: bool = False
    failure: str | None = None


class Review:
    def __init__(self, folder: Path, about: About) -> None:
        self.folder, self.about, self.id = folder, about, folder.name
        self.knowledge = folder / "knowledge"
        self.answers, self.unfinished = folder / "answers.jsonl", folder / "answers.unfinished"
        self._decisions = folder / "keys.json"

    @classmethod
    def create(cls, home: Path, bank: Upload | None, documents: Sequence[Upload], about: About) -> "Review":
        """Reads the bank at once, so that a file that is no bank leaves nothing behind."""
        review = cls(home / f"review-{secrets.token_hex(8)}", about)
        review.folder.mkdir(mode=0o700)
        try:
            if bank:
                about.bank = review._store(bank)
                review._check_bank()
            about.documents, about.built = [review._store(document) for document in documents], not documents
            write_whole(review.folder / ABOUT, [json.dumps(asdict(about))])
        except BaseException:
            shutil.rmtree(review.folder)
            raise
        return review

    @classmethod
    def find(cls, home: Path, name: str) -> "Review | None":
        try:
            about = (home / name / ABOUT).read_bytes() if FOLDER_NAME.fullmatch(name) else None
        except FileNotFoundError:
            return None
        return cls(home / name, About(**json.loads(about))) if about else None

    @property
    def title(self) -> str:
        return self.about.names[self.about.bank or self.about.documents[0]]

    @property
    def exists(self) -> bool:
        return (self.folder / ABOUT).exists()

    @property
    def is_finished(self) -> bool:
        return self.about.built and (self.about.bank is None or self.answers.exists())

    @property
    def culprit(self) -> str | None:
        """The document that the failure names, if the review could go on without it."""
        named = [name for name in STORED_NAME.findall(self.about.failure or "") if name in self.about.documents]
        return named[0] if named and len(self.about.documents) > 1 else None

    def working_lock(self) -> FileLock:
        """Held while the review is built or answered, in case two servers share the folder."""
        return FileLock(self.folder / "working.lock")

    def update(self, **changes: Any) -> None:
        vars(self.about).update(changes)
        with self._writing_lock():
            if self.exists:
                write_whole(self.folder / ABOUT, [json.dumps(asdict(self.about))])

    def delete(self) -> None:
        """Whoever works on it sees that it is gone, and lets go."""
        with self._writing_lock():
            (self.folder / ABOUT).unlink(missing_ok=True)
        with self.working_lock():
            pass
        shutil.rmtree(self.folder)

    def questions(self) -> QuestionSet:
        bank = self.folder / str(self.about.bank)
        return read_questions(bank, keys=self.about.keys, skip_invalid=self.about.skip_invalid)

    def answered(self) -> int:
        try:
            return self.unfinished.read_bytes().count(b"\n")
        except FileNotFoundError:
            return self.about.questions if self.answers.exists() else 0

    def decisions(self) -> Decisions:
        saved = json.loads(self._decisions.read_bytes()) if self._decisions.exists() else {}
        return {int(position): labels for position, labels in saved.items()}

    def decide(self, position: int, labels: Sequence[str] | None) -> None:
        """With no labels, takes the decision back."""
        if not 0 <= position < self.about.questions:
            raise UserError(f"the bank has no question at position {position}; they count from 0.")
        record = next(islice(read_answers(self.answers), position, None))
        with self._writing_lock():
            decisions = {**self.decisions(), position: labels and checked_key(record, labels)}
            write_whole(self._decisions, [json.dumps({n: key for n, key in decisions.items() if key})])

    def in_own_names(self, text: str) -> str:
        """The text with the user's names for the files, in place of ours."""
        return STORED_NAME.sub(lambda name: self.about.names.get(name[0], name[0]), self._without_folder(text))

    def citing_own_names(self, record: Record) -> Record:
        for passage in record["evidence"]["passages"]:
            passage["source"] = self.in_own_names(passage["source"])
            passage["file"] = passage["file"] and self.in_own_names(passage["file"])
        return record

    def _without_folder(self, text: str) -> str:
        return text.replace(str(self.folder / "upload-"), "upload-")

    def _writing_lock(self) -> FileLock:
        return FileLock(self.folder / "writing.lock")

    def _store(self, upload: Upload) -> str:
        suffix = SUFFIX.search(upload.name.lower())
        stored = f"upload-{len(self.about.names):04}{suffix[0] if suffix else ''}"
        self.about.names[stored] = printable(re.split(r"[/\\]", upload.name)[-1])[-LONGEST_NAME:] or "unnamed file"
        with (self.folder / stored).open("wb") as copy:
            shutil.copyfileobj(upload.content, copy)
        return stored

    def _check_bank(self) -> None:
        try:
            questions = self.questions()
        except UserError as error:
            # The page has its own control for this option.
            raise UserError(re.sub("with --keys .*", "under More options.", self.in_own_names(str(error)))) from None
        if len(questions) > MOST_QUESTIONS:
            raise UserError(
                f"{self.title} has {len(questions):,} questions; split it into banks of {MOST_QUESTIONS:,}."
            )
        self.about.questions = len(questions)
        if questions.skipped:
            self.about.notes.append(f"{questions.skipped:,} question(s) could not be read, and were skipped.")
        if pictured := sum(IMAGE in " ".join([question.stem, *question.options]) for question in questions):
            self.about.notes.append(f"{pictured:,} question(s) have images, which only the bank's own format keeps.")
        if others := sum(questions.others.values()):
            self.about.notes.append(
                f"{others:,} question(s) are not multiple-choice, and are passed through unchecked."
            )


def all_reviews(home: Path) -> list[Review]:
    """The oldest first."""
    found = filter(None, (Review.find(home, folder.name) for folder in home.iterdir()))
    return sorted(found, key=lambda review: review.about.created)


def remove_remains(home: Path) -> None:
    """Of an upload or a deletion that was cut short."""
    for folder in home.iterdir():
        if FOLDER_NAME.fullmatch(folder.name) and not (folder / ABOUT).exists():
            shutil.rmtree(folder, ignore_errors=True)
