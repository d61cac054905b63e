import sys

import pytest
import smbclient

from connector.errors import ConfigError, SourceError
from connector.sources.base import Unreadable
from tests.support.stores import SECRET, USER

NO_LOGIN = {"username": None, "password": None}


def test_a_missing_share_is_an_error(smb):
    with pytest.raises(SourceError, match="not found"):
        list(smb.source(url=f"smb://127.0.0.1:{smb.relay.port}/typo").walk())


def test_the_login_comes_from_the_url_or_the_environment(smb, monkeypatch):
    smb.put("a.txt")
    with pytest.raises(SourceError, match="PAGEDEX_SMB_PASSWORD"):
        list(smb.source(options=NO_LOGIN).walk())
    typed = smb.source(options=NO_LOGIN, url=smb.url().replace("://", f"://WORKGROUP;{USER}:{SECRET}@"))
    assert [typed.url(entry.path) for entry in typed.walk()] == [smb.url("a.txt")]
    monkeypatch.setenv("PAGEDEX_SMB_USERNAME", USER)
    monkeypatch.setenv("PAGEDEX_SMB_PASSWORD", SECRET)
    assert len(list(smb.source(options=NO_LOGIN | {"encrypt": True}).walk())) == 1


def test_one_sources_login_does_not_let_another_in(smb):
    assert list(smb.source().walk()) == []
    with pytest.raises(SourceError, match="login was refused"):
        list(smb.source(options={"password": "wrong"}).walk())


@pytest.mark.parametrize("mode", [0o000, 0o444])
def test_a_closed_folder_is_unreadable_and_not_empty(smb, mode):
    smb.put("closed/a.txt")
    smb.put("open.txt")
    (smb.folder / "closed").chmod(mode)
    closed, entry = smb.source().walk()
    (smb.folder / "closed").chmod(0o755)
    assert (closed, entry.path) == (Unreadable(b"closed", "Permission denied"), b"open.txt")


def test_reading_locks_nobody_out_and_a_locked_file_is_named(smb):
    smb.put("a.txt")
    source, path = smb.source(), rf"\\127.0.0.1\share\{smb.name}\a.txt"
    other = smb.options | {"port": smb.relay.target, "connection_cache": {}}
    with source.open(b"a.txt"):
        smbclient.open_file(path, "rb", share_access="r", **other).close()
    with smbclient.open_file(path, "rb", **other), pytest.raises(SourceError, match="locked"), source.open(b"a.txt"):
        pass
    smbclient.reset_connection_cache(connection_cache=other["connection_cache"])


def test_a_link_to_a_folder_above_does_not_repeat_its_files(smb):
    smb.put("a/b.txt")
    (smb.folder / "a/up").symlink_to("..")
    (smb.folder / "a/here").symlink_to(".")
    assert [item.path for item in smb.source().walk()] == [b"a/b.txt"]


def test_a_folder_whose_dfs_target_is_down_is_unreadable_and_its_files_are_not_gone(smb, workspace):
    smb.put("a.txt")
    smb.put("target/deep/b.txt")
    target = (smb.folder / "target").rename(smb.folder.with_name("dfs-target"))
    (smb.folder / "linked").symlink_to(r"msdfs:127.0.0.1\target")
    url = smb.url().replace("/share/", "/dfs/")
    workspace.source.update(url=url, options=smb.options)
    assert (workspace.index().problems, workspace.paths()) == ([], ["/a.txt", "/linked/deep/b.txt"])
    target.rename(smb.folder.with_name(f"{smb.name}-away"))
    (problem,) = workspace.index().problems
    assert (problem.status, problem.path) == ("unreadable", f"{url}linked")
    assert workspace.paths() == ["/a.txt", "/linked/deep/b.txt"]
    with pytest.raises(SourceError, match="DFS target"):
        smb.source(url=url).stat(b"linked/deep/b.txt")
    (smb.folder / "linked").unlink()
    assert (workspace.index().deleted, workspace.paths()) == (1, ["/a.txt"])


def test_kerberos_without_its_packages_names_the_extra(smb, monkeypatch):
    monkeypatch.setitem(sys.modules, "gssapi", None)
    with pytest.raises(ConfigError, match=r"pagedex\[kerberos\]"):
        smb.source(options={"auth_protocol": "kerberos"})
