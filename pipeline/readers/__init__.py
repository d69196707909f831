"""Language models that score the options, given the evidence."""
