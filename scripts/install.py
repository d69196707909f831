"""Installs the product into a virtual environment, with the build of torch that suits the machine.

It runs before anything is installed, and on Pythons that it refuses, so it keeps to the standard library of 3.8.
"""

from __future__ import annotations

import platform
import re
import shutil
import subprocess
import sys
import venv
from argparse import ArgumentParser
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 13)
# The processors and the oldest release for which every dependency has a wheel. Linux goes by its glibc.
SYSTEMS = {"Linux": (("x86_64", "aarch64"), (2, 28)), "Darwin": (("arm64",), (14,)), "Windows": (("AMD64",), ())}
SUPPORTED = "Linux with glibc 2.28 or later, macOS 14 or later on Apple silicon, or Windows on x86-64"
CPU_BUILDS = "https://download.pytorch.org/whl/cpu"


def refusal(python: tuple[int, ...], system: str, machine: str, release: str) -> str | None:
    if not OLDEST_PYTHON <= python <= NEWEST_PYTHON:
        found, oldest, newest = (".".join(map(str, version)) for version in (python, OLDEST_PYTHON, NEWEST_PYTHON))
        return f"This is Python {found}, and {oldest} to {newest} is needed; try: make answer PYTHON=python{newest}"
    machines, oldest_release = SYSTEMS.get(system, ((), ()))
    if machine not in machines or tuple(map(int, re.findall(r"\d+", release))) < oldest_release:
        return f"The dependencies have no wheels for {system} on {machine} ({release or 'unknown'}); use {SUPPORTED}."
    return None


def has_nvidia_gpu() -> bool:
    tool = shutil.which("nvidia-smi")
    return tool is not None and subprocess.run([tool, "--list-gpus"], capture_output=True).returncode == 0


def install_cpu_torch(pip: list[str]) -> None:
    """On Linux, PyPI's torch brings CUDA with it. A wheel that pip is set up to find on disk comes first."""
    pins = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    torch = next(pin for pin in pins if pin.startswith("torch==")) + "+cpu"
    for source in ["--no-index"], ["--index-url", CPU_BUILDS, "--retries", "1"]:
        if subprocess.run([*pip, "--no-deps", *source, torch], capture_output=True).returncode == 0:
            return
    print(f"{CPU_BUILDS} cannot be reached, so torch comes with CUDA, which is 2.5 GB more.", file=sys.stderr)


def main() -> None:
    parser = ArgumentParser(description="Installs the product into a virtual environment.")
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT / ".venv")
    folder, system = parser.parse_args().folder, platform.system()
    release = platform.mac_ver()[0] if system == "Darwin" else platform.libc_ver()[1]
    if reason := refusal(sys.version_info[:2], system, platform.machine(), release):
        sys.exit(reason)
    print(f"Installing into {folder}, which takes a few minutes.", file=sys.stderr)
    venv.create(folder, with_pip=True, symlinks=system != "Windows")
    python = folder / ("Scripts" if system == "Windows" else "bin") / "python"
    pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if system == "Linux" and not has_nvidia_gpu():
        install_cpu_torch(pip)
    sys.exit(subprocess.run([*pip, "-c", str(ROOT / "constraints.txt"), "-e", str(ROOT)]).returncode)


if __name__ == "__main__":
    main()
