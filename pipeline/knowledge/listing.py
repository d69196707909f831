"""How the manifest lists the files that a part was made from, and which of them a change keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pipeline.knowledge.folder import fingerprint
from reasoned_plumbing.files import checksum, require_file
from reasoned_plumbing.manifest import Knowledge
from reasoned_plumbing.messages import log


@dataclass(frozen=True)
class Listed:
    name: str
    sha256: str
    licence: str | None
    reading: int
    """The version of the code that read it."""
    origin: str | None
    """A hash of its path, which tells a new edition from another file of the same name. Format 1 has none."""

    @classmethod
    def of(cls, path: Path, name: str, licence: str | None, reading: int) -> "Listed":
        return cls(name, _checksum(path), licence, reading, fingerprint(str(path.resolve())))

    def settings(self) -> dict[str, Any]:
        """Without the origin, so that moving the files changes no part."""
        return {"name": self.name, "sha256": self.sha256, "licence": self.licence, "reading": self.reading}


def listed_in(knowledge: Knowledge, part: str) -> list[Listed]:
    settings = knowledge.parts[part].settings if part in knowledge else {}
    sources = settings.get("sources", [])
    return [
        Listed(source["name"], source["sha256"], source["licence"], source.get("reading", 1), origin)
        for source, origin in zip(sources, settings.get("origins", [None] * len(sources)), strict=True)
    ]


def with_added(held: Sequence[Listed], added: Sequence[Listed]) -> tuple[list[Listed], list[Listed]]:
    """What stays of `held`, and `added` under the names that they get: a new edition takes its forerunner's."""
    by_origin, by_name = {file.origin: file for file in held}, {file.name: file for file in held}
    by_content = {(Path(file.name).name, file.sha256): file for file in held}
    replaced, names, renamed = set(), set(by_name) | {file.name for file in added}, []
    for file in added:
        namesake = by_name.get(file.name)
        earlier = by_origin.get(file.origin) or by_content.get((Path(file.name).name, file.sha256))
        earlier = earlier or (namesake if namesake and namesake.origin is None else None)
        if earlier and earlier not in replaced:
            if earlier.sha256 != file.sha256:
                log.info("%s replaces its earlier edition.", earlier.name)
            replaced.add(earlier)
            file = replace(file, name=earlier.name, licence=file.licence or earlier.licence)
        elif namesake:
            name = next(name for n in range(2, len(names) + 2) if (name := f"{file.name} ({n})") not in names)
            log.warning("The knowledge has a %s from another folder, which stays; the new one is %s.", file.name, name)
            names.add(name)
            file = replace(file, name=name)
        renamed.append(file)
    return [file for file in held if file not in replaced], renamed


def _checksum(path: Path) -> str:
    if path.is_dir():  # WordNet's
        return ",".join(checksum(file) for file in sorted(path.glob("data.*")))
    require_file(path)
    return checksum(path)
