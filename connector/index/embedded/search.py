"""Results from the matching pages: grouped by file with copies folded, or one by one."""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from connector.documents import PageDocument
from connector.index import ranking
from connector.index.embedded import matching, rows
from connector.index.embedded.database import PAGE_BITS
from connector.index.query.marks import Marker
from connector.index.query.syntax import MAX_RESULTS, Query
from connector.index.results import Facet, FileHits, Hit, Results, Search

_LANGUAGE = "english"
_FOUND = f"""
INSERT INTO found SELECT id, copy, path, score, pages FROM (
    SELECT id >> {PAGE_BITS} AS id, max({matching.SCORE}) AS score, count(*) AS pages FROM hits GROUP BY 1
) CROSS JOIN files USING (id)
"""
_ALL_IN_ORDER = f"""
SELECT hits.id, {matching.SCORE} FROM hits CROSS JOIN files ON files.id = hits.id >> {PAGE_BITS}
ORDER BY 2 DESC, path, hits.id
"""
_TOTALS = "SELECT count(*), coalesce(sum(pages), 0) FROM (SELECT max(pages) AS pages FROM found GROUP BY copy)"
_FACETS = {
    "type": ("type_name", ""),
    "source": ("source_name", ""),
    "author": ("each.value", ", json_each(authors) AS each"),
    "year": ("substr(modified, 1, 4)", ""),
}


def best_files(db: sqlite3.Connection, query: Query, request: Search) -> Results:
    matching.find(db, query, request.scope)
    db.execute(_FOUND)
    total_files, total_pages = db.execute(_TOTALS).fetchone()
    best = _best_of_each_copy(db, request.offset + request.limit)[request.offset :]
    copies = _copies(db, {copy: file for copy, file, _ in best})
    marker = Marker(query, _LANGUAGE)
    ranked = f"SELECT id, {matching.SCORE} FROM hits WHERE id {rows.pages_of(':file')} ORDER BY 2 DESC, id LIMIT :most"
    most = min(request.pages_per_file, MAX_RESULTS)
    files = tuple(
        FileHits(tuple(_hits(db, marker, db.execute(ranked, {"file": file, "most": most}))), pages, tuple(copies[copy]))
        for copy, file, pages in best
    )
    return Results(files, total_files, total_pages, _facets(db) if request.facets else {})


def every_page(db: sqlite3.Connection, query: Query, request: Search) -> Iterator[Hit]:
    matching.find(db, query, request.scope)
    ranked = db.execute(_ALL_IN_ORDER)
    try:
        yield from _hits(db, Marker(query, _LANGUAGE), ranked)
    finally:
        ranked.close()


def _best_of_each_copy(db: sqlite3.Connection, count: int) -> list[tuple[str, int, int]]:
    """The first `count` (copy key, file, matching pages), each key with its best file."""
    best: dict[str, tuple[str, int, int]] = {}
    ranked = db.execute("SELECT copy, id, pages FROM found ORDER BY score DESC, path")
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
    file_of = lru_cache(64)(partial(rows.read_file, db))
    for page, score in ranked:
        fields, body, *around = db.execute(
            "SELECT fields, body, margin, about FROM pages WHERE id = ?", (page,)
        ).fetchone()
        document = PageDocument(rows.page_of(fields, body), *file_of(page >> PAGE_BITS))
        yield ranking.make_hit(marker, score, document.as_json(), *around)


def _facets(db: sqlite3.Connection) -> dict[str, tuple[Facet, ...]]:
    counts = "SELECT {0}, count(DISTINCT found.copy) FROM found CROSS JOIN files USING (id){1} GROUP BY 1"
    return {name: ranking.make_facet(name, db.execute(counts.format(*parts))) for name, parts in _FACETS.items()}
