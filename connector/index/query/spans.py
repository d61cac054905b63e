"""Which characters of a text a term matches."""

import re
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from connector.index.query import positions
from connector.index.query.tree import Near, Text, Word
from connector.language.analyzed import Analyzed
from connector.language.folding import fold, spell
from connector.language.stemming import DEFAULT_LANGUAGE
from connector.language.words import LONGEST_WORD, not_ascii

Span: TypeAlias = tuple[int, int]

_MOST_STRETCHES = 10_000


def text_spans(leaf: Text, page: Analyzed) -> list[Span]:
    if isinstance(leaf, Near):
        return [range_span(found, page) for cluster in positions.clusters(leaf, page) for found in cluster]
    spans = [range_span(found, page) for found in positions.term_ranges(leaf, page)]
    return spans + page.alias_spans(aliases) if (aliases := positions.found_aliases(leaf, page)) else spans


def range_span(found: positions.Range, page: Analyzed) -> Span:
    return page.span(found[0])[0], page.span(found[1] - 1)[1]


class Scanner:
    """What `text_spans` gives on a plain English page, much faster: only stretches that open like the term are read.

    `openings` has how the words of each of the term's rows begin in a text. It is empty unless all are plain words.
    """

    def __init__(self, leaf: Text) -> None:
        self._leaf = leaf
        rows = [] if isinstance(leaf, Near) else [row.words for row in leaf.rows if not row.is_alias]
        is_plain = all(not word.is_open and word.text.isalpha() and word.text.isascii() for row in rows for word in row)
        self.openings = {tuple(map(_opening, row)) for row in rows} if is_plain else set()
        self._starts = {(row[0], _chunk_run(len(row))) for row in self.openings}
        self._stretches: dict[str, list[Span]] = {}

    def spans(self, spaced: str) -> set[Span]:
        """The matches in a text that is `chunked`, and that hides no letters."""
        found = set()
        for opening, run in self._starts:
            at = -1
            while (start := (at := spaced.find(opening, at + 1))) >= 0:
                if at and (before := spaced[at - 1]) != " ":
                    if "a" <= before <= "z":
                        continue
                    while start and not spaced[start - 1].isspace() and at - start < LONGEST_WORD:
                        start -= 1
                if stretch := run(spaced, start):
                    if (spans := self._stretches.get(stretch[0])) is None:
                        spans = self._read(stretch[0])
                    for first, last in spans:
                        found.add((start + first, start + last))
        return found

    def _read(self, stretch: str) -> list[Span]:
        if len(self._stretches) > _MOST_STRETCHES:
            self._stretches.clear()
        may_match = any(all(map(stretch.__contains__, row)) for row in self.openings)
        self._stretches[stretch] = text_spans(self._leaf, Analyzed(stretch, DEFAULT_LANGUAGE)) if may_match else []
        return self._stretches[stretch]


def _opening(word: Word) -> str:
    """A stemmer may change the end of what it keeps: "happy" has the stem "happi", and "dying" has "die"."""
    token = word.tokens([DEFAULT_LANGUAGE])[0]
    return re.sub("(?<=.)(?:ie|.)$", "", token) if word.kind == "stem" else token


def hides_letters(text: str) -> bool:
    """Whether a character folds to plain letters or to nothing, as an accented one or a soft hyphen does."""
    return not text.isascii() and any(map(_folds_to_letters, set(not_ascii(text))))


@cache
def _folds_to_letters(character: str) -> bool:
    return not (folded := fold(spell(character))) or (folded.isascii() and folded.isalpha())


@cache
def _chunk_run(words: int) -> Callable[[str, int], re.Match[str] | None]:
    """Punctuation that stands alone is a chunk but no word."""
    return re.compile(rf"\S{{1,300}}+(?:[^a-z0-9]++\S{{1,300}}+){{0,{words - 1}}}").match
