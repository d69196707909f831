"""A statement's record as a tree, for a person."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reasoned_plumbing.lines import printable

# Deeper steps are indented no further, or a long chain would take a quadratic amount of text.
MAX_INDENT = 72


def proof_tree(record: Mapping[str, Any]) -> str:
    answer = "no answer" if record["answer"] is None else str(record["answer"])
    standing = f"{record['status']}, {'verified' if record['verified'] else 'NOT verified'}"
    lines = [f"{printable(record['statement'])}  {answer} ({standing})", *proof_lines(record["proof"])]
    if "critical" in record:
        lines.append(f"critical sentences: {', '.join(map(str, record['critical'])) or 'none'}")
    return "\n".join([*lines, *(f"note: {printable(note)}" for note in record["notes"])]) + "\n\n"


def proof_lines(proof: Mapping[str, Any]) -> Iterator[str]:
    if proof["steps"]:
        yield from _step_lines(proof["steps"])
        return
    # A predicted proof may have cycles, and derives no statements, so it is a list.
    for node in proof["nodes"]:
        targets = ", ".join(f"[{target}]" for source, target in proof["edges"] if source == node)
        text = proof.get("sentences", {}).get(str(node), "something cannot be derived")
        yield f"[{node}] {printable(text)}" + (f"  → {targets}" if targets else "")


def _step_lines(steps: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """The conclusion first, and under each step its sentence, how that was read, and its premises."""
    stack = [(len(steps) - 1, "", True)] if steps else []
    shown = set()
    while stack:
        position, margin, is_last = stack.pop()
        step = steps[position]
        premises = [] if position in shown else step["premises"]
        inner = (margin + ("   " if is_last else "│  "))[:MAX_INDENT]
        yield f"{margin}{'└─' if is_last else '├─'} {printable(step['statement'])}{_remark(step, position in shown)}"
        if "sentence" in step and position not in shown:
            bar = "│  " if premises else "   "
            yield f"{inner}{bar}[{step['node']}] {printable(step['sentence'])}"
            if step["reading"].lower() != step["sentence"].lower().rstrip("."):
                reader = "read" if step["read_by"] == "grammar" else f"read by the {step['read_by']}"
                yield f"{inner}{bar}{reader} as: {printable(step['reading'])}"
        shown.add(position)
        stack += [(premise, inner, premise == premises[-1]) for premise in reversed(premises)]


def _remark(step: Mapping[str, Any], is_repeat: bool) -> str:
    if not step["holds"]:
        return "  (fails)"
    if step["node"] == "NAF":
        return "  (its opposite cannot be derived)"
    return "  (as above)" if is_repeat else "  (by the wording)" if step["node"] is None else ""
