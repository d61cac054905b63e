"""The candidates for a question, and then the query that gives all its pages their final scores."""

from collections.abc import Iterable, Mapping, Sequence

from connector.documents import page_from_json
from connector.index.labels import meta_values
from connector.index.page_text import ZONES
from connector.index.query.tree import Node, Query, Term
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
from connector.index.questions.ranking import BEST_BY_THEMSELVES, RESCORED_PAGES
from connector.index.results import Search
from connector.index.server import sizes
from connector.index.server.clauses import any_of, narrowed
from connector.index.server.connection import Json
from connector.index.server.facets import COPY
from connector.index.server.filtering import restriction
from connector.index.server.mapping import COPY_PAGE, copy_page
from connector.index.server.queries import Matcher
from connector.index.server.reading import Reader
from connector.index.server.text_fields import stored_text

_AS_IN_FTS5 = 2.2  # Lucene leaves the factor k1 + 1 out of BM25
_TERMS_AT_ONCE = 50
_ADDED_CLAUSES = RESCORED_PAGES + BEST_BY_THEMSELVES  # one for each page, or file, that is given its score
_OF_A_FILE = ["file.id", "file.checksum", "path.virtual", "meta.title", "meta.language", "page.count"]


class ServerCandidates(Candidates):
    """`query` finds the offered pages."""

    def __init__(self, reader: Reader, request: Search, binding: Node, languages: Sequence[str]) -> None:
        allowed = restriction(request)
        matcher = Matcher(reader, Query(binding), allowed, languages)
        self._reader = reader
        self._clauses = matcher.clauses
        self._bound = matcher.pages(request.scope)
        self._searched = Matcher(reader, Query(only_filters(binding)), allowed, languages).pages("page")
        self._found: dict[tuple[Term, str], list[Json]] = {}
        self._terms: Sequence[Term] = ()
        self._scoring: Json = {}
        self._offered: list[Json] = []
        self._files: dict[str, str] = {}
        self.query: Json = {"match_none": {}}

    def count(self, terms: Sequence[Term]) -> tuple[int, list[int]]:
        batches = (terms[start : start + _TERMS_AT_ONCE] for start in range(0, len(terms), _TERMS_AT_ONCE))
        counting = {"query": self._searched, "size": 0, "track_total_hits": True}
        answers = self._reader.search_each([counting | {"aggs": self._having(each, ZONES)} for each in batches])
        counts = [bucket["doc_count"] for each in answers for bucket in each["aggregations"]["having"]["buckets"]]
        return answers[0]["hits"]["total"]["value"], counts

    def match(self, terms: Sequence[Term], groups: Sequence[Sequence[Term]]) -> None:
        self._terms = terms
        room = sizes.MOST_CLAUSES - _ADDED_CLAUSES - sizes.size(self._bound)
        if self._match_first(len(terms), groups) > room:
            sizes.drop_idle(self._reader, [self._of(term, zone) for term in terms for zone in ZONES])
            # The terms come rarest first, and the pages that are found are scored again by all of them.
            count = len(terms)
            while self._match_first(count, groups) > room and count > 1:
                count -= 1
        self.rescore({})

    def _match_first(self, count: int, groups: Sequence[Sequence[Term]]) -> int:
        """Offer and score by so many of the terms, and say how many clauses that takes."""
        terms = self._terms[:count]
        kept = (group for group in groups if all(term in terms for term in group))
        offering = any_of({"bool": {"filter": [self._in([term], OFFERING_ZONES) for term in group]}} for group in kept)
        self._offered = [offering, self._bound]
        self._scoring = self._in(terms, SCORED_ZONES)
        return sizes.size([offering, self._scoring])

    def best_files(self, count: int) -> list[CandidateFile]:
        body = {"query": self._by_bm25(), "collapse": {"field": COPY}, "sort": ["_score", "path.real"], "size": count}
        hits = self._reader.search({**body, "_source": _OF_A_FILE, "track_total_hits": False})["hits"]["hits"]
        self._files = {hit["_source"]["file"]["id"]: hit["fields"][COPY][0] for hit in hits}
        spreads = self._spreads() if hits else {}
        found = []
        for source in (hit["_source"] for hit in hits):
            meta, spread = source.get("meta", {}), spreads.get(source["file"]["id"])
            if spread:  # else it was deleted a moment ago
                found.append(
                    CandidateFile(
                        copy=self._files[source["file"]["id"]],
                        checksum=source["file"].get("checksum"),
                        path=source["path"]["virtual"],
                        title="\n".join(meta_values(meta, "title")),
                        language=meta.get("language"),
                        page_count=source["page"]["count"],
                        pages_with=[each["doc_count"] for each in spread],
                        on_first_page=[each["first"]["value"] == 1 for each in spread],
                    )
                )
        return found

    def _spreads(self) -> dict[str, list[Json]]:
        """For each of the best files and each term, how many pages have it, and the number of the first."""
        having = self._having(self._terms, COUNTED_ZONES)
        having["having"]["aggs"] = {"first": {"min": {"field": "page.number"}}}
        files = {"terms": {"field": "file.id", "size": len(self._files)}, "aggs": having}
        answer = self._reader.search({"query": self._of_files(self._files), "size": 0, "aggs": {"files": files}})
        return {bucket["key"]: bucket["having"]["buckets"] for bucket in answer["aggregations"]["files"]["buckets"]}

    def best_pages(self, file_scores: Mapping[str, float], count: int, by_themselves: int) -> list[CandidatePage]:
        files = {file: copy for file, copy in self._files.items() if copy in file_scores}
        alone = narrowed(self._by_bm25(), self._of_files(files))
        added = [_scored({"term": {"file.id": file}}, file_scores[copy] / _AS_IN_FTS5) for file, copy in files.items()]
        reading = {
            "_source": ["content", "page", "file.id", "search.language"],
            "sort": ["_score", "path.real", "page.number"],
        }
        answers = self._reader.search_each(
            [
                {"query": {"bool": {"must": [alone], "should": added}}, "size": count, **reading},
                {"query": alone, "size": by_themselves, **reading},
            ]
        )
        sources = {hit["_id"]: hit["_source"] for answer in answers for hit in answer["hits"]["hits"]}
        return [
            CandidatePage(
                files[each["file"]["id"]],
                page_from_json(each["page"], each.get("content", "")),
                stored_text(each).language,
            )
            for each in sources.values()
        ]

    def rescore(self, scores: Mapping[tuple[str, int], float]) -> None:
        given = [_scored({"term": {COPY_PAGE: copy_page(*place)}}, score) for place, score in scores.items()]
        others = {"bool": {"must": [self._scoring], "boost": TAIL_FACTOR * _AS_IN_FTS5}}
        self.query = {"bool": {"filter": self._offered, "should": [{"dis_max": {"queries": [others, *given]}}]}}

    def _by_bm25(self) -> Json:
        return {"bool": {"filter": self._offered, "should": [self._scoring]}}

    def _in(self, terms: Iterable[Term], zones: Sequence[str]) -> Json:
        return any_of(clause for term in terms for zone in zones for clause in self._of(term, zone))

    def _of(self, term: Term, zone: str) -> list[Json]:
        if (term, zone) not in self._found:
            self._found[term, zone] = self._clauses.of(term, zone)
        return self._found[term, zone]

    def _having(self, terms: Sequence[Term], zones: Sequence[str]) -> Json:
        return {"having": {"filters": {"filters": [self._in([term], zones) for term in terms]}}}

    @staticmethod
    def _of_files(file_ids: Iterable[str]) -> Json:
        return {"terms": {"file.id": list(file_ids)}}


def _scored(query: Json, score: float) -> Json:
    return {"constant_score": {"filter": query, "boost": score}}
