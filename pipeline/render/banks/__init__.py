"""Writes a reviewed question bank back: in its own format, as a workbook, as Moodle XML or as QTI."""

from pipeline.render.banks.notes import Note, Written

__all__ = ["Note", "Written"]
