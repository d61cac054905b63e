"""When deletions are held back."""

import shutil

import pytest

from connector.errors import SourceError
from connector.ingest.sync.plan import plan
from connector.sources.base import Entry
from tests.support.syncing import changes


def fill(workspace, count):
    paths = [workspace.write(f"sub/{number:02}.txt", f"file {number}") for number in range(count)]
    workspace.index()
    return paths


@pytest.mark.parametrize("missing", [False, True])
def test_a_source_that_is_empty_or_missing_for_a_while_loses_nothing(workspace, missing):
    fill(workspace, 3)
    away = workspace.docs.rename(workspace.folder / "away")
    if not missing:
        workspace.docs.mkdir()
    report = workspace.index()
    assert (report.exit_code, len(workspace.paths())) == (1, 3)
    assert ("mounted" if missing else "--allow-mass-delete") in report.problems[0].remedy
    away.replace(workspace.docs)
    assert changes(workspace.index()) == {"unchanged": 3}
    with workspace.open() as opened:
        assert opened.status()["held"] == 0


@pytest.mark.parametrize(
    ("count", "lost", "max_deletes", "held"),
    [
        (20, 19, None, False),
        (21, 11, None, True),
        (22, 11, None, False),
        (5, 2, 2, False),
        (5, 3, 2, True),
        (5, 1, 0, True),
    ],
)
def test_too_many_deletions_wait_for_the_flag(workspace, count, lost, max_deletes, held):
    workspace.settings["limits"] = {"max_deletes": max_deletes}
    for path in fill(workspace, count)[:lost]:
        path.unlink()
    workspace.write("new.txt", "additions go on")
    report = workspace.index()
    assert (report.added, report.deleted, report.exit_code) == ((1, 0, 1) if held else (1, lost, 0))
    with workspace.open() as opened:
        assert opened.status()["held"] == (lost if held else 0)
    assert workspace.index().held == (lost if held else 0)
    assert workspace.index(allow_mass_delete=True).exit_code == 0
    workspace.assert_fresh()


def test_renames_are_no_losses(workspace):
    workspace.settings["limits"] = {"max_deletes": 0}
    fill(workspace, 25)
    (workspace.docs / "sub").rename(workspace.docs / "other")
    assert changes(workspace.index()) == {"renamed": 25}


def test_a_file_whose_bytes_are_still_in_the_source_is_not_lost(workspace):
    for folder in ("a", "b", "c"):
        for number in range(10):
            workspace.write(f"{folder}/{number}.txt", f"file {number}")
    workspace.index()
    shutil.rmtree(workspace.docs / "a")
    shutil.rmtree(workspace.docs / "b")
    assert changes(workspace.index()) == {"deleted": 20, "unchanged": 10}


def test_renames_that_passes_saw_only_halves_of_are_no_losses(workspace):
    workspace.settings["limits"] = {"max_deletes": 0}
    fill(workspace, 30)
    for old, new in (("sub", "second"), ("second", "third")):
        workspace.index((workspace.docs / old).rename(workspace.docs / new))
    assert len(workspace.paths()) == 90
    assert changes(workspace.index()) == {"deleted": 60, "unchanged": 30}
    workspace.assert_fresh()


def test_a_copy_in_another_source_does_not_excuse_a_loss(workspace):
    paths = fill(workspace, 25)
    workspace.index(shutil.copytree(workspace.docs, workspace.folder / "backup"))
    for path in paths[1:]:
        path.unlink()
    assert workspace.index().held == 24


def test_files_that_come_and_go_during_a_hold_do_not_add_to_its_count(workspace):
    for path in fill(workspace, 25)[1:]:
        path.unlink()
    workspace.index()
    fleeting = [workspace.write(f"fleeting/{number}.txt", f"fleeting {number}") for number in range(40)]
    workspace.index()
    shutil.rmtree(fleeting[0].parent)
    assert workspace.index().problems[0].error.startswith("24 of its 25 files are gone")


def test_an_old_copy_does_not_make_a_deletion_a_rename(workspace):
    workspace.settings["limits"] = {"max_deletes": 0}
    workspace.write("copy.txt", "file 0")
    fill(workspace, 1)[0].unlink()
    assert workspace.index().held == 1


def test_the_guards_also_hold_for_a_part_and_a_rebuild(workspace):
    workspace.write("stays.txt", "stays")
    fill(workspace, 25)
    before = workspace.export()
    shutil.rmtree(workspace.docs / "sub")
    assert workspace.index(workspace.docs / "sub").held == 25
    assert workspace.index(rebuild=True).held == 25
    assert workspace.export() == before


def test_the_flag_deletes_a_source_that_is_missing(workspace):
    fill(workspace, 2)
    shutil.rmtree(workspace.docs)
    assert changes(workspace.index(allow_mass_delete=True)) == {"deleted": 2}
    assert workspace.export() == []


def test_the_flag_spares_a_missing_source_that_was_not_named(workspace):
    fill(workspace, 2)
    (other := workspace.folder / "other").mkdir()
    (other / "kept.txt").write_text("kept")
    workspace.index(other)
    shutil.rmtree(other)
    assert (workspace.index(allow_mass_delete=True).exit_code, len(workspace.paths())) == (1, 3)
    assert workspace.index("other", allow_mass_delete=True).deleted == 1


def test_a_listing_out_of_order_is_refused():
    with pytest.raises(SourceError, match="out of order"):
        list(plan([Entry(path, 1, 0, "fingerprint", 0) for path in (b"b", b"a")], [(b"a", "fingerprint")]))
