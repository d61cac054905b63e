"""Finding and scoring the pages that match a query, into the temporary table `hits`."""

import json
import math
import sqlite3
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from connector.index import ranking
from connector.index.embedded import checking
from connector.index.embedded.database import PAGE_BITS
from connector.index.embedded.expressions import Expressions, TooComplexError, either, quoted
from connector.index.embedded.filtering import filter_sql
from connector.index.embedded.fulltext import PAGE_IDS
from connector.index.embedded.vocabulary import Vocabulary
from connector.index.page_text import EXCLUDING_ZONES, ZONES
from connector.index.query.tree import NEVER, And, Node, Not, Or, Query, Term, Text, Together, alternatives
from connector.language.stemming import language_of

SCORE = "(own + own * context / (own + context + 1e-30))"
"""The score of a row of `hits`. The context adds to it, but can at most double it."""

_OWN_WEIGHTS = ", ".join(str(ranking.OWN_WEIGHTS.get(zone, 0)) for zone in ZONES)
_CONTEXT_WEIGHTS = ", ".join(str(int(zone == "context")) for zone in ZONES)
_ADD_TO_SCORES = """
ON CONFLICT (id) DO UPDATE SET own = own + excluded.own, context = context + excluded.context, step = excluded.step
"""
_LOWERED = "{0} = max({0} - excluded.{0} * (1 - {1}), {0} * {1})"
_MOST_IN_ONE_MATCH = 16  # FTS5 visits every alternative for every row
_WORTH_LEVELLING = 0.9


class _Matches(NamedTuple):
    """The pages that match any of these expressions."""

    table: str
    expressions: tuple[str, ...]


class _Listed(NamedTuple):
    """Pages that were read and found to match in this zone, or over the break at their end."""

    zone: str
    pages: tuple[int, ...]


_Source = _Matches | _Listed


def find(db: sqlite3.Connection, query: Query, scope: str) -> None:
    """Fill `hits`, which lasts until the transaction is rolled back."""
    if query.root == NEVER:
        return
    matcher = Matcher(db, scope)
    required = [each for each in query.conditions if alternatives(each)] if scope == "page" else []
    clauses = [alternatives(each) for each in required]
    for sources in _combined([matcher.sources(clause) for clause in clauses]):
        matcher.score(sources, narrow=True)
    if others := [leaf for leaf in query.terms if not any(leaf in clause for clause in clauses)]:
        matcher.score(matcher.sources(others), narrow=False)
    matcher.run("DELETE FROM hits WHERE own <= 0")
    if conditions := [each for each in query.conditions if each not in required and query.terms]:
        matcher.run(f"DELETE FROM hits WHERE NOT {matcher.holds(And(tuple(conditions)), 'hits')}")
    if query.without_terms != NEVER:
        holds = matcher.holds(query.without_terms, PAGE_IDS)
        score = ranking.UNSCORED if query.terms else 1
        matcher.run(f"INSERT OR IGNORE INTO hits SELECT id, {score}, 0, 0 FROM {PAGE_IDS} WHERE {holds}")
    if not db.execute("SELECT 1 FROM hits LIMIT 1").fetchall():
        return
    matcher.level_aliases(query.terms)
    matcher.level_languages(query.terms, all_required=all(leaf in required for leaf in query.terms))
    if query.together:
        matcher.raise_together(query.together)


def _combined(clauses: Sequence[list[_Source]]) -> list[list[_Source]]:
    """Clauses that are each one expression on the same table become one, so that only pages with all are scored."""
    plain: dict[str, list[str]] = {}
    others = []
    for sources in clauses:
        match sources:
            case [_Matches(table, expressions)] if len(expressions) <= _MOST_IN_ONE_MATCH:
                plain.setdefault(table, []).append(f"({either(expressions)})")
            case _:
                others.append(sources)
    joined: list[list[_Source]] = [
        [_Matches(table, (" AND ".join(dict.fromkeys(each)),))] for table, each in plain.items()
    ]
    return joined + sorted(others, key=len)


