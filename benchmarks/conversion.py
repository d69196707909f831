"""The peak memory of a reader's first run, which converts it to int8, with mapped files counted. For Linux."""

import os
import resource
from argparse import ArgumentParser
from tempfile import TemporaryDirectory

from pipeline.core.reader import ReadingTask
from pipeline.models.names import DEFAULT_READER
from pipeline.readers.opening import open_reader
from reasoned_plumbing.folders import HOME_VARIABLE


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--reader", default=DEFAULT_READER)
    reader = open_reader(parser.parse_args().reader, device="cpu", precision="int8")
    with TemporaryDirectory() as os.environ[HOME_VARIABLE]:
        print(reader.score([ReadingTask("Which floats on water?", ["iron", "ice"], ["Ice floats on water."])]))
    print(f"peak: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
