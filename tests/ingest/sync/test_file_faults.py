"""Files that fail for good, for a while, or cannot be read."""

import json
import os
import subprocess

import pytest

from tests.support import needs
from tests.support.syncing import archive, changes, rule
from tests.support.workspace import COMMAND, environment


def failures(workspace):
    with workspace.open() as opened:
        return [(problem.path, problem.error) for problem in opened.failures()]


def test_a_file_that_fails_for_good_waits_for_a_change_or_the_flag(workspace):
    workspace.settings["parsing"] = {"rules": [rule("Raises", only="bad")]}
    workspace.write("good.txt", "alpha")
    workspace.write("bad.txt", "beta")
    workspace.write("bad copy.txt", "beta")
    report = workspace.index()
    assert (changes(report), report.exit_code) == ({"added": 3, "failed": 2, "parsed": 2}, 3)
    report = workspace.index()
    assert (changes(report), report.exit_code) == ({"unchanged": 3}, 0)
    assert [path for path, _ in failures(workspace)] == ["/bad copy.txt", "/bad.txt"]
    assert changes(workspace.index(retry_failed=True)) == {"changed": 2, "unchanged": 1, "failed": 2, "parsed": 1}
    workspace.settings["parsing"] = {}
    assert workspace.index().exit_code == 0
    assert failures(workspace) == []


@pytest.fixture
def service(workspace):
    """The parser of files named `flaky` works while this file exists."""
    path = workspace.folder / "service"
    path.touch()
    workspace.settings["parsing"] = {"rules": [rule("Flaky", only="flaky", pages=["served"], back=str(path))]}
    return path


def test_a_transient_error_keeps_the_old_pages_and_is_tried_again(workspace, service):
    workspace.write("flaky.txt", "old")
    workspace.index()
    old = workspace.export()
    service.unlink()
    workspace.write("flaky.txt", "new")
    assert workspace.index().exit_code == 3
    assert workspace.export() == old
    workspace.write("flaky new.txt", "newer")
    assert workspace.index().failed == 2
    assert failures(workspace) == [("/flaky new.txt", "the service is down"), ("/flaky.txt", "the service is down")]
    service.touch()
    assert changes(workspace.index()) == {"changed": 2, "parsed": 2}
    assert failures(workspace) == []
    workspace.assert_fresh()


def test_a_member_with_a_transient_error_is_not_left_stale(workspace, service):
    workspace.write("box.zip", archive({"a.txt": "alpha", "dropped.txt": "beta", "flaky.txt": "old"}))
    workspace.index()
    service.unlink()
    workspace.write("box.zip", archive({"a.txt": "gamma", "flaky.txt": "new"}))
    assert workspace.index().exit_code == 3
    assert workspace.paths() == ["/box.zip", "/box.zip!/a.txt", "/box.zip!/flaky.txt"]
    assert workspace.find("gamma") == [("/box.zip!/a.txt", 1)]
    service.touch()
    assert workspace.index().exit_code == 0
    workspace.assert_fresh()


def test_a_new_file_that_takes_two_tries_counts_as_added(workspace, service):
    service.unlink()
    workspace.write("box.zip", archive({"a.txt": "alpha", "flaky.txt": "beta"}))
    assert changes(workspace.index()) == {"added": 1, "failed": 1, "parsed": 1}


def index_without_privilege(workspace, *flags):
    command = [*COMMAND, "index", "--json", "-c", workspace.config, *flags]
    if os.getuid() == 0:
        command = [needs.program("setpriv", "util-linux"), "--bounding-set=-dac_override,-dac_read_search", *command]
    return subprocess.run(command, capture_output=True, text=True, env=environment())


@pytest.mark.parametrize("flag", ["--allow-mass-delete", "--rebuild"])
def test_what_cannot_be_read_keeps_its_pages(workspace, flag):
    closed = [workspace.write("closed/a.txt", "alpha").parent, workspace.write("known.txt", "alpha too")]
    gone = workspace.write("closed.txt", "gone")
    workspace.index()
    gone.unlink()
    closed.append(workspace.write("new.txt", "beta"))
    for path in closed:
        path.chmod(0)
    try:
        done = index_without_privilege(workspace, flag)
    finally:
        for path in closed:
            path.chmod(0o755)
    counts = json.loads(done.stdout)
    assert (done.returncode, counts["failed"], counts["deleted"]) == (3, 2, 1)
    assert done.stderr.count("Permission denied") == 3
    assert workspace.paths() == ["/closed/a.txt", "/known.txt", "/new.txt"]
    assert len(workspace.find("alpha")) == 2
    report = workspace.index()
    assert (report.exit_code, report.parsed) == (0, 1)
    workspace.assert_fresh()
