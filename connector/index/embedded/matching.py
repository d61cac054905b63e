"""Finding and scoring the pages that match a query, into the temporary table `hits`."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from connector.index import ranking
from connector.index.embedded.database import PAGE_BITS
from connector.index.embedded.filtering import filter_sql
from connector.index.embedded.fulltext import PAGE_IDS
from connector.index.query.marks import crosses
from connector.index.query.syntax import Clause, Condition, Not, Query, Term

SCORE = "(own + own * context / (own + context + 1e-30))"
"""The score of a row of `hits`. The context adds to it, but can at most double it."""

_OWN_WEIGHTS = f"1, {ranking.MARGIN_WEIGHT}, {ranking.ABOUT_WEIGHT}, 0"
_ADD_TO_SCORES = """
ON CONFLICT (id) DO UPDATE SET own = own + excluded.own, context = context + excluded.context, step = excluded.step
"""


def find(db: sqlite3.Connection, query: Query, scope: str) -> None:
    """Fill `hits`, which lasts until the transaction is rolled back."""
    if not query.clauses:
        return
    matcher = _Matcher(db)
    if scope == "file":
        steps, conditions = [[tuple(query.terms)]] if query.scored else [], list(query.clauses)
    else:
        stemmed = [clause for clause in query.scored if all(term.kind == "stem" for term in clause)]
        steps = [[clause] for clause in dict.fromkeys(query.scored) if clause not in stemmed]
        steps, conditions = steps + ([stemmed] if stemmed else []), query.unscored
    if not steps:
        matcher.run(f"INSERT INTO hits SELECT id, 1, 0, 0 FROM {PAGE_IDS}")
    for number, clauses in enumerate(steps):
        matcher.score(clauses, number)
    wanted = [matcher.holds(clause, scope) for clause in conditions]
    matcher.run(f"DELETE FROM hits WHERE NOT ({' AND '.join(['own > 0', *wanted])})")
    if together := query.together:
        matcher.raise_together(together)


class _Matcher:
    """Builds and runs the statements of one query. What the person typed only ever goes into parameters."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._values: dict[str, Any] = {}
        self._crossing: list[Term] = []

    def run(self, statement: str) -> int:
        return self._db.execute(statement, self._values).rowcount

    def _bind(self, value: object) -> str:
        name = f"v{len(self._values)}"
        self._values[name] = value
        return f":{name}"

    def score(self, clauses: Sequence[Sequence[Term]], step: int) -> None:
        """Narrow the hits to the pages that also meet the clauses. Several clauses must all be of stemmed words."""
        selects = []
        for table in ("words", "exact"):
            groups = [" OR ".join(_expression(t) for t in clause if _table(t) == table) for clause in clauses]
            if all(groups):
                match = self._bind(" AND ".join(f"({group})" for group in dict.fromkeys(groups)))
                scores = f"-bm25({table}, {_OWN_WEIGHTS}), -bm25({table}, 0, 0, 0, 1) * {ranking.CONTEXT_WEIGHT}"
                selects.append((scores, f"{table} WHERE {table} MATCH {match}"))
        selects += [(f"{ranking.BRIDGE_SCORE}, 0", self._bridges(term)) for term in clauses[0] if term.crosses_pages]
        among = " AND +rowid IN (SELECT id FROM hits)" if step else ""
        for number, (scores, source) in enumerate(selects):
            # The first pages go into an empty table, and a plain insert is a tenth faster.
            adding = _ADD_TO_SCORES if step or number else ""
            self.run(f"INSERT INTO hits SELECT rowid, {scores}, {step} FROM {source}{among} {adding}")
        if step:
            self.run(f"DELETE FROM hits WHERE step < {step}")

    def _bridges(self, term: Term) -> str:
        """A bridge also holds words that are wholly on the next page, so each find is checked."""
        if not self._crossing:
            terms = self._crossing
            self._db.create_function("crosses", 3, lambda number, text, cut: crosses(terms[number], text, cut))
        self._crossing.append(term)
        match = self._bind(_expression(term))
        return f"bridges WHERE bridges MATCH {match} AND crosses({len(self._crossing) - 1}, text, cut)"

    def raise_together(self, row: Term) -> None:
        near = Term("near", " ".join(row.words), row.words, ranking.NEAR_DISTANCE)
        for term, factor in ((near, ranking.NEAR_FACTOR), (row, ranking.ROW_FACTOR)):
            pages = f"SELECT rowid FROM words WHERE words MATCH {self._bind('{body context}: ' + _expression(term))}"
            if not self.run(
                f"UPDATE hits SET own = own * {factor}, context = context * {factor} WHERE id IN ({pages})"
            ):
                return

    def holds(self, clause: Clause, scope: str) -> str:
        return f"({' OR '.join(self._test(condition, scope) for condition in clause)})"

    def _test(self, condition: Condition, scope: str) -> str:
        if isinstance(condition, Not):
            return f"NOT {self._test(condition.condition, scope)}"
        if isinstance(condition, Term):
            shift = PAGE_BITS if scope == "file" else 0
            table = _table(condition)
            sources = [f"{table} WHERE {table} MATCH {self._bind(_expression(condition))}"]
            sources += [self._bridges(condition)] if condition.crosses_pages else []
            return f"(id >> {shift} IN ({' UNION ALL '.join(f'SELECT rowid >> {shift} FROM {s}' for s in sources)}))"
        wanted = filter_sql(condition, self._bind)
        return f"EXISTS (SELECT 1 FROM files WHERE files.id = hits.id >> {PAGE_BITS} AND ({wanted}))"


def _table(term: Term) -> str:
    return "words" if term.kind == "stem" else "exact"


def _expression(term: Term) -> str:
    """The term in FTS5's syntax. Folded words hold no quotes."""
    phrases = [f'"{" ".join(words)}"' for words in term.parts]
    if term.kind == "near":
        # NEAR counts every word between the first phrase and the last, also those of the other phrases.
        inner = sum(map(len, term.parts[1:-1]))
        return f"NEAR({' '.join(phrases)}, {term.distance + inner})"
    return phrases[0] + ("*" if term.kind == "prefix" else "")
