"""The plain queries in docs/elasticsearch.md do what the page says."""

import json
import re
from pathlib import Path

from connector.index.server import ServerIndex
from tests.support import elastic_spec
from tests.support.indexed import make_file
from tests.support.relay import Request

PAGE = (Path(__file__).parents[2] / "docs" / "elasticsearch.md").read_text(encoding="utf-8")
QUERIES = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)


def test_each_query_finds_the_right_pages(server):
    minutes = make_file(
        "2026/minutes.pdf",
        "The committee approved",
        "annual budget without debate",
        tags=["department=legal"],
        meta={"raw": {"producer": ["Writer"]}},
    )
    with ServerIndex(server.settings) as index:
        index.prepare()
        index.write([minutes, make_file("2026-old/other.pdf", "The committee has annual budgets")])
        index.refresh()
    path = f"/{server.settings.index}/_search"
    best, phrase, filtered, both = (server.request("POST", path, json.loads(query)) for query in QUERIES)

    (file,) = best["hits"]["hits"]
    (page,) = file["inner_hits"]["pages"]["hits"]["hits"]
    assert page["_source"]["page"]["number"] == 2
    assert "<em>debate</em>" in page["highlight"]["content"][0]
    for answer in (phrase, filtered):
        assert [hit["_id"] for hit in answer["hits"]["hits"]] == [f"{minutes[0].placement.file_id}:1"]
    assert [each["key"] for each in both["aggregations"]["files"]["buckets"]] == ["/srv/docs/2026/minutes.pdf"]
    if elastic_spec.available():
        assert elastic_spec.errors([Request("POST", path, {}, query.encode()) for query in QUERIES]) == []
