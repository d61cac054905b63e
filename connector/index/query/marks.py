"""Where a query matches a text, and the snippet that shows it. Both indexes use it, so their snippets are alike."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TypeAlias

from connector.index.query import positions
from connector.index.query.syntax import parse_query
from connector.index.query.tree import Near, Query, Row, Text
from connector.index.synonyms import Synonyms
from connector.language.analyzed import Analyzed
from connector.language.folding import fold, spell
from connector.language.stemming import DEFAULT_LANGUAGE
from connector.language.words import LONGEST_WORD, chunked, name_breaks, not_ascii, plain_words, split_name

Span: TypeAlias = tuple[int, int]
Snippet: TypeAlias = tuple[str, tuple[Span, ...]]

SNIPPET_CHARACTERS = 220
_LEAD_CHARACTERS = 60
_FOOTER_CHARACTERS = 200
_MOST_STRETCHES = 10_000


def highlight(query: str, text: str, language: str = DEFAULT_LANGUAGE, synonyms: Synonyms | None = None) -> list[Span]:
    """The (start, end) of what the query matches in a page's text, in order and without overlaps.

    A phrase that the page lacks is marked as far as it goes at the page's end, before any footer.
    """
    return Marker(parse_query(query, synonyms=synonyms)).marks(text, language)


class Marker:
    """Marks one query in many texts."""

    def __init__(self, query: Query) -> None:
        self._terms = query.terms
        self._openings = [_openings(leaf) for leaf in self._terms]
        self._stretches: dict[tuple[int, str], list[Span]] = {}

    def for_file(self, checksum: str | None) -> "Marker":
        """The marker for the pages of the file with these bytes."""
        return self

    def marks(self, text: str, language: str) -> list[Span]:
        """The matches in order and without overlaps."""
        return merged(span for span, _ in self._find(Analyzed(text, language)))

    def snippet(self, text: str, language: str) -> Snippet | None:
        """One line of the text with its marks, if the text has a match."""
        return found[1] if (found := self.placed_snippet(text, language)) else None

    def placed_snippet(self, text: str, language: str) -> tuple[int, Snippet] | None:
        """The same, after the offset in the text of the match that it shows."""
        if (
            not self._terms
            or not text
            or not (marks := self._search(text, language) or self._find(Analyzed(text, language)))
        ):
            return None
        core = self._core(text, marks)
        return core[0], excerpt(text, core, [span for span, _ in marks])

    def name_snippet(self, name: str, language: str) -> Snippet | None:
        """The same for a file's name, which is also found by its parts."""
        found = set(self.marks(name, language))
        for keep_codes in (False, True):
            spaces = [at + number for number, at in enumerate(name_breaks(name, keep_codes=keep_codes))]
            found.update(
                (start - bisect_left(spaces, start), end - bisect_left(spaces, end))
                for start, end in self.marks(split_name(name, keep_codes=keep_codes), language)
            )
        spans = sorted(found)
        return excerpt(name, spans[0], spans) if spans else None

    def _core(self, text: str, marks: list[tuple[Span, int]]) -> Span:
        """The stretch that a snippet shows."""
        return _densest(marks)

    def _search(self, text: str, language: str) -> list[tuple[Span, int]]:
        """What `_find` gives on a plain English page, much faster: only stretches that open like a term are read."""
        if language != DEFAULT_LANGUAGE or not all(self._openings) or _hides_letters(spaced := chunked(text)):
            return []
        found: list[tuple[Span, int]] = []
        for number, openings in enumerate(self._openings):
            before = len(found)
            for start, stretch in {each for opening in openings for each in _stretches(spaced, *opening)}:
                if (spans := self._stretches.get((number, stretch))) is None:
                    spans = self._stretches[number, stretch] = _spans(self._terms[number], Analyzed(stretch, language))
                found += [((start + first, start + last), number) for first, last in spans]
            if len(found) == before and self._terms[number].crosses_pages:
                return []
        if len(self._stretches) > _MOST_STRETCHES:
            self._stretches.clear()
        return sorted(set(found))

    def _find(self, page: Analyzed) -> list[tuple[Span, int]]:
        """Each match in order, with the number of its term."""
        found = []
        for number, leaf in enumerate(self._terms):
            spans = _spans(leaf, page) or (_unfinished(leaf, page) if leaf.crosses_pages else ())
            found += [(span, number) for span in spans]
        return sorted(found)


