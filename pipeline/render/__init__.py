"""Answers for people and other programs: HTML, the terminal, drawings, exports and Jupyter."""
