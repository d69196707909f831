"""Draws the training examples of each step. The step's number is the seed, so a resumed run sees the same ones."""

import random
from collections.abc import Callable
from pathlib import Path

from pipeline.knowledge.starter import FACTS
from pipeline.prover.gold import read_paraphrase_map
from pipeline.prover.neural.cloze import cloze_examples
from pipeline.prover.neural.entailments import read_entailments
from pipeline.prover.neural.examples import TrainingExample, generated_examples, paraphrased_examples, science_examples
from pipeline.prover.neural.recipe import Recipe
from pipeline.questions import read_questions

# Theories start shallow and small, which is quicker to run and to learn from.
DEEPENING_SHARE = 0.35
PLAIN_SHARE, VARIED_SHARE, PARAPHRASED_SHARE, SCIENCE_SHARE = 0.66, 0.14, 0.1, 0.1
# Cloze questions are easy, so they join only halfway.
CLOZE_SHARE, CLOZE_FROM = 0.2, 0.5


class Curriculum:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.paraphrases = list(read_paraphrase_map(Path(recipe.pararules)).values()) if recipe.pararules else []
        self.entailments = list(read_entailments(Path(recipe.entailments))) if recipe.entailments else []
        self.topics = [path.read_text("utf-8").splitlines() for path in sorted(FACTS.glob("*/*.txt"))]
        self.wrong_options = {
            question.id: [text for label, text in zip(question.labels, question.options, strict=True) if label != key]
            for path in recipe.questions
            for question in read_questions(path)
            if (key := question.key)
        }

    def examples(self, step: int) -> list[TrainingExample]:
        """One batch. Its examples all come from one source, so that their lengths are alike."""
        recipe, rng = self.recipe, random.Random(f"{self.recipe.seed} {step}")
        deepest = min(recipe.depth, 1 + int(recipe.depth * step / (DEEPENING_SHARE * recipe.steps)))
        depth = rng.choice([deepest, deepest, rng.randint(min(1, deepest), deepest)])

        def generated(is_plain: bool) -> list[TrainingExample]:
            if recipe.theories is None:
                return generated_examples(rng, depth, is_plain)
            number = rng.randrange(recipe.theories)
            return generated_examples(random.Random(f"{recipe.seed} theory {number}"), recipe.depth, number % 6 < 5)

        sources: list[tuple[float, Callable[[], list[TrainingExample]]]] = [
            (PLAIN_SHARE, lambda: generated(True)),
            (VARIED_SHARE, lambda: generated(False)),
            (
                PARAPHRASED_SHARE * bool(self.paraphrases),
                lambda: paraphrased_examples(rng, rng.choice(self.paraphrases), deepest),
            ),
            (
                SCIENCE_SHARE * bool(self.entailments),
                lambda: science_examples(rng, self.entailments, self.wrong_options),
            ),
            (CLOZE_SHARE * (step >= CLOZE_FROM * recipe.steps), lambda: cloze_examples(rng, rng.choice(self.topics))),
        ]
        [(_, draw)] = rng.choices(sources, [share for share, _ in sources])
        examples: list[TrainingExample] = []
        while len(examples) < recipe.batch:
            examples += draw()
        return examples[: recipe.batch]
