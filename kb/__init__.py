"""Knowledge graphs: readers, a memory-mapped store, entity linking, random walks, formulas and TransE."""
