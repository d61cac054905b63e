"""Files that fail for good, for a while, or cannot be read."""

import itertools
import json
import os
import shutil
import subprocess

import pytest

from connector import PagedexError, TransientParseError
from connector.ingest.sync.snapshot import snapshot
from connector.sources.opening import open_source
from connector.sources.settings import SourceSettings
from tests.support import needs
from tests.support.pdfs import make_pdf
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


def test_a_log_that_grows_while_it_is_read_is_indexed_from_a_snapshot(any_workspace, parses):
    log, lines = any_workspace.write("app.log", "first\n"), itertools.count()

    def grow(task):
        with log.open("a") as stream:
            stream.write(f"line{next(lines)}\n")

    parses.before = grow
    assert any_workspace.index().exit_code == 0
    assert any_workspace.find("first line0") == [("/app.log", 1)]
    del parses.before
    assert changes(any_workspace.index()) == {"changed": 1, "parsed": 1}
    any_workspace.assert_fresh()


def test_a_half_written_snapshot_does_not_replace_good_pages(workspace, parses):
    make_pdf(path := workspace.docs / "report.pdf", ["the good version"])
    workspace.index()
    path.write_bytes(b"%PDF-1.7\n\0")
    parses.before = lambda task: path.write_bytes(path.read_bytes() + b"\0")
    assert workspace.index().problems[0].error == "it changed while it was being read"
    assert workspace.find("good") == [("/report.pdf", 1)]


def test_a_snapshot_of_two_versions_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "a.txt").write_text("one version")
    source = open_source(SourceSettings(name="docs", url=str(tmp_path)))
    entry, fetch, versions = source.stat(b"a.txt"), source.fetch, iter(["one version", "two version"])
    monkeypatch.setattr(source, "fetch", lambda *given: path.write_text(next(versions)) and fetch(*given))
    with pytest.raises(TransientParseError, match="changed while"), snapshot(source, entry, tmp_path):
        pass


def test_a_path_that_is_too_long_gets_its_own_remedy(workspace):
    folder = os.open(workspace.docs, os.O_RDONLY)
    for _ in range(17):
        os.mkdir("d" * 250, dir_fd=folder)
        above, folder = folder, os.open("d" * 250, os.O_RDONLY, dir_fd=folder)
        os.close(above)
    os.close(folder)
    (problem,) = workspace.index().problems
    assert (problem.error, problem.remedy[:7]) == ("File name too long", "shorten")


def test_a_data_folder_that_is_deleted_during_a_pass_is_named_as_the_cause(workspace, parses):
    workspace.write("a.txt", "alpha")
    parses.before = lambda task: shutil.rmtree(workspace.data, ignore_errors=True)
    with pytest.raises(PagedexError, match=r"the data folder .* was deleted"):
        workspace.index()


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
