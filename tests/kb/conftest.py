import pytest

from kb.store import write_graph
from kb.triples import Triple
from kb.words import tokenizer_for


@pytest.fixture(scope="session")
def english():
    return tokenizer_for("en")


@pytest.fixture(scope="session")
def graph_of(tmp_path_factory):
    def graph_of(*inputs, language="en"):
        triples = [[Triple(*row) for row in rows] for rows in inputs]
        return write_graph(tmp_path_factory.mktemp("graph"), triples, tokenizer_for(language))

    return graph_of
