import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from reasoned_plumbing.folders import HOME_VARIABLE

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# An invented subject, so that a right answer can only have come from the corpus.
CREATURES = {
    "zorbit": ("copper", "Velmora"),
    "quillet": ("moss", "Tarnwick"),
    "drumble": ("salt", "Ostrava Minor"),
    "fenwick": ("clover", "Brindlemere"),
    "yarrel": ("snails", "Kestria"),
    "plimsk": ("honey", "Dunhollow"),
}


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(HOME_VARIABLE, str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def small_reader():
    return "google/flan-t5-small"


@pytest.fixture(params=["cpu", "cuda"])
def some_gpu(request):
    """A torch device for code that is written for a GPU. The CPU stands in, so that it also runs without one."""
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
    return torch.device(request.param)


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data is not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def run():
    """Runs `python -m MODULE ARGUMENTS...` as a user would."""

    def run(module, *arguments, **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, env=os.environ, **options)

    return run


@pytest.fixture(scope="session")
def write_jsonl():
    def write(path, rows):
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="session")
def creature_corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "creatures.md"
    sections = (
        f"# The {name}\n\nThe {name} eats only {food}. The {name} lives in {home}.\n"
        for name, (food, home) in CREATURES.items()
    )
    path.write_text("\n".join(sections), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def creature_knowledge(tmp_path_factory, creature_corpus):
    from pipeline import build_knowledge

    return build_knowledge(tmp_path_factory.mktemp("knowledge"), [creature_corpus]).folder


@pytest.fixture(scope="session")
def creature_questions():
    """In Hugging Face's layout, with the key in every position."""
    rows = []
    for kind, stem in enumerate(["What does the {} eat?", "Where does the {} live?"]):
        values = [facts[kind] for facts in CREATURES.values()]
        for number, name in enumerate(CREATURES):
            for position in range(4):
                texts = [values[(number + offset - position) % len(values)] for offset in range(4)]
                choices = {"text": texts, "label": list("ABCD")}
                row = {"question": stem.format(name), "choices": choices, "answerKey": "ABCD"[position]}
                rows.append({"id": f"{name}-{kind}-{position}", **row})
    return rows


@pytest.fixture(scope="session")
def mangled():
    """Copies of a file with a few bytes cut, repeated or replaced. MANGLED_COPIES makes it a long fuzzing run."""
    scraps = [
        b"",
        b'"',
        b",",
        b"\n",
        b"\t",
        b"\0",
        b"\xff",
        b"[]",
        b"{}",
        b"null",
        b"(A)",
        b"1",
        b"<",
        b"\\ud800",
        b":",
    ]

    def mangled(content, generator):
        for _ in range(int(os.environ.get("MANGLED_COPIES", "25"))):
            copy = bytearray(content)
            for _ in range(generator.randint(1, 4)):
                start, other = (generator.randrange(len(content)) for _ in range(2))
                scrap = generator.choice([*scraps, content[other : other + 12]])
                copy[start : start + generator.choice([0, 1, 1, 5, 20])] = scrap
            yield bytes(copy)

    return mangled
