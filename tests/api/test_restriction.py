"""What each reader finds, from the files to the results, on both back ends."""

import json
import os
import re
import shutil
from contextlib import contextmanager
from random import Random

import pytest

from connector.access.readers import ANONYMOUS, Reader
from connector.api import assembly
from connector.api.retrieval import Retriever
from connector.errors import AccessError, ConfigError, NotIndexedError
from connector.index.embedded import EmbeddedIndex
from connector.index.results import Search
from connector.index.server import ServerIndex
from connector.ingest.sync import visit
from connector.sources import local
from tests.support import shares
from tests.support.stores import SECRET
from tests.support.trees import USERS, grow, opened_by, reader_of, setfacl, shuffle_permissions
from tests.support.web import zipped
from tests.support.workspace import ROOT, Workspace, json_lines, pagedex

ANN, BOB = reader_of(61001), reader_of(61003)


@contextmanager
def retriever_of(workspace):
    settings = assembly.settings_of(workspace.config)
    with assembly.index_of(settings) as index:
        yield Retriever(settings, index)


def found(workspace, reader, query="secret"):
    with retriever_of(workspace) as whole:
        return sorted(hit.document["path"]["virtual"] for hit in whole.for_reader(reader).search_all(Search(query)))


def assert_sees_just(retriever, paths, stored):
    """By every way to a file: all hits, grouped results with their copies and counts, the export, and its id."""
    assert {hit.document["path"]["real"] for hit in retriever.search_all(Search("secret"))} == paths
    assert {document["path"]["real"] for document in retriever.export()} == paths
    distinct = len({stored[path]["checksum"] for path in paths})
    for scope, match in (("page", "all"), ("file", "all"), ("page", "best")):
        results = retriever.search(Search("secret -absent", scope, limit=100, facets=True, match=match))
        assert {
            path for file in results.files for path in (file.hits[0].document["path"]["real"], *file.copies)
        } == paths
        assert results.total_files == results.total_pages == distinct
        assert sum(facet.files for facet in results.facets["type"]) == distinct
    for path in sorted(stored.keys() - paths)[:3]:
        with pytest.raises(NotIndexedError):
            retriever.page(stored[path]["id"])


@pytest.fixture
def restricted(any_workspace, top):
    any_workspace.docs = top
    any_workspace.source |= {"url": str(top), "permissions": True}
    any_workspace.settings["workers"] = 1
    return any_workspace


def own(path, uid, mode=0o600):
    os.chown(path, uid, 0)
    path.chmod(mode)
    return path


@pytest.mark.parametrize("seed", range(2))
def test_each_reader_finds_the_files_that_the_kernel_lets_them_open(restricted, top, seed):
    random = Random(seed)
    folders, files = grow(random, top, 6, 40)
    seen = []
    for turn, changed in enumerate([[*folders[1:], *files], [top.parent, *folders[2:4], *files[:8]], folders[:2]]):
        for path in changed:
            shuffle_permissions(random, path)
        report = restricted.index()
        assert (report.failed, bool(report.parsed)) == (0, turn == 0)
        with retriever_of(restricted) as whole:
            stored = {document["path"]["real"]: document["file"] for document in whole.export()}
            assert len(stored) == len(files)
            for uid in USERS:
                seen.append(opened_by(uid, files))
                assert_sees_just(whole.for_reader(reader_of(uid)), seen[-1], stored)
            assert_sees_just(whole.for_reader(ANONYMOUS), set(), stored)
    assert len(set(map(frozenset, seen))) > len(USERS)
    restricted.assert_fresh()


def test_each_reader_finds_the_files_that_samba_lets_them_open(any_workspace, file_server):
    random, folder = Random(7), file_server.new_folder("windows")
    _, files = grow(random, folder, 2, 14)
    for path in files:
        os.utime(path, (1_700_000_000, 1_700_000_000))
    settings = file_server.settings(folder, bypass_traverse_checking=True)
    any_workspace.source |= {"url": settings.url, "options": settings.options, "permissions": True}
    for turn, changed in enumerate([files, files[:7]]):
        for path in changed:
            file_server.set(path, shares.random_entries(random))
        report = any_workspace.index()
        assert (report.failed, bool(report.parsed)) == (0, turn == 0)
        with retriever_of(any_workspace) as whole:
            stored = {document["path"]["real"]: document["file"] for document in whole.export()}
            for user in shares.USERS:
                opened = {
                    f"{settings.url}/{each.relative_to(folder)}" for each in files if file_server.opens(user, each)
                }
                assert_sees_just(whole.for_reader(Reader(user, shares.principals_of(user))), opened, stored)


