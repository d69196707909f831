"""The default edge decoder beside one PuLP and CBC call per statement, on PRover's own edge probabilities."""

import time
from argparse import ArgumentParser
from functools import partial
from itertools import islice
from pathlib import Path

import pulp

from pipeline.prover.gold import read_examples
from pipeline.prover.neural.decoding import Decoder, ilp, spanning
from pipeline.prover.neural.network import Prover
from pipeline.prover.neural.tasks import Task

THEORIES = 25


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("split", type=Path)
    problems = [example.problem for example in islice(read_examples(parser.parse_args().split), THEORIES)]
    tasks = [Task(problem.sentences, text) for problem in problems for _, text in problem.statements]
    # With no edge to choose, no solver is called.
    scored = [one for one in Prover().score(tasks) if one and one.allowed.any()]
    decoders: dict[str, Decoder] = {
        "PuLP and CBC": partial(ilp, solver=pulp.PULP_CBC_CMD(msg=False)),
        "PuLP and HiGHS": ilp,
        "default": spanning,
    }
    rates, edges = {}, {}
    for name, decode in decoders.items():
        started = time.perf_counter()
        edges[name] = [decode(one.edge_probabilities, one.allowed).tolist() for one in scored]
        rates[name] = len(scored) / (time.perf_counter() - started)
        alike = sum(one == other for one, other in zip(edges[name], edges["PuLP and CBC"], strict=True))
        ratio = rates[name] / rates["PuLP and CBC"]
        print(f"{name}: {rates[name]:,.0f} a second, {ratio:.1f} times CBC; alike on {alike} of {len(scored)}")


if __name__ == "__main__":
    main()
