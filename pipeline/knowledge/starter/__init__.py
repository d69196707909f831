"""The knowledge that is used when none is named: model-written facts of school science, built on first use."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from indexes.corpus.documents import find_documents
from pipeline.knowledge.building import build_from
from pipeline.knowledge.folder import fingerprint
from pipeline.knowledge.graph import GraphSources
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.files import checksum
from reasoned_plumbing.folders import data_folder
from reasoned_plumbing.manifest import FORMAT_VERSION, Knowledge
from reasoned_plumbing.messages import log

FACTS = Path(__file__).with_name("facts")
LABEL = "starter facts (model-written)"


def starter_knowledge(*, dense: bool, graph: bool, device: str) -> Knowledge:
    """`dense` and `graph` say whether those parts are needed. A part that was built earlier stays."""
    documents = [replace(d, label=f"{LABEL}: {d.label}", licence="MIT") for d in find_documents([FACTS])]
    # Named by its format and facts, so that two releases on one machine do not keep rebuilding each other's folder.
    folder = data_folder() / f"starter-{fingerprint([FORMAT_VERSION, *(checksum(d.path) for d in documents)])}"
    with suppress(UserError):
        knowledge = Knowledge.open(folder)
        lacks_dense, lacks_graph = dense and "dense" not in knowledge, graph and "graph" not in knowledge
        if not lacks_dense and not lacks_graph:
            return knowledge
        dense, graph = dense or "dense" in knowledge, graph or "graph" in knowledge
    log.info(
        "Building the starter knowledge, once, in %s. For more, or for your own subject, run\n"
        "  python -m pipeline.build --out DIR --corpus FILES\nand answer with --knowledge DIR.",
        folder,
    )
    return build_from(folder, documents, GraphSources(extract=graph, formulas=False), dense=dense, device=device)
