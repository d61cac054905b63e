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


def test_an_old_copy_does_not_make_a_loss_a_rename(workspace):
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


def test_a_listing_out_of_order_is_refused():
    with pytest.raises(SourceError, match="out of order"):
        list(plan([Entry(path, 1, 0, "fingerprint", 0) for path in (b"b", b"a")], [(b"a", "fingerprint")]))
