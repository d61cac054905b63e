"""What is sent meets Elastic's specification. The contract suite checks each of its own requests as well."""

import dataclasses
import json

import pytest

from connector.index.base import Stamp
from connector.index.results import Search
from connector.index.server import ServerIndex, mapping
from connector.index.settings import LANGUAGES, ServerSettings
from tests.support import elastic_spec, needs
from tests.support.indexed import found, in_export_order, make_file, span


@pytest.fixture(autouse=True)
def specification_is_fetched():
    if not elastic_spec.available():
        needs.missing("Elastic's API specification (scripts/elastic-spec)")


@pytest.fixture(params=elastic_spec.VERSIONS)
def specification(request):
    return elastic_spec.specification(request.param)


def test_the_index_of_each_language_is_well_defined(specification):
    for language in LANGUAGES:
        body = mapping.definition(ServerSettings(language=language, shards=2, replicas=0), Stamp("i", "g"), "alias")
        assert specification.errors("PUT", "/pagedex-1", json.dumps(body)) == []


def test_every_kind_of_request_is_valid_and_a_planted_error_in_any_is_caught(relay):
    file = make_file("long.pdf", *["one two"] * 501)
    with ServerIndex(dataclasses.replace(relay.settings, pipeline="_none")) as index:
        index.start_rebuild()
        staged = index.start_rebuild()
        staged.write([file])
        staged.restore([in_export_order(file)])
        index.finish_rebuild(staged)
        with ServerIndex(relay.settings) as without_pipeline:
            assert without_pipeline.place([(file[0].placement, range(1, 3))]) == set()
        for scope in ("page", "file"):
            query = 'one two "two one" "one two"~3 tw* one-t* -three path:long type:pdf after:2020 before:2030'
            assert index.search(Search(query, scope, facets=True)).files
        assert len(found(index, "one")) == len(list(index.export())) == next(index.files("docs")).pages
        index.delete([span(index.read(span(file, range(2))), range(2))])
    assert elastic_spec.errors(relay.requests) == []

    endpoints = {elastic_spec.specification(8).endpoint(each.method, each.target)["name"] for each in relay.requests}
    assert endpoints == {
        *("info", "bulk", "mget", "search", "msearch", "scroll", "clear_scroll"),
        *("indices.create", "indices.delete", "indices.get_mapping", "indices.refresh", "indices.update_aliases"),
        *("indices.get", "indices.get_alias", "indices.get_settings"),
        *("indices.get_template", "indices.simulate_index_template"),
    }
    for request in (each for each in relay.requests if each.body):
        assert elastic_spec.errors([request._replace(body=request.body.replace(b'{"', b'{"x', 1))])


@pytest.mark.parametrize(
    ("method", "target", "body"),
    [
        ("POST", "/i/_search/point_in_time", None),
        ("POST", "/i/_search?search_type=pooled", {}),
        ("POST", "/i/_bulk?require_aliases=true", {"delete": {"_id": "1"}}),
        ("POST", "/i/_bulk", {"delete": {"id": "1"}}),
        ("PUT", "/i", {"mappings": {"properties": {"raw": {"type": "flat_object"}}}}),
        ("PUT", "/i", {"mappings": {"properties": {"a": {"properties": {"b": {"type": "text", "stemmer": "x"}}}}}}),
        ("PUT", "/i", {"mappings": {"dynamic": "strictly"}}),
        ("PUT", "/i", {"settings": {"number_of_shard": 1}}),
        ("PUT", "/i", {"settings": {"analysis": {"filter": {"s": {"type": "snowball", "language": "german"}}}}}),
        ("POST", "/i/_search", {"size": "ten"}),
        ("POST", "/i/_search", {"query": {"bool": {"filter": [{"match_phrase": {"a": {"text": "b"}}}]}}}),
        ("POST", "/i/_search", {"query": {"match_all": {}, "match_none": {}}}),
        ("POST", "/i/_search", {"query": {"constant_score": {"boost": 1}}}),
        ("POST", "/i/_search", {"query": {"intervals": {"a": {"match": {"query": "b", "mode": "ordered"}}}}}),
        ("POST", "/i/_search", {"highlight": {"fields": {}, "max_analyzer_offset": 1}}),
        ("POST", "/i/_search", {"aggs": {"a": {"cardinality": {"field": "b", "precision": 1}}}}),
        ("POST", "/_aliases", {"actions": [{"remove_indices": {"index": "i"}}]}),
    ],
)
def test_a_planted_error_is_caught(specification, method, target, body):
    assert specification.errors(method, target, json.dumps(body) if body is not None else None)
