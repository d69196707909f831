"""One module per solver. `contract` says what a solver is, and `registry` lists them."""
