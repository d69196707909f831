"""The Question type and the readers of question files."""

from pipeline.questions.question import Question
from pipeline.questions.reading import Questions, as_questions, read_questions

__all__ = ["Question", "Questions", "as_questions", "read_questions"]
