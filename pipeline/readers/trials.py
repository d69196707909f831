"""Easy items that show whether a model can answer with a letter, and whether it can judge. They are model-written."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from pipeline.core.reader import Claim, Judgement, ReadingTask

# The passage, the question, the right option and then wrong ones.
ITEMS = [
    ("The tarn beetle eats only moss.", "What does the tarn beetle eat?", ["moss", "bark", "seeds", "ants"]),
    ("Mira's boat is painted green.", "What colour is Mira's boat?", ["green", "red", "white", "blue"]),
    ("The Olm bridge was built in 1871.", "When was the Olm bridge built?", ["1871", "1802", "1935", "1760"]),
    ("Brell is a town in Norway.", "In which country is Brell?", ["Norway", "Peru", "Kenya", "Japan"]),
    ("The club meets only on Fridays.", "On which day does the club meet?", ["Friday", "Monday", "Sunday", "Tuesday"]),
    ("The vault's door is made of oak.", "What is the vault's door made of?", ["oak", "steel", "glass", "stone"]),
    ("Teo works as a baker.", "What is Teo's job?", ["baker", "pilot", "nurse", "judge"]),
    ("A vorl has six legs.", "How many legs has a vorl?", ["six", "two", "ten", "four"]),
]
JUDGED_ITEMS = 4
# A model that guesses letters passes once in 2,600 times.
MOST_WRONG_LETTERS = 1


def knows_letters(score: Callable[[Sequence[ReadingTask]], Sequence[Sequence[float] | None]]) -> bool:
    keys = [number % len(options) for number, (_, _, options) in enumerate(ITEMS)]
    tasks = [
        ReadingTask(stem, np.roll(options, key).tolist(), [passage])
        for (passage, stem, options), key in zip(ITEMS, keys, strict=True)
    ]
    wrong = sum(scores is None or np.argmax(scores) != key for scores, key in zip(score(tasks), keys, strict=True))
    return bool(wrong <= MOST_WRONG_LETTERS)


def can_judge(judge: Callable[[Sequence[Claim]], Sequence[Judgement | None]]) -> bool:
    """Whether it finds each right option supported, and neither a wrong one nor one with another item's passage."""
    claims = []
    for (passage, stem, options), (unrelated, _, _) in pairwise(ITEMS[: JUDGED_ITEMS + 1]):
        claims += [
            Claim(stem, options[0], passage),
            Claim(stem, options[1], passage),
            Claim(stem, options[0], unrelated),
        ]
    found = [judgement is not None and judgement.supported > 0.5 for judgement in judge(claims)]
    return found == [True, False, False] * JUDGED_ITEMS
