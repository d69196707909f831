"""Arrays and tables of strings on disk, memory-mapped when read."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import IO

import numpy as np

from support.errors import UserError


def load_array(folder: Path, name: str) -> np.ndarray:
    path = folder / f"{name}.npy"
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise UserError(f"{path} is missing or damaged; build the knowledge again.") from error


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    for name, values in arrays.items():
        np.save(folder / f"{name}.npy", values)


class StringWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.starts = stream, array("q", [0])

    def __len__(self) -> int:
        return len(self.starts) - 1

    def append(self, text: str) -> None:
        self.starts.append(self.starts[-1] + self._stream.write(text.encode(errors="replace")))


@contextmanager
def writing_strings(folder: Path, name: str) -> Iterator[StringWriter]:
    with (folder / f"{name}.utf8").open("wb") as stream:
        yield (writer := StringWriter(stream))
        stream.write(b"\n")  # An empty file cannot be mapped.
    np.save(folder / f"{name}.npy", writer.starts)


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


def hashes(keys: Iterable[str]) -> np.ndarray:
    """64 bits a key: among 10 million keys, two collide once in 370,000 builds."""
    digests = b"".join(blake2b(key.encode(errors="replace"), digest_size=8).digest() for key in keys)
    return np.frombuffer(digests, "<u8")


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
        wanted = hashes(keys)
        if not len(self._hashes):
            return np.full(len(wanted), -1)
        at = np.minimum(np.searchsorted(self._hashes, wanted), len(self._hashes) - 1)
        return np.where(self._hashes[at] == wanted, self._rows[at], -1)
