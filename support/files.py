"""Reading files as people save them (compressed or not, in any common encoding), and writing them whole."""

import hashlib
import io
import json
import lzma
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from support.errors import UserError

COMPRESSION_SUFFIXES = {".gz", ".bz2", ".xz", ".zst"}
# What English and Chinese text is saved in. A wider field makes short Western files come out as Central European.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030", "big5"]
SAMPLE_BYTES = 1 << 22


def format_suffix(path: Path) -> str:
    """The suffix that names the format: `.jsonl` for `Book.JSONL.gz`."""
    inner = Path(path.stem) if path.suffix.lower() in COMPRESSION_SUFFIXES else path
    return inner.suffix.lower()


def require_file(path: Path) -> None:
    if path.is_dir():
        raise UserError(f"{path} is a folder; name a file in it.")
    if not path.exists():
        raise UserError(f"{path} does not exist; check the path.")
    if not path.is_file():
        raise UserError(f"{path} is a pipe or a device, which cannot be read twice; save its contents to a file.")


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's decompressed bytes."""
    from xopen import xopen

    require_file(path)
    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except (EOFError, OSError, lzma.LZMAError) as error:
        raise UserError(f"{path} cannot be read ({error}); check that the file is whole and readable.") from error


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """The file's text, streamed, with no byte-order mark and with every line end as `\\n`."""
    with open_bytes(path) as stream:
        encoding = _encoding(path, stream)
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding)
        except UnicodeError as error:
            raise UserError(f"{path} is not {encoding} text throughout; save it as UTF-8.") from error


def _encoding(path: Path, stream: IO[bytes]) -> str:
    from charset_normalizer import from_bytes

    # The sample ends with a whole line, so that no character is cut; in UTF-16 a zero byte completes the line end.
    sample = stream.read(SAMPLE_BYTES) + stream.readline()
    if stream.read(1) == b"\0":
        sample += b"\0"
    match = from_bytes(sample, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise UserError(f"{path} is not text in a known encoding; save it as UTF-8.")
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered from 1, without their line ends."""
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            # Concatenated files carry a byte-order mark at each joint.
            if (text := line.lstrip("\ufeff").rstrip("\n")).strip():
                yield number, text


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file, each with its line number."""
    for number, line in numbered_lines(path):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
            raise UserError.at(path, number, f"not valid JSON ({cause}); write one object on each line.") from error
        if not isinstance(row, dict):
            raise UserError.at(path, number, "not a JSON object; write one {...} on each line.")
        yield number, row


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path beside `path` that takes its place once the block has succeeded."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def reserve_space(path: Path) -> None:
    """Backs a sparse file with real disk space, where the system can."""
    if hasattr(os, "posix_fallocate"):
        with path.open("r+b") as stream:
            os.posix_fallocate(stream.fileno(), 0, path.stat().st_size)
