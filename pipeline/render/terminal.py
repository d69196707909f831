"""Answers and figures as text for a person."""

import shutil
from typing import Any

from rich.cells import cell_len, set_cell_size

from pipeline.analysis.metrics import is_right, sole_best
from pipeline.core.record import Record
from pipeline.core.statistics import percent
from reasoned_plumbing.lines import printable

ID_WIDTH = 14


def fitted(text: str, width: int) -> str:
    line = printable(text)
    return line if cell_len(line) <= width else set_cell_size(line, width - 1) + "…"


def answer_rows(record: Record) -> str:
    """The question, then the answer with its confidence, then the first piece of evidence."""
    width = max(shutil.get_terminal_size().columns - ID_WIDTH - 1, 40)
    lines = [record["question"]["stem"], _verdict(record)]
    for passage in record["evidence"]["passages"][:1]:
        lines += [f"“{passage['text']}”", f"from {passage['source']}"]
    margins = [set_cell_size(fitted(record["id"], ID_WIDTH), ID_WIDTH)] + [" " * ID_WIDTH] * (len(lines) - 1)
    return "".join(f"{margin} {fitted(line, width)}\n" for margin, line in zip(margins, lines, strict=True))


def explanation(record: Record) -> str:
    question, evidence = record["question"], record["evidence"]
    choices = (f"{name} {sole_best(s) or 'tied' if s else 'abstained'}" for name, s in record["solvers"].items())
    sections = {
        "Options": [f"{record['probabilities'][k]:.0%} ({k}) {text}" for k, text in question["options"].items()],
        "Solvers": [", ".join(choices)],
        "Passages": [f"({p['option'] or '-'}) {p['text']} [{p['source']}]" for p in evidence["passages"]],
        "Paths": [f"({p['option']}) {p['text']} [{p['formula']}, weight {p['weight']:.2f}]" for p in evidence["paths"]],
    }
    lines = [printable(f"{record['id']}: {question['stem']}"), f"  Answer: {printable(_verdict(record))}"]
    for name, items in sections.items():
        lines += [f"  {name}:", *(f"    {printable(item)}" for item in items)] if items else []
    if evidence["proof"]:
        from pipeline.prover.display import proof_lines

        lines += [
            "  Proof, verified:" if evidence["proof"]["verified"] else "  Proof, predicted and not verified:",
            *(f"    {line}" for line in proof_lines(evidence["proof"])),
        ]
    return "\n".join(lines) + "\n"


def _verdict(record: Record) -> str:
    answer = record["answer"]
    if answer is None:
        return f"no answer ({record['withheld'] or 'every solver abstained'})"
    mark = "" if record["key"] is None else " ✓" if is_right(record) else f" ✗ (key {record['key']})"
    basis = " [no sentence supports it]" if record["supported"] is False else ""
    return f"{record['confidence']:.0%}{mark} ({answer}) {record['question']['options'][answer]}{basis}"


def evaluation_table(name: str, figures: dict[str, Any]) -> str:
    rows = [("fused", figures, figures["unanswered"] / figures["questions"])]
    rows += [(fitted(solver, 12), own, own["abstained"]) for solver, own in figures["solvers"].items()]
    lines = [name, f"  {'':<12} {'questions':>9}  {'accuracy (95% interval)':<25} abstained"]
    lines += [f"  {label:<12} {own['questions']:>9,}  {percent(own):<25} {share:>9.1%}" for label, own, share in rows]
    lines.append(f"  Expected calibration error: {figures['calibration_error']:.3f}.")
    if figures["without_key"]:
        lines.append(f"  Left out for want of a key: {figures['without_key']:,}.")
    return "\n".join(lines)


def comparison_line(figures: dict[str, Any]) -> str:
    low, high = figures["interval"]
    return (
        f"First less second, on {figures['questions']:,} shared questions: {100 * figures['difference']:+.1f} points "
        f"({100 * low:+.1f} to {100 * high:+.1f}). Only the first is right on {figures['only_first_right']:,}, "
        f"only the second on {figures['only_second_right']:,}; p = {figures['p_value']:.2g}."
    )
