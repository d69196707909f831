"""Rule-bases of any size, in shapes that are hard in different ways. Each gives sentences and statements."""

import random
from collections.abc import Callable

Shape = Callable[[int], tuple[list[str], list[str]]]


def name(number: int) -> str:
    """An invented word for each number."""
    syllables = [consonant + vowel for consonant in "bdfgklmnptvz" for vowel in "aeiou"]
    return "".join(syllables[number // len(syllables) ** place % len(syllables)] for place in range(3)) + "k"


def chain(size: int) -> tuple[list[str], list[str]]:
    """One proof as deep as the theory is long."""
    rules = [f"Every {name(n)} is a {name(n + 1)}." for n in range(size - 1)]
    random.Random(0).shuffle(rules)
    last = name(size - 1)
    return [f"Ada is a {name(0)}.", *rules], [f"Ada is a {last}.", f"Bo is a {last}."]


def negations(size: int) -> tuple[list[str], list[str]]:
    """As many strata as rules."""
    rules = [f"If something is not {name(n)} then it is {name(n + 1)}." for n in range(size - 1)]
    return [f"Ada is {name(0)}.", *rules], [f"Ada is {name(size - 1)}.", f"Ada is {name(size - 2)}."]


def dense(size: int) -> tuple[list[str], list[str]]:
    """Half facts about many entities, and half rules in many cycles."""
    rng = random.Random(0)

    def entity() -> str:
        return name(rng.randrange(size // 10)).capitalize() + "o"

    def attribute() -> str:
        return name(rng.randrange(size // 10))

    facts = [f"{entity()} is {attribute()}." for _ in range(size // 2)]
    rules = [
        f"If something is {attribute()}{f' and {attribute()}' * (rng.random() < 0.8)} then it is {attribute()}."
        for _ in range(size - len(facts))
    ]
    return facts + rules, [f"{entity()} is {attribute()}." for _ in range(100)]


def family_tree(size: int) -> tuple[list[str], list[str]]:
    """A recursive join."""
    people = [name(n).capitalize() for n in range(size - 1)]
    facts = [f"{people[(n - 1) // 2]} is a parent of {people[n]}." for n in range(1, len(people))]
    rules = [
        "If X is a parent of Y then X is an ancestor of Y.",
        "If X is a parent of Y and Y is an ancestor of Z then X is an ancestor of Z.",
    ]
    return facts + rules, [
        f"{people[0]} is an ancestor of {people[-1]}.",
        f"{people[-1]} is an ancestor of {people[0]}.",
    ]


def catalogue(size: int) -> tuple[list[str], list[str]]:
    """A taxonomy whose classes have parts, abilities and members."""
    rng, classes = random.Random(0), size // 4
    sentences = [f"{name(n).capitalize()}s are {name((n - 1) // 3)}s." for n in range(1, classes)]
    sentences += [f"Every {name(n)} has a {name(classes + n // 5)}." for n in range(classes)]
    sentences += [f"Anything that has a {name(classes + n // 5)} can {name(2 * classes + n)}." for n in range(classes)]
    members = [name(3 * classes + n).capitalize() for n in range(size - len(sentences))]
    sentences += [f"{member} is a {name(rng.randrange(classes))}." for member in members]
    return sentences, [f"{rng.choice(members)} can {name(2 * classes + rng.randrange(50))}." for _ in range(100)]


SHAPES: dict[str, Shape] = {shape.__name__: shape for shape in (chain, negations, dense, family_tree, catalogue)}
