"""A knowledge folder's manifest, which says where each of its parts lies."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reasoned_plumbing.errors import UserError

FORMAT = "reasoned-answers knowledge"
FORMAT_VERSION = 2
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
        knowledge = read_manifest(Path(folder))
        for name in knowledge.parts:
            if not knowledge.is_whole(name):
                raise UserError(f"the {name} part of {folder} is damaged; run pipeline.build on the folder again.")
        return knowledge

    def __contains__(self, name: str) -> bool:
        return name in self.parts

    def path(self, name: str) -> Path:
        return self.folder / self.parts[name].folder

    def is_whole(self, name: str) -> bool:
        return self.parts[name].sizes.items() <= file_sizes(self.path(name)).items()

    def has_current(self, needs: dict[str, str | None]) -> bool:
        return needs == self.folders_of(list(needs))

    def folders_of(self, names: Sequence[str]) -> dict[str, str | None]:
        return {name: self.parts[name].folder if name in self else None for name in names}


def file_sizes(folder: Path) -> dict[str, int]:
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    return {name: size for name, size in sorted(sizes.items()) if size}


def read_manifest(folder: Path) -> Knowledge:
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
