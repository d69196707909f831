"""Corpus readers: one module per family of formats, each turning a file into paragraphs."""
