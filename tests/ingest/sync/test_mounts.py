"""Disks inside a source. Real ones are mounted in a namespace, in which the command then runs."""

import shlex
import subprocess

import pytest

from connector.sources import mounts
from connector.sources.local import LocalSource
from tests.support import needs
from tests.support.workspace import COMMAND, environment


def index_with_disk(workspace, disk, at):
    unshare = [needs.program("unshare", "util-linux"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        needs.missing("the right to mount in a user namespace")
    steps = ["mount", "--bind", disk, at], [*COMMAND, "index", "-c", workspace.config]
    script = " && ".join(shlex.join(map(str, step)) for step in steps)
    subprocess.run([*unshare, "sh", "-c", script], env=environment(), check=True)


@pytest.fixture
def disk(tmp_path):
    (tmp_path / "disk/deep").mkdir(parents=True)
    (tmp_path / "disk/deep/b.txt").write_text("on the disk")
    return tmp_path / "disk"


def test_the_files_of_an_unmounted_disk_stay_until_they_are_meant_to_go(any_workspace, disk):
    workspace = any_workspace
    workspace.write("a.txt", "stays")
    neighbour = workspace.write("my disk2/c.txt", "goes")
    (point := workspace.docs / "my disk").mkdir()
    index_with_disk(workspace, disk, point)
    neighbour.unlink()
    for step in (lambda: workspace.write("my disk/stray.txt", "x").unlink(), point.rmdir):
        step()
        (problem,) = (report := workspace.index()).problems
        assert (report.exit_code, problem.path, problem.status) == (3, str(point), "unreadable")
        assert "no longer mounted" in problem.error
        with workspace.open() as opened:
            assert opened.status()["sources"][0]["problems"] == [problem._asdict()]
        assert workspace.paths() == ["/a.txt", "/my disk/deep/b.txt"]
    assert workspace.index(allow_mass_delete=True).deleted == 1
    workspace.assert_fresh()


@pytest.fixture
def mounted(workspace, monkeypatch):
    """The mount table, with one disk in the indexed source."""
    table = {bytes(workspace.docs / "disk"), bytes(workspace.docs / "disk/inner")}
    monkeypatch.setattr(mounts, "mount_points", lambda: table)
    for name in ("a.txt", "disk/b.txt", "disk/c.txt", "disk/inner/d.txt"):
        workspace.write(name, name)
    workspace.index()
    return table


def test_a_deletion_on_a_mounted_disk_goes_through(workspace, mounted):
    (workspace.docs / "disk/b.txt").unlink()
    assert workspace.index().deleted == 1


def test_a_folder_that_took_over_the_disks_files_is_an_ordinary_one(workspace, mounted):
    mounted.clear()
    assert workspace.index().problems == []
    (workspace.docs / "disk/b.txt").unlink()
    assert workspace.index().deleted == 1


def test_an_unmounted_disk_that_is_excluded_loses_its_pages(workspace, mounted):
    mounted.clear()
    workspace.source["exclude"] = ["disk/"]
    assert (workspace.index().problems, workspace.paths()) == ([], ["/a.txt"])


def test_a_disk_within_a_disk_is_remembered_while_both_are_away(workspace, mounted, tmp_path):
    mounted.clear()
    (workspace.docs / "disk").rename(tmp_path / "away")
    assert len(workspace.index().problems) == 1
    (tmp_path / "away").rename(workspace.docs / "disk")
    (workspace.docs / "disk/inner/d.txt").unlink()
    mounted.add(bytes(workspace.docs / "disk"))
    assert [problem.path for problem in workspace.index().problems] == [str(workspace.docs / "disk/inner")]
    assert len(workspace.paths()) == 4


def test_a_disk_that_goes_between_the_listing_and_the_visit_loses_nothing(workspace, mounted, monkeypatch, tmp_path):
    workspace.write("disk/b.txt", "changed")
    walk = LocalSource.walk

    def walk_and_unmount(*arguments):
        yield from walk(*arguments)
        (workspace.docs / "disk").rename(tmp_path / "away")
        mounted.clear()

    monkeypatch.setattr(LocalSource, "walk", walk_and_unmount)
    assert (workspace.index().deleted, len(workspace.paths())) == (0, 4)


def test_the_table_of_macos_is_read():
    output = b"/dev/disk4s1 on /Volumes/My Disk (2) (apfs, local)\nmap auto_home on /home (autofs, automounted)\n"
    assert mounts.listed_by_mount(output) == {b"/Volumes/My Disk (2)"}
