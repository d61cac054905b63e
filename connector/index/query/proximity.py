"""The meaning of `w/5`, `NEAR/5`, `pre/5` and `"..."~5`."""

from collections.abc import Sequence
from typing import NamedTuple

from connector.index.query.readings import read_term
from connector.index.query.tree import And, Near, Node, Or, Term, all_of, any_of, leaves
from connector.language.scripts import characters_per_word, is_unspaced

MAX_DISTANCE = 10_000
DEFAULT_DISTANCE = 10
GUESSED_DISTANCES = {"s": 25, "p": 100}
"""Sentences and paragraphs are not indexed, so `w/s` and `w/p` stand for these numbers of words."""


class Reach(NamedTuple):
    distance: int
    ordered: bool = False


def read_reach(operator: str) -> Reach:
    name, _, distance = operator.lower().partition("/")
    return Reach(GUESSED_DISTANCES.get(distance) or int(distance or DEFAULT_DISTANCE), name == "pre")


def can_be_near(node: Node) -> bool:
    return all(isinstance(leaf, Term | Near) for leaf in leaves(node))


def near(left: Node, right: Node, reach: Reach) -> Node:
    """`(a OR b) w/5 c` asks for `a w/5 c` or `b w/5 c`, and `(a w/5 b) w/5 c` for `c` near either of the two."""
    if isinstance(left, And | Or):
        return (all_of if isinstance(left, And) else any_of)(near(part, right, reach) for part in left.parts)
    if isinstance(right, And | Or):
        return (all_of if isinstance(right, And) else any_of)(near(left, part, reach) for part in right.parts)
    if isinstance(left, Near):
        return all_of([left, any_of(near(term, right, reach) for term in left.terms)])
    if isinstance(right, Near):
        return all_of([right, any_of(near(left, term, reach) for term in right.terms)])
    assert isinstance(left, Term)
    assert isinstance(right, Term)
    # A word that is typed without its accents may have another stem, so the exact words are tried too.
    return any_of(_near([_placed(left, exact), _placed(right, exact)], reach) for exact in _exactness(left, right))


def _exactness(*terms: Term) -> tuple[bool, ...]:
    stemmed = (word.text for term in terms for word in term.rows[0].words if word.kind == "stem")
    return (False, True) if any(text.isalpha() and not is_unspaced(text[0]) for text in stemmed) else (True,)


def near_words(phrase: Term, distance: int) -> Node:
    """A phrase's parts in any order."""
    found = list(filter(None, (read_term(part, quoted=True, placed=True) for part in phrase.text.split())))
    distinct = list({term.rows: term for term in found}.values())
    terms = distinct if len(distinct) > 1 else found[:2]  # "cat cat"~3 asks for the word twice
    return _near(terms, Reach(distance)) if len(terms) > 1 else phrase


def _placed(term: Term, exact: bool) -> Term:
    if term.rows[0].words[0].kind == "fuzzy":
        return term
    placed = read_term(term.text, quoted=exact or term.quoted, placed=True)
    assert placed
    return placed


def _near(terms: Sequence[Term], reach: Reach) -> Near:
    """The index counts characters in a script without spaces, and the person means words."""
    scale = max(characters_per_word(word.text[0]) for term in terms for word in term.rows[0].words)
    return Near(tuple(terms), min(reach.distance, MAX_DISTANCE) * scale, reach.ordered)