def test_a_share_is_searched_as_a_member_of_a_nested_group_of_the_domain(workspace, file_server, domain):
    ann, bob, cy = (domain.user(name) for name in ("ann", "bob", "cy"))
    group, folder = domain.group("outer", domain.group("inner", ann, bob)), file_server.new_folder("windows")
    (folder / "a.txt").write_text("secret")
    entries = [(0, f"{shares.DOMAIN}-500"), (shares.DENY, domain.sid(bob)), (shares.ALLOW, domain.sid(group))]
    file_server.set(folder / "a.txt", [(kind, 0, shares.FULL, sid) for kind, sid in entries])
    options = {"username": "root", "password": SECRET}
    workspace.source |= {"url": file_server.settings(folder).url, "options": options, "permissions": True}
    workspace.settings["access"] = {"ldap": domain.options()}
    workspace.index()
    assert [found(workspace, name) for name in (ann, bob, cy)] == [["/a.txt"], [], []]


def test_members_have_their_outermost_files_readers(restricted):
    archive = own(restricted.write("a.zip", zipped({"b.zip": zipped({"c.txt": "secret"})})), 61001)
    restricted.index()
    assert (found(restricted, ANN), found(restricted, BOB)) == (["/a.zip!/b.zip!/c.txt"], [])
    own(archive, 61003)
    report = restricted.index()
    assert (report.changed, report.parsed) == (1, 0)
    assert (found(restricted, ANN), found(restricted, BOB)) == ([], ["/a.zip!/b.zip!/c.txt"])


def test_old_text_is_kept_from_old_and_new_readers_alike_while_the_new_cannot_be_read(restricted, monkeypatch):
    file = own(restricted.write("a.txt", "secret"), 61001)
    restricted.index()
    own(restricted.write("a.txt", "secret, redacted"), 61003)

    def refuse(source, entry):
        raise PermissionError(13, "Permission denied", str(file))

    with monkeypatch.context() as patch:
        patch.setattr(local.LocalSource, "attributes", refuse)
        assert restricted.index().failed == 1
    assert (found(restricted, ANN), found(restricted, BOB), found(restricted, None)) == ([], [], ["/a.txt"])
    restricted.index()
    assert (found(restricted, ANN), found(restricted, BOB, "redacted")) == ([], ["/a.txt"])


