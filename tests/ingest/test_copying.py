import dataclasses
import json
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from connector import ConfigError, Pagedex
from connector.api import assembly, copying
from connector.errors import StoreError
from connector.index.settings import ServerSettings
from connector.index.vectors import PageVectors, VectorKey
from connector.ingest import copying as steps
from tests.support.daemon import Running
from tests.support.syncing import archive, changes, pages, parses  # noqa: F401
from tests.support.workspace import environment

KILLED_IN_THE_SECOND_BATCH = """
import os, signal
from connector.cli import main
from connector.index.base import Index
from connector.ingest import copying

copying._PAGES_AT_ONCE, restore, calls = 1, Index.restore, []

def dying(index, files):
    calls.extend(files)
    restore(index, [file[:1] for file in files] if len(calls) == 2 else files)
    if len(calls) == 2:
        os.kill(os.getpid(), signal.SIGKILL)
    return {}

Index.restore = dying
main()
"""


@pytest.fixture
def filled(workspace):
    for name in "abc":
        workspace.write(f"{name}.txt", pages(f"{name} one", f"{name} two"))
    workspace.index()
    return workspace


def settings_of(workspace, **changed):
    return assembly.settings_of(workspace.config).changed(**changed)


def copy(source, target):
    copying.copy(source, target, report := steps.CopyReport())
    return report


def export(settings, **options):
    with Pagedex(settings) as opened:
        return list(opened.export(**options))


def backup_of(workspace):
    return settings_of(workspace, data=str(workspace.folder / "backup"))


def assert_heals(workspace, settings):
    """Returns how many files its pass parses."""
    workspace.settings["data"] = settings.data
    parsed = workspace.index().parsed
    workspace.assert_fresh()
    return parsed


def test_to_a_server_and_back_everything_is_equal_and_nothing_is_parsed(filled, server):
    filled.write("box.zip", archive({"inner.txt": "inside", "empty.txt": ""}))
    filled.write("broken.pdf", b"%PDF-1.4")
    filled.source |= {"readers": ["user:daemon"], "sidecars": True}
    filled.write(".meta.yml", "client: acme")
    filled.index()
    embedded = settings_of(filled)
    on_server = dataclasses.replace(embedded, elasticsearch=server.settings)
    back = copying.target_of(on_server, None, "pagedex", str(filled.folder / "back"))
    vectors = [PageVectors(VectorKey(export(embedded)[0]["file"]["checksum"], "digest"), "model", b"data")]
    with assembly.index_of(embedded) as index:
        index.vectors.put(vectors)
    assert [copy(*pair).unfinished for pair in ((embedded, on_server), (on_server, back))] == [0, 0]
    for settings in (on_server, back):
        settings = dataclasses.replace(settings, sources=())
        assert export(settings) == export(settings, reader="daemon") == export(embedded)
        assert export(settings, reader="nobody") == []
        with assembly.index_of(settings) as index:
            assert list(index.vectors.export()) == vectors
        with Pagedex(settings) as opened:
            assert changes(opened.index()) == {"unchanged": 5}
            assert list(opened.verify()) == []


def test_a_backup_made_beside_the_daemon_is_updated_and_restored(filled):
    backup, daemon = filled.folder / "backup", Running(filled)
    try:
        daemon.settled()
        assert filled.run("copy", "--to-data", backup).stdout.startswith("Copied 6 pages.")
        filled.write("a.txt", "shorter")
        (filled.docs / "b.txt").unlink()
        daemon.finds("one OR shorter", "/a.txt", "/c.txt")
        daemon.settled()
        counts = json.loads(filled.run("copy", "--to-data", backup, "--json").stdout)
        assert counts == {"total": 3, "pages": 3, "written": 1, "unfinished": 0}
    finally:
        daemon.close()
    before = filled.export()
    shutil.rmtree(filled.data)
    assert filled.run("copy", "--data", backup, "--to-data", filled.data).returncode == 0
    assert filled.export() == before
    assert filled.index().parsed == 0
    assert copy(settings_of(filled), backup_of(filled)).written == 0  # the nightly backup goes on


@pytest.mark.parametrize("update", [False, True])
def test_a_killed_copy_goes_on_and_what_it_leaves_is_no_false_ledger(filled, update):
    backup = backup_of(filled)
    if update:
        copy(settings_of(filled), backup)
        filled.source["tags"] = {"new": "tag"}
        filled.index()
    arguments = ["-c", KILLED_IN_THE_SECOND_BATCH, "copy", "-c", filled.config, "--to-data", backup.data]
    assert subprocess.run([sys.executable, *arguments], env=environment()).returncode == -9
    left = shutil.copytree(backup.data, filled.folder / "left")
    assert copy(settings_of(filled), backup).written <= 4
    assert export(backup) == export(settings_of(filled))
    assert assert_heals(filled, backup) == 0
    assert_heals(filled, settings_of(filled, data=str(left)))


def test_files_that_are_written_during_the_copy_are_left_to_the_next_pass(filled, monkeypatch):
    copy_pages, backup = steps._copy_pages, backup_of(filled)

    def after_a_pass(*arguments):
        """The copied ledger has the old tags, and the copied pages get those that are then taken back."""
        filled.write("a.txt.meta.yml", "client: acme")
        filled.write("new.txt", "new")
        (filled.docs / "b.txt").unlink()
        filled.source["sidecars"] = True
        filled.index()
        (filled.docs / "a.txt.meta.yml").unlink()
        return copy_pages(*arguments)

    monkeypatch.setattr(steps, "_copy_pages", after_a_pass)
    assert copy(settings_of(filled), backup).unfinished == 3
    assert assert_heals(filled, settings_of(filled, data=backup.data)) == 2


def test_pending_stages_stay_pending(workspace):
    Image.new("L", (200, 100), "white").save(workspace.docs / "scan.png")
    workspace.index(text_only=True)
    copy(settings_of(workspace), backup_of(workspace))
    with Pagedex(backup_of(workspace)) as opened:
        assert [(each["name"], each["files"]) for each in opened.status()["stages"]] == [("ocr", 1)]
        opened.index()
        assert not opened.status()["stages"]


def test_it_never_overwrites_another_index_or_a_copy_that_was_written_to(filled):
    source, backup, other = settings_of(filled), backup_of(filled), settings_of(filled, index="other")
    copy(source, backup)
    filled.write("new.txt", "new")
    for settings in (source, backup, other):
        with Pagedex(settings) as opened:
            opened.index()
    for pair, cause in (((source, backup), "written to"), ((source, other), "another"), ((backup, source), "written")):
        before = export(pair[1])
        with pytest.raises(StoreError, match=cause):
            copy(*pair)
        assert export(pair[1]) == before
    with pytest.raises(ConfigError, match="onto itself"):
        copy(source, source)


def test_a_copy_may_go_back_over_the_index_that_it_came_from_if_that_has_stood_still(filled):
    source, moved = settings_of(filled), backup_of(filled)
    copy(source, moved)
    filled.write("new.txt", "new")
    with Pagedex(moved) as opened:
        opened.index()
    assert copy(moved, source).written == 1
    assert assert_heals(filled, source) == 0


def test_one_servers_credentials_never_go_to_another(filled):
    filled.use(ServerSettings(url="http://127.0.0.1:1", api_key="secret", index="mine"))
    source = settings_of(filled)
    assert copying.target_of(source, None, "twin", None).elasticsearch.api_key == "secret"
    assert copying.target_of(source, "http://127.0.0.1:2", None, None).elasticsearch.api_key is None
    assert not copying.target_of(source, None, None, "folder").elasticsearch.configured
