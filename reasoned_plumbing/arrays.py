"""Arrays and tables of strings on disk, memory-mapped when read."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import IO

import numpy as np

from reasoned_plumbing.errors import UserError

NUMBERS_AT_ONCE = 1 << 16


def load_array(folder: Path, name: str) -> np.ndarray:
    path = folder / f"{name}.npy"
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        require_part(folder)
        raise UserError(f"{path} is missing or damaged; build the knowledge again.") from error


def require_part(folder: Path) -> None:
    if not folder.is_dir():
        raise UserError(f"{folder.parent} was rebuilt or removed after it was opened; open it again.")


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)


class NumberWriter:
    def __init__(self, stream: IO[bytes], typecode: str) -> None:
        self._stream, self._waiting, self._count = stream, array(typecode), 0
        self.write_header()

    def append(self, number: int) -> None:
        self._waiting.append(number)
        if len(self._waiting) == NUMBERS_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        self._waiting.tofile(self._stream)
        self._count += len(self._waiting)
        del self._waiting[:]

    def write_header(self) -> None:
        """NumPy pads a header so that the length can grow in place."""
        self._stream.seek(0)
        header = {"descr": np.dtype(self._waiting.typecode).str, "fortran_order": False, "shape": (self._count,)}
        np.lib.format.write_array_header_1_0(self._stream, header)


@contextmanager
def writing_numbers(folder: Path, name: str, typecode: str) -> Iterator[NumberWriter]:
    """An array that is written as it grows."""
    with (folder / f"{name}.npy").open("wb") as stream:
        yield (writer := NumberWriter(stream, typecode))
        writer.flush()
        writer.write_header()


class StringWriter:
    def __init__(self, stream: IO[bytes], starts: NumberWriter) -> None:
        self._stream, self._starts, self._size = stream, starts, 0
        starts.append(0)

    def append(self, text: str) -> None:
        self._size += self._stream.write(text.encode(errors="replace"))
        self._starts.append(self._size)


@contextmanager
def writing_strings(folder: Path, name: str) -> Iterator[StringWriter]:
    with (folder / f"{name}.utf8").open("wb") as stream, writing_numbers(folder, name, "q") as starts:
        yield StringWriter(stream, starts)
        stream.write(b"\n")  # An empty file cannot be mapped.


def save_strings(folder: Path, name: str, strings: Iterable[str]) -> None:
    with writing_strings(folder, name) as writer:
        for string in strings:
            writer.append(string)


class Strings:
    def __init__(self, folder: Path, name: str) -> None:
        self._starts = load_array(folder, name)
        self._bytes = np.memmap(folder / f"{name}.utf8", np.uint8, "r").data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int) -> str:
        return str(self._bytes[self._starts[row] : self._starts[row + 1]], "utf-8")


def hash_of(key: str) -> int:
    """64 bits: among 10 million keys, two collide once in 370,000 builds."""
    return int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest(), "little")


def hashes(keys: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(hash_of, keys), np.uint64)


def save_lookup(folder: Path, name: str, key_hashes: np.ndarray) -> None:
    order = np.argsort(key_hashes, kind="stable")
    save_arrays(folder, **{f"{name}-hashes": key_hashes[order], f"{name}-rows": order.astype(np.int32)})


class Lookup:
    """From keys to their rows, without reading the table into memory."""

    def __init__(self, folder: Path, name: str) -> None:
        self._hashes = load_array(folder, f"{name}-hashes")
        self._rows = load_array(folder, f"{name}-rows")

    def rows(self, keys: Iterable[str]) -> np.ndarray:
        """The first row that has each key, or -1."""
        return self.rows_of_hashes(hashes(keys))

    def rows_of_hashes(self, wanted: np.ndarray) -> np.ndarray:
        if not len(self._hashes):
            return np.full(len(wanted), -1)
        at = np.minimum(np.searchsorted(self._hashes, wanted), len(self._hashes) - 1)
        return np.where(self._hashes[at] == wanted, self._rows[at], -1)

    def hashes_by_row(self) -> np.ndarray:
        return self._hashes[np.argsort(self._rows)]
