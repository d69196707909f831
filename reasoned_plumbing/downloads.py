"""Downloads that go on from where they were cut, and that get their name only once they are whole."""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.folders import NAME
from reasoned_plumbing.messages import progress

if TYPE_CHECKING:
    from requests import Response

SILENT_SECONDS, CHUNK_BYTES = 60, 1 << 16
MEGABYTE = 10**6


def download(url: str, path: Path, check: Callable[[Path, bool], None]) -> None:
    """`check` is given the file, and whether the server has vouched for its length. It raises a UserError."""
    from filelock import FileLock
    from requests import RequestException
    from urllib3.exceptions import HTTPError

    path.parent.mkdir(parents=True, exist_ok=True)
    part, version = (path.with_name(f"{path.name}.{suffix}") for suffix in ("unfinished", "version"))
    with FileLock(path.with_name(f"{path.name}.lock")):
        if path.exists():
            return
        try:
            has_length = _fetch(url, part, version)
        except (RequestException, HTTPError) as error:
            remedy = "run it again to go on from there" if part.exists() else "check the connection, and try again"
            raise UserError(f"the download of {url} broke off ({type(error).__name__}); {remedy}.") from error
        try:
            check(part, has_length)
        except UserError:
            part.unlink()
            raise
        part.replace(path)
        version.unlink(missing_ok=True)


def _fetch(url: str, part: Path, version: Path) -> bool:
    """`version` holds the server's name for the file's state, so that parts of two dumps are never joined."""
    import requests

    # Wikimedia refuses a library's own User-Agent.
    agent = f"{NAME} (downloads a public data set at its user's request) {requests.utils.default_user_agent()}"
    headers = {"User-Agent": agent, "Accept-Encoding": "identity"}
    start = part.stat().st_size if part.exists() and version.exists() else 0
    if start and (known := version.read_text("utf-8")):
        headers |= {"Range": f"bytes={start}-", "If-Range": known}
    with requests.get(url, headers=headers, stream=True, timeout=SILENT_SECONDS) as response:
        goes_on = response.status_code == HTTPStatus.PARTIAL_CONTENT
        fits = response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        if "Range" in headers and (
            response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE or (goes_on and not fits)
        ):
            part.unlink()
            return _fetch(url, part, version)
        if response.status_code != HTTPStatus.OK and not (goes_on and fits):
            raise UserError(f"{url} answered HTTP {response.status_code} {response.reason}; try again later.")
        if not goes_on:
            part.write_bytes(b"")
            tag = response.headers.get("ETag", "W/")
            version.write_text(response.headers.get("Last-Modified", "") if tag.startswith("W/") else tag, "utf-8")
        _append(response, part)
        return "Content-Length" in response.headers


def _append(response: "Response", part: Path) -> None:
    length = response.headers.get("Content-Length", "")
    with (
        progress("Downloading", "MB", total=int(length) // MEGABYTE if length.isdecimal() else None) as bar,
        part.open("ab") as stream,
    ):
        # Undecoded, since some servers call a .gz file gzip-encoded. urllib3 raises where the length falls short.
        for chunk in response.raw.stream(CHUNK_BYTES, decode_content=False):
            stream.write(chunk)
            bar.update(response.raw.tell() // MEGABYTE - bar.n)
