"""Matches that FTS5 cannot decide: it narrows the pages to those with all the words, and each of those is read."""

import sqlite3
from collections.abc import Iterable

from connector.index import page_text
from connector.index.embedded import fulltext
from connector.index.embedded.expressions import Expressions, either
from connector.index.query import positions
from connector.index.query.positions import Streams
from connector.index.query.tree import Row, Term, Text

_MOST_ALTERNATIVES = 1000  # a word with more narrows little, and at a high cost


def pages_by_zone(db: sqlite3.Connection, expressions: Expressions, leaf: Text) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {zone: [] for zone in page_text.ZONES}
    for page in _candidates(db, expressions, leaf, bridges=False):
        if text := fulltext.stored_text(db, page):
            for zone, tokens in zip(page_text.ZONES, page_text.tokens(text), strict=True):
                if positions.occurs(leaf, Streams.of(tokens.all_words, tokens.all_stems, text.language)):
                    found[zone].append(page)
    return found


def crossing_pages(db: sqlite3.Connection, expressions: Expressions, leaf: Text, known: str | None) -> list[int]:
    """A bridge also holds words that are wholly on the next page, so even a find by a `known` expression is checked."""
    reading = "SELECT rowid, words, stems, cut, language FROM bridges WHERE"
    if known is None:
        candidates = _candidates(db, expressions, leaf, bridges=True)
        rows: Iterable[tuple[int, str, str, int, str]] = (
            row for page in candidates for row in db.execute(f"{reading} rowid = ?", (page,))
        )
    else:
        rows = db.execute(f"{reading} bridges MATCH ?", (known,))
    return [
        page
        for page, words, stems, cut, language in rows
        if positions.crosses(leaf, Streams(words.split(), stems.split(), frozenset(), language), cut)
    ]


def _candidates(db: sqlite3.Connection, expressions: Expressions, leaf: Text, *, bridges: bool) -> list[int]:
    def with_words(row: Row) -> set[int]:
        choices = [expressions.of_word(word) for word in row.words if word.text != "*"]
        if not all(choices):
            return set()
        narrowing = [f"({either(each)})" for each in choices if len(each) <= _MOST_ALTERNATIVES]
        for run in row.runs:
            tokens = [expressions.of_word(word) for word in run.words]
            if len(tokens) > 1 and all(len(each) == 1 for each in tokens):
                narrowing.append(" + ".join(each[0] for each in tokens))
        table = "bridges" if bridges else row.stream
        if not narrowing:
            return {page for (page,) in db.execute(f"SELECT id FROM {fulltext.PAGE_IDS}")}
        match = " AND ".join(narrowing)
        match = f"{row.stream}: ({match})" if bridges else match
        return {page for (page,) in db.execute(f"SELECT rowid FROM {table} WHERE {table} MATCH ?", (match,))}

    terms = [leaf] if isinstance(leaf, Term) else leaf.terms
    return sorted(set.intersection(*(set().union(*map(with_words, term.rows)) for term in terms)))
