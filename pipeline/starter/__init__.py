"""The knowledge that is used when none is named: model-written facts of school science, built on first use."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from indexes.corpus.documents import find_documents
from pipeline.building import build_from
from pipeline.knowledge import Knowledge, fingerprint
from support.errors import UserError
from support.files import checksum
from support.folders import data_folder
from support.messages import log

FACTS = Path(__file__).with_name("facts")
LABEL = "starter facts (model-written)"


def starter_knowledge(solvers: Sequence[str] | None, device: str) -> Knowledge:
    documents = [replace(d, label=f"{LABEL}: {d.label}", licence="MIT") for d in find_documents([FACTS])]
    # Named by its facts, so that two releases on one machine do not keep rebuilding each other's folder.
    folder = data_folder() / f"starter-{fingerprint([checksum(document.path) for document in documents])}"
    # Lucene alone needs no model, so it should not have to wait for one.
    dense = solvers is None or not set(solvers) <= {"retrieval"}
    with suppress(UserError):
        knowledge = Knowledge.open(folder)
        if "dense" in knowledge or not dense:
            return knowledge
    log.info(
        "Building the starter knowledge, once, in %s. For more, or for your own subject, run\n"
        "  python -m pipeline.build --out DIR --corpus FILES\nand answer with --knowledge DIR.",
        folder,
    )
    return build_from(folder, documents, dense=dense, device=device)
