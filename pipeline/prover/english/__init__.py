"""The grammar: regular English in, clauses out. `words`, then `parser`, then `meaning`; `links` joins the sentences."""
