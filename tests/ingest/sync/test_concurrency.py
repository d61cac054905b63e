"""One indexer that serves several passes, as under the daemon."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from connector.api import assembly
from connector.execution.base import Cancelled, CancelToken
from connector.execution.tasks import Examine
from connector.ingest.sync.report import Options
from tests.support.syncing import archive, changes, rule

AUTOMATIC = Options(back_off=True)


@pytest.fixture
def sync(workspace):
    """A pass over these paths of the source. Files named `flaky` always have a transient error."""
    workspace.settings["parsing"] = {"rules": [rule("Flaky", only="flaky")]}
    settings = assembly.settings_of(workspace.config)
    with (
        assembly.destination_of(settings).lock("test"),
        assembly.index_of(settings) as index,
        assembly.open_indexer(settings, assembly.composite_of(settings), index) as indexer,
    ):

        def run(path=b"", token=None):
            return indexer.sync([assembly.source_list_of(settings).target("docs", [path])], AUTOMATIC, token)

        run.ledger = indexer.ledger
        yield run


def test_passes_at_once_parse_each_file_once(workspace, sync, parses):
    for number in range(60):
        workspace.write(f"sub/{number}.txt", f"text {number % 40}")
    with ThreadPoolExecutor(4) as threads:
        reports = list(threads.map(sync, [b"", b"sub", b"", b"sub/7.txt"]))
    assert (sum(report.added for report in reports), len(parses)) == (60, 40)
    workspace.assert_fresh()


def test_a_visit_that_outlives_its_cancelled_pass_blocks_no_other(workspace, sync, parses):
    workspace.write("a.txt", "alpha")
    token, abandoned = CancelToken(), Event()
    parses.before = lambda task: (token.cancelled.set(), abandoned.wait(60))
    with pytest.raises(Cancelled):
        sync(token=token)
    del parses.before
    abandoned.set()
    time.sleep(0.1)
    assert changes(sync()) == {"added": 1, "parsed": 1}


@pytest.mark.parametrize("content", ["alpha", archive({"flaky.txt": "alpha"})], ids=["file", "member"])
def test_a_transient_error_waits_longer_each_time(workspace, sync, parses, monkeypatch, content):
    workspace.write("flaky", content)
    waits, now = [], time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    for _ in range(3):
        assert sync().failed == 1
        parses.clear()
        assert (sync().failed, parses.take()) == (0, [])
        waits.append(next(wait for wait in itertools.count(1) if sync.ledger.retries(now, now + wait)))
        now += waits[-1]
    assert waits == [5, 10, 20]


def test_a_tree_that_vanishes_file_by_file_is_noticed(workspace, sync, parses):
    paths = [workspace.write(f"{number}.txt", f"text {number}") for number in range(24)]
    sync()
    parses.before = lambda task: pytest.fail("nothing is to be read") if isinstance(task, Examine) else None
    for path in paths:
        path.unlink()
        sync(path.name.encode())
    assert len(workspace.paths()) == 12
