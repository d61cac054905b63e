"""Searches that are complete or fail, and going through more results than one search returns."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from connector.errors import IndexMissingError, StoreError, StoreUnavailableError
from connector.index.server.bulk import json_lines
from connector.index.server.connection import Connection, Json, TooManyBucketsError, TransientError

_DOCUMENTS_AT_ONCE = 500
_BUCKETS_AT_ONCE = 2000
_SCROLL_KEPT = "30m"
# With several shards, scores are comparable only if the shards first pool their counts of each word.
_POOLED = "dfs_query_then_fetch"


class Reader:
    """A server answers 200 with part of the results when a shard fails. Here that is a transient error."""

    def __init__(self, connection: Connection, alias: str) -> None:
        self._connection = connection
        self._alias = alias

    def search(self, body: Json, **params: str) -> Json:
        return self._ask("_search", body, params)

    def for_statistics(self) -> "Reader":
        """A reader of every page, hidden ones too, for what is never shown."""
        return Reader(self._connection, self._alias)

    def for_few_files(self, files: Json) -> "Reader":
        """A reader for searches that are about the few files that this filter finds, and no others."""
        return self

    def finds(self, query: Json) -> bool:
        body = {"query": {"bool": {"filter": [query]}}, "size": 1, "_source": False, "track_total_hits": False}
        return bool(self.search(body)["hits"]["hits"])

    def search_each(self, bodies: Sequence[Json]) -> list[Json]:
        lines = json_lines(*(line for body in bodies for line in ({}, body)))
        return list(self._ask("_msearch", lines, {})["responses"]) if bodies else []

    def _ask(self, endpoint: str, body: Json | bytes, params: dict[str, str]) -> Json:
        def once() -> Json:
            try:
                path = f"/{self._alias}/{endpoint}"
                answer = self._connection.send("POST", path, body, tolerate=(), search_type=_POOLED, **params)
                for part in answer.get("responses", [answer]):
                    self._check(part)
            except IndexMissingError as error:
                if self._connection.send("GET", f"/{self._alias}/_mapping", tolerate={404}):
                    raise TransientError("the index was swapped during the search", "try again") from error
                raise
            return answer

        return self._connection.retry(once)

    def _check(self, answer: Json) -> None:
        if "error" in answer:
            raise self._connection.fault(answer.get("status", 500), answer["error"])
        shards = answer["_shards"]
        if answer.get("timed_out") or shards["successful"] < shards["total"]:
            raise self._connection.fault(503, next((each["reason"] for each in shards.get("failures", ())), None))

    def in_order(self, query: Json) -> Iterator[Json]:
        """Every hit, by file and page."""
        body = {"query": query, "size": _DOCUMENTS_AT_ONCE, "sort": ["file.id", "page.number"]}
        after: Json = {}
        while hits := self.search({**body, "track_total_hits": False, **after})["hits"]["hits"]:
            yield from hits
            after = {"search_after": hits[-1]["sort"]}

    def scroll(self, body: Json) -> Iterator[Json]:
        """Every hit, from one unchanging view. An answer that is lost takes its hits along, so they are counted."""
        answer = self.search({**body, "size": _DOCUMENTS_AT_ONCE, "track_total_hits": True}, scroll=_SCROLL_KEPT)
        left = answer["hits"]["total"]["value"]
        try:
            while hits := answer["hits"]["hits"]:
                yield from hits
                if not (left := left - len(hits)):
                    break
                more = {"scroll": _SCROLL_KEPT, "scroll_id": answer["_scroll_id"]}
                answer = self._connection.request("POST", "/_search/scroll", more)
        finally:
            with suppress(StoreError):  # it also ends by itself
                self._connection.send("DELETE", "/_search/scroll", {"scroll_id": answer.get("_scroll_id")})
        if left:
            raise StoreUnavailableError(f"{left:,} hits were lost on the way from the server", "try again")

    def buckets(
        self, query: Json, fields: Sequence[str], aggregations: Json, at_once: int = _BUCKETS_AT_ONCE
    ) -> Iterator[Json]:
        """A bucket for each combination of the fields' values, in their order."""
        sources = [{field: {"terms": {"field": field, "missing_bucket": True}}} for field in fields]
        composite: Json = {"size": at_once, "sources": sources}
        while True:
            body = {"query": query, "size": 0, "aggs": {"all": {"composite": composite, "aggs": aggregations}}}
            try:
                found = self.search(body)["aggregations"]["all"]
            except TooManyBucketsError:  # those of the inner aggregations count too
                if composite["size"] == 1:
                    raise
                composite["size"] //= 2
                continue
            yield from found["buckets"]
            if len(found["buckets"]) < composite["size"]:
                return
            composite["after"] = found["after_key"]
