"""Saves the prompts that a reader is given, for a person to read."""

import json
from dataclasses import dataclass
from pathlib import Path

from reasoned_plumbing.errors import UserError


@dataclass(frozen=True)
class Transcript:
    """Appends to a JSON Lines file, which a resumed run, a second reader and other processes may share."""

    path: Path | None
    reader: str

    def __call__(self, prompt: str, endings: list[str] | None = None) -> None:
        if self.path is None:
            return
        row = {"reader": self.reader, "prompt": prompt} | ({"endings": endings} if endings else {})
        try:
            # One unbuffered write in append mode, so that the lines of several writers do not mix.
            with self.path.open("ab", buffering=0) as stream:
                stream.write(f"{json.dumps(row, ensure_ascii=False)}\n".encode(errors="replace"))
        except OSError as error:
            raise UserError(
                f"the prompts cannot be saved in {self.path} ({error.strerror}); name another file."
            ) from error
