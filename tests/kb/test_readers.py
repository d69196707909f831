import gzip
import random
import tarfile

import pytest

from kb.readers import graph_files, read_graph
from kb.words import tokenizer_for
from reasoned_plumbing.errors import UserError

CONCEPTNET = (
    '/a/[1]\t/r/IsA\t/c/en/ice_cream/n/wn/food\t/c/en/food\t{"weight": 2.5}\n'
    '/a/[2]\t/r/NotCapableOf\t/c/en/penguin\t/c/en/fly\t{"weight": 1.0}\n'
    '/a/[3]\t/r/Synonym\t/c/fr/glace\t/c/en/ice\t{"weight": 1.0}\n'
    '/a/[4]\t/r/IsA\t/c/zh/貓\t/c/zh/動物\t{"weight": 1.0}\n'
)
NTRIPLES = (
    "<http://e.org/Q1> <http://e.org/livesIn> <http://e.org/Salt_Marsh> .\n"
    "# A comment\n"
    '<http://e.org/Q1> <http://www.w3.org/2000/01/rdf-schema#label> "H\\u00e9ron"@fr .\n'
    '<http://e.org/Q1> <http://www.w3.org/2000/01/rdf-schema#label> "grey heron"@en-GB .\n'
    "<http://e.org/Q1> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://e.org/WadingBird> .\n"
    '<http://e.org/Q1> <http://e.org/legs> "2"^^<http://www.w3.org/2001/XMLSchema#integer> .\n'
)
TURTLE = """@prefix : <http://e.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Q1 :livesIn :Salt_Marsh ; rdfs:label "Héron"@fr, "grey heron"@en-GB ;
    a :WadingBird ; :legs 2 .
"""
NS = "http://rdf.freebase.com/ns/"
FREEBASE = (
    f"<{NS}m.01>\t<{NS}people.person.place_of_birth>\t<{NS}m.02>\t.\n"
    f'<{NS}m.01>\t<{NS}type.object.key>\t"/en/ada"\t.\n'
    f'<{NS}m.01>\t<{NS}type.object.name>\t"Ada \\"A\\" Vell"@en\t.\n'
    f'<{NS}m.02>\t<{NS}type.object.name>\t"Tarnwick"@en\t.\n'
    f"<{NS}m.01>\t<{NS}people.person.education>\t<{NS}m.03>\t.\n"
)
WORDNET = (
    "  1 A licence.\n"
    '00000010 05 n 02 grey_heron 0 hern 0 001 @ 00000020 n 0000 | a wader that eats eels; "the heron stood"\n'
    "00000020 05 n 01 bird 0 001 ~ 00000010 n 0000 | a feathered animal\n"
)
TABLE = "head,relation,tail,weight\nbee,makes,honey,0.5\nwasp,eats,nectar,2\n"


