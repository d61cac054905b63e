"""A lost ledger, a lost index, rebuilds, and writers that share a server index."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from connector.api import assembly
from connector.execution.tasks import Parse
from connector.index.base import PageSpan
from tests.support.syncing import archive, changes, pages
from tests.support.workspace import Workspace, pagedex


def fill(workspace):
    workspace.write("a.txt", pages("alpha", "beta", "gamma"))
    workspace.write("b.txt", "delta")
    workspace.write("box.zip", archive({"m.txt": "epsilon", "in.zip": archive({"n.txt": "zeta"})}))
    workspace.index()


def opened_index(workspace):
    return assembly.index_of(assembly.settings_of(workspace.config))


def differences(workspace):
    with workspace.open() as opened:
        return {problem.path: problem.status for problem in opened.verify()}


@pytest.mark.parametrize("damage", ["deleted", "overwritten", "cut short"])
def test_a_lost_ledger_leaves_no_orphans(any_workspace, damage):
    fill(any_workspace)
    (ledger,) = any_workspace.data.glob("*/ledger.sqlite")
    if damage == "deleted":
        ledger.unlink()
    else:
        ledger.write_bytes(b"junk" * 999 if damage == "overwritten" else ledger.read_bytes()[:5000])
    any_workspace.write("a.txt", "eta")
    any_workspace.write("box.zip", archive({"m.txt": "epsilon"}))
    (any_workspace.docs / "b.txt").unlink()
    assert changes(any_workspace.index()) == {"changed": 2, "deleted": 1, "parsed": 2}
    any_workspace.assert_fresh()


def test_members_whose_file_has_no_pages_left_are_deleted_too(workspace):
    fill(workspace)
    box = next(each["file"]["id"] for each in workspace.export() if each["path"]["virtual"] == "/box.zip")
    with opened_index(workspace) as index:
        index.delete([PageSpan(box, range(2))])
    next(workspace.data.glob("*/ledger.sqlite")).unlink()
    (workspace.docs / "box.zip").unlink()
    workspace.index()
    assert workspace.paths() == ["/a.txt", "/b.txt"]


def test_a_deleted_embedded_index_is_filled_again(workspace):
    fill(workspace)
    for path in workspace.data.glob("*/index.sqlite*"):
        path.unlink()
    assert set(differences(workspace).values()) == {"missing"}
    assert changes(workspace.index()) == {"added": 3, "parsed": 3}
    workspace.assert_fresh()


def test_verify_says_what_differs_and_a_rebuild_mends_it(any_workspace):
    fill(any_workspace)
    first = {each["path"]["virtual"]: each for each in any_workspace.export() if each["page"]["number"] == 1}
    member = first["/box.zip!/m.txt"]
    with opened_index(any_workspace) as index:
        index.delete([PageSpan(first[path]["file"]["id"], range(1, 2)) for path in ("/a.txt", "/b.txt")])
        (stored,) = index.read(PageSpan(member["file"]["id"], range(1, 2)))
        other_bytes = replace(stored.content, info=stored.content.info._replace(checksum="0" * 64))
        stray = replace(stored.placement, path=b"stray", member="")
        index.write([[stored._replace(content=other_bytes)], [stored._replace(placement=stray)]])
    expected = {"/a.txt": "pages", "/b.txt": "missing", "/box.zip!/m.txt": "stale", "/stray": "orphan"}
    assert differences(any_workspace) == expected
    any_workspace.index(rebuild=True)
    any_workspace.assert_fresh()


def test_searches_go_on_during_a_rebuild_which_keeps_other_sources(any_workspace, parses):
    other = any_workspace.folder / "other"
    other.mkdir()
    (other / "c.txt").write_text("alpha elsewhere")
    any_workspace.settings["sources"].append({"name": "other", "url": str(other)})
    fill(any_workspace)
    any_workspace.write("b.txt", "theta")
    done, seen = threading.Event(), []

    with any_workspace.open() as reader, ThreadPoolExecutor(1) as threads:

        def look():
            seen.append({hit.document["path"]["virtual"] for hit in reader.search_all("alpha")})

        def keep_looking():
            while not done.wait(0.02):
                look()

        parses.clear()
        parses.before = lambda task: isinstance(task, Parse) and look()
        looking = threads.submit(keep_looking)
        try:
            report = any_workspace.index(any_workspace.docs, rebuild=True)
        finally:
            done.set()
        looking.result()
        assert len(list(reader.search_all("theta"))) == 1
        del parses.before
    assert (report.parsed, "c.txt" in parses.take()) == (3, False)
    assert len(seen) > 3
    assert all(paths == {"/a.txt", "/c.txt"} for paths in seen)
    assert changes(any_workspace.index()) == {"unchanged": 4}
    any_workspace.assert_fresh()


@pytest.fixture
def neighbours(tmp_path, server_settings):
    """Two data folders on one server index, each with a folder named `docs`."""
    both = [Workspace(tmp_path / name, server_settings) for name in ("one", "two")]
    for workspace in both:
        del workspace.settings["sources"]
        workspace.write(f"{workspace.folder.name}.txt", workspace.folder.name)
        workspace.index(workspace.docs)
    return both


def test_folders_of_one_name_from_two_data_folders_stay_apart(neighbours):
    one, _ = neighbours
    expected = [("docs", "one"), ("docs-2", "two")]
    assert sorted((each["source"], each["content"]) for each in one.export()) == expected
    for workspace in reversed(neighbours):
        workspace.settings["data"] = str(workspace.folder / "new-data")
        workspace.index(workspace.docs)
    assert sorted((each["source"], each["content"]) for each in one.export()) == expected


def test_a_rebuild_from_another_data_folder_parses_only_what_it_missed(neighbours, parses):
    one, two = neighbours
    missed = two.write("missed.txt", "written while the other was rebuilding")
    two.index()
    with opened_index(two) as index:
        file = next(each["file"]["id"] for each in two.export() if each["file"]["filename"] == missed.name)
        index.delete([PageSpan(file, range(2))])
    one.index(rebuild=True)
    parses.clear()
    assert changes(two.index(dry_run=True)) == {"changed": 1, "unchanged": 1}
    two.index()
    assert parses.take() == ["missed.txt"]
    assert (two.paths(), differences(two)) == (["/missed.txt", "/one.txt", "/two.txt"], {})


def test_two_shards_make_the_index_of_one_run(workspace, server_settings):
    workspace.use(server_settings)
    for number in range(12):
        workspace.write(f"{number}.zip", archive({"m.txt": pages(f"file {number}", "second page")}))

    def run_both():
        config = workspace.config
        command = ["index", "--json", "--workers", "1", "-c", config, "--shard"]
        with ThreadPoolExecutor(2) as threads:
            runs = list(threads.map(lambda shard: pagedex(*command, shard), ["1/2", "2/2"]))
        assert [(run.returncode, run.stderr) for run in runs] == [(0, "")] * 2
        assert workspace.export() == workspace.fresh_export()
        return [json.loads(run.stdout) for run in runs]

    first, second = (counts["added"] for counts in run_both())
    assert (first + second, first > 0, second > 0) == (12, True, True)
    for number in range(4):
        (workspace.docs / f"{number}.zip").rename(workspace.docs / f"moved-{number}.zip")
    next(workspace.data.glob("*-shard-1-of-2/ledger.sqlite")).unlink()
    assert run_both()[1]["changed"] == 0
