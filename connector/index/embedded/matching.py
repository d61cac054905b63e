"""Finding and scoring the pages that match a query, into the temporary table `hits`."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from connector.index import ranking
from connector.index.embedded import checking
from connector.index.embedded.database import PAGE_BITS
from connector.index.embedded.expressions import Expressions, TooComplexError, either
from connector.index.embedded.filtering import filter_sql
from connector.index.embedded.fulltext import PAGE_IDS
from connector.index.embedded.vocabulary import Vocabulary
from connector.index.page_text import EXCLUDING_ZONES, ZONES
from connector.index.query.tree import NEVER, And, Node, Not, Or, Query, Text, alternatives

SCORE = "(own + own * context / (own + context + 1e-30))"
"""The score of a row of `hits`. The context adds to it, but can at most double it."""

_OWN_WEIGHTS = ", ".join(str(ranking.OWN_WEIGHTS.get(zone, 0)) for zone in ZONES)
_CONTEXT_WEIGHTS = ", ".join(str(int(zone == "context")) for zone in ZONES)
_ADD_TO_SCORES = """
ON CONFLICT (id) DO UPDATE SET own = own + excluded.own, context = context + excluded.context, step = excluded.step
"""
_MOST_IN_ONE_MATCH = 16  # FTS5 visits every alternative for every row


class _Matches(NamedTuple):
    """The pages that match any of these expressions."""

    table: str
    expressions: tuple[str, ...]


class _Listed(NamedTuple):
    """Pages that were read and found to match in this zone, or over the break at their end."""

    zone: str
    pages: tuple[int, ...]


_Source = _Matches | _Listed


def find(matcher: "Matcher", query: Query, scope: str) -> None:
    """Fill `hits`, which lasts until the transaction is rolled back."""
    if query.root == NEVER:
        return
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

    def run(self, statement: str) -> None:
        self._db.execute(statement, self._values)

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


def bm25_scores(table: str) -> str:
    """The columns `own` and `context` for a row that a full-text table has matched."""
    return f"-bm25({table}, {_OWN_WEIGHTS}), -bm25({table}, {_CONTEXT_WEIGHTS}) * {ranking.CONTEXT_WEIGHT}"


def _scores(source: _Source) -> str:
    if isinstance(source, _Matches):
        return bm25_scores(source.table)
    if source.zone == "bridge":
        return f"{ranking.BRIDGE_SCORE}, 0"
    own, context = ranking.OWN_WEIGHTS.get(source.zone, 0), ranking.CONTEXT_WEIGHT * (source.zone == "context")
    return f"{own * ranking.CHECKED_SCORE}, {context * ranking.CHECKED_SCORE}"
