"""The owner's templates and pipelines, and the fields for Kibana."""

import dataclasses
import json
from contextlib import ExitStack

import pytest

from connector.errors import StoreError
from connector.index.server import ServerIndex
from connector.index.vectors import PageVectors, VectorKey
from tests.support import elastic_spec
from tests.support.indexed import make_file
from tests.support.syncing import parses  # noqa: F401
from tests.support.workspace import Workspace

TEMPLATE = {
    "settings": {"analysis": {"analyzer": {"mine": {"tokenizer": "whitespace"}, "exact": {"tokenizer": "letter"}}}},
    "mappings": {
        "properties": {
            "content": {"type": "text", "fields": {"mine": {"type": "text", "analyzer": "mine"}}},
            "meta": {"properties": {"title": {"type": "text", "analyzer": "mine"}}},
            "source": {"type": "text"},
            "reviewed": {"type": "boolean"},
        }
    },
}


@pytest.fixture
def own(server):
    """Puts a template or a pipeline with the index's name on the server."""
    with ExitStack() as made:

        def put(kind, body):
            server.request("PUT", path := f"/{kind}/{server.settings.index}", body)
            made.callback(server.exchange, "DELETE", path)

        yield put
        server.delete_indices()


def template(server, body):
    return {"index_patterns": [f"{server.settings.index}-*"], "template": body}


def count(server, query):
    return server.request("POST", f"/{server.settings.index}/_count", {"query": query})["count"]


@pytest.mark.parametrize("kind", ["composable", "without the privilege", "legacy"])
def test_a_templates_sub_fields_and_analyzers_are_kept_also_by_a_rebuild(server, relay, own, kind, caplog):
    if kind == "legacy":
        own("_template", {"index_patterns": [f"{server.settings.index}-*"], **TEMPLATE})
    else:
        own("_index_template", template(server, TEMPLATE))
    if kind == "without the privilege":
        relay.fail(403, path="_simulate_index", times=None)
    with ServerIndex(relay.settings) as index:
        index.prepare()
        staged = index.start_rebuild()
        assert staged.write([make_file("a.pdf", "C++ compilers", meta={"title": "C# notes"})]) == {}
        index.finish_rebuild(staged)
    assert len(server.indices()) == 1
    assert [count(server, {"term": {"content.mine": word}}) for word in ("C++", "c")] == [1, 0]
    assert count(server, {"term": {"content.exact": "compilers"}}) == 1
    assert count(server, {"term": {"meta.title": "C#"}}) == 1
    assert "the field source in an index template is not used" in caplog.text
    assert "the analyzer exact in" in caplog.text


@pytest.mark.parametrize(
    ("processor", "complaint"),
    [
        (None, "create the ingest pipeline"),
        ({"set": {"field": "file.reviewed", "value": True}}, "sets file.reviewed, which the strict mapping"),
        ({"rename": {"field": "absent", "target_field": "tags"}}, "fails on a simulated page.*absent"),
    ],
)
def test_a_faulty_pipeline_stops_the_run_before_any_parse(server, own, tmp_path, parses, processor, complaint):  # noqa: F811
    workspace = Workspace(tmp_path, dataclasses.replace(server.settings, pipeline=server.settings.index))
    workspace.write("a.txt", "text")
    if processor:
        own("_ingest/pipeline", {"processors": [processor]})
    with pytest.raises(StoreError, match=complaint):
        workspace.index()
    assert parses == []
    own("_ingest/pipeline", {"processors": [{"append": {"field": "tags", "value": "stage=seen"}}]})
    assert workspace.index().added == 1
    assert workspace.find("stage:seen") == [("/a.txt", 1)]


def test_a_pipeline_that_refuses_only_some_files_or_may_not_be_simulated_stops_nothing(server, relay, own, tmp_path):
    own("_ingest/pipeline", {"processors": [{"fail": {"message": "no", "if": "ctx.file.extension == 'md'"}}]})
    workspace = Workspace(tmp_path, dataclasses.replace(relay.settings, pipeline=server.settings.index))
    workspace.write("a.md", "refused")
    workspace.write("b.txt", "taken")
    assert workspace.index().failed == 1
    assert elastic_spec.errors(relay.requests) == []
    workspace.write("c.md", "refused too")
    assert workspace.index().failed == 1
    relay.fail(403, path="_simulate", times=None)
    workspace.write("d.txt", "taken too")
    assert workspace.index().added == 1


def test_a_templates_final_pipeline_spares_vectors_and_is_back_after_a_killed_restore(server, own):
    name, file = server.settings.index, make_file("a.pdf", "text")
    own("_ingest/pipeline", {"processors": [{"uppercase": {"field": "content"}}]})
    own("_index_template", template(server, {"settings": {"final_pipeline": name}}))
    with ServerIndex(server.settings) as index:
        index.prepare()
        index.vectors.put([PageVectors(VectorKey("a", "b"), "model", b"data")])
        send = index._connection.send

        def dying(method, path, body=None, **options):
            if path.endswith("_bulk") or body == {"index.final_pipeline": name}:
                raise KeyboardInterrupt
            return send(method, path, body, **options)

        index._connection.send = dying
        with pytest.raises(KeyboardInterrupt):
            index.restore([[file[0].as_json()]])
    with ServerIndex(server.settings) as index:
        index.restore([])
        index.write([file])
        assert next(index.export())["content"] == "TEXT"
    assert "paused" not in json.dumps(server.request("GET", f"/{name}/_mapping"))


def test_kibana_can_group_by_folder_heading_and_people_and_find_a_word_of_a_name(server, tmp_path):
    workspace = Workspace(tmp_path, server.settings)
    workspace.write("plans/Q3_budget-draft.md", "# Scope of work\n\ntext")
    workspace.write(
        "a.eml", 'From: "Lee, Ann" <Ann@x.org>\nTo: bo@x.org, Cy <cy@x.org>\nCc: di@x.org\nSubject: s\n\nhi'
    )
    workspace.index()
    wanted = {
        "path.folder": {"/", "/plans"},
        "page.heading.keyword": {"Scope of work", "s"},
        "search.sender": {"ann@x.org"},
        "search.recipient": {"bo@x.org", "cy@x.org", "di@x.org"},
    }
    body = {"size": 0, "aggs": {field: {"terms": {"field": field}} for field in wanted}}
    found = server.request("POST", f"/{server.settings.index}/_search", body)["aggregations"]
    assert {field: {bucket["key"] for bucket in found[field]["buckets"]} for field in wanted} == wanted
    assert count(server, {"match": {"file.filename.fulltext": "budgets"}}) == 1