def test_a_file_is_taken_away_before_the_pass_visits_any(restricted, monkeypatch):
    own(restricted.write("sub/a.txt", "secret"), 61001)
    restricted.index()
    setfacl(restricted.docs / "sub", "-m", "u:61001:0")
    with monkeypatch.context() as patch:
        patch.setattr(visit.Visitor, "visit", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            restricted.index()
    assert found(restricted, ANN) == []
    setfacl(restricted.docs / "sub", "-b")
    assert restricted.index().parsed == 0
    assert found(restricted, ANN) == ["/sub/a.txt"]


@pytest.mark.parametrize("rebuild", [False, True])
def test_files_in_a_folder_that_cannot_be_read_are_hidden_until_it_can(restricted, monkeypatch, rebuild):
    for name in ("a.txt", "sub/b.txt"):
        restricted.write(name, f"secret {name}")
    restricted.index()
    scandir = os.scandir

    def refusing(path):
        if isinstance(path, bytes) and b"/sub/" in path:
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        assert [problem.status for problem in restricted.index(rebuild=rebuild).problems] == ["unreadable"]
    assert (found(restricted, ANN), found(restricted, None)) == (["/a.txt"], ["/a.txt", "/sub/b.txt"])
    assert restricted.index().parsed == 0
    assert found(restricted, ANN) == ["/a.txt", "/sub/b.txt"]


def test_a_file_whose_permissions_cannot_be_read_is_hidden_and_listed(restricted, monkeypatch):
    restricted.write("old.txt", "secret")
    restricted.index()
    restricted.write("new.txt", "secret").with_name("old.txt").chmod(0o666)
    getxattr = os.getxattr

    def failing(path, *rest, **more):
        if path.endswith(b".txt"):
            raise OSError(5, "Input/output error")
        return getxattr(path, *rest, **more)

    with monkeypatch.context() as patch:
        patch.setattr(os, "getxattr", failing)
        restricted.index()
    with retriever_of(restricted) as whole:
        assert list(whole.for_reader(ANN).export()) == []
        assert [each.path for each in whole.failures() if "so it is hidden" in each.error] == ["/new.txt", "/old.txt"]
    restricted.index()
    assert found(restricted, ANN) == ["/new.txt", "/old.txt"]


def test_a_source_that_cannot_be_listed_and_held_deletions_are_hidden(restricted, top):
    restricted.write("a.txt", "secret")
    restricted.index()
    top.rename(top.with_name("away"))
    restricted.index()
    assert (found(restricted, ANN), found(restricted, None)) == ([], ["/a.txt"])
    top.mkdir()
    assert restricted.index().held == 1
    assert (found(restricted, ANN), found(restricted, None)) == ([], ["/a.txt"])
    top.with_name("away").rename(top)
    restricted.index()
    assert found(restricted, ANN) == ["/a.txt"]


def test_narrower_settings_bind_before_the_next_pass(any_workspace):
    workspace, legal = any_workspace, Reader("ann", frozenset({"everyone", "group:legal"}))
    workspace.write("a.txt", "secret")
    workspace.index()
    assert found(workspace, ANONYMOUS) == ["/a.txt"]
    workspace.source["readers"] = ["group:legal"]
    assert found(workspace, ANONYMOUS) == found(workspace, legal) == []
    assert workspace.index().parsed == 0
    assert (found(workspace, ANONYMOUS), found(workspace, BOB), found(workspace, legal)) == ([], [], ["/a.txt"])
    workspace.source["readers"] = ["group:sales"]
    assert found(workspace, legal) == []
    del workspace.source["readers"]
    assert workspace.index().parsed == 0
    assert found(workspace, ANONYMOUS) == ["/a.txt"]
    workspace.assert_fresh()


def test_pages_under_an_earlier_name_of_a_restricted_folder_are_hidden(workspace):
    workspace.write("a.txt", "secret")
    workspace.index()
    workspace.source |= {"name": "renamed", "readers": ["user:ann"]}
    workspace.index()
    assert found(workspace, ANONYMOUS) == []


def test_restricted_pages_of_another_data_folder_are_hidden(restricted):
    restricted.write("a.txt", "secret")
    restricted.index()
    [sources] = restricted.data.glob("*/sources.json")
    sources.unlink()
    restricted.settings["sources"] = []
    assert (found(restricted, ANN), found(restricted, ANONYMOUS), found(restricted, None)) == ([], [], ["/a.txt"])


def test_an_original_is_refused_as_soon_as_the_file_is(restricted):
    file = own(restricted.write("a.txt", "secret"), 61001)
    restricted.index()
    own(restricted.write("a.txt", "for someone else"), 61003)
    with retriever_of(restricted) as whole:
        [document] = whole.export()
        with pytest.raises(NotIndexedError):
            whole.for_reader(ANN).original(document["file"]["id"])
        own(file, 61001)
        with whole.for_reader(ANN).original(document["file"]["id"]) as stream:
            assert stream.read() == b"for someone else"
        with pytest.raises(AccessError):
            whole.for_reader(ANN).for_reader(BOB)
        whole.close()


def test_the_commands_search_and_export_as_an_account_of_this_machine(workspace, top):
    workspace.source |= {"url": str(top), "permissions": True}
    workspace.docs = top
    shutil.chown(own(workspace.write("own.txt", "secret one"), 0), "daemon")
    shutil.chown(own(workspace.write("group.txt", "secret two"), 0, 0o640), group="daemon")
    own(workspace.write("salaries.txt", "secret three"), 0)
    workspace.index()
    for command in (["search", "secret", "--json"], ["export"]):  # without the configuration
        done = pagedex(*command, "--as", "daemon", "--data", workspace.data)
        assert sorted(each["path"]["virtual"] for each in json_lines(done)) == ["/group.txt", "/own.txt"]
    done = workspace.run("search", "secret", "--as", "deamon")
    assert (done.returncode, done.stdout, "has no account deamon" in done.stderr) == (1, "", True)
    assert len(found(workspace, "root")) == 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"url": "s3://archive/legal", "permissions": True}, "list its readers instead"),
        ({"readers": ["legal"]}, "should be user:NAME, group:NAME or everyone"),
        ({"readers": None}, r"sources\[0\].readers: it is empty"),
    ],
)
def test_a_restriction_that_cannot_be_kept_is_refused(workspace, source, message):
    workspace.source |= source
    with pytest.raises(ConfigError, match=message):
        workspace.open()


def test_the_documented_filter_finds_files_and_none_that_the_kernel_refuses(tmp_path, server, top):
    workspace, random = Workspace(tmp_path, server.settings), Random(1)
    workspace.source |= {"url": str(top), "permissions": True}
    folders, files = grow(random, top, 3, 40)
    for path in (*folders[1:], *files):
        shuffle_permissions(random, path)
    workspace.index()
    [query] = re.findall(r"```json\n(.*?)```", (ROOT / "docs/permissions.md").read_text(), re.DOTALL)
    answer = server.request("POST", f"/{server.settings.index}/_search", {"query": json.loads(query), "size": 100})
    listed = {hit["_source"]["path"]["real"] for hit in answer["hits"]["hits"]}
    assert set() < listed <= opened_by(61002, files)


def test_a_pass_that_dies_between_a_file_and_its_members_is_healed_by_the_next(restricted, monkeypatch):
    restricted.write("sub/a.zip", zipped({"b.txt": "secret"}))
    restricted.index()
    setfacl(restricted.docs / "sub", "-m", "u:61001:0")
    with monkeypatch.context() as patch:
        for kind in (EmbeddedIndex, ServerIndex):
            patch.setattr(kind, "place", lambda index, files, place=kind.place: (place(index, files[:1]), 1 / 0))
        with pytest.raises(ZeroDivisionError):
            restricted.index()
    with monkeypatch.context() as patch:
        patch.setattr(visit.Visitor, "visit", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            restricted.index()
    assert found(restricted, ANN) == []
    assert restricted.index().parsed == 0
    assert (found(restricted, ANN), found(restricted, BOB)) == ([], ["/sub/a.zip!/b.txt"])
