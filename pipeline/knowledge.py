"""The knowledge folder: its manifest, its lock, and the swap of finished parts into place.

Each part lives in a folder named by a hash of all that it was made from, and is never changed afterwards. Replacing
the manifest is the one step that makes new parts visible, so an interruption leaves the last good knowledge.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from support.errors import UserError
from support.files import remove_scratch, replacing
from support.messages import log

FORMAT = "reasoned-answers knowledge"
FORMAT_VERSION = 1
MANIFEST, LOCK = "manifest.json", ".knowledge.lock"
PART_FOLDER = re.compile(r"[a-z-]+-[0-9a-f]{16}(\.unfinished)?")


@dataclass(frozen=True)
class Part:
    folder: str
    settings: dict[str, Any]
    """What it was made from and how: sources with their checksums, models, seeds."""
    needs: dict[str, str | None]
    """The folders of the parts that it was made from. None stands for a part whose absence mattered."""
    trained: bool
    sizes: dict[str, int]


@dataclass
class Knowledge:
    folder: Path
    language: str = "en"
    parts: dict[str, Part] = field(default_factory=dict)

    @classmethod
    def open(cls, folder: str | Path) -> "Knowledge":
        knowledge = _read_manifest(Path(folder))
        for name in knowledge.parts:
            if not knowledge.is_whole(name):
                raise UserError(f"the {name} part of {folder} is damaged; run pipeline.build on the folder again.")
        return knowledge

    def __contains__(self, name: str) -> bool:
        return name in self.parts

    def path(self, name: str) -> Path:
        return self.folder / self.parts[name].folder

    def is_whole(self, name: str) -> bool:
        return self.parts[name].sizes.items() <= _sizes(self.path(name)).items()

    def has_current(self, needs: dict[str, str | None]) -> bool:
        return needs == self.folders_of(list(needs))

    def folders_of(self, names: Sequence[str]) -> dict[str, str | None]:
        return {name: self.parts[name].folder if name in self else None for name in names}


class Revision:
    """A change to a knowledge folder. `after` starts as `before`; parts are then made or removed."""

    def __init__(self, before: Knowledge) -> None:
        self.before = before
        self.after = Knowledge(before.folder, before.language, dict(before.parts))

    def make(
        self,
        name: str,
        settings: dict[str, Any],
        write: Callable[[Path], None],
        needs: Sequence[str] = (),
        trained: bool = False,
        resumable: bool = False,
    ) -> Path:
        """Has `write` fill an empty folder, unless the part was already made from the same settings and parts.

        With `resumable`, the folder may hold what an interrupted `write` left.
        """
        needed = self.after.folders_of(needs)
        folder = self.after.folder / f"{name}-{fingerprint([settings, needed])}"
        listed = name in self.before and self.before.path(name) == folder
        if listed and not self.before.is_whole(name):
            shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            unfinished = folder.with_suffix(".unfinished")
            if not resumable:
                shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(exist_ok=True)
            remove_scratch(unfinished)
            write(unfinished)
            unfinished.rename(folder)
        self.after.parts[name] = Part(folder.name, settings, needed, trained, _sizes(folder))
        return folder

    def remove(self, name: str) -> None:
        self.after.parts.pop(name, None)

    def _commit(self) -> None:
        after = self.after
        while stale := [
            n for n, part in after.parts.items() if not (after.has_current(part.needs) and after.is_whole(n))
        ]:
            if after.parts.pop(stale[0]).trained:
                log.warning("Dropped the trained %s, which no longer fits the knowledge; train again.", stale[0])
        parts = {name: asdict(part) for name, part in after.parts.items()}
        manifest = {"format": FORMAT, "version": FORMAT_VERSION, "language": after.language, "parts": parts}
        with replacing(after.folder / MANIFEST) as scratch:
            scratch.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        current = {part.folder for part in after.parts.values()}
        for path in after.folder.iterdir():
            if PART_FOLDER.fullmatch(path.name) and path.name not in current:
                shutil.rmtree(path, ignore_errors=True)


@contextmanager
def revise(folder: str | Path) -> Iterator[Revision]:
    """Holds the folder's lock, and makes the revision visible if the block succeeds."""
    folder = Path(folder)
    if folder.is_file() or (folder.exists() and any(folder.iterdir()) and not is_knowledge_folder(folder)):
        raise UserError(f"{folder} exists and is not a knowledge folder; name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("Waiting for another process that is changing %s.", folder)
        lock.acquire()
    try:
        revision = Revision(_read_manifest(folder) if (folder / MANIFEST).exists() else Knowledge(folder))
        yield revision
        revision._commit()
    finally:
        lock.release()


def is_knowledge_folder(folder: Path) -> bool:
    """Also true of a folder whose first build was interrupted."""
    if (folder / MANIFEST).is_file():
        return FORMAT.encode() in (folder / MANIFEST).read_bytes()[:200]
    names = [path.name for path in folder.iterdir()]
    return bool(names) and all(name.startswith((LOCK, f".{MANIFEST}")) or PART_FOLDER.fullmatch(name) for name in names)


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _sizes(folder: Path) -> dict[str, int]:
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    return {name: size for name, size in sorted(sizes.items()) if size}


def _read_manifest(folder: Path) -> Knowledge:
    if not (folder / MANIFEST).is_file():
        raise UserError(f"{folder} is not a knowledge folder; make one with python -m pipeline.build --out {folder}.")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["version"] > FORMAT_VERSION:
            raise UserError(
                f"{folder} was built by a newer release (format {manifest['version']}); upgrade to open it."
            )
        parts = {name: Part(**part) for name, part in manifest["parts"].items()}
        # A shared folder must not be able to point outside itself.
        if manifest["format"] != FORMAT or not all(PART_FOLDER.fullmatch(part.folder) for part in parts.values()):
            raise ValueError
        return Knowledge(folder, manifest["language"], parts)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{folder / MANIFEST} is damaged; delete it and run pipeline.build again.") from error
