"""Downloads public data from its publishers, once, and prints where it lies."""

from argparse import ArgumentParser

from pipeline.knowledge.sources import SOURCES, fetch_source
from reasoned_plumbing import command


def main() -> None:
    parser = ArgumentParser(prog="python -m pipeline.fetch", description=__doc__)
    parser.add_argument("names", nargs="+", choices=list(SOURCES))
    for name in parser.parse_args().names:
        print(fetch_source(name))


if __name__ == "__main__":
    command.run(main)
