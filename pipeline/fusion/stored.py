"""Fusions as JSON: those that ship in the package, and those that `train` put in a knowledge folder."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pipeline.fusion.model import Fusion
from pipeline.models.names import LIGHT_READER
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.manifest import Knowledge

DEFAULTS = Path(__file__).with_name("defaults.json")
PART, FILE = "fusion", "fusions.json"


def choose_fusion(knowledge: Knowledge | None, columns: Sequence[str], reader: str) -> Fusion:
    """The latest trained fusion that was fitted for these columns and this reader, or else the default."""
    fitting = (fusion for fusion in trained_fusions(knowledge) if fusion.covers(columns, reader))
    return next(fitting, None) or default_fusion(reader)


def default_fusion(reader: str) -> Fusion:
    """An unknown reader gets the light reader's weights, which trust it less."""
    by_reader = {fusion.reader: fusion for fusion in read_fusions(DEFAULTS)}
    return by_reader.get(reader) or by_reader[LIGHT_READER]


def trained_fusions(knowledge: Knowledge | None) -> list[Fusion]:
    return read_fusions(knowledge.path(PART) / FILE) if knowledge and PART in knowledge else []


def read_fusions(path: Path) -> list[Fusion]:
    try:
        return [Fusion(**fields) for fields in json.loads(path.read_bytes())]
    except (ValueError, TypeError) as error:
        raise UserError(f"{path} is damaged; delete its folder, then run pipeline.build and train again.") from error


def write_fusions(path: Path, fusions: Sequence[Fusion]) -> None:
    path.write_text("[\n" + ",\n".join(json.dumps(asdict(fusion)) for fusion in fusions) + "\n]\n", encoding="utf-8")
