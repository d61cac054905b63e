"""What a release has stored opens, whole, in every later one. `samples.py` made the folders in `stored`."""

import json

from connector import Pagedex
from connector.config import Settings
from tests.support.workspace import comparable


def assert_whole(pagedex, sample):
    assert comparable(pagedex.export()) == comparable(json.loads((sample / "export.json").read_text()))
    for query, place in {"budgets": 1, '"approved by the board"': 1, "Zurich": 2, "tag:kind=sample 報告": 1}.items():
        assert [hit.document["page"]["number"] for hit in pagedex.search_all(query)] == [place]


def test_the_embedded_index_and_the_ledger_open_and_nothing_is_parsed_again(sample):
    with Pagedex(data=sample / "data") as pagedex:
        assert_whole(pagedex, sample)
        assert list(pagedex.verify()) == []
        assert [(problem.path, problem.status) for problem in pagedex.failures()] == [("/broken.pdf", "failed")]
        assert [(source["name"], source["files"]) for source in pagedex.status()["sources"]] == [("sample", 5)]
        report = pagedex.index(sample / "files", name="sample")
        assert (report.changed, report.parsed, report.added, report.deleted) == (5, 0, 0, 0)


def test_the_server_index_opens(sample, stored_server):
    with Pagedex(Settings(elasticsearch=stored_server.settings), data=sample / "new data") as pagedex:
        assert_whole(pagedex, sample)
        pagedex.index(sample / "files", name="sample")
        assert list(pagedex.verify()) == []