@pytest.fixture
def read(tmp_path):
    def read(name, text, language="en", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return [triple[:4] for triple in read_graph(tmp_path / name, tokenizer_for(language))]

    return read


def test_conceptnet_keeps_weights_and_negations_of_one_language(read):
    assert read("a.csv", CONCEPTNET) == [("ice cream", "IsA", "food", 2.5), ("penguin", "NotCapableOf", "fly", 1)]
    assert read("a.csv", CONCEPTNET, "zh") == [("貓", "IsA", "動物", 1)]


@pytest.mark.parametrize(("name", "text"), [("a.nt", NTRIPLES), ("a.ttl", TURTLE), ("a.txt", TURTLE)])
def test_rdf_is_named_by_its_labels(read, name, text):
    expected = {("livesIn", "Salt Marsh"), ("IsA", "Wading Bird"), ("legs", "2")}
    assert set(read(name, text)) == {("grey heron", *rest, 1) for rest in expected}


def test_freebase_resolves_names_that_come_later_and_keeps_nameless_nodes(read):
    assert read("freebase-rdf-latest", FREEBASE) == [
        ('Ada "A" Vell', "/people/person/place_of_birth", "Tarnwick", 1),
        ('Ada "A" Vell', "/people/person/education", "/m/03", 1),
    ]


def test_a_table_of_names_beside_the_triples_resolves_them(read, tmp_path):
    (tmp_path / "mid2name.tsv").write_text("/m/01\tAda_Vell\n")
    (tmp_path / "LICENSE.txt").write_text("Words.")
    assert read("train.txt", "/m/01\t/a/b\t/m/02\n") == [("Ada Vell", "/a/b", "/m/02", 1)]
    assert graph_files([tmp_path, tmp_path / "train.txt"]) == [tmp_path / "train.txt"]


def test_wordnet_gives_pointers_synonyms_and_glosses_from_a_folder_or_an_archive(tmp_path, english):
    (tmp_path / "dict").mkdir()
    (tmp_path / "dict" / "data.noun").write_text(WORDNET)
    with tarfile.open(tmp_path / "wn.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "dict", "dict")
    for path in graph_files([tmp_path]):
        sentences = {triple[:3]: triple.sentence for triple in read_graph(path, english)}
        assert sentences["hern", "Synonym", "grey heron"] == sentences["hern", "IsA", "bird"] == ""
        assert sentences["grey heron", "eat", "eels"] == "grey heron: a wader that eats eels"


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        TABLE.replace(",", "\t").replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace("0.5", "0,5"),
        "bee,makes,honey,0.5\n\n,,,\nwasp, eats, nectar, 2",
        'My graph\nWeight,Object,Subject,Predicate,Note\n.5,"honey",bee,makes,"a, b"\n2,nectar,wasp,eats,\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_tables_as_people_save_them(read, text, encoding):
    assert read("a.csv", text, encoding=encoding) == [("bee", "makes", "honey", 0.5), ("wasp", "eats", "nectar", 2)]


def test_a_quoted_cell_may_hold_a_line_break(read):
    assert read("a.csv", '"honey\nbee",makes,honey\nant,digs,nest\n')[0] == ("honey bee", "makes", "honey", 1)


def test_a_negative_weight_denies(read):
    assert read("a.tsv", "whale\tIsA\tfish\t-2\n") == [("whale", "NotIsA", "fish", 2)]


@pytest.mark.parametrize(
    ("name", "text", "bad"),
    [
        ("a.csv", TABLE, "ant,digs"),
        ("a.csv", TABLE, "ant,digs,nest,heavy"),
        ("a.csv", TABLE, '"ant,digs,nest'),
        ("a.csv", CONCEPTNET, "/a/[5]\t/r/IsA\t/c/en/a\t/c/en/b\t{"),
        ("a.nt", NTRIPLES, "<http://e.org/a> <http://e.org/b> ."),
        ("a.nt", FREEBASE, f"<{NS}m.01>"),
    ],
)
def test_a_bad_line_is_named_once_and_costs_no_other(read, caplog, name, text, bad):
    first, second, *rest = text.splitlines(keepends=True)
    assert read(name, "".join([first, second, bad + "\n", *rest])) == read(name, text)
    assert caplog.text.count(f"{name}, line 3:") == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "", "holds no edge"),
        ("a.csv", "head,relation,tail\n", "holds no edge"),
        ("a.txt", "Prose.\nMore prose.\n", "line 1"),
        ("a.csv", "source,target,weight\na,b,1\n", "no relation column"),
        ("a.ttl", TURTLE + ":a :b .\n:c :d :e .\n", "line 5"),
        ("a.owl", "<rdf/>", "Turtle"),
        ("a.tar", "Not an archive.", "tar archive"),
    ],
)
def test_a_graph_of_which_nothing_can_be_read_is_an_error(read, name, text, message):
    with pytest.raises(UserError, match=message):
        read(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", CONCEPTNET), ("a.nt", NTRIPLES), ("a.ttl", TURTLE), ("a", FREEBASE), ("data.noun", WORDNET)],
)
def test_a_mangled_file_is_read_or_refused(tmp_path, english, mangled, name, text):
    for content in mangled(text.encode(), random.Random(0)):
        (tmp_path / name).write_bytes(content)
        try:
            assert all(triple.relation for triple in read_graph(tmp_path / name, english))
        except UserError as error:
            assert name in str(error)


def test_the_published_samples(shared_data, english):
    samples = shared_data / "graphs" / "samples"
    rows = [line.split("\t") for line in (samples / "assertions_sample.csv").read_text("utf-8").splitlines()]
    in_english = sum(row[2].startswith("/c/en/") and row[3].startswith("/c/en/") for row in rows)
    assert len(list(read_graph(samples / "assertions_sample.csv", english))) == in_english
    freebase = samples / "freebase_rdf_sample.nt.gz"
    appointed = gzip.decompress(freebase.read_bytes()).count(b"people.appointment.appointed_by>")
    found = [triple for triple in read_graph(freebase, english) if triple.relation.endswith("appointment/appointed_by")]
    assert len(found) == appointed and len({triple.tail for triple in found}) == 1 and found[0].tail[0] != "/"


def test_wikidata_gives_labelled_claims_and_none_of_its_bookkeeping(read):
    text = """
    @prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
    @prefix p: <http://www.wikidata.org/prop/> . @prefix ps: <http://www.wikidata.org/prop/statement/> .
    @prefix s: <http://www.wikidata.org/entity/statement/> . @prefix wikibase: <http://wikiba.se/ontology#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix schema: <http://schema.org/> .
    wd:Q937 a wikibase:Item ; rdfs:label "Albert Einstein"@mul ; schema:description "physicist"@en ;
        wdt:P31 wd:Q5 ; wdt:P19 wd:Q3012 ; p:P19 s:Q937-1 .
    s:Q937-1 ps:P19 wd:Q3012 .
    wd:Q5 rdfs:label "human"@en , "Homo"@mul . wd:Q3012 rdfs:label "Ulm"@en .
    wd:P19 rdfs:label "place of birth"@en ; wikibase:directClaim wdt:P19 .
    """
    stated = {edge[:3] for edge in read("wikidata.ttl", text)}
    assert stated == {("Albert Einstein", "IsA", "human"), ("Albert Einstein", "place of birth", "Ulm")}
