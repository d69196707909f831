"""Reading files as people save them (compressed or not, in any common encoding), and writing them whole."""

import codecs
import hashlib
import io
import json
import lzma
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from reasoned_plumbing.errors import UserError

COMPRESSION_SUFFIXES = {".gz", ".bz2", ".xz", ".zst"}
# What English and Chinese text is saved in. A wider field makes short Western files come out as Central European.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030", "big5"]
# Excel takes a file for UTF-8 only if it starts with a byte-order mark.
SPREADSHEET_ENCODING = "utf-8-sig"
SAMPLE_BYTES = 1 << 22
LONGEST_LINE = 32_000_000
OPENING_BYTES = 1 << 16
# What is named in these is a stream that is already open, even where that leads to a plain file.
STREAM_FOLDERS = {Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd")}
PLAIN_JSON = json.JSONDecoder()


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
def open_text(path: Path, encoding: str | None = None) -> Iterator[IO[str]]:
    """The file's text, streamed, with no byte-order mark and with every line end as `\\n`."""
    encoding = encoding or _encoding(path)
    try:
        "".encode(encoding)
    except LookupError:
        raise UserError(f"there is no encoding {encoding!r}; name one such as utf-8, cp1252 or gb18030.") from None
    with open_bytes(path) as stream:
        try:
            yield io.TextIOWrapper(stream, "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding)
        except UnicodeError as error:
            raise UserError(f"{path} is not {encoding} text throughout; save it as UTF-8.") from error


def _encoding(path: Path) -> str:
    # The sample ends with a whole line, so that no character is cut; in UTF-16 a zero byte completes the line end.
    with open_bytes(path) as stream:
        sample = stream.read(SAMPLE_BYTES) + stream.readline(SAMPLE_BYTES)
        if len(sample) == 2 * SAMPLE_BYTES:
            sample = sample if b"\0" in sample else sample.rstrip(bytes(range(128, 256))) or sample
        elif stream.read(1) == b"\0":
            sample += b"\0"
    # UTF-8 needs no guessing, and a guess takes a short file with "πr²" for Chinese. Zero bytes mean UTF-16.
    if b"\0" not in sample[:1000] and sample.decode(errors="ignore").encode() == sample:
        return "utf-8"

    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise UserError(f"{path} is not text in a known encoding; save it as UTF-8.")
    return match.encoding


def text_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    with open_text(path, encoding) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise UserError.at(path, number, f"it is past the limit of {LONGEST_LINE:,} characters; split it.")
            yield line


def numbered_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered from 1, without their line ends."""
    for number, line in enumerate(text_lines(path, encoding), 1):
        # Concatenated files carry a byte-order mark at each joint.
        if (text := line.lstrip("\ufeff").rstrip("\n")).strip():
            yield number, text


def json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file, each with its line number."""
    for number, line in numbered_lines(path):
        try:
            yield number, json_object(line)
        except UserError as error:
            raise UserError.at(path, number, str(error)) from None


def json_object(line: str, decoder: json.JSONDecoder = PLAIN_JSON) -> dict[str, Any]:
    try:
        row = decoder.decode(line)
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else "too large"
        raise UserError(f"not valid JSON ({cause}); write one object on each line.") from error
    if not isinstance(row, dict):
        raise UserError("not a JSON object; write one {...} on each line.")
    return row


def check_output(output: Path, inputs: Iterable[str | Path], own_opening: str | None = None) -> None:
    """With `own_opening`, a pattern for how the command's own files start, a file of another kind is refused."""
    if output.is_dir() or not Path(os.path.realpath(output)).parent.is_dir():
        raise UserError(f"{output} is a folder or lies in none; name a file in a folder that exists.")
    if not output.exists() or is_stream(output):
        return
    if any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise UserError(f"{output} is also an input; name another file for the output.")
    if not os.access(output, os.W_OK):
        raise UserError(f"{output} is read-only; name another file for the output.")
    if own_opening is not None:
        with output.open("rb") as stream:
            opening = stream.read(OPENING_BYTES).decode("utf-8-sig", errors="replace")
        if opening and not re.match(own_opening, opening, re.DOTALL):
            raise UserError(f"{output} exists and is a file of another kind; name another file, or delete it first.")


def require_unused(output: Path) -> None:
    if output.exists() and not is_stream(output) and output.stat().st_size:
        raise UserError(f"{output} exists; name another file, or replace it with --overwrite.")


def is_stream(path: Path) -> bool:
    """A pipe or a device, which is written to and never replaced."""
    return path.exists() and not path.is_dir() and (not path.is_file() or path.parent in STREAM_FOLDERS)


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path beside `path` that takes its place once the block has succeeded. Links and modes are kept."""
    if is_stream(path):
        yield path
        return
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if target.exists():
            scratch.touch(0o600)  # The file may be a private one.
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def remove_scratch(folder: Path) -> None:
    """Deletes what a process that was killed in `replacing` left."""
    for scratch in folder.glob(".*.part"):
        scratch.unlink()


def write_whole(path: Path, pieces: Iterable[str], encoding: str = "utf-8") -> None:
    with replacing(path) as scratch, scratch.open("w", encoding=encoding) as stream:
        stream.writelines(pieces)


def reserve_space(path: Path) -> None:
    """Backs a sparse file with real disk space, where the system can."""
    if hasattr(os, "posix_fallocate"):
        with path.open("r+b") as stream:
            os.posix_fallocate(stream.fileno(), 0, path.stat().st_size)


def as_paths(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
