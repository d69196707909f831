"""The knowledge that is used when none is named: model-written facts of school science, built on first use."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from indexes.corpus.documents import find_documents
from pipeline.building import build_from
from pipeline.graph_building import GraphSources
from pipeline.knowledge import Knowledge, fingerprint
from pipeline.solvers.graph import BASELINES, JOINT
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
    # A solver should not have to wait for a model or a graph that it does not use.
    graph_solvers = {*JOINT, *BASELINES}
    dense = solvers is None or not set(solvers) <= {"retrieval", *graph_solvers}
    graph = solvers is None or bool(set(solvers) & graph_solvers)
    with suppress(UserError):
        knowledge = Knowledge.open(folder)
        if dense <= ("dense" in knowledge) and graph <= ("graph" in knowledge):
            return knowledge
        dense, graph = dense or "dense" in knowledge, graph or "graph" in knowledge
    log.info(
        "Building the starter knowledge, once, in %s. For more, or for your own subject, run\n"
        "  python -m pipeline.build --out DIR --corpus FILES\nand answer with --knowledge DIR.",
        folder,
    )
    return build_from(folder, documents, GraphSources(extract=graph, formulas=False), dense=dense, device=device)
