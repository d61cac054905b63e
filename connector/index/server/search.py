"""Searching a server: grouped by file with copies folded, or page by page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from connector.index import ranking
from connector.index.facets import folder_level
from connector.index.query.marks import Marker
from connector.index.query.suggestions import with_help
from connector.index.query.syntax import MAX_RESULTS, parse_query, parse_request
from connector.index.query.tree import Query, Word
from connector.index.results import FileHits, Hit, Results, Search
from connector.index.server import facets
from connector.index.server.clauses import field, narrowed
from connector.index.server.connection import Json
from connector.index.server.facets import COPY, distinct
from connector.index.server.filtering import has_tag_key, restriction
from connector.index.server.mapping import as_written
from connector.index.server.queries import Matcher
from connector.index.server.reading import Reader
from connector.index.server.text_fields import stored_text

_ORDERS: dict[str, Json | str] = {
    "newest": {"search.date": "desc"},
    "oldest": "search.date",
    "name": "search.sort_name",
}
_THEN = ["path.real", "file.id", "page.number"]
_FOR_A_HIT = {
    "excludes": [
        "meta.raw",
        "search.raw",
        "search.labels",
        "search.bridge",
        "search.context",
        "search.facets",
        "search.words",
        "search.stems",
    ]
}
_FILES_AT_ONCE = 100


def best_files(reader: Reader, request: Search) -> Results:
    """One search finds the best file of each set of copies, and one more for each of those finds its pages."""
    query = _parse(reader, request)
    matcher = Matcher(reader, query, restriction(request))
    matching = of_shown = matcher.pages(request.scope)
    counts = {"files": distinct(COPY), "pages": distinct("search.copy_page")}
    if request.facets:
        counts |= facets.aggregations(folder_level(query, lambda: _any_folder(reader, matching)))
    order = [_ORDERS.get(request.sort, "_score"), *_THEN]
    body = {"query": matching, "collapse": {"field": COPY}, "sort": order, "aggs": counts}
    answer = reader.search({**body, "from": request.offset, "size": request.limit, "_source": ["file.id"]})
    best = [(hit["fields"][COPY][0], hit["_source"]["file"]["id"]) for hit in answer["hits"]["hits"]]
    if request.scope == "file":
        of_shown = matcher.pages("file", {"terms": {COPY: [copy for copy, _ in best]}})
    marker = Marker(query)
    files: list[FileHits] = []
    for start in range(0, len(best), _FILES_AT_ONCE):
        bodies = [_best_pages(of_shown, *each, request.pages_per_file) for each in best[start : start + _FILES_AT_ONCE]]
        files += [_file_hits(marker, found, request) for found in reader.search_each(bodies) if found["hits"]["hits"]]
    totals = answer["aggregations"]
    values, cut = facets.facets(reader, matching, answer) if request.facets else ({}, ())
    results = Results(tuple(files), totals["files"]["value"], totals["pages"]["value"], values, cut_facets=cut)
    return with_help(results, query, request, _Lookup(reader, request, matcher.clauses.languages))


def every_page(reader: Reader, request: Search) -> Iterator[Hit]:
    query = _parse(reader, request, paged=False)
    marker, matching = Marker(query), Matcher(reader, query, restriction(request)).pages(request.scope)
    order = [_ORDERS.get(request.sort, "file.id") if request.in_page_order else "_score", *_THEN]
    body = {"query": matching, "sort": order, "track_scores": True, "_source": _FOR_A_HIT}
    for hit in reader.scroll(body):
        yield _hit(marker, hit)


def _parse(reader: Reader, request: Search, *, paged: bool = True) -> Query:
    return parse_request(request, paged=paged, is_tag_key=partial(has_tag_key, reader, request))


class _Lookup:
    def __init__(self, reader: Reader, request: Search, languages: Sequence[str]) -> None:
        self._reader, self._request, self._languages = reader, request, languages

    def has_word(self, typed: str) -> bool:
        matcher = Matcher(self._reader, parse_query(typed), restriction(self._request), self._languages)
        return self._reader.finds(matcher.anywhere())

    def has_hits(self, request: Search) -> bool:
        matcher = Matcher(self._reader, _parse(self._reader, request), restriction(request), self._languages)
        return self._reader.finds(matcher.pages(request.scope))

    def similar(self, word: Word) -> dict[str, int]:
        options = {
            "max_edits": word.edits,
            "prefix_length": 0,
            "min_word_length": 2,
            "suggest_mode": "always",
            "size": 50,
        }
        asked = {
            zone: {"text": word.text, "term": {"field": field("words", zone), **options}}
            for zone in ranking.OWN_WEIGHTS
        }
        found: Counter[str] = Counter()
        for entries in self._reader.search({"size": 0, "suggest": asked}).get("suggest", {}).values():
            found.update({option["text"]: option["freq"] for entry in entries for option in entry["options"]})
        return found


def _any_folder(reader: Reader, matching: Json) -> str:
    hits = reader.search({"query": matching, "size": 1, "sort": ["path.real"], "_source": ["path.folder"]})["hits"]
    return "".join(hit["_source"]["path"]["folder"] for hit in hits["hits"])


def _best_pages(matching: Json, copy: str, file_id: str, count: int) -> Json:
    paths = {"terms": {"field": "path.real", "size": ranking.MAX_COPIES + 1, "order": {"_key": "asc"}}}
    return {
        "query": narrowed(matching, {"term": {COPY: copy}}),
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
    return ranking.make_hit(marker, hit["_score"], as_written(hit), stored_text(hit["_source"]))
