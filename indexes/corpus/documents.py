"""Finds the files of a corpus, and picks each one's reader."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from indexes.corpus.blocks import Content, LeftOut
from indexes.corpus.limits import TooLarge
from indexes.corpus.passages import Passage, passages_of
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import format_suffix, open_text, require_file
from reasoned_plumbing.messages import log, some_of

# The reader of each suffix, in this package. One is imported only when a file needs it.
READERS = {
    **dict.fromkeys(["", ".txt", ".text", ".xml"], "plain.read"),
    **dict.fromkeys([".md", ".markdown"], "markdown.read"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html.read"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "records.read"),
    ".pdf": "pdf.read",
    ".docx": "word.read",
    ".odt": "opendocument.read",
    ".pptx": "slides.read",
    ".epub": "epub.read",
}


def contents_of(path: Path) -> Iterator[Content]:
    reader = READERS[_suffix(path)]
    module, function = (_reader_by_content(path) if reader == "plain.read" else reader).split(".")
    return getattr(import_module(f"indexes.corpus.{module}"), function)(path)


def _reader_by_content(path: Path) -> str:
    """WikiExtractor's files have no suffix, and dumps end in their page range, so the first characters decide."""
    with open_text(path) as text:
        opening = text.read(400).lstrip()
    if opening.startswith("<doc "):
        return "wiki.read_extracted"
    if opening.startswith('{"'):
        return "records.read"
    if opening.startswith("<") and "<mediawiki" in opening:
        return "wiki.read_dump"
    return "html.read" if opening.lower().startswith(("<?xml", "<!doctype", "<html")) else "plain.read"


@dataclass(frozen=True)
class Document:
    path: Path
    label: str
    """How evidence names the file. It is never an absolute path, since knowledge folders get shared."""
    licence: str | None = None

    def passages(self) -> Iterator[Passage | LeftOut]:
        try:
            yield from passages_of(contents_of(self.path))
        except TooLarge as error:
            raise UserError(f"{self.path} has {error}, which is past the limit; split it.") from None
        except RecursionError:
            raise UserError(f"{self.path} nests its lists or tags too deeply to be read; flatten them.") from None


def find_documents(paths: Iterable[Path], skip_folder: Callable[[Path], bool] = lambda _: False) -> list[Document]:
    """The named files and the readable files under the named folders, each once, in a fixed order."""
    labels: dict[Path, Path] = {}
    unreadable = []
    for named in paths:
        if not named.is_dir():
            require_file(named)
            if _suffix(named) not in READERS:
                raise UserError(f"{named} is in no corpus format; use one of {' '.join(sorted(READERS)).strip()}.")
            labels.setdefault(named.absolute(), Path(named.name))
            continue
        for path in _files_under(named, skip_folder):
            if _suffix(path) in READERS:
                labels.setdefault(path.absolute(), path.relative_to(named))
            else:
                unreadable.append(str(path))
    if unreadable:
        log.warning("Left out, as their formats are not corpus formats: %s.", some_of(unreadable))
    uses = Counter(labels.values())
    documents = [
        Document(path, (label if uses[label] == 1 else Path(*path.parts[-len(label.parts) - 1 :])).as_posix())
        for path, label in labels.items()
    ]
    return sorted(documents, key=lambda document: (document.label, document.path))


def _suffix(path: Path) -> str:
    suffix = format_suffix(path)
    return ".xml" if suffix.startswith(".xml-") else suffix


def _files_under(root: Path, skip_folder: Callable[[Path], bool]) -> Iterator[Path]:
    """Hidden files, Word's lock files and the resource forks of macOS archives are nobody's documents."""
    visited = set()

    def fail(error: OSError) -> None:
        raise error

    for name, folders, files in os.walk(root, onerror=fail, followlinks=True):
        folder = Path(name)
        if folder.resolve() in visited or skip_folder(folder):
            folders.clear()
            continue
        visited.add(folder.resolve())
        folders[:] = sorted(child for child in folders if not child.startswith((".", "__MACOSX")))
        yield from (folder / file for file in sorted(files) if not file.startswith((".", "~$")))
