"""Results from the matching pages: grouped by file with copies folded, or one by one."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from connector.index import ranking
from connector.index.embedded import access, adjusting, facets, filtering, fulltext, matching, rows
from connector.index.embedded.database import PAGE_BITS
from connector.index.embedded.vocabulary import Vocabulary
from connector.index.page_text import PageText
from connector.index.query.marks import Marker
from connector.index.query.sequences import loosened
from connector.index.query.suggestions import with_help
from connector.index.query.syntax import MAX_RESULTS, check_paging, parse_query, parse_request
from connector.index.query.tree import Node, Query, Word
from connector.index.results import FileHits, Hit, Results, Search
from connector.index.vectors import VectorStore

_FOUND = f"""
INSERT INTO found SELECT id, copy, path, score, pages FROM (
    SELECT id >> {PAGE_BITS} AS id, max({matching.SCORE}) AS score, count(*) AS pages FROM hits GROUP BY 1
) CROSS JOIN files USING (id)
"""
_ORDERS = {"newest": "coalesce(sent, modified) DESC", "oldest": "coalesce(sent, modified)", "name": "sort_name"}
_PAGE = f"SELECT fields, {', '.join(fulltext.STORED)} FROM pages WHERE id = ?"
_TOTALS = "SELECT count(*), coalesce(sum(pages), 0) FROM (SELECT max(pages) AS pages FROM found GROUP BY copy)"


def best_files(db: sqlite3.Connection, request: Search, vectors: VectorStore) -> Results:
    check_paging(request)
    query, marker = _match(db, request, vectors)
    db.execute(_FOUND)
    total_files, total_pages = db.execute(_TOTALS).fetchone()
    best = _best_of_each_copy(db, request)[request.offset :]
    copies = _copies(db, {copy: file for copy, file, _ in best})
    ranked = f"SELECT id, {matching.SCORE} FROM hits WHERE id {rows.pages_of(':file')} ORDER BY 2 DESC, id LIMIT :most"
    most = min(request.pages_per_file, MAX_RESULTS)
    files = []
    for copy, file, pages in best:
        hits = _hits(db, marker, db.execute(ranked, {"file": file, "most": most}))
        files.append(FileHits(ranking.in_order(hits, request), pages, tuple(copies[copy])))
    values, cut = facets.count(db, query) if request.facets else ({}, ())
    results = Results(tuple(files), total_files, total_pages, values, cut_facets=cut)
    return with_help(results, query, request, _Lookup(db, request, vectors))


def every_page(db: sqlite3.Connection, request: Search, vectors: VectorStore) -> Iterator[Hit]:
    query, marker = _match(db, request, vectors)
    order = _ORDERS.get(request.sort, "NULL") if request.in_page_order else "2 DESC"
    joined = f"hits CROSS JOIN files ON files.id = hits.id >> {PAGE_BITS}"
    ranked = db.execute(f"SELECT hits.id, {matching.SCORE} FROM {joined} ORDER BY {order}, path, file_id, hits.id")
    try:
        yield from ranking.with_notes(_hits(db, marker, ranked), query.notes)
    finally:
        ranked.close()


def _match(db: sqlite3.Connection, request: Search, vectors: VectorStore) -> tuple[Query, Marker]:
    """Fill `hits`, and say how the query was read."""
    is_tag_key = partial(filtering.has_tag_key, db, request)
    if request.match == "all":
        query = parse_request(request, paged=False, is_tag_key=is_tag_key)
        query = loosened(query, _Lookup(db, request, vectors).occurs)
    else:
        from connector.index.embedded.candidates import EmbeddedCandidates
        from connector.index.questions.question import read_question
        from connector.index.questions.ranking import rank

        question = read_question(request, Vocabulary(db).languages, is_tag_key)
        if question.keywords:
            return rank(question, request, EmbeddedCandidates(db, request, question.binding), vectors)
        query = question.without_keywords
    _find(db, query, request)
    return query, Marker(query)


class _Lookup:
    def __init__(self, db: sqlite3.Connection, request: Search, vectors: VectorStore) -> None:
        self._db, self._request, self._vectors = db, request, vectors
        self._matcher = matching.Matcher(db)

    def has_word(self, typed: str) -> bool:
        return self.occurs(parse_query(typed).root)

    def occurs(self, node: Node) -> bool:
        allowed = filtering.restriction(self._request, self._matcher.bind)
        allowed += access.conditions(self._db, self._request.visibility)
        return self._matcher.occurs(Query(node).terms, allowed)

    def has_hits(self, request: Search) -> bool:
        self._db.execute("DELETE FROM hits")
        _match(self._db, replace(request, limit=0), self._vectors)
        return bool(self._db.execute("SELECT 1 FROM hits LIMIT 1").fetchall())

    def similar(self, word: Word) -> dict[str, int]:
        vocabulary = self._matcher.vocabulary
        return {each: vocabulary.pages_with("words", each) for each in vocabulary.expand(word)}


def _find(db: sqlite3.Connection, query: Query, request: Search) -> None:
    """Fill `hits` with the matching pages of the files that may be searched."""
    matcher = matching.Matcher(db, request.scope)
    matching.find(matcher, query, request.scope)
    adjusting.adjust(db, matcher, query, request.scope)
    access.hide(db, request.visibility)
    values = filtering.Parameters()
    if allowed := " AND ".join(filtering.restriction(request, values.bind)):
        file = f"SELECT 1 FROM files WHERE files.id = hits.id >> {PAGE_BITS} AND {allowed}"
        db.execute(f"DELETE FROM hits WHERE NOT EXISTS ({file})", values)


def _best_of_each_copy(db: sqlite3.Connection, request: Search) -> list[tuple[str, int, int]]:
    """The (copy key, file, matching pages) up to the request's last, each key with its first file."""
    best: dict[str, tuple[str, int, int]] = {}
    count, order = request.offset + request.limit, _ORDERS.get(request.sort)
    ordered = (
        f"CROSS JOIN files USING (id) ORDER BY {order}, found.path, file_id" if order else "ORDER BY score DESC, path"
    )
    ranked = db.execute(f"SELECT found.copy, id, pages FROM found {ordered}")
    while len(best) < count and (row := ranked.fetchone()):
        best.setdefault(row[0], row)
    ranked.close()
    return list(best.values())


def _copies(db: sqlite3.Connection, shown: dict[str, int]) -> dict[str, list[str]]:
    copies: dict[str, list[str]] = {copy: [] for copy in shown}
    listing = f"SELECT copy, id, path FROM found WHERE copy IN ({', '.join('?' * len(shown))}) ORDER BY path"
    for copy, file, path in db.execute(listing, list(shown)):
        if file != shown[copy] and len(copies[copy]) < ranking.MAX_COPIES:
            copies[copy].append(path)
    return copies


def _hits(db: sqlite3.Connection, marker: Marker, ranked: Iterable[tuple[int, float]]) -> Iterator[Hit]:
    """A hit holds JSON, as do the tables, so no `PageDocument` is made in between."""
    for file, pages in groupby(ranked, lambda row: row[0] >> PAGE_BITS):
        shared = rows.read_file_json(db, file)
        for page, score in pages:
            fields, *stored = db.execute(_PAGE, (page,)).fetchone()
            text = PageText(*stored)
            yield ranking.make_hit(marker, score, shared.document(fields, text.body), text)
