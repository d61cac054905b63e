"""Adjusting the scores in `hits`: down where BM25 takes a common word for a rare one, and up for words in a row."""

import math
import sqlite3
from collections.abc import Iterable, Sequence
from functools import partial

from connector.index import ranking
from connector.index.embedded.expressions import either, quoted
from connector.index.embedded.matching import Matcher, bm25_scores
from connector.index.query.tree import Query, Term, Text, Together
from connector.language.stemming import language_of

_LOWERED = ", ".join(
    f"{column} = max({column} - excluded.{column} * (1 - :kept), {column} * :kept)" for column in ("own", "context")
)
_WORTH_LEVELLING = 0.9


def adjust(db: sqlite3.Connection, matcher: Matcher, query: Query, scope: str) -> None:
    """`matcher` has filled `hits`, and already knows the query's tokens."""
    if not db.execute("SELECT 1 FROM hits LIMIT 1").fetchall():
        return
    scores = _Scores(db, matcher)
    scores.level_aliases(query.terms)
    all_required = scope == "page" and all(leaf in query.conditions for leaf in query.terms)
    scores.level_languages(query.terms, all_required=all_required)
    if query.together:
        scores.raise_together(query.together)


class _Scores:
    def __init__(self, db: sqlite3.Connection, matcher: Matcher) -> None:
        self._db = db
        self._vocabulary = matcher.vocabulary
        self._expressions = matcher.expressions

    def level_aliases(self, leaves: Iterable[Text]) -> None:
        """To BM25 the alias of `function1` is a rare word. Its part of a score is lowered to that of `function`."""
        languages = self._vocabulary.languages
        words = {
            (row.stream, alias): leaf.rows[0].words[0]
            for leaf in leaves
            if isinstance(leaf, Term) and len(leaf.rows[0].words) == 1
            for row in leaf.rows
            if row.is_alias and not row.words[0].is_open
            for alias in row.words[0].tokens(languages)
            if self._vocabulary.has(row.stream, alias)
        }
        for (table, alias), word in words.items():
            factor = self._rarity(table, [alias, *word.tokens(languages)]) / self._rarity(table, [alias])
            if factor < _WORTH_LEVELLING:
                self._lower_part(table, quoted(alias), factor)

    def _lower_part(self, table: str, expression: str, kept: float) -> None:
        pages = f"{table} WHERE {table} MATCH :expression AND +rowid IN (SELECT id FROM hits)"
        parts = f"SELECT rowid, {bm25_scores(table)}, 0 FROM {pages}"
        lowering = f"INSERT INTO hits {parts} ON CONFLICT (id) DO UPDATE SET {_LOWERED}"
        self._db.execute(lowering, {"expression": expression, "kept": kept})

    def _rarity(self, table: str, tokens: Iterable[str]) -> float:
        """The weight that FTS5 would give these tokens if they were one."""
        total = sum(self._vocabulary.languages.values())
        pages = min(total, sum(self._vocabulary.pages_with(table, token) for token in tokens))
        return max(1e-6, math.log((total - pages + 0.5) / (pages + 0.5)))

    def level_languages(self, leaves: Iterable[Text], *, all_required: bool) -> None:
        """Stems are kept apart by language, so to BM25 an English word is a rare one on German pages.

        The scores of such pages are lowered to what they would be if all languages were counted together.
        """
        vocabulary, languages = self._vocabulary, self._vocabulary.languages
        rows = [leaf.rows[0] for leaf in leaves if isinstance(leaf, Term)]
        words = [word for row in rows if row.stream == "stems" for word in row.words if len(word.tokens(languages)) > 1]
        stems, found = list(map(vocabulary.stems, words)), {}
        for language in languages:
            listed = tuple([each.get(language, ()) for each in stems])
            if any(listed) and (all(listed) or not all_required):
                found[language] = listed
        # Languages can share their stems: a page in Russian has English ones for its words in Latin letters.
        distinct = set(found.values())
        if all_required and len(distinct) > 1:
            distinct = set(filter(self._on_one_page, distinct))
        if len(distinct) < 2:
            return
        found = {language: listed for language, listed in found.items() if listed in distinct}
        rarity = partial(self._rarity, "stems")
        overall = [rarity({token for each in found.values() for token in each[at]}) for at in range(len(words))]
        for language, listed in found.items():
            pairs = [(everywhere, rarity(own)) for everywhere, own in zip(overall, listed, strict=True) if own]
            factor = sum(everywhere for everywhere, _ in pairs) / sum(here for _, here in pairs)
            own = [token for tokens in listed for token in tokens if language_of(token) == language]
            if own and factor < _WORTH_LEVELLING:
                self._multiply(either(map(quoted, own)), factor)

    def _on_one_page(self, stems: Sequence[Sequence[str]]) -> bool:
        expression = " AND ".join(f"({either(map(quoted, choices))})" for choices in stems)
        return bool(self._db.execute("SELECT 1 FROM stems WHERE stems MATCH ? LIMIT 1", (expression,)).fetchall())

    def raise_together(self, together: Together) -> None:
        near = self._expressions.of_row(together.near, within=ranking.near_distance(together.near))
        if near and not self._multiply(f"{{body context}}: ({near})", ranking.NEAR_FACTOR) and len(together.rows) == 1:
            return
        for rows, factor in ranking.rows_to_raise(together):
            if expression := either(filter(None, map(self._expressions.of_row, rows))):
                self._multiply(f"{{body context}}: ({expression})", factor, rows[0].stream)

    def _multiply(self, expression: str, factor: float, table: str = "stems") -> int:
        pages = f"SELECT rowid FROM {table} WHERE {table} MATCH :expression"
        raising = f"UPDATE hits SET own = own * :factor, context = context * :factor WHERE id IN ({pages})"
        return self._db.execute(raising, {"expression": expression, "factor": factor}).rowcount
