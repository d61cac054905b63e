"""Counting the values of facets on a server."""

from connector.index.facets import FACET_VALUES, Facets, make_facets
from connector.index.server.connection import Json
from connector.index.server.filtering import FACET_FIELDS
from connector.index.server.reading import Reader
from connector.language.folding import fold_name

COPY = "search.copy"

_TAGS = 2000
_LABELS = 500
_CHEAPLY_COUNTED = 3000  # a counter takes memory for this many, in every bucket


def distinct(field: str, exact_up_to: int = 40_000) -> Json:
    return {"cardinality": {"field": field, "precision_threshold": exact_up_to}}


def aggregations(folder_level: int) -> Json:
    terms = {name: _terms(field, FACET_VALUES + 1) for name, field in FACET_FIELDS.items()}
    terms["tag"]["terms"]["size"] = _TAGS
    terms["year"]["terms"]["order"] = [{"_key": "desc"}]
    terms["folder"]["terms"]["include"] = "/[^/]+" * (folder_level + 1)
    return terms | {f"{name}_labels": _terms(f"search.labels.{name}", _LABELS) for name in ("type", "source")}


def _terms(field: str, size: int) -> Json:
    terms = {"field": field, "size": size, "order": [{"files": "desc"}, {"_key": "asc"}]}
    return {"terms": terms, "aggs": {"files": distinct(COPY, _CHEAPLY_COUNTED)}}


def facets(reader: Reader, matching: Json, answer: Json) -> Facets:
    """A count that may be off, as it is large or a shard left the value out, is taken again as the total is."""
    found = {name: each for name, each in answer["aggregations"].items() if "buckets" in each}
    counts = {name: {b["key"]: b["files"]["value"] for b in each["buckets"]} for name, each in found.items()}
    wider = {name: counts.pop(f"{name}_labels") for name in ("type", "source")}
    incomplete = [name for name in counts if found[name]["sum_other_doc_count"]]
    sharded = answer["_shards"]["total"] > 1
    again = []
    for title, shown in make_facets(counts, wider).values.items():
        name, _, key = title.partition(":")
        for facet in shown:
            if facet.files >= _CHEAPLY_COUNTED or (sharded and name in incomplete):
                value = f"{key}={facet.value}" if title != name else facet.value
                again.append((counts[name], FACET_FIELDS[name], value))
                again += [(wider[name], f"search.labels.{name}", fold_name(value))] if name in wider else []
    if again:
        each = {"filters": {"filters": [{"term": {field: value}} for _, field, value in again]}}
        body = {"query": matching, "size": 0, "aggs": {"each": each | {"aggs": {"files": distinct(COPY)}}}}
        for (counted, _, value), bucket in zip(
            again, reader.search(body)["aggregations"]["each"]["buckets"], strict=True
        ):
            counted[value] = bucket["files"]["value"]
    return make_facets(counts, wider, incomplete)
