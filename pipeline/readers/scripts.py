"""Notices questions in a script that a model was not made for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipeline.core.reader import ReadingTask
from pipeline.models.names import MULTILINGUAL_READER
from reasoned_plumbing.messages import say_once

if TYPE_CHECKING:
    from tokenizers import Tokenizer

LAST_LATIN = "\u024f"
# With fewer, or with a smaller share of the question's letters, they are symbols or quoted words.
FEWEST_LETTERS, LEAST_SHARE = 6, 0.5
# A tokenizer that has learned a script needs about a token for a Chinese character, and less for other letters.
MOST_TOKENS_PER_LETTER = 1.6


def check_script(reader: str, tokenizer: "Tokenizer", tasks: Sequence[ReadingTask]) -> None:
    if any(is_foreign(tokenizer, " ".join([task.stem, *task.options])) for task in tasks):
        say_once(
            f"{reader} cannot read the language of some questions, so their answers are less reliable. "
            f"Name a model that can, such as --reader {MULTILINGUAL_READER}."
        )


def is_foreign(tokenizer: "Tokenizer", text: str) -> bool:
    """Whether the tokenizer loses the text's letters, or has to spell them in bytes."""
    letters = [char for char in text if char.isalpha()]
    other = "".join(char for char in letters if char > LAST_LATIN)
    if len(other) < max(FEWEST_LETTERS, LEAST_SHARE * len(letters)):
        return False
    tokens = tokenizer.encode(other, add_special_tokens=False).ids
    kept = sum(char > LAST_LATIN for char in tokenizer.decode(tokens))
    return kept < LEAST_SHARE * len(other) or len(tokens) > MOST_TOKENS_PER_LETTER * len(other)
