"""Arrays and tables of strings on disk, memory-mapped when read."""

from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

import numpy as np

from support.errors import UserError


def load_array(folder: Path, name: str) -> np.ndarray:
    path = folder / f"{name}.npy"
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise UserError(f"{path} is missing or damaged; build the knowledge again.") from error


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def save_strings(folder: Path, name: str, strings: Iterable[str]) -> None:
    text, ends = bytearray(), [0]
    for string in strings:
        text += string.encode(errors="replace")
        ends.append(len(text))
    np.save(folder / f"{name}.npy", np.frombuffer(text, np.uint8))
    np.save(folder / f"{name}-starts.npy", np.array(ends, np.int64))


class Strings:
    def __init__(self, folder: Path, name: str) -> None:
        self._text = load_array(folder, name)
        self._starts = load_array(folder, f"{name}-starts")

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> str:
        return self._text[self._starts[index] : self._starts[index + 1]].tobytes().decode()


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
