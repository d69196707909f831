"""The prompts for models other than FLAN-T5, whether they run here or on a server."""

import string
from collections.abc import Callable

from pipeline.core.reader import Claim, ReadingTask

LETTERS = string.ascii_uppercase
# In the order of a Judgement's fields, and then the rest.
VERDICT_WORDS = ("Yes", "No", "Unknown")
# What is left of a passage each time that it is cut to fit.
KEPT_SHARE = 0.8


def lettered(task: ReadingTask) -> str:
    options = "\n".join(f"{letter}. {option}" for letter, option in zip(LETTERS, task.options, strict=False))
    return f"{unlettered(task)}\n{options}\nReply with only the letter of the correct option."


def unlettered(task: ReadingTask) -> str:
    """The best passage stands next to the question."""
    return "\n\n".join([*reversed(task.passages), f"Question: {task.stem}"])


def judging(claim: Claim) -> str:
    if claim.option:
        asking = f"Question: {claim.stem}\nProposed answer: {claim.option}\n\nIs the proposed answer correct"
    else:
        asking = f"Claim: {claim.stem}\n\nIs the claim true"
    return (
        f"Passage: {claim.passage}\n\n{asking}, according to the passage alone? Reply with one word: "
        "Yes if the passage shows that it is, No if the passage shows that it is not, or Unknown if it does not say."
    )


def fitted(
    task: ReadingTask, write: Callable[[ReadingTask], str], count_tokens: Callable[[str], int], room: int
) -> ReadingTask:
    """The last passages go, and then the end of the first. The question may still be too long when none is left."""
    while task.passages and count_tokens(write(task)) > room:
        first = task.passages[0]
        start = first[: int(len(first) * KEPT_SHARE)]
        task = task._replace(passages=task.passages[:-1] or ([start] if start else []))
    return task
