"""Where a term or a near search is in one text. This gives the marks, and the matches that an index cannot decide."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from fnmatch import translate
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple, Self, TypeAlias

from connector.index.query.tree import Near, Row, Term, Text, Word
from connector.language.analysis import ALIAS
from connector.language.analyzed import Analyzed

Range: TypeAlias = tuple[int, int]
"""The position of a first word, and the one after the last."""


class Streams(NamedTuple):
    """A text's tokens, as an index holds them."""

    words: Sequence[str]
    stems: Sequence[str]
    aliases: frozenset[str]
    language: str

    @classmethod
    def of(cls, words: str, stems: str, language: str) -> Self:
        placed, mark, aliases = words.partition(ALIAS)
        return cls(placed.split(), stems.partition(ALIAS)[0].split(), frozenset((mark + aliases).split()), language)


Tokenized: TypeAlias = Streams | Analyzed


@lru_cache(maxsize=1024)
def accepts(word: Word, language: str) -> Callable[[str], object]:
    """The test of a token, on a page in this language."""
    if word.kind == "pattern":
        return re.compile(translate(word.text)).match
    if word.kind == "fuzzy":
        from rapidfuzz.distance.OSA import distance

        return lambda token: distance(word.text, token, score_cutoff=word.edits) <= word.edits
    return frozenset(word.tokens([language])).__contains__


def row_ranges(row: Row, text: Tokenized) -> list[Range]:
    if row.is_alias or (row.aliases and not text.aliases.issuperset(row.aliases)):
        return []
    tokens = text.stems if row.stream == "stems" else text.words
    first, *others = (accepts(word, text.language) for word in row.words)
    starts = list(compress(count(), map(first, tokens[: max(0, len(tokens) - len(others))])))
    for offset, test in enumerate(others, 1):
        starts = [start for start in starts if test(tokens[start + offset])]
    return [(start, start + len(row.words)) for start in starts]


def term_ranges(term: Term, text: Tokenized) -> list[Range]:
    return sorted({found for row in term.rows for found in row_ranges(row, text)})


def found_aliases(term: Term, text: Tokenized) -> set[str]:
    alone = (row.words[0] for row in term.rows if len(row.words) == 1 and not row.aliases)
    return {alias for word in alone for alias in filter(accepts(word, text.language), text.aliases)}


def clusters(near: Near, text: Tokenized) -> Iterator[list[Range]]:
    """The terms' places, in the order of the text, wherever they stand close enough."""
    places = [term_ranges(term, text) for term in near.terms]
    if len(places) > 2:
        yield from _windows(places, near.distance)
        return
    for before, after in (places, places[::-1])[: 1 if near.ordered else 2]:
        starts = [start for start, _ in after]
        for first in before:
            reached = after[bisect_left(starts, first[1]) : bisect_right(starts, first[1] + near.distance)]
            yield from ([first, second] for second in reached[:1])


def _windows(places: list[list[Range]], distance: int) -> Iterator[list[Range]]:
    latest: dict[int, Range] = {}
    for found, term in sorted((found, term) for term, ranges in enumerate(places) for found in ranges):
        latest[term] = found
        if len(latest) == len(places):
            ranges = sorted(latest.values())
            width = max(end for _, end in ranges) - ranges[0][0]
            if width - sum(end - start for start, end in ranges) <= distance:
                yield ranges


def occurs(leaf: Text, text: Tokenized) -> bool:
    if isinstance(leaf, Near):
        return any(clusters(leaf, text))
    return bool(term_ranges(leaf, text) or found_aliases(leaf, text))


def crosses(leaf: Text, text: Tokenized, cut: int) -> bool:
    """Whether it is in the text with words on both sides of the position `cut`."""
    if isinstance(leaf, Term):
        return any(start < cut < end for start, end in term_ranges(leaf, text))
    whole = (ranges for ranges in clusters(leaf, text) if not any(start < cut < end for start, end in ranges))
    return any(ranges[0][0] < cut <= ranges[-1][0] for ranges in whole)
