"""Filters in the servers' query language."""

from connector.index.query.filters import Dated, Exact, Filter, tag_key_filter
from connector.index.results import Search
from connector.index.server.connection import Json
from connector.index.server.reading import Reader

FACET_FIELDS = {
    "type": "search.facets.type",
    "source": "source",
    "author": "search.facets.author",
    "year": "search.year",
    "folder": "search.facets.folder",
    "language": "search.facets.language",
    "tag": "tags",
}


def restriction(request: Search) -> list[Json]:
    """What a page must meet to be searched at all, whatever the query. Every search goes through this."""
    return [{"term": {"file.id": request.file_id}}] if request.file_id else []


def filter_query(condition: Filter) -> Json:
    if isinstance(condition, Dated):
        return {"range": {"search.date": {"gte" if condition.after else "lt": f"{condition.moment}Z"}}}
    if isinstance(condition, Exact):
        return {"term": {FACET_FIELDS[condition.facet]: condition.value}}
    tests = [_like(f"search.labels.{label}", pattern) for label, pattern in condition.patterns]
    # The server makes these labels itself, so they include the tags that an ingest pipeline adds.
    tests += [_like("tags.labels", pattern) for label, pattern in condition.patterns if label == "tag"]
    return {"bool": {"should": tests, "minimum_should_match": 1}} if tests else {"match_none": {}}


def _like(field: str, pattern: str) -> Json:
    if "*" not in pattern:
        return {"term": {field: pattern}}
    return {"wildcard": {field: {"value": pattern.replace("\\", "\\\\").replace("?", "\\?")}}}


def has_tag_key(reader: Reader, request: Search, key: str) -> bool:
    return reader.finds({"bool": {"filter": [filter_query(tag_key_filter(key)), *restriction(request)]}})
