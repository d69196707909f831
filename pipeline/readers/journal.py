"""Keeps a server's answers on disk until the run has finished, so that a failed run pays for nothing twice."""

import hashlib
import json
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from reasoned_plumbing.folders import cache_folder

# Another model may later be served under the same name, so what a failed run left is not trusted for ever.
KEPT_SECONDS = 7 * 24 * 3600


class Journal:
    """A small file for each answer, named by a hash of the request. It holds numbers, and no text."""

    def __init__(self) -> None:
        self._used: set[Path] = set()

    def read(self, request: object) -> list[float] | None:
        """An empty list stands for a reply that chose nothing, and None for a request that has not been made."""
        path = self._path(request)
        try:
            return json.loads(path.read_bytes())
        except (OSError, ValueError):  # Not there, or cut short when the run was killed.
            return None

    def write(self, request: object, probabilities: list[float]) -> None:
        self._path(request).write_text(json.dumps(probabilities), encoding="utf-8")

    def forget(self) -> None:
        used, self._used = self._used, set()
        for path in used:
            path.unlink(missing_ok=True)

    def _path(self, request: object) -> Path:
        path = self._folder / hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
        self._used.add(path)
        return path

    @cached_property
    def _folder(self) -> Path:
        folder = cache_folder() / "replies"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in folder.iterdir():
            with suppress(FileNotFoundError):  # Another run has just forgotten it.
                if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                    path.unlink()
        return folder