class Matcher:
    """Builds and runs the statements of one query. What the person typed only ever goes into parameters."""

    def __init__(self, db: sqlite3.Connection, scope: str = "page") -> None:
        self._db = db
        self._shift = PAGE_BITS if scope == "file" else 0
        self.vocabulary = Vocabulary(db)
        self.expressions = Expressions(self.vocabulary)
        self._values: dict[str, Any] = {}
        self._sources: dict[Text, list[_Source]] = {}
        self._step = 0

    def run(self, statement: str) -> int:
        return self._db.execute(statement, self._values).rowcount

    def bind(self, value: object) -> str:
        name = f"v{len(self._values)}"
        self._values[name] = value
        return f":{name}"

    def sources(self, leaves: Iterable[Text]) -> list[_Source]:
        """Where the pages come from that have any of these."""
        matches: dict[str, dict[str, None]] = {}
        listed: list[_Source] = []
        for leaf in leaves:
            if leaf not in self._sources:
                self._sources[leaf] = self._resolve(leaf)
            for source in self._sources[leaf]:
                if isinstance(source, _Matches):
                    matches.setdefault(source.table, {}).update(dict.fromkeys(source.expressions))
                elif source.pages:
                    listed.append(source)
        return [*(_Matches(table, tuple(expressions)) for table, expressions in matches.items()), *listed]

    def _resolve(self, leaf: Text) -> list[_Source]:
        sources: list[_Source]
        try:
            found = self.expressions.of(leaf)
            sources = [_Matches(table, tuple(expressions)) for table, expressions in found.items()]
            on_bridges = either(f"{table}: ({either(expressions)})" for table, expressions in found.items())
        except TooComplexError:
            zones = checking.pages_by_zone(self._db, self.expressions, leaf)
            sources, on_bridges = [_Listed(zone, tuple(pages)) for zone, pages in zones.items()], None
        if leaf.crosses_pages and on_bridges != "":
            sources.append(
                _Listed("bridge", tuple(checking.crossing_pages(self._db, self.expressions, leaf, on_bridges)))
            )
        return sources

    def _select(self, source: _Source, zones: Sequence[str] = ZONES) -> tuple[str, str]:
        """The expression for a page's id, and what follows FROM, which ends in a condition."""
        if isinstance(source, _Listed):
            return "value", f"json_each({self.bind(json.dumps(source.pages))}) WHERE true"
        table, expressions = source
        within = "{}" if zones == ZONES else f"{{{{{' '.join(zones)}}}}}: ({{}})"
        if len(expressions) <= _MOST_IN_ONE_MATCH:
            return f"{table}.rowid", f"{table} WHERE {table} MATCH {self.bind(within.format(either(expressions)))}"
        each = self.bind(json.dumps([within.format(expression) for expression in expressions]))
        return f"{table}.rowid", f"json_each({each}) CROSS JOIN {table} WHERE {table} MATCH value"

    def score(self, sources: Sequence[_Source], *, narrow: bool) -> None:
        """Add to these pages' scores. The first call brings pages in; later ones, if they `narrow`, drop others."""
        for number, source in enumerate(sources):
            page, rows = self._select(source)
            among = f" AND +{page} IN (SELECT id FROM hits)" if self._step else ""
            # The first pages go into an empty table, and a plain insert is a tenth faster.
            is_first = not self._step and not number and "json_each" not in rows
            adding = "" if is_first else _ADD_TO_SCORES
            self.run(f"INSERT INTO hits SELECT {page}, {_scores(source)}, {self._step} FROM {rows}{among} {adding}")
        if narrow and self._step:
            self.run(f"DELETE FROM hits WHERE step < {self._step}")
        self._step += 1

    def occurs(self, leaves: Iterable[Text], allowed: Sequence[str]) -> bool:
        """Whether any of these is in a file that meets the conditions. It stops at the first page."""
        for page, rows in map(self._select, self.sources(leaves)):
            file = " AND ".join([f"files.id = {page} >> {PAGE_BITS}", *allowed])
            first = f"SELECT 1 FROM {rows} AND EXISTS (SELECT 1 FROM files WHERE {file}) LIMIT 1"
            if self._db.execute(first, self._values).fetchall():
                return True
        return False

    def holds(self, node: Node, table: str) -> str:
        """The condition on a table whose `id` is a page's."""
        if isinstance(node, And | Or):
            operator, empty = (" AND ", "1") if isinstance(node, And) else (" OR ", "0")
            return f"({operator.join(self.holds(part, table) for part in node.parts) or empty})"
        leaf, negation = (node.leaf, "NOT ") if isinstance(node, Not) else (node, "")
        if not isinstance(leaf, Text):
            file = f"files.id = {table}.id >> {PAGE_BITS}"
            return f"({negation}EXISTS (SELECT 1 FROM files WHERE {file} AND ({filter_sql(leaf, self.bind)})))"
        zones = EXCLUDING_ZONES if negation else ZONES
        sources = [
            each for each in self.sources([leaf]) if isinstance(each, _Matches) or each.zone in {*zones, "bridge"}
        ]
        selects = [
            f"SELECT {page} >> {self._shift} FROM {rows}" for page, rows in (self._select(s, zones) for s in sources)
        ]
        return f"({table}.id >> {self._shift} {negation}IN ({' UNION ALL '.join(selects)}))"

    def level_aliases(self, leaves: Iterable[Text]) -> None:
        """To BM25 the alias of `function1` is a rare word. Its part of a score is lowered to that of `function`."""
        languages = self.vocabulary.languages
        words = {
            (row.stream, alias): leaf.rows[0].words[0]
            for leaf in leaves
            if isinstance(leaf, Term) and len(leaf.rows[0].words) == 1
            for row in leaf.rows
            if row.is_alias and not row.words[0].is_open
            for alias in row.words[0].tokens(languages)
            if self.vocabulary.has(row.stream, alias)
        }
        for (table, alias), word in words.items():
            factor = self._rarity(table, [alias, *word.tokens(languages)]) / self._rarity(table, [alias])
            if factor < _WORTH_LEVELLING:
                source, kept = _Matches(table, (quoted(alias),)), self.bind(factor)
                page, rows = self._select(source)
                parts = f"SELECT {page}, {_scores(source)}, 0 FROM {rows} AND +{page} IN (SELECT id FROM hits)"
                lowered = ", ".join(_LOWERED.format(column, kept) for column in ("own", "context"))
                self.run(f"INSERT INTO hits {parts} ON CONFLICT (id) DO UPDATE SET {lowered}")

    def _rarity(self, table: str, tokens: Iterable[str]) -> float:
        """The weight that FTS5 would give these tokens if they were one."""
        total = sum(self.vocabulary.languages.values())
        pages = min(total, sum(self.vocabulary.pages_with(table, token) for token in tokens))
        return max(1e-6, math.log((total - pages + 0.5) / (pages + 0.5)))

    def level_languages(self, leaves: Iterable[Text], *, all_required: bool) -> None:
        """Stems are kept apart by language, so to BM25 an English word is a rare one on German pages.

        The scores of such pages are lowered to what they would be if all languages were counted together.
        """
        vocabulary, languages = self.vocabulary, self.vocabulary.languages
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
        near = self.expressions.of_row(together.near, within=ranking.near_distance(together.near))
        if near and not self._multiply(f"{{body context}}: ({near})", ranking.NEAR_FACTOR) and len(together.rows) == 1:
            return
        for rows, factor in ranking.rows_to_raise(together):
            if expression := either(filter(None, map(self.expressions.of_row, rows))):
                self._multiply(f"{{body context}}: ({expression})", factor, rows[0].stream)

    def _multiply(self, expression: str, factor: float, table: str = "stems") -> int:
        pages, times = f"SELECT rowid FROM {table} WHERE {table} MATCH {self.bind(expression)}", self.bind(factor)
        return self.run(f"UPDATE hits SET own = own * {times}, context = context * {times} WHERE id IN ({pages})")


def _scores(source: _Source) -> str:
    if isinstance(source, _Matches):
        table = source.table
        return f"-bm25({table}, {_OWN_WEIGHTS}), -bm25({table}, {_CONTEXT_WEIGHTS}) * {ranking.CONTEXT_WEIGHT}"
    if source.zone == "bridge":
        return f"{ranking.BRIDGE_SCORE}, 0"
    own, context = ranking.OWN_WEIGHTS.get(source.zone, 0), ranking.CONTEXT_WEIGHT * (source.zone == "context")
    return f"{own * ranking.CHECKED_SCORE}, {context * ranking.CHECKED_SCORE}"
