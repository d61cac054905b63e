"""Naming, moving, nesting and removing sources."""

import shutil

import pytest

from connector.errors import ConfigError
from tests.support.syncing import changes


@pytest.fixture
def typed(workspace):
    """Its sources come from the command line alone."""
    del workspace.settings["sources"]
    workspace.write("a.txt", "alpha")
    workspace.write("sub/b.txt", "beta")
    workspace.index(workspace.docs)
    return workspace


def files(workspace):
    return sorted(each["source"] + each["path"]["virtual"] for each in workspace.export())


def test_a_second_folder_of_one_name_gets_a_suffix_and_both_are_remembered(typed):
    other = shutil.copytree(typed.docs / "sub", typed.folder / "elsewhere/docs")
    assert changes(typed.index(other)) == {"added": 1}
    assert files(typed) == ["docs-2/b.txt", "docs/a.txt", "docs/sub/b.txt"]
    assert changes(typed.index()) == {"unchanged": 3}


def test_other_spellings_of_a_folder_are_the_same_source(typed, monkeypatch):
    (typed.folder / "link").symlink_to(typed.docs)
    monkeypatch.chdir(typed.docs / "sub")
    for spelling in ("..", f"{typed.docs}/", typed.docs.as_uri(), typed.folder / "link", "docs"):
        assert changes(typed.index(spelling)) == {"unchanged": 2}


def test_a_new_url_under_a_known_name_moves_the_source_without_parsing(typed):
    moved = shutil.copytree(typed.docs, typed.folder / "moved")
    shutil.rmtree(typed.docs)
    assert changes(typed.index(moved, name="docs")) == {"changed": 2}
    assert sorted(each["path"]["real"] for each in typed.export()) == [f"{moved}/a.txt", f"{moved}/sub/b.txt"]
    assert changes(typed.index()) == {"unchanged": 2}


def test_a_path_inside_a_source_syncs_only_that_part(typed):
    typed.write("a.txt", "not yet")
    typed.write("sub-way.txt", "not yet")
    typed.write("sub/c.txt", "gamma")
    (typed.docs / "sub/b.txt").unlink()
    assert changes(typed.index(typed.docs / "sub")) == {"added": 1, "deleted": 1, "parsed": 1}
    assert (files(typed), typed.find("yet")) == (["docs/a.txt", "docs/sub/c.txt"], [])


def test_an_inner_source_takes_its_files_over_and_gives_them_back(typed):
    assert changes(typed.index(typed.docs / "sub", name="inner")) == {"renamed": 1}
    assert files(typed) == ["docs/a.txt", "inner/b.txt"]
    assert changes(typed.index()) == {"unchanged": 2}
    with typed.open() as opened:
        assert opened.remove("inner") == 1
    typed.index()
    assert files(typed) == ["docs/a.txt", "docs/sub/b.txt"]


def test_an_enclosing_source_skips_the_inner_one_and_the_data_folder(typed):
    typed.index(typed.folder, name="outer")
    assert files(typed) == ["docs/a.txt", "docs/sub/b.txt", "outer/config.yaml"]


def test_a_data_folder_that_is_the_source_does_not_index_its_ledger(workspace):
    workspace.settings["data"] = str(workspace.docs)
    workspace.write("a.txt", "alpha")
    workspace.index()
    assert workspace.paths() == ["/a.txt"]


def test_dropping_a_source_from_the_configuration_deletes_nothing(workspace):
    path = workspace.write("a.txt", "alpha")
    workspace.index()
    path.unlink()
    (workspace.folder / "other").mkdir()
    workspace.settings["sources"] = [{"url": str(workspace.folder / "other")}]
    assert changes(workspace.index(allow_mass_delete=True)) == {}
    assert files(workspace) == ["docs/a.txt"]


def test_two_unnamed_entries_for_one_folder_are_two_sources(workspace):
    workspace.settings["sources"] = [{"url": str(workspace.docs), "include": [name]} for name in ("a.txt", "b.txt")]
    workspace.write("a.txt", "alpha")
    workspace.write("b.txt", "beta")
    for _ in range(2):
        workspace.index()
        assert files(workspace) == ["docs-2/b.txt", "docs/a.txt"]


def test_a_single_file_is_a_source(typed):
    path = typed.folder / "memo.txt"
    for text in ("gamma", "delta"):
        path.write_text(text)
        typed.index(path)
    assert (typed.find("gamma"), typed.find("delta")) == ([], [("/memo.txt", 1)])


def test_wrong_requests_are_refused_and_leave_nothing_behind(typed):
    with pytest.raises(ConfigError, match="no such folder"):
        typed.index(typed.folder / "typo")
    with pytest.raises(ConfigError, match="already the source docs"):
        typed.index(typed.docs, name="again")
    with pytest.raises(ConfigError, match="exactly one source"):
        typed.index(name="nameless")
    with typed.open() as opened:
        with pytest.raises(ConfigError, match="the sources are: docs"):
            opened.remove(typed.docs / "sub")
        assert [source["name"] for source in opened.status()["sources"]] == ["docs"]
