"""Keeping every search of a request to the files that its reader may see.

The lists `allow` and `deny` settle most files on the server. The rules of the rest are evaluated here, and those that
admit the reader are named by id. An id stands for the same rules for ever, so nothing that is kept goes stale.
"""

from collections.abc import Sequence
from threading import Lock

from cachetools import LRUCache

from connector.access.visibility import Visibility
from connector.index.server.connection import Connection, Json
from connector.index.server.reading import Reader

_IDS_AT_ONCE = 10_000  # as many hits as one search gives, and fewer than the buckets and terms that it may have

_rules_by_id: LRUCache[str, str] = LRUCache(100_000)
_lock = Lock()


class RestrictedReader(Reader):
    """It adds the filter to each query that passes through it, so no part of a search can forget to."""

    def __init__(self, connection: Connection, alias: str, visibility: Visibility, files: Json | None = None) -> None:
        super().__init__(connection, alias)
        self._visibility = visibility
        self._filter = _visible(self.for_statistics(), visibility, files)

    def for_few_files(self, files: Json) -> Reader:
        """Their ids alone make a much shorter filter than the lists and the ids of the whole index."""
        if not self._visibility.permitted:
            return self
        return RestrictedReader(self._connection, self._alias, self._visibility, files)

    def search(self, body: Json, **params: str) -> Json:
        return super().search(self._restricted(body), **params)

    def search_each(self, bodies: Sequence[Json]) -> list[Json]:
        return super().search_each([self._restricted(body) for body in bodies])

    def _restricted(self, body: Json) -> Json:
        return {**body, "query": {"bool": {"must": body.get("query", {"match_all": {}}), "filter": self._filter}}}


def _visible(reader: Reader, visibility: Visibility, files: Json | None) -> Json:
    has_rules = {"exists": {"field": "access.id"}}
    unrestricted = {"bool": {"must_not": [has_rules, _terms("source", visibility.restricted)]}}
    if not visibility.permitted:
        return unrestricted
    held, permitted = visibility.principals, _terms("source", visibility.permitted)
    if files:
        ways, unsettled = [], {"bool": {"filter": [files, has_rules]}}
    else:
        allowed, denied = _terms("access.allow", visibility.allowing), _terms("access.deny", held)
        listed: Json = {"bool": {"filter": allowed, "must_not": denied}}
        named = {"bool": {"should": [_terms("access.allow", held), _terms("access.maybe", held)]}}
        ways, unsettled = [listed], {"bool": {"filter": [permitted, named], "must_not": [listed]}}
    ids = [each for each, rules in _rules(reader, unsettled).items() if visibility.passes(rules)]
    ways += [{"terms": {"access.id": ids[at : at + _IDS_AT_ONCE]}} for at in range(0, len(ids), _IDS_AT_ONCE)]
    if not ways:  # without any clause, `should` would match every page
        return unrestricted
    return {"bool": {"should": [unrestricted, {"bool": {"filter": [permitted, {"bool": {"should": ways}}]}}]}}


def _terms(field: str, values: frozenset[str]) -> Json:
    return {"terms": {field: sorted(values)}}


def _rules(reader: Reader, query: Json) -> dict[str, str]:
    """The distinct rules of the matching pages, by id. The server caches the first answer until its index changes."""
    ids = [bucket["key"]["access.id"] for bucket in reader.buckets(query, ["access.id"], {}, _IDS_AT_ONCE)]
    with _lock:
        found = {each: rules for each in ids if (rules := _rules_by_id.get(each))}
    missing = [each for each in ids if each not in found]
    for at in range(0, len(missing), _IDS_AT_ONCE):
        body = {
            "query": {"terms": {"access.id": missing[at : at + _IDS_AT_ONCE]}},
            "collapse": {"field": "access.id"},
            "size": len(missing[at : at + _IDS_AT_ONCE]),
            "_source": ["access.id", "access.rules"],
        }
        stored = (hit["_source"]["access"] for hit in reader.search(body)["hits"]["hits"])
        fetched = {each["id"]: each["rules"] for each in stored}
        found |= fetched
        with _lock:
            _rules_by_id.update(fetched)
    return {each: found[each] for each in ids if each in found}
