"""Refits the weights with which `logic` and `embedding` run on a graph that they were not trained on.

No vector is learned, so nothing in them belongs to the benchmark graph but the names of its commonest relations.
"""

import json

from benchmarks.graph_data import ARC_TRAIN, arguments_for, questions_of, resources_of
from pipeline.learning.graph_networks import fit
from pipeline.learning.graph_solvers import TrainingSet
from pipeline.solvers.graph.model import DEFAULTS, RELATION_WEIGHTS, Model
from pipeline.solvers.graph.solver import JOINT
from reasoned_plumbing import command

NAMED_RELATIONS = 100


def main() -> None:
    arguments = arguments_for(__doc__).parse_args()
    training_set = TrainingSet(resources_of(arguments.knowledge), questions_of(arguments.data, ARC_TRAIN))
    world = training_set.world
    model = Model(world, JOINT)
    fit(model, *training_set.usable(), learn_vectors=False)
    weights = {key: value.double().round(decimals=4).tolist() for key, value in model.networks.state_dict().items()}
    both_ways = zip(weights[RELATION_WEIGHTS][::2], weights[RELATION_WEIGHTS][1::2], strict=True)
    weights[RELATION_WEIGHTS] = dict(zip(world.graph.relations[:NAMED_RELATIONS], both_ways, strict=False))
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in weights.items())
    DEFAULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    command.run(main)
