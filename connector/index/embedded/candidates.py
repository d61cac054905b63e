"""The candidates for a question, in the temporary table `hits`."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest

from connector.index.embedded import access, filtering, rows
from connector.index.embedded.database import PAGE_BITS
from connector.index.embedded.expressions import either
from connector.index.embedded.matching import Matcher
from connector.index.labels import meta_values
from connector.index.page_text import ZONES
from connector.index.query.tree import ALWAYS, Node, Term
from connector.index.questions.candidates import (
    COUNTED_ZONES,
    OFFERING_ZONES,
    SCORED_ZONES,
    TAIL_FACTOR,
    CandidateFile,
    CandidatePage,
    Candidates,
    only_filters,
)
from connector.index.results import Search
from connector.model import MAX_PAGE_NUMBER

_WEIGHTS = ", ".join(str(int(zone in SCORED_ZONES)) for zone in ZONES)
_BEST_FILES = f"""
SELECT id, copy FROM (SELECT id >> {PAGE_BITS} AS id, max(own) AS score FROM hits GROUP BY 1)
CROSS JOIN files USING (id) ORDER BY score DESC, path
"""
_PAGES_OF_FILE = f"SELECT own / {TAIL_FACTOR}, id FROM hits WHERE id {rows.pages_of(':file')}"
_RESCORE = f"UPDATE hits SET own = ? WHERE id IN (SELECT id << {PAGE_BITS} | ? FROM files WHERE copy = ?)"


class EmbeddedCandidates(Candidates):
    def __init__(self, db: sqlite3.Connection, request: Search, binding: Node) -> None:
        self._db, self._request, self._binding = db, request, binding
        self._matcher = Matcher(db, request.scope)
        self._expressions: dict[Term, str] = {}
        self._searched = ""
        self._terms: Sequence[Term] = ()
        self._files: dict[str, int] = {}

    def count(self, terms: Sequence[Term]) -> tuple[int, list[int]]:
        total = self._choose_files()
        self._expressions = {term: either(self._matcher.expressions.of(term).get("stems", ())) for term in terms}
        counting = f"SELECT count(*) FROM stems WHERE stems MATCH ?{self._searched}"
        expressions = (self._expressions[term] for term in terms)
        return total, [self._db.execute(counting, (each,)).fetchone()[0] if each else 0 for each in expressions]

    def _choose_files(self) -> int:
        """Fill `searched`, unless every file is, and say how many pages those have."""
        db, matcher, request = self._db, self._matcher, self._request
        conditions = [*filtering.restriction(request, matcher.bind), *access.conditions(db, request.visibility)]
        if (filters := only_filters(self._binding)) != ALWAYS:
            conditions.append(matcher.holds(filters, "first_page"))
        if not conditions:
            return sum(matcher.vocabulary.languages.values())
        files = f"files JOIN (SELECT id AS file, id << {PAGE_BITS} AS id FROM files) AS first_page ON file = files.id"
        db.execute("DELETE FROM searched")
        matcher.run(f"INSERT INTO searched SELECT file FROM {files} WHERE {' AND '.join(conditions)}")
        totals = "SELECT min(id), max(id), total(max(1, page_count)) FROM searched CROSS JOIN contents USING (id)"
        first, last, pages = db.execute(totals).fetchone()
        bounds = f"{(first or 0) << PAGE_BITS} AND {(last or 0) << PAGE_BITS | MAX_PAGE_NUMBER}"
        self._searched = f" AND rowid BETWEEN {bounds} AND rowid >> {PAGE_BITS} IN searched"
        return int(pages)

    def match(self, terms: Sequence[Term], groups: Sequence[Sequence[Term]]) -> None:
        self._terms = terms
        if not terms:
            return
        matcher, pages = self._matcher, f"FROM stems WHERE stems MATCH ?{self._searched}"
        score = f"-bm25(stems, {_WEIGHTS}) * {TAIL_FACTOR}"
        self._db.execute(f"INSERT INTO hits SELECT rowid, {score}, 0, 0 {pages}", (self._joined(" OR ", terms),))
        offered = _within(OFFERING_ZONES, either(f"({self._joined(' AND ', group)})" for group in groups))
        self._db.execute(f"DELETE FROM hits WHERE id NOT IN (SELECT rowid {pages})", (offered,))
        if self._binding != only_filters(self._binding):
            matcher.run(f"DELETE FROM hits WHERE NOT {matcher.holds(self._binding, 'hits')}")

    def best_files(self, count: int) -> list[CandidateFile]:
        ranked = self._db.execute(_BEST_FILES)
        while len(self._files) < count and (row := ranked.fetchone()):
            self._files.setdefault(row[1], row[0])
        ranked.close()
        spreads = [self._spread(term) for term in self._terms]
        found = []
        for copy, file in self._files.items():
            content, placement = rows.read_file(self._db, file)
            counts, firsts = zip(*(spread.get(file, (0, 0)) for spread in spreads), strict=True)
            found.append(
                CandidateFile(
                    copy=copy,
                    checksum=content.info.checksum,
                    path=placement.virtual,
                    title="\n".join(meta_values(content.meta, "title")),
                    language=content.meta.get("language"),
                    page_count=content.page_count,
                    pages_with=counts,
                    on_first_page=[first == 1 for first in firsts],
                )
            )
        return found

    def _spread(self, term: Term) -> dict[int, tuple[int, int]]:
        """For each of the best files, how many of its pages have the term, and the number of the first."""
        statement = f"""
            SELECT rowid >> {PAGE_BITS}, count(*), min(rowid) & {MAX_PAGE_NUMBER} FROM stems
            WHERE stems MATCH ?{self._searched} AND rowid >> {PAGE_BITS} IN (SELECT value FROM json_each(?)) GROUP BY 1
        """
        values = _within(COUNTED_ZONES, self._expressions[term]), json.dumps(list(self._files.values()))
        return {file: (pages, first) for file, pages, first in self._db.execute(statement, values)}

    def best_pages(self, file_scores: Mapping[str, float], count: int, by_themselves: int) -> list[CandidatePage]:
        best = f"{_PAGES_OF_FILE} ORDER BY 1 DESC LIMIT {count}"
        pages = [
            (score, page, copy)
            for copy, file in self._files.items()
            for score, page in self._db.execute(best, {"file": file})
        ]
        chosen = nlargest(count, pages, key=lambda each: each[0] + file_scores[each[2]])
        chosen += nlargest(by_themselves, pages, key=lambda each: each[0])
        reading = "SELECT fields, body, language FROM pages WHERE id = ?"
        return [
            CandidatePage(copy, rows.page_of(fields, body), language)
            for _, page, copy in dict.fromkeys(chosen)
            for fields, body, language in self._db.execute(reading, (page,))
        ]

    def rescore(self, scores: Mapping[tuple[str, int], float]) -> None:
        self._db.executemany(_RESCORE, [(score, number, copy) for (copy, number), score in scores.items()])

    def _joined(self, operator: str, terms: Iterable[Term]) -> str:
        return operator.join(f"({self._expressions[term]})" for term in terms)


def _within(zones: Sequence[str], expression: str) -> str:
    return f"{{{' '.join(zones)}}}: ({expression})"
