"""T5 and BERT on int8 matrix products. Sequences lie end to end, with no padding."""