def _openings(leaf: Text) -> set[tuple[str, int]]:
    """How each of a term's rows begins in a text, and its number of words. Empty unless all are plain words."""
    if isinstance(leaf, Near):
        return set()
    rows = [row for row in leaf.rows if not row.is_alias]
    if not all(
        word.kind in {"stem", "exact"} and word.text.isalpha() and word.text.isascii()
        for row in rows
        for word in row.words
    ):
        return set()
    # A stemmer may change the end of what it keeps: "happy" has the stem "happi", and "dying" has "die".
    firsts = [(row.words[0].tokens([DEFAULT_LANGUAGE])[0], row) for row in rows]
    return {
        (re.sub("(?<=.)(?:ie|.)$", "", token) if row.stream == "stems" else token, len(row.words))
        for token, row in firsts
    }


def _hides_letters(text: str) -> bool:
    """Whether a character folds to plain letters or to nothing, as an accented one or a soft hyphen does."""
    return not text.isascii() and any(map(_folds_to_letters, set(not_ascii(text))))


@cache
def _folds_to_letters(character: str) -> bool:
    return not (folded := fold(spell(character))) or (folded.isascii() and folded.isalpha())


def _stretches(spaced: str, opening: str, words: int) -> Iterator[tuple[int, str]]:
    """Each run of so many chunks whose first has a word that opens so, and where it starts."""
    run, at = _chunk_run(words), spaced.find(opening)
    while at >= 0:
        start = at
        if not "a" <= spaced[at - 1 : at] <= "z":
            while start and not spaced[start - 1].isspace() and at - start < LONGEST_WORD:
                start -= 1
            if found := run(spaced, start):
                yield start, found[0]
        at = spaced.find(opening, at + 1)


@cache
def _chunk_run(words: int) -> Callable[[str, int], re.Match[str] | None]:
    """Punctuation that stands alone is a chunk but no word."""
    return re.compile(rf"\S{{1,300}}+(?:[^a-z0-9]++\S{{1,300}}+){{0,{words - 1}}}").match


def _spans(leaf: Text, page: Analyzed) -> list[Span]:
    if isinstance(leaf, Near):
        return [_span(found, page) for cluster in positions.clusters(leaf, page) for found in cluster]
    spans = [_span(found, page) for found in positions.term_ranges(leaf, page)]
    return spans + page.alias_spans(aliases) if (aliases := positions.found_aliases(leaf, page)) else spans


def _span(found: positions.Range, page: Analyzed) -> Span:
    return page.span(found[0])[0], page.span(found[1] - 1)[1]


def _unfinished(leaf: Text, page: Analyzed) -> list[Span]:
    """The part of a term that is on this page, where the rest is on the next."""
    if isinstance(leaf, Near):
        return [_span(found, page) for term in leaf.terms for found in positions.term_ranges(term, page)[-1:]]
    words = leaf.rows[0].words
    for count in range(len(words) - 1, 0, -1):
        for found in reversed(positions.row_ranges(Row(words[:count]), page)):
            span = _span(found, page)
            rest = page.text[span[1] :].rstrip()
            if len(rest) > _FOOTER_CHARACTERS:
                break
            if not plain_words(rest.partition("\n")[0]):
                return [span]
    return []


def merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _densest(marks: list[tuple[Span, int]]) -> Span:
    """The shortest stretch that has as many of the terms as a snippet has room for."""
    best, best_rank = marks[0][0], (1, 0)
    latest: dict[int, int] = {}
    for (start, end), term in marks:
        latest[term] = start
        if len(latest) > 1:
            near = [at for at in latest.values() if end - at <= SNIPPET_CHARACTERS] or [start]
            if (rank := (len(near), min(near) - end)) > best_rank:
                best, best_rank = (min(near), end), rank
    return best


def excerpt(text: str, core: Span, spans: list[Span]) -> Snippet:
    """The text around `core`, cut between words, with each run of white space as one space."""
    spare = max(0, SNIPPET_CHARACTERS - (core[1] - core[0]))
    start = max(0, min(core[0] - min(_LEAD_CHARACTERS, spare // 2), len(text) - SNIPPET_CHARACTERS))
    end = max(core[1], start + SNIPPET_CHARACTERS)
    window = text[start:end].replace("\n", " ").replace("\t", " ")
    if end < len(text):
        cut = window.rfind(" ", core[1] - start)
        window = window[:cut] if cut > 0 else window
    skip = window.find(" ", 0, core[0] - start) + 1 if start else 0
    opening = "… " if start else ""
    start, window = start + skip, window[skip:]
    marks = []
    for first, last in merged(span for span in spans if start <= span[0] < start + len(window)):
        before = len(opening) + len(" ".join(f"{window[: first - start]}.".split())) - 1
        marks.append((before, before + len(" ".join(window[first - start : last - start].split()))))
    return opening + " ".join(window.split()) + (" …" if text[end : end + 100].strip() else ""), tuple(marks)
