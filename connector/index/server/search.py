"""Searching a server: grouped by file with copies folded, or page by page."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from connector.index import ranking
from connector.index.facets import folder_level
from connector.index.query.marks import Marker
from connector.index.query.sequences import loosened
from connector.index.query.suggestions import with_help
from connector.index.query.syntax import MAX_RESULTS, check_paging, parse_query, parse_request
from connector.index.query.tree import Node, Query, Word
from connector.index.questions.question import read_question
from connector.index.questions.ranking import rank
from connector.index.results import FileHits, Hit, Results, Search
from connector.index.server import facets
from connector.index.server.candidates import ServerCandidates
from connector.index.server.clauses import field, narrowed
from connector.index.server.connection import Json
from connector.index.server.facets import COPY, distinct
from connector.index.server.filtering import has_tag_key, restriction
from connector.index.server.mapping import COPY_PAGE, as_written
from connector.index.server.queries import Matcher, languages_of
from connector.index.server.reading import Reader
from connector.index.server.text_fields import stored_text
from connector.index.vectors import VectorStore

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


def best_files(reader: Reader, request: Search, vectors: VectorStore) -> Results:
    """One search finds the best file of each set of copies, and one more for each of those finds its pages."""
    check_paging(request)
    languages = languages_of(reader)
    query, marker, pages = _match(reader, request, languages, vectors)
    matching = of_shown = pages()
    counts = {"files": distinct(COPY), "pages": distinct(COPY_PAGE)}
    if request.facets:
        counts |= facets.aggregations(folder_level(query, lambda: _any_folder(reader, matching)))
    order = [_ORDERS.get(request.sort, "_score"), *_THEN]
    body = {"query": matching, "collapse": {"field": COPY}, "sort": order, "aggs": counts}
    answer = reader.search({**body, "from": request.offset, "size": request.limit, "_source": ["file.id"]})
    best = [(hit["fields"][COPY][0], hit["_source"]["file"]["id"]) for hit in answer["hits"]["hits"]]
    if request.scope == "file":
        of_shown = pages({"terms": {COPY: [copy for copy, _ in best]}})
    files: list[FileHits] = []
    for start in range(0, len(best), _FILES_AT_ONCE):
        some = best[start : start + _FILES_AT_ONCE]
        bodies = [_best_pages(of_shown, *each, request.pages_per_file) for each in some]
        answers = reader.for_few_files({"terms": {COPY: [copy for copy, _ in some]}}).search_each(bodies)
        files += [_file_hits(marker, found, request) for found in answers if found["hits"]["hits"]]
    totals = answer["aggregations"]
    values, cut = facets.facets(reader, matching, answer) if request.facets else ({}, ())
    results = Results(tuple(files), totals["files"]["value"], totals["pages"]["value"], values, cut_facets=cut)
    return with_help(results, query, request, _Lookup(reader, request, languages, vectors))


def every_page(reader: Reader, request: Search, vectors: VectorStore) -> Iterator[Hit]:
    query, marker, pages = _match(reader, request, languages_of(reader), vectors)
    order = [_ORDERS.get(request.sort, "file.id") if request.in_page_order else "_score", *_THEN]
    body = {"query": pages(), "sort": order, "track_scores": True, "_source": _FOR_A_HIT}
    yield from ranking.with_notes((_hit(marker, hit) for hit in reader.scroll(body)), query.notes)


def _match(
    reader: Reader, request: Search, languages: Sequence[str], vectors: VectorStore
) -> tuple[Query, Marker, Callable[..., Json]]:
    """How the query was read, and what makes the server's query. That may be told which files' pages are needed."""
    is_tag_key = partial(has_tag_key, reader, request)
    if request.match == "all":
        query = parse_request(request, paged=False, is_tag_key=is_tag_key)
        query = loosened(query, _Lookup(reader, request, languages, vectors).occurs)
    elif (question := read_question(request, languages, is_tag_key)).keywords:
        candidates = ServerCandidates(reader, request, question.binding, languages)
        return *rank(question, request, candidates, vectors), lambda *within: candidates.query
    else:
        query = question.without_keywords
    return query, Marker(query), partial(Matcher(reader, query, restriction(request), languages).pages, request.scope)


class _Lookup:
    def __init__(self, reader: Reader, request: Search, languages: Sequence[str], vectors: VectorStore) -> None:
        self._reader, self._request, self._languages, self._vectors = reader, request, languages, vectors

    def has_word(self, typed: str) -> bool:
        return self.occurs(parse_query(typed).root)

    def occurs(self, node: Node) -> bool:
        matcher = Matcher(self._reader, Query(node), restriction(self._request), self._languages)
        return self._reader.finds(matcher.anywhere())

    def has_hits(self, request: Search) -> bool:
        *_, pages = _match(self._reader, replace(request, limit=0), self._languages, self._vectors)
        return self._reader.finds(pages())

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
