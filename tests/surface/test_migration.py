"""The migration of a stored index: who starts it, what it keeps, and what a kill or a refusal leaves."""

import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from connector import Pagedex
from connector.api.assembly import destination_of, index_of
from connector.config import Settings
from connector.errors import LockedError, StoreError
from tests.support.workspace import ROOT, comparable

# Runs a command, and is killed when it has made so many calls of the methods that change an index.
KILLED = """
import os, sys
from connector.cli import main
from connector.index import stored
from connector.index.embedded import EmbeddedIndex
from connector.index.server import ServerIndex

stored._PAGES_AT_ONCE, left = 5, int(sys.argv.pop(1))

def counted(method):
    def call(*arguments):
        global left
        result = method(*arguments)
        if not (left := left - 1):
            os.kill(os.getpid(), 9)
        return result
    return call

for kind in (EmbeddedIndex, ServerIndex):
    for name in ("start_rebuild", "restore", "finish_rebuild"):
        setattr(kind, name, counted(getattr(kind, name)))
main()
"""


@pytest.fixture
def sample(tmp_path):
    return shutil.copytree(ROOT / "tests/surface/stored/format-1", tmp_path / "sample")


@pytest.fixture(params=["embedded", "server"])
def settings(request, sample):
    shutil.rmtree(sample / "files")
    settings = Settings(data=str(sample / "data"))
    if request.param == "server":
        return replace(settings, elasticsearch=request.getfixturevalue("stored_server").settings)
    return settings


def exported(settings):
    """Without the fields that later formats have added."""
    with Pagedex(settings) as pagedex:
        pages = comparable(pagedex.export())
    return [page | {"path": {key: page["path"][key] for key in ("real", "virtual")}} for page in pages]


def released(sample):
    return comparable(json.loads((sample / "export.json").read_text()))


def test_export_reads_the_old_format_and_a_search_migrates_it(settings, sample, caplog):
    with index_of(settings) as index, Pagedex(settings) as pagedex:
        stamp = index.stamp()
        assert comparable(pagedex.export()) == released(sample)
        assert index.outdated()
        assert pagedex.search("budget").total_pages == 1
        assert (index.outdated(), index.stamp()) == (False, stamp)
        assert (b"bundle.zip", "!/inner.txt") in [(file.path, file.member) for file in index.files("sample")]
    assert exported(settings) == released(sample)
    assert "upgrading the index" in caplog.text


def test_a_kill_at_any_step_loses_nothing(settings, sample):
    server = settings.elasticsearch
    options = ["--data", settings.data, *(["--url", server.url, "--index", server.index] if server.url else [])]
    with index_of(settings) as index:
        stamp = index.stamp()
        for calls in range(1, 10):
            command = [sys.executable, "-c", KILLED, str(calls), "search", "budget", *options]
            assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == -signal.SIGKILL
            assert (exported(settings), index.stamp()) == (released(sample), stamp)
            if not index.outdated():
                break
    assert calls == 4
    with Pagedex(settings) as pagedex:
        assert pagedex.search('"approved by the board"').total_pages == 1


def test_a_command_that_cannot_have_the_lock_says_what_to_run(settings, sample):
    with destination_of(settings).lock("run"), Pagedex(settings) as pagedex:
        with pytest.raises(LockedError, match=r"earlier Pagedex.*pagedex run.*run: pagedex status"):
            pagedex.search("budget")
        assert comparable(pagedex.export()) == released(sample)


def test_the_fields_settings_aliases_and_pipeline_results_of_the_owner_are_kept(stored_server, sample):
    server, alias = stored_server, stored_server.settings.index
    fields = {"reviewed": {"type": "integer"}, "file": {"properties": {"team": {"type": "keyword"}}}}
    script = "ctx.reviewed = (ctx.reviewed ?: 0) + 1; ctx.file.team = 'legal'"
    legal = {"filter": {"term": {"file.team": "legal"}}}
    server.request("PUT", f"/{alias}/_mapping", {"properties": fields})
    server.request("PUT", f"/{server.indices()[0]}/_alias/{alias}-legal", legal)
    server.request("PUT", f"/_ingest/pipeline/{alias}", {"processors": [{"script": {"source": script}}]})
    own = {"refresh_interval": "7s", "default_pipeline": alias, "final_pipeline": alias}
    settings = Settings(data=str(sample / "new"), elasticsearch=replace(server.settings, pipeline=alias))
    try:
        server.request("POST", f"/{alias}/_update_by_query?pipeline={alias}&refresh=true")
        server.request("PUT", f"/{alias}/_settings", own)
        before = exported(settings)
        with Pagedex(settings) as pagedex:
            (hit,) = pagedex.search_all("budget")
        assert (hit.document["reviewed"], hit.document["file"]["team"]) == (1, "legal")
        assert exported(settings) == before
        (index,) = server.request("GET", f"/{alias}*").values()
        assert index["aliases"] == {alias: {"is_write_index": True}, f"{alias}-legal": legal}
        assert own.items() <= index["settings"]["index"].items()
        assert server.request("GET", f"/{alias}-legal/_count")["count"] == len(before)
    finally:
        server.delete_indices()
        server.request("DELETE", f"/_ingest/pipeline/{alias}")


def test_a_user_who_may_only_read_the_server_is_told_what_to_run(stored_server, relay, sample):
    denied = 403, json.dumps({"error": {"type": "security_exception"}}).encode()
    relay.inject(
        lambda request: denied if request.method == "PUT" else relay.forward(request), path="pagedex", times=None
    )
    settings = Settings(data=str(sample / "new"), elasticsearch=relay.settings)
    with Pagedex(settings) as pagedex, pytest.raises(StoreError, match=r"denied.*may write.*pagedex status"):
        pagedex.search("budget")
    assert exported(settings) == released(sample)
