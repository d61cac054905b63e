"""Where a query matches a text, and the snippet that shows it. Both indexes use it, so their snippets are alike."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import partial
from itertools import repeat
from typing import TypeAlias

from connector.index.query import positions
from connector.index.query.sequences import loosened
from connector.index.query.spans import Scanner, Span, hides_letters, range_span, text_spans
from connector.index.query.syntax import parse_query
from connector.index.query.tree import Near, Query, Row, Text
from connector.index.synonyms import Synonyms
from connector.language.analyzed import Analyzed
from connector.language.stemming import DEFAULT_LANGUAGE
from connector.language.words import chunked, name_breaks, plain_words, split_name

Snippet: TypeAlias = tuple[str, tuple[Span, ...]]

SNIPPET_CHARACTERS = 220
_LEAD_CHARACTERS = 60
_FOOTER_CHARACTERS = 200


def highlight(query: str, text: str, language: str = DEFAULT_LANGUAGE, synonyms: Synonyms | None = None) -> list[Span]:
    """The (start, end) of what the query matches in a page's text, in order and without overlaps.

    A phrase that the page lacks is marked as far as it goes at the page's end, before any footer.
    """
    parsed, occurs = parse_query(query, synonyms=synonyms), partial(positions.occurs, text=Analyzed(text, language))
    if not all(map(occurs, parsed.terms)):
        parsed = loosened(parsed, occurs)
    return Marker(parsed).marks(text, language)


class Marker:
    """Marks one query in many texts."""

    def __init__(self, query: Query) -> None:
        self._terms = query.terms
        self._scanners = [Scanner(leaf) for leaf in self._terms]
        self._can_scan = all(scanner.openings for scanner in self._scanners)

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
        return _densest(marks) if len(self._terms) > 1 else marks[0][0]

    def _search(self, text: str, language: str) -> list[tuple[Span, int]]:
        """What `_find` gives on a plain English page, much faster: only stretches that open like a term are read."""
        if language != DEFAULT_LANGUAGE or not self._can_scan or hides_letters(spaced := chunked(text)):
            return []
        found: list[tuple[Span, int]] = []
        for number, scanner in enumerate(self._scanners):
            if not (spans := scanner.spans(spaced)) and self._terms[number].crosses_pages:
                return []
            found += zip(spans, repeat(number))
        return sorted(found)

    def _find(self, page: Analyzed) -> list[tuple[Span, int]]:
        """Each match in order, with the number of its term."""
        found = []
        for number, leaf in enumerate(self._terms):
            spans = text_spans(leaf, page) or (_unfinished(leaf, page) if leaf.crosses_pages else ())
            found += [(span, number) for span in spans]
        return sorted(found)


def _unfinished(leaf: Text, page: Analyzed) -> list[Span]:
    """The part of a term that is on this page, where the rest is on the next."""
    if isinstance(leaf, Near):
        return [range_span(found, page) for term in leaf.terms for found in positions.term_ranges(term, page)[-1:]]
    words = leaf.rows[0].words
    for count in range(len(words) - 1, 0, -1):
        for found in reversed(positions.row_ranges(Row(words[:count]), page)):
            span = range_span(found, page)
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
    best, most = marks[0][0], 1
    latest: dict[int, int] = {}
    for (start, end), term in marks:
        latest[term] = start
        count, first = 0, start
        for at in latest.values():
            if end - at <= SNIPPET_CHARACTERS:
                count += 1
                if at < first:
                    first = at
        if count > most or (count == most > 1 and end - first < best[1] - best[0]):
            best, most = (first, end), count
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
    line, stop = " ".join(window.split()), start + len(window)
    shown = merged([span for span in spans if start <= span[0] < stop])
    if len(line) == len(window):
        shift = len(opening) - start
        marks = [(first + shift, min(last, stop) + shift) for first, last in shown]
    else:
        marks = []
        for first, last in shown:
            before = len(opening) + len(" ".join(f"{window[: first - start]}.".split())) - 1
            marks.append((before, before + len(" ".join(window[first - start : last - start].split()))))
    return opening + line + (" …" if text[end : end + 100].strip() else ""), tuple(marks)
