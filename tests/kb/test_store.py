import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.extraction.clauses import extract
from kb.graph import Graph
from kb.linking import link
from kb.space import write_space
from kb.triples import Triple
from kb.vectors import import_vectors, train_vectors
from kb.words import tokenizer_for
from reasoned_plumbing.errors import UserError


def test_edges_keep_their_wording_weight_and_source_while_nodes_merge(graph_of):
    first = [
        ("Mice", "eats", "seeds", 0.5, "a"),
        ("mouse", "eats", "seed", 2, "a"),
        ("mouse", "NotIsA", "bird", 1, "a"),
    ]
    second = [("a mouse", "eats", "Seed", 1, "b")]
    text = [("mice", "eats", "seeds", 1, "book", sentence) for sentence in ("One.", "Two.", "Three.")]
    graph = Graph(graph_of(first, second, text).folder)
    assert graph.about.nodes == 3
    assert {graph.triple(number) for number in range(graph.about.edges)} == {
        Triple("Mice", "eats", "seeds", 2, "a"),
        Triple("mouse", "NotIsA", "bird", 1, "a"),
        Triple("a mouse", "eats", "Seed", 1, "b"),
        Triple("mice", "eats", "seeds", 3, "book", "One."),
    }
    assert [graph.links.degrees[graph.node(name)] for name in ("mice", "bird")] == [6, 0]


def test_names_that_only_look_alike_stay_apart(graph_of):
    names = ["/m/05lf", "/m/05lf_", "C", "C++", "vitamin", "vitamin A", "organ", "organism", "2.5", "25"]
    assert graph_of([(name, "near", "x") for name in names]).about.nodes == len(names) + 1


def test_linking_takes_the_longest_match_through_inflection(graph_of):
    graph = graph_of([("red blood cell", "r", "cell"), ("leaf", "r", "carry"), ("of the", "r", "blood")])
    linked = link(graph, "Which leaves of the Red Blood Cells carried it?")
    found = [(graph.name(mention.node), mention.nested) for mention in linked.mentions]
    assert found == [("leaf", False), ("red blood cell", False), ("carry", False), ("blood", True), ("cell", True)]
    assert linked.remainder == ["which", "of", "the", "it"]


def test_chinese_links_across_scripts_and_word_boundaries(graph_of):
    graph = graph_of([("光合作用", "产生", "氧氣"), ("綠色植物", "进行", "光合作用")], language="zh")
    mentions = link(graph, "绿色植物的光合作用放出氧气吗？").mentions
    assert [graph.name(mention.node) for mention in mentions if not mention.nested] == ["綠色植物", "光合作用", "氧氣"]


@pytest.mark.parametrize(
    ("sentence", "stated", "unstated"),
    [
        ("The roots of a plant absorb water and minerals.", "roots absorb minerals", "plant absorb water"),
        ("Rust is caused by oxygen.", "oxygen Causes rust", "rust Causes oxygen"),
        ("A whale is not a fish.", "whale NotIsA fish", "whale IsA fish"),
        ("Penguins cannot fly.", "penguins NotCapableOf fly", "penguins CapableOf fly"),
        ("Fungi have no chlorophyll.", "fungi NotHasA chlorophyll", "fungi HasA chlorophyll"),
        ("Basalt is a type of rock.", "basalt IsA rock", "basalt IsA type"),
        ("A magnet is an object that attracts iron.", "magnet attract iron", "iron attract magnet"),
        ("Metals such as copper conduct heat.", "copper IsA metals", "metals IsA copper"),
        ("Cows eat grass, and owls eat mice.", "owls eat mice", "cows eat owls"),
        ("植物吸收二氧化碳和水。", "植物 吸收 水", "水 吸收 植物"),
    ],
)
def test_extraction_follows_the_grammar(sentence, stated, unstated):
    triples = list(extract([(sentence, "book")], tokenizer_for("en" if sentence.isascii() else "zh")))
    statements = {" ".join(triple[:3]) for triple in triples}
    assert stated in statements and unstated not in statements
    assert {triple[4:] for triple in triples} == {("book", sentence)}


def test_a_question_states_nothing(english):
    assert not list(extract([("Do whales eat rocks?", "book")], english))


def test_vector_files_in_each_format_agree(tmp_path, english):
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(3)
    vectors.add_vectors(["cats", "cat", "dog"], np.array([[3, 4, 0], [1, 0, 0], [0, 0, 2]], np.float32))
    for name, options in {"a.bin": {"binary": True}, "a.vec": {}, "a.txt": {"write_header": False}}.items():
        vectors.save_word2vec_format(str(tmp_path / name), **options)
        words = import_vectors(tmp_path, tmp_path / name, english)
        cat, dog, eel = words.lookup.rows(["cat", "dog", "eel"])
        assert eel == -1
        np.testing.assert_allclose(words.table[[cat, dog]], [[0.6, 0.8, 0], [0, 0, 1]], atol=1e-3)
    (tmp_path / "prose.txt").write_text("Not vectors at all.\n")
    with pytest.raises(UserError, match="line 1"):
        import_vectors(tmp_path, tmp_path / "prose.txt", english)


def test_a_relation_and_its_inverse_do_not_cancel(tmp_path, graph_of, english):
    graph = graph_of([("cat", "IsA", "mammal"), ("dog", "IsA", "mammal")])
    space = write_space(tmp_path, graph, train_vectors(tmp_path, ["A cat is a mammal."], english))
    assert np.linalg.norm(space.relations[0] + space.relations[1]) > 0.5
    assert np.linalg.norm(space.relations[0] - space.relations[1]) > 0.5


SCRAPS = "the bee bees eats is not and , of that 's called ( to it red 7 的 是 不是 水"


@given(st.lists(st.sampled_from(SCRAPS.split())))
def test_any_run_of_words_gives_whole_triples(words):
    for language in ("en", "zh"):
        for triple in extract([(" ".join(words), "book")], tokenizer_for(language)):
            assert triple.head and triple.relation and triple.tail
