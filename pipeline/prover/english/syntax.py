"""Syntax trees, and the bookkeeping of a parser that finds every reading with its cost."""

from collections.abc import Callable, Iterable
from functools import wraps
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar


class Unreadable(Exception):
    """Its message says why a sentence has no reading in the logic."""


class Group(NamedTuple):
    """Phrases, predicates or clauses, joined by `and`, `or` or `nor`."""

    conjunction: str
    parts: tuple[Any, ...]
    doubt: str = ""


class Phrase(NamedTuple):
    """A noun phrase.

    `kind` is a determiner (`a`, `any`, `some`, `every`, `no`, `the`), `plural` for a bare plural, `name`, `quantity`,
    `pronoun` or `owned`. `words` are as written; `noun` is the last of them in the singular.
    """

    kind: str
    words: tuple[str, ...]
    noun: str = ""
    plural: bool = False
    restriction: "Predicate | Group | Owned | None" = None
    owner: "Phrase | None" = None
    doubt: str = ""


class Predicate(NamedTuple):
    """What is said of a subject, in the third person singular, with a slot in `words` for each object."""

    words: tuple[str, ...]
    objects: tuple["Phrase | Group", ...] = ()
    negated: bool = False
    passive: bool = False  # the subject and the first object change places
    name: Phrase | None = None  # in "is Paris", which can be an identity as well as an attribute


class Owned(NamedTuple):
    """The restriction "whose badge is valid"."""

    words: tuple[str, ...]
    predicate: Predicate | Group


class Claim(NamedTuple):
    subject: Phrase | Group
    predicate: Predicate | Group


class Sentence(NamedTuple):
    """Claims in the order written, each in the role of `head`, `if` or `unless`."""

    parts: tuple[tuple[str, Claim | Group], ...]


# Where a reading ends, what it costs, and its tree.
Parses = list[tuple[int, float, Any]]

# Readings of one span are dropped when they cost this much more than the best, or when there are too many.
MARGIN, BEAM = 2.4, 6

Method = TypeVar("Method", bound=Callable[..., Iterable[tuple[int, float, Any]]])


def pruned(parses: Iterable[tuple[int, float, Any]]) -> Parses:
    found = list(parses)
    if len(found) < 2:
        return found
    by_end: dict[int, Parses] = {}
    for parse in sorted(found, key=itemgetter(1)):
        rivals = by_end.setdefault(parse[0], [])
        if not rivals or (len(rivals) < BEAM and parse[1] <= rivals[0][1] + MARGIN):
            rivals.append(parse)
    return [parse for rivals in by_end.values() for parse in rivals]


def production(method: Method) -> Callable[..., Parses]:
    """Makes a generator of readings a packrat rule: run once for each position, and pruned."""

    @wraps(method)
    def remembered(self: Any, *arguments: Any) -> Parses:
        key = method, arguments
        if (found := self.memo.get(key)) is None:
            found = self.memo[key] = pruned(method(self, *arguments))
        return found

    return remembered


def negate(tree: Predicate | Group) -> Predicate | Group:
    """De Morgan, as English applies it: "does not swim or fly" denies both, and "does not swim and fly" is unclear."""
    if isinstance(tree, Predicate):
        return tree._replace(negated=not tree.negated)
    if tree.conjunction == "nor":
        return tree._replace(conjunction="or")
    doubt = tree.doubt if tree.conjunction == "or" else NOT_BOTH
    return Group("and", tuple(map(negate, tree.parts)), doubt)


def transform(tree: Predicate | Group, change: Callable[[Predicate], Predicate]) -> Predicate | Group:
    if isinstance(tree, Predicate):
        return change(tree)
    return tree._replace(parts=tuple(transform(part, change) for part in tree.parts))


NOT_BOTH = '"not ... and ..." can deny one part or both'
