import pytest

from kb.extraction.clauses import extract
from kb.triples import Triple, is_negated
from kb.wording import sentences


@pytest.mark.parametrize(
    ("relation", "said"),
    [
        ("spouse", "X's spouse is Y."),
        ("children", "X's child is Y."),
        ("/people/person/place_of_birth", "X's place of birth is Y."),
        ("cause_of_death", "X's cause of death is Y."),
        ("release date", "X's release date is Y."),
        ("hasCapital", "X's capital is Y."),
        ("capital_of", "X is the capital of Y."),
        ("PartOf", "X is part of Y."),
        ("MadeOf", "X is made of Y."),
        ("eats", "X eats Y."),
        ("plays_position", "X plays position Y."),
        ("plays_in_club_inverse", "Y plays in club X."),
        ("directed_by", "X is directed by Y."),
        ("locatedIn", "X is located in Y."),
        ("is_in_country", "X is in country Y."),
        ("acted_in", "X acted in Y."),
        ("CapableOf", "X can Y."),
        ("NotCapableOf", "X cannot Y."),
        ("NotHasA", "X does not have Y."),
        ("NotIsA", "X is not a Y."),
        ("doesn't eat", "X does not eat Y."),
        ("DistinctFrom", "X is distinct from Y."),
        ("{0.x}", "X's {0.x} is Y."),
        ("吃", "X吃Y."),
    ],
)
def test_an_edge_reads_as_a_sentence(relation, said):
    assert sentences([Triple("X", relation, "Y")] * 2) == said


def test_relations_that_deny():
    denying = ["NotIsA", "DistinctFrom", "Antonym", "disjointWith", "must_not_be_mixed_with", "has no", "lacks"]
    affirming = ["notable work", "no of employees", "knot", "annotates", "differential diagnosis", "notifies"]
    assert [name for name in denying + affirming if is_negated(name)] == denying


@pytest.mark.parametrize(
    ("sentence", "first", "second"),
    [
        ("Never store bleach with ammonia.", "bleach", "ammonia"),
        ("Do not mix bleach and ammonia.", "bleach", "ammonia"),
        ("Bleach must never be stored with ammonia.", "bleach", "ammonia"),
        ("Don’t put water on a fire.", "water", "fire"),
        ("Nobody may bring food into the lab.", "food", "lab"),
        ("A whale is a mammal, not a fish.", "whale", "fish"),
        ("A virus is a particle without a nucleus.", "particle", "nucleus"),
        ("Snakes lack legs.", "snakes", "legs"),
        ("Neither cats nor dogs eat grass.", "dogs", "grass"),
    ],
)
def test_denial_survives_extraction(english, sentence, first, second):
    between = [edge for edge in extract([(sentence, "")], english) if {edge.head, edge.tail} == {first, second}]
    assert between and all(is_negated(edge.relation) for edge in between)


@pytest.mark.parametrize(
    ("sentence", "stated"),
    [
        ("Whales do not have gills and breathe air.", ("whales", "breathe", "air")),
        ("Metals that do not rust include gold.", ("metals", "include", "gold")),
        ("Plants need not only water but also light.", ("plants", "need", "water")),
    ],
)
def test_denial_ends_with_its_clause(english, sentence, stated):
    assert stated in [edge[:3] for edge in extract([(sentence, "")], english)]
