"""Questions that join two conditions, made from a graph: "Which film was directed by D and is of the genre G?"

Each wrong option meets exactly one of the conditions. The wordings are model-written.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kb.triples import Triple

WRONG_OPTIONS, TRIES = 3, 200


class Kind(NamedTuple):
    nouns: list[str]
    conditions: dict[str, list[str]]
    """For each relation that leaves such an entity, ways to say it of `{}`, the relation's tail."""


FRAMES = [
    "Which {noun} {0} and {1}?",
    "Name a {noun} that {0} and also {1}.",
    "What is the name of the {noun} that both {0} and {1}?",
    "Which {noun} that {0} {1}?",
]
FREEBASE = [
    Kind(
        ["film", "movie", "picture"],
        {
            "/film/film/genre": ["belongs to the genre {}", "is classed as {}", "is a {} title"],
            "/film/film/produced_by": ["was produced by {}", "had {} as its producer"],
            "/film/film/written_by": ["was written by {}", "has a screenplay by {}"],
            "/film/film/music": ["has music by {}", "was scored by {}"],
            "/film/film/country": ["comes from {}", "was made in {}"],
            "/film/film/production_companies": ["was made by the studio {}", "is a production of {}"],
        },
    ),
    Kind(
        ["person", "individual", "celebrity"],
        {
            "/people/person/profession": ["works as a {}", "is a {} by trade", "has the profession {}"],
            "/people/person/nationality": ["is a citizen of {}", "is from {}", "holds the nationality of {}"],
            "/people/person/place_of_birth": ["was born in {}", "has {} as birthplace"],
            "/people/person/religion": ["follows {}", "believes in {}"],
            "/people/deceased_person/place_of_death": ["died in {}", "passed away in {}"],
            "/people/person/places_lived./people/place_lived/location": ["has lived in {}", "resided in {}"],
        },
    ),
]
LEAGUE = [
    Kind(
        ["player", "athlete", "footballer"],
        {
            "playsPosition": ["plays position {}", "plays as {}", "is a {}", "plays at the {} position"],
            "playsInClub": ["plays for club {}", "is signed to {}", "is in the team {}", "plays in {}"],
            "playsForCountry": ["plays for {}", "represents {}", "is from {}", "is in the national side of {}"],
            "wearsNumber": ["wears number {}", "has {} on the shirt"],
            "isAged": ["is {} years old", "is aged {}"],
        },
    )
]


def invented_league(players: int = 700, seed: int = 0) -> list[Triple]:
    """Ages and shirt numbers overlap, and a player's club is often in another country, so near misses abound."""
    generator = random.Random(seed)

    def name() -> str:
        return "".join(generator.choice("bdgklmnprtvz") + generator.choice("aiou") for _ in range(4)).title()

    countries, clubs = [name() for _ in range(24)], [f"{name()} United" for _ in range(90)]
    edges = [Triple(club, "isInCountry", generator.choice(countries)) for club in clubs]
    tails = {
        "playsPosition": ["Goalkeeper", "Defender", "Midfielder", "Forward"],
        "playsInClub": clubs,
        "playsForCountry": countries,
        "wearsNumber": list(map(str, range(1, 31))),
        "isAged": list(map(str, range(18, 36))),
    }
    for player in (f"{name()} {name()}" for _ in range(players)):
        edges += [Triple(player, relation, generator.choice(values)) for relation, values in tails.items()]
    return edges


def joined_questions(edges: Iterable[Triple], kinds: list[Kind], count: int, seed: int) -> Iterator[dict[str, Any]]:
    """Rows in the layout of `graph-questions`. Every other one is all in lower case."""
    generator = random.Random(seed)
    heads: dict[tuple[str, str], set[str]] = defaultdict(set)
    facts: list[dict[str, list[tuple[str, str]]]] = [defaultdict(list) for _ in kinds]
    for head, relation, tail, *_ in edges:
        for kind, own in zip(kinds, facts, strict=True):
            if relation in kind.conditions:
                heads[relation, tail].add(head)
                own[head].append((relation, tail))
    made = 0
    for _ in range(TRIES * count):
        kind, own = generator.choice(list(zip(kinds, facts, strict=True)))
        key = generator.choice(list(own))
        first, second = generator.choices(own[key], k=2)
        misses = [sorted(heads[one] - heads[other]) for one, other in ((first, second), (second, first))]
        if first[0] == second[0] or first[1] == second[1] or min(map(len, misses)) < 2:
            continue
        wrong = generator.sample([name for some in misses for name in generator.sample(some, 2)], WRONG_OPTIONS)
        options = generator.sample([key, *wrong], WRONG_OPTIONS + 1)
        said = [generator.choice(kind.conditions[relation]).format(tail) for relation, tail in (first, second)]
        stem = generator.choice(FRAMES).format(*said, noun=generator.choice(kind.nouns))
        yield {
            "question": stem.lower() if made % 2 else stem,
            "choices": options,
            "answer": "ABCD"[options.index(key)],
            "path": [[key, *first], [key, *second]],
        }
        if (made := made + 1) == count:
            return
