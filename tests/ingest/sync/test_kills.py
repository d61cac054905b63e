"""A real SIGKILL at each step heals on the next run, even if the files have changed again by then."""

import signal
import subprocess
import sys

import pytest

from tests.support.syncing import archive, changes, pages, rule
from tests.support.workspace import environment

ORIGINAL = pages("one", "two", "three", "four", "five")


def kill(workspace, *step):
    command = [sys.executable, "-m", "tests.support.syncing", workspace.config, *step]
    assert subprocess.run(command, env=environment()).returncode == -signal.SIGKILL


@pytest.fixture
def indexed(any_workspace):
    for name in ("shrinks", "reverts", "grows"):
        any_workspace.write(f"{name}.txt", ORIGINAL + name.encode())
    any_workspace.write("box.zip", archive({"kept.txt": "kept", "dropped.txt": pages("six", "seven")}))
    any_workspace.index()
    return any_workspace


@pytest.mark.parametrize(
    "step", ["write before", "write halfway", "write after", "delete before", "delete halfway", "delete after"]
)
def test_a_kill_while_pages_are_replaced(indexed, step):
    indexed.write("shrinks.txt", pages("eight", "nine"))
    indexed.write("reverts.txt", "ten")
    indexed.write("grows.txt", ORIGINAL * 2)
    indexed.write("box.zip", archive({"kept.txt": "kept", "new.txt": "eleven"}))
    fleeting = indexed.write("a-fleeting.zip", archive({"a.txt": pages("twelve", "thirteen")}))
    kill(indexed, *step.split())
    with indexed.open() as opened:
        assert {problem.status for problem in opened.verify()} == {"unfinished"}
    fleeting.unlink()
    indexed.write("reverts.txt", ORIGINAL + b"reverts")
    indexed.write("grows.txt", "fourteen")
    assert indexed.index().exit_code == 0
    indexed.assert_fresh()


@pytest.mark.parametrize("when", ["before", "halfway", "after"])
def test_a_kill_while_files_are_deleted(indexed, when):
    box = (indexed.docs / "box.zip").rename(indexed.folder / "box.zip")
    (indexed.docs / "shrinks.txt").unlink()
    (indexed.docs / "grows.txt").rename(indexed.docs / "moved.txt")
    kill(indexed, "delete", when)
    box.rename(indexed.docs / "box.zip")
    assert indexed.index().exit_code == 0
    indexed.assert_fresh()


@pytest.mark.parametrize(
    "step", ["start_rebuild after", "write after", "finish_rebuild before", "finish_rebuild after"]
)
def test_a_kill_during_a_rebuild_leaves_the_old_index_or_the_new(indexed, parses, step):
    old = indexed.export()
    indexed.write("shrinks.txt", "eight")
    kill(indexed, *step.split(), "--rebuild")
    swapped = step == "finish_rebuild after"
    assert indexed.export() == (indexed.fresh_export() if swapped else old)
    parses.clear()
    indexed.index()
    assert parses.take() == ([] if swapped else ["shrinks.txt"])
    indexed.assert_fresh()
    indexed.index(rebuild=True)
    indexed.assert_fresh()


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_kill_while_a_later_stage_writes_its_pages(indexed, when):
    indexed.settings["parsing"] = {"rules": [rule("InPlaceOfOcr", path="scan*.txt")]}
    for name in ("stays", "moves", "changes", "goes"):
        indexed.write(f"scan-{name}.txt", ORIGINAL + name.encode())
    indexed.write("scans.zip", archive({"scan.txt": pages("eight", "nine")}))
    indexed.index(text_only=True)
    kill(indexed, "write", when)
    with indexed.open() as opened:
        assert [stage["name"] for stage in opened.status()["stages"] if stage["files"]] == ["ocr"]
    (indexed.docs / "scan-moves.txt").rename(indexed.docs / "scan-moved.txt")
    (indexed.docs / "scan-goes.txt").unlink()
    indexed.write("scan-changes.txt", "ten")
    assert indexed.index().exit_code == 0
    assert indexed.find("fivestays") == [("/scan-stays.txt", 5)]
    indexed.assert_fresh()


def test_a_first_run_killed_after_its_first_batch_goes_on_to_the_same_index(workspace):
    for number in range(30):
        workspace.write(f"{number}.txt", pages(*(f"file {number} page {page}" for page in range(100))))
    kill(workspace, "write", "after")
    assert 0 < len(workspace.paths()) < 30
    assert changes(workspace.index()) == {"added": 30, "parsed": 30}
    workspace.assert_fresh()


def test_renames_that_were_killed_before_their_deletions_trip_no_guard(workspace):
    for number in range(25):
        workspace.write(f"old/{number}.txt", f"file {number}")
    workspace.index()
    (workspace.docs / "old").rename(workspace.docs / "new")
    kill(workspace, "delete", "before")
    report = workspace.index()
    assert (report.exit_code, report.parsed) == (0, 0)
    workspace.assert_fresh()
