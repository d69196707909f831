"""The graph's speed: TransE beside PyKEEN, answering beside NetworkX, and building large generated graphs."""

import time
from argparse import Namespace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.graph_data import arguments_for, questions_of, resources_of
from benchmarks.timing import run_python
from kb import transe
from kb.prediction import read_dataset
from pipeline.engine.pipeline import Pipeline
from pipeline.solvers.graph.evidence import world_of
from pipeline.solvers.graph.hypothesis import hypothesise
from reasoned_plumbing import command

DIMENSION, NEGATIVES = 128, 16
PYKEEN_BATCH = 1024
NETWORKX_QUESTIONS = 40
OPEN_AND_ASK = """
import sys, time
from kb.graph import Graph
from kb.space import Space
from reasoned_plumbing.manifest import Knowledge
started = time.perf_counter()
knowledge = Knowledge.open(sys.argv[1])
graph, space = Graph(knowledge.path("graph")), Space(knowledge.path("space"))
graph.triple(graph.about.edges - 1)
print(f"{graph.about.edges:,} edges; opens in {time.perf_counter() - started:.3f} s")
"""


def training(arguments: Namespace) -> None:
    from pykeen.models import TransE
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    dataset = read_dataset(arguments.data / "graphs/fb15k-237")
    triples, sizes = dataset.splits["train"], (len(dataset.entities), len(dataset.relations))
    settings = transe.Settings(DIMENSION, NEGATIVES, epochs=5)
    transe.train(transe.random_start(*sizes, settings), triples[:100], settings)
    started = time.perf_counter()
    transe.train(transe.random_start(*sizes, settings), triples, settings)
    ours = settings.epochs * len(triples) / (time.perf_counter() - started)

    factory = CoreTriplesFactory(triples.astype(np.int64), *sizes)
    loop = SLCWATrainingLoop(
        model=TransE(triples_factory=factory, embedding_dim=DIMENSION, random_seed=0),
        triples_factory=factory,
        negative_sampler_kwargs={"num_negs_per_pos": NEGATIVES},
        automatic_memory_optimization=False,
    )
    loop.train(factory, 1, PYKEEN_BATCH, use_tqdm=False)
    started = time.perf_counter()
    loop.train(factory, 2, PYKEEN_BATCH, continue_training=True, use_tqdm=False)
    theirs = len(triples) / (time.perf_counter() - started)
    print(f"TransE: {ours:,.0f} triples/s; PyKEEN {theirs:,.0f}; {ours / theirs:.1f} times as fast")


def answering(arguments: Namespace) -> None:
    """NetworkX only finds one shortest path for each pair of the same linked entities, and scores nothing."""
    import networkx

    questions = questions_of(arguments.data, "arc/*-Dev.jsonl")
    pipeline = Pipeline.load(arguments.knowledge, solvers=["logic", "embedding"])
    pipeline.answer(questions_of(arguments.data, "openbookqa/dev.jsonl")[:20])
    started = time.perf_counter()
    pipeline.answer(questions)
    ours = len(questions) / (time.perf_counter() - started)

    world = world_of(resources_of(arguments.knowledge))
    links = world.graph.links
    origins = np.repeat(np.arange(world.graph.about.nodes), np.diff(links.starts))
    once = origins < links.neighbours
    peer = networkx.Graph()
    peer.add_nodes_from(range(world.graph.about.nodes))
    peer.add_edges_from(zip(origins[once].tolist(), links.neighbours[once].tolist(), strict=True))
    sample = list(islice(filter(None, (hypothesise(world, q) for q in questions[::20])), NETWORKX_QUESTIONS))
    started = time.perf_counter()
    for hypothesis in sample:
        for head in hypothesis.heads.tolist():
            for tail in set(hypothesis.tails.tolist()):
                try:
                    networkx.bidirectional_shortest_path(peer, head, tail)
                except networkx.NetworkXNoPath:
                    continue
    theirs = len(sample) / (time.perf_counter() - started)
    print(f"Answering: {ours:.0f} questions/s; NetworkX {theirs:.1f}; {ours / theirs:.1f} times as fast")


def building(arguments: Namespace) -> None:
    for size in arguments.edges:
        with TemporaryDirectory() as scratch:
            table, out = Path(scratch) / "generated.tsv", Path(scratch) / "knowledge"
            generate(table, size)
            built = run_python(["-m", "pipeline.build", "--out", out, "--graph", table])
            opened = run_python(["-c", OPEN_AND_ASK, out]).output.strip()
            print(f"Built in {built.seconds:.0f} s and {built.gigabytes:.2f} GB: {opened}", flush=True)


def generate(path: Path, edges: int) -> None:
    """An entity for every ten edges, with hubs, and 50 relations."""
    random = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as stream:
        for start in range(0, edges, 100_000):
            count = min(100_000, edges - start)
            heads, tails = (random.random((2, count)) ** 3 * (edges // 10)).astype(int).tolist()
            rows = zip(heads, random.integers(50, size=count).tolist(), tails, strict=True)
            stream.writelines(f"thing {head}\trelation {relation}\tthing {tail}\n" for head, relation, tail in rows)


def main() -> None:
    measurements = {each.__name__: each for each in (training, answering, building)}
    parser = arguments_for(__doc__)
    parser.add_argument("what", nargs="+", choices=list(measurements))
    parser.add_argument("--edges", type=int, nargs="+", default=[1_050_000, 10_500_000], help="sizes to build")
    arguments = parser.parse_args()
    for name in arguments.what:
        measurements[name](arguments)


if __name__ == "__main__":
    command.run(main)
