"""Logs that grow, storms of renames, runs of deletions, and a status that keeps up."""

import json
import os
import shutil
import time

import pytest

from tests.support import needs
from tests.support.syncing import archive


def fill(workspace, count):
    return [workspace.write(f"{number}.txt", f"note number{number}") for number in range(count)]


def test_a_log_that_never_rests_is_indexed_as_it_grows(workspace, start):
    daemon = start(workspace).settled()
    with workspace.write("app.log", "").open("a") as log:
        daemon.until(lambda: print("another line", file=log, flush=True) or daemon.find("another"))
        print("finished", file=log)
    daemon.finds("finished", "/app.log")


def test_a_storm_of_renames_leaves_no_old_name_and_holds_nothing(any_workspace, start):
    paths = fill(any_workspace, 35)[:30]
    daemon = start(any_workspace).settled()
    for prefix, pause in (("b", 0.3), ("c", 2), ("d", 0.3), ("e", 0)):
        paths = [path.rename(path.with_name(f"{prefix}{number}.txt")) for number, path in enumerate(paths)]
        time.sleep(pause)
    daemon.until(lambda: (status := daemon.settled().status())["files"] == 35 and not status["held"])
    any_workspace.assert_fresh()


@pytest.mark.parametrize("folder_too", [False, True])
def test_a_slow_removal_of_everything_drops_no_page_and_shows_in_the_status(workspace, start, folder_too):
    paths = fill(workspace, 40)
    daemon = start(workspace).settled()
    for path in paths:
        path.unlink()
        time.sleep(0.05)
    if folder_too:
        workspace.docs.rmdir()
    daemon.until(lambda: (source := daemon.status()["sources"][0])["held"] or source["problems"])
    assert len(workspace.paths()) == 40


def test_a_folder_that_is_closed_or_opened_shows_so_without_a_listing(workspace, start):
    folder = workspace.write("sub/a.txt", "alpha").parent
    unprivileged = ["--bounding-set=-dac_override,-dac_read_search"]
    prefix = [needs.program("setpriv", "util-linux"), *unprivileged] if os.getuid() == 0 else []
    daemon = start(workspace, prefix=prefix).settled()

    def shows(*expected):
        daemon.until(lambda: [each["path"] for each in daemon.status()["sources"][0]["problems"]] == list(expected))

    for closed, mode in ((folder, 0), (folder, 0o600), (workspace.docs, 0)):
        closed.chmod(mode)
        shows(str(closed))
        closed.chmod(0o755)
        shows()
    assert daemon.find("alpha") == ["/sub/a.txt"]


def test_a_source_that_the_daemon_does_not_follow_is_marked(workspace, start):
    (other := workspace.folder / "other").mkdir()
    workspace.index(other)
    start(workspace, workspace.docs).settled()
    sources = json.loads(workspace.run("status", "--json").stdout)["sources"]
    assert {source["name"]: source["followed"] for source in sources} == {"docs": True, "other": False}
    assert workspace.run("status").stdout.count("not followed by the daemon") == 1


def test_a_deleted_data_folder_is_named_as_the_cause(workspace, start):
    daemon = start(workspace).settled()
    shutil.rmtree(workspace.data)
    daemon.until(lambda: "was deleted or moved" in daemon.get("/readyz").text)


def test_an_archive_that_is_deleted_while_its_members_are_read_leaves_no_page(workspace, start):
    reading, go_on = workspace.folder / "reading", workspace.folder / "go on"
    script = f"touch '{reading}'; until [ -e '{go_on}' ]; do sleep 0.1; done; cat"
    rule = {"parser": "command", "options": {"command": ["sh", "-c", script]}, "path": ["*slow*"]}
    workspace.settings["parsing"] = {"rules": [rule]}
    workspace.write("a.txt", "stays")
    marker = workspace.write("z.txt", "marker")
    daemon = start(workspace).settled()
    box = workspace.write("box.zip", archive({"slow.txt": "inside"}))
    daemon.until(reading.exists)
    box.unlink()
    marker.unlink()
    daemon.finds("marker")
    go_on.touch()
    daemon.until(lambda: daemon.settled().status()["files"] == 1)
    workspace.assert_fresh()
