"""Changes a twentieth of a run's keys at random, and counts how many reach the top tenth of the doubtful keys."""

import random
from argparse import ArgumentParser
from pathlib import Path
from statistics import mean, quantiles

from pipeline.analysis.bank import by_doubt
from pipeline.analysis.saved import read_answers
from pipeline.core.record import Record

TRIALS = 200


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path)
    # No solver sees a key, so changing keys in the saved answers is the same as answering again.
    records, generator, shares = list(read_answers(parser.parse_args().answers)), random.Random(0), []
    for _ in range(TRIALS):
        changed: list[Record] = [record | {"changed": False} for record in records]
        for record in generator.sample(changed, count := round(len(records) / 20)):
            others = [label for label in record["probabilities"] if label != record["key"]]
            record.update(key=generator.choice(others), changed=True)
        shares.append(sum(record["changed"] for record in by_doubt(changed)[: len(records) // 10]) / count)
    low, *_, high = quantiles(shares, n=40)
    print(f"{mean(shares):.1%} of {count} changed keys found; 95% of {TRIALS} trials gave {low:.1%} to {high:.1%}")


if __name__ == "__main__":
    main()
