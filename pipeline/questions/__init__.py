"""The Question type and the readers of question files.

A format's reader gives rows of named fields, `layouts` finds the question in a row, and `keys` decides what the
keys mean for the file as a whole.
"""

from pipeline.core.question import Question
from pipeline.questions.reading import Questions, QuestionSet, as_questions, read_questions, typed_question

__all__ = ["Question", "QuestionSet", "Questions", "as_questions", "read_questions", "typed_question"]
