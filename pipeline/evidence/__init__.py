"""Finds what the knowledge says of a question."""
