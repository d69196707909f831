"""Lays out graph paths and proofs as boxes and arrows, for the templates to draw."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from rich.cells import cell_len, chop_cells

CELL_WIDTH, LINE_HEIGHT, PADDING = 7.4, 17, 8
CELLS_PER_LINE = 30
GAP = 34


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    lines: list[str]
    kind: str

    def baseline(self, line: int) -> float:
        return self.y + (line + 1) * LINE_HEIGHT + 2


class Arrow(NamedTuple):
    start: tuple[float, float]
    end: tuple[float, float]
    label: str = ""
    bend: float = 0

    @property
    def via(self) -> tuple[float, float]:
        """The control point of its curve."""
        return round((self.start[0] + self.end[0]) / 2 + self.bend), round((self.start[1] + self.end[1]) / 2)

    @property
    def angle(self) -> int:
        return round(math.degrees(math.atan2(self.end[1] - self.via[1], self.end[0] - self.via[0])))


@dataclass
class Drawing:
    boxes: list[Box]
    arrows: list[Arrow]
    description: str

    @property
    def size(self) -> tuple[float, float]:
        bend = max((abs(arrow.bend) for arrow in self.arrows), default=0)
        return max(b.x + b.width for b in self.boxes) + bend / 2 + 2, max(b.y + b.height for b in self.boxes) + 2


def draw_path(path: Mapping[str, Any]) -> Drawing:
    """Entities from left to right as the path visits them. Each arrow points the way that its edge does."""
    edges = path["edges"]
    boxes, arrows = [_box(1, 1, [edges[0]["tail" if edges[0]["backwards"] else "head"]], "entity")], []
    for edge in edges:
        forward, last = not edge["backwards"], boxes[-1]
        here = edge["tail" if forward else "head"]
        left, middle = last.x + last.width, last.y + last.height / 2
        right = left + round(cell_len(edge["relation"]) * CELL_WIDTH) + 3 * PADDING
        boxes.append(_box(right, 1, [here], "entity"))
        start, end = (left, right) if forward else (right, left)
        arrows.append(Arrow((start, middle), (end, middle), edge["relation"]))
    return Drawing(boxes, arrows, path["text"])


def draw_proof(proof: Mapping[str, Any]) -> Drawing:
    """Facts on top, and each rule under what it uses. An arrow that skips a row, or goes back, bends round."""
    depths = _depths([str(node) for node in proof["nodes"]], edges := [(str(a), str(b)) for a, b in proof["edges"]])
    boxes: dict[str, Box] = {}
    top = 1.0
    for depth in sorted(set(depths.values())):
        left, row = 1.0, [node for node in depths if depths[node] == depth]
        for node in row:
            text = proof["sentences"].get(node, "(not provable, so taken as false)")
            boxes[node] = _box(left, top, _wrapped(text), "rule" if depth else "fact")
            left += boxes[node].width + GAP / 2
        top += max(boxes[node].height for node in row) + GAP
    arrows = []
    for source, target in edges:
        a, b = boxes[source], boxes[target]
        if depths[target] == depths[source] + 1:
            arrows.append(Arrow((a.x + a.width / 2, a.y + a.height), (b.x + b.width / 2, b.y)))
        else:
            arrows.append(
                Arrow((a.x + a.width, a.y + a.height * 0.7), (b.x + b.width, b.y + b.height * 0.3), bend=2 * GAP)
            )
    return Drawing(list(boxes.values()), arrows, " Then: ".join(" ".join(box.lines) for box in boxes.values()))


def _depths(nodes: Sequence[str], edges: Sequence[tuple[str, str]]) -> dict[str, int]:
    """A rule that is used twice closes a cycle; then the node with the fewest sources still to place goes next."""
    waiting = {node: {a for a, b in edges if b == node != a} for node in nodes}
    depths: dict[str, int] = {}
    while waiting:
        node = min(waiting, key=lambda node: (len(waiting[node] - depths.keys()), -len(waiting[node])))
        depths[node] = max((depths[source] + 1 for source in waiting.pop(node) if source in depths), default=0)
    return depths


def _box(x: float, y: float, lines: list[str], kind: str) -> Box:
    width = max(map(cell_len, lines)) * CELL_WIDTH + 2 * PADDING
    return Box(x, y, round(width), len(lines) * LINE_HEIGHT + 1.5 * PADDING, lines, kind)


def _wrapped(text: str) -> list[str]:
    lines = [""]
    for word in (piece for whole in text.split() for piece in chop_cells(whole, CELLS_PER_LINE)):
        if lines[-1] and cell_len(f"{lines[-1]} {word}") > CELLS_PER_LINE:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    return lines
