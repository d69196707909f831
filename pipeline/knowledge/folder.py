"""Changes to a knowledge folder: its lock, and the swap of finished parts into place.

Each part lives in a folder named by a hash of all that it was made from, and is never changed afterwards. Replacing
the manifest is the one step that makes new parts visible, so an interruption leaves the last good knowledge.
"""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import remove_scratch, replacing
from reasoned_plumbing.manifest import (
    FORMAT,
    FORMAT_VERSION,
    LOCK,
    MANIFEST,
    PART_FOLDER,
    Knowledge,
    Part,
    file_sizes,
    read_manifest,
)
from reasoned_plumbing.messages import log

# Some libraries report a full disk without its error number, so a failure with less room than this is put down to it.
LEAST_FREE_BYTES = 1 << 20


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
        self.after.parts[name] = Part(folder.name, settings, needed, trained, file_sizes(folder))
        return folder

    def earlier(self, name: str, settings: dict[str, Any] | None = None) -> Path | None:
        """The folder of the part as it was, if that is whole and had these settings."""
        usable = name in self.before and self.before.is_whole(name)
        if usable and all(
            self.before.parts[name].settings.get(key) == value for key, value in (settings or {}).items()
        ):
            return self.before.path(name)
        return None

    def note(self, name: str, **notes: Any) -> None:
        """Lists with a part's settings what has no bearing on its content."""
        part = self.after.parts[name]
        self.after.parts[name] = replace(part, settings=part.settings | notes)

    def keep(self, name: str) -> None:
        """Declares that a trained part applies to the other parts as they now are."""
        part = self.after.parts[name]
        self._drop_stale(spared=name)
        self.after.parts[name] = replace(part, needs=self.after.folders_of(list(part.needs)))

    def remove(self, name: str) -> None:
        self.after.parts.pop(name, None)

    def _drop_stale(self, spared: str | None = None) -> None:
        after = self.after
        while stale := [
            name
            for name, part in after.parts.items()
            if name != spared and not (after.has_current(part.needs) and after.is_whole(name))
        ]:
            if after.parts.pop(stale[0]).trained:
                log.warning("Dropped the trained %s, which no longer fits the knowledge; train again.", stale[0])

    def _commit(self) -> None:
        self._drop_stale()
        after = self.after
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
        revision = Revision(read_manifest(folder) if (folder / MANIFEST).exists() else Knowledge(folder))
        yield revision
        revision._commit()
    except Exception as error:
        if _is_disk_full(error, folder):
            raise UserError(
                f"the disk that holds {folder} is full; free some space and run the command again."
            ) from error
        raise
    finally:
        lock.release()


def _is_disk_full(error: Exception, folder: Path) -> bool:
    if isinstance(error, UserError):
        return False
    says_so = any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT))
    return says_so or shutil.disk_usage(folder).free < LEAST_FREE_BYTES


def is_knowledge_folder(folder: Path) -> bool:
    """Also true of a folder whose first build was interrupted."""
    if (folder / MANIFEST).is_file():
        return FORMAT.encode() in (folder / MANIFEST).read_bytes()[:200]
    names = [path.name for path in folder.iterdir()]
    return bool(names) and all(name.startswith((LOCK, f".{MANIFEST}")) or PART_FOLDER.fullmatch(name) for name in names)


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
