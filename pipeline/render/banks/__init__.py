"""Writes a reviewed question bank back: in its own format, as a workbook, as Moodle XML or as QTI."""

from pipeline.render.banks.notes import Note, Written
from pipeline.render.banks.writing import FORMS, bank_forms, write_bank

__all__ = ["FORMS", "Note", "Written", "bank_forms", "write_bank"]
