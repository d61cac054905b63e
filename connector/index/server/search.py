"""Searching a server: grouped by file with copies folded, or page by page."""

from collections.abc import Iterator
from itertools import islice

from connector.errors import QueryError
from connector.index import ranking
from connector.index.facets import folder_level
from connector.index.query.marks import Marker
from connector.index.query.syntax import MAX_RESULTS, Condition, Not, Query, Term
from connector.index.results import FileHits, Hit, Results, Search
from connector.index.server import facets, queries
from connector.index.server.connection import Json
from connector.index.server.facets import COPY, distinct
from connector.index.server.filtering import restriction
from connector.index.server.mapping import as_written
from connector.index.server.reading import Reader

MAX_FILES_IN_SCOPE = 1_000_000

_ORDERS: dict[str, Json | str] = {
    "newest": {"search.date": "desc"},
    "oldest": "search.date",
    "name": "search.sort_name",
}
_THEN = ["path.real", "file.id", "page.number"]
_FOR_A_HIT = {
    "excludes": ["meta.raw", "search.raw", "search.labels", "search.bridge", "search.context", "search.facets"]
}
_FILES_AT_ONCE = 100


def best_files(reader: Reader, query: Query, request: Search, language: str) -> Results:
    """One search finds the best file of each set of copies, and one more for each of those finds its pages."""
    matching = of_shown = _allowed(reader, query, request)
    counts = {"files": distinct(COPY), "pages": distinct("search.copy_page")}
    if request.facets:
        counts |= facets.aggregations(folder_level(query, lambda: _any_folder(reader, matching)))
    order = [_ORDERS.get(request.sort, "_score"), *_THEN]
    body = {"query": matching, "collapse": {"field": COPY}, "sort": order, "aggs": counts}
    answer = reader.search({**body, "from": request.offset, "size": request.limit, "_source": ["file.id"]})
    best = [(hit["fields"][COPY][0], hit["_source"]["file"]["id"]) for hit in answer["hits"]["hits"]]
    if request.scope == "file":
        of_shown = _allowed(reader, query, request, {"terms": {COPY: [copy for copy, _ in best]}})
    marker = Marker(query, language)
    files: list[FileHits] = []
    for start in range(0, len(best), _FILES_AT_ONCE):
        bodies = [_best_pages(of_shown, *each, request.pages_per_file) for each in best[start : start + _FILES_AT_ONCE]]
        files += [_file_hits(marker, found, request) for found in reader.search_each(bodies) if found["hits"]["hits"]]
    totals = answer["aggregations"]
    values, cut = facets.facets(reader, matching, answer) if request.facets else ({}, ())
    return Results(tuple(files), totals["files"]["value"], totals["pages"]["value"], values, cut_facets=cut)


def every_page(reader: Reader, query: Query, request: Search, language: str) -> Iterator[Hit]:
    marker = Marker(query, language)
    order = [_ORDERS.get(request.sort, "file.id") if request.in_page_order else "_score", *_THEN]
    body = {"query": _allowed(reader, query, request), "sort": order, "track_scores": True, "_source": _FOR_A_HIT}
    for hit in reader.scroll(body):
        yield _hit(marker, hit)


def _allowed(reader: Reader, query: Query, request: Search, *within: Json) -> Json:
    """The query for the matching pages of the files that may be searched."""
    allowed = restriction(request)
    matching = _matching(reader, query, request.scope, *within, *allowed)
    return queries.narrowed(matching, *allowed) if allowed else matching


def _any_folder(reader: Reader, matching: Json) -> str:
    hits = reader.search({"query": matching, "size": 1, "sort": ["path.real"], "_source": ["path.folder"]})["hits"]
    return "".join(hit["_source"]["path"]["folder"] for hit in hits["hits"])


def _best_pages(matching: Json, copy: str, file_id: str, count: int) -> Json:
    paths = {"terms": {"field": "path.real", "size": ranking.MAX_COPIES + 1, "order": {"_key": "asc"}}}
    return {
        "query": queries.narrowed(matching, {"term": {COPY: copy}}),
        "post_filter": {"term": {"file.id": file_id}},
        "aggs": {"paths": paths},
        "sort": ["_score", "page.number"],
        "track_scores": True,
        "size": min(count, MAX_RESULTS),
        "track_total_hits": True,
        "_source": _FOR_A_HIT,
    }


def _file_hits(marker: Marker, found: Json, request: Search) -> FileHits:
    hits = tuple(_hit(marker, hit) for hit in found["hits"]["hits"])
    paths = [each["key"] for each in found["aggregations"]["paths"]["buckets"]]
    copies = [path for path in paths if path != hits[0].document["path"]["real"]][: ranking.MAX_COPIES]
    return FileHits(ranking.in_order(hits, request), found["hits"]["total"]["value"], tuple(copies))


def _hit(marker: Marker, hit: Json) -> Hit:
    around = hit["_source"].get("search", {})
    return ranking.make_hit(marker, hit["_score"], as_written(hit), around.get("margin", ""), around.get("about", ""))


def _matching(reader: Reader, query: Query, scope: str, *within: Json) -> Json:
    """The query for the matching pages. A server cannot join pages, so for whole files they are first listed."""
    if scope == "page" or not query.clauses:
        return queries.pages(query)
    filters = [queries.holds(clause) for clause in query.clauses if not any(map(_is_text, clause))]
    textual = [clause for clause in query.clauses if any(map(_is_text, clause))]
    files = queries.narrowed({"match_all": {}}, *filters, *within)
    if len(textual) <= 1 and len(textual) == len(query.scored):
        return queries.pages_in(query, files)
    conditions = list(dict.fromkeys(_positive(each) for clause in textual for each in clause))
    tests = [queries.holds((condition,)) for condition in conditions]
    candidates = queries.narrowed(files, queries.any_of(tests)) if query.scored else files

    def holds(condition: Condition, counts: list[Json]) -> bool:
        return bool(counts[conditions.index(_positive(condition))]["doc_count"]) != isinstance(condition, Not)

    found = (
        bucket["key"]["file.id"]
        for bucket in reader.buckets(candidates, ["file.id"], {"has": {"filters": {"filters": tests}}})
        if all(any(holds(each, bucket["has"]["buckets"]) for each in clause) for clause in textual)
    )
    file_ids = list(islice(found, MAX_FILES_IN_SCOPE + 1))
    if len(file_ids) > MAX_FILES_IN_SCOPE:
        raise QueryError(f"over {MAX_FILES_IN_SCOPE:,} files hold these words", "add a word or a filter")
    return queries.pages_in(query, queries.among(file_ids))


def _positive(condition: Condition) -> Condition:
    return condition.condition if isinstance(condition, Not) else condition


def _is_text(condition: Condition) -> bool:
    return isinstance(_positive(condition), Term)
