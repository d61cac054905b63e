"""Tags from paths and sidecars."""

import pytest

from connector import ConfigError
from connector.ingest.sync import passes
from tests.support.daemon import Running
from tests.support.stores import s3, s3_server, sftp, sftp_server, smb, smb_server, store  # noqa: F401
from tests.support.syncing import archive


def tags(workspace):
    return {each["path"]["virtual"]: each.get("tags", []) for each in workspace.export()}


def test_the_nearest_tag_wins_and_every_change_retags_without_parsing(any_workspace, parses):
    workspace = any_workspace
    for name in ("clients/acme/#1.txt", "clients/acme/b.txt", "clients/zeta/c.txt"):
        workspace.write(name, f"text of {name}")
    workspace.write("clients/acme/box.zip", archive({"d.txt": "inside"}))
    workspace.source |= {"tags": {"client": "none"}, "exclude": ["*.yml"]}
    workspace.index()
    parses.take()

    workspace.source |= {"path_tags": "^/clients/(?<client>[^/]+)/", "sidecars": True}
    workspace.write(".meta.yml", "matter: general")
    folder = workspace.write("clients/acme/.meta.yml", "external: {matter: merger}")
    own = workspace.write("clients/acme/b.txt.META.yaml", "client: [x, y]\nMatter:")
    workspace.index()
    merger = ["client=acme", "matter=merger"]
    assert tags(workspace) == {
        **{f"/clients/acme/{name}": merger for name in ("#1.txt", "box.zip", "box.zip!/d.txt")},
        "/clients/acme/b.txt": ["client=x", "client=y"],
        "/clients/zeta/c.txt": ["client=zeta", "matter=general"],
    }
    assert workspace.find("text matter:merger") == [("/clients/acme/#1.txt", 1)]
    with workspace.open() as opened:
        assert {each.value for each in opened.search("text", facets=True).facets["tag:matter"]} == {"merger", "general"}

    folder.write_text("matter: appeal")
    assert workspace.index(folder).changed == 2
    own.unlink()
    workspace.index(own)
    assert tags(workspace)["/clients/acme/b.txt"] == ["client=acme", "matter=appeal"]
    folder.unlink()
    workspace.index(workspace.docs / "clients/acme")
    assert tags(workspace)["/clients/acme/box.zip!/d.txt"] == ["client=acme", "matter=general"]
    assert parses.take() == []
    workspace.assert_fresh()


def test_a_broken_sidecar_is_reported_until_it_is_mended_and_its_files_are_indexed(workspace, caplog):
    workspace.source["sidecars"] = "tags.json"
    workspace.write("a.txt", "text")
    workspace.write("a.meta.yml", "client: misnamed")
    sidecar = workspace.write("tags.json", '{"client": ')
    for _ in range(2):
        (problem,) = workspace.index().problems
        assert (problem.path, "not valid YAML" in problem.error) == (str(sidecar), True)
    assert "a.meta.yml tags nothing" in caplog.text
    assert tags(workspace) == {"/a.txt": []}
    with workspace.open() as opened:
        assert str(sidecar) in str(opened.status())
    sidecar.write_text('{"client": "acme"}')
    assert workspace.index().problems == []
    assert tags(workspace) == {"/a.txt": ["client=acme"]}


def test_a_change_outlives_a_pass_that_ends_after_the_listing_and_a_dry_run(workspace, monkeypatch):
    workspace.source["sidecars"] = True
    workspace.write("a.txt", "text")
    monkeypatch.setattr("connector.ingest.sync.listed_file.is_too_new", lambda *_: False)
    workspace.index()
    workspace.write("a.txt.meta.yml", "client: acme")
    assert workspace.index(dry_run=True).changed == 1
    with monkeypatch.context() as patch:
        patch.setattr(passes, "Reuse", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            workspace.index()
    workspace.index()
    assert tags(workspace) == {"/a.txt": ["client=acme"]}


def test_remote_sidecars_retag_too(workspace, store, parses):  # noqa: F811
    store.put("acme/a.txt")
    store.put("acme/.meta.yml", b"client: acme")
    source = store.source().settings
    workspace.source |= {"url": source.url, "options": source.options, "sidecars": True}
    workspace.index()
    assert (tags(workspace), parses.take()) == ({"/acme/a.txt": ["client=acme"]}, ["acme/a.txt"])
    store.put("acme/a.txt.meta.yml", b"matter: 7")
    store.delete("acme/.meta.yml")
    workspace.index()
    assert (tags(workspace), parses.take()) == ({"/acme/a.txt": ["matter=7"]}, [])


def test_the_daemon_follows_sidecars_and_the_settings_are_remembered(workspace):
    workspace.source |= {"sidecars": True, "path_tags": [r"^/(?P<year>\d{4})/"]}
    workspace.write("2024/a.txt", "text")
    workspace.index()
    daemon = Running(workspace)
    try:
        daemon.settled()
        sidecar = workspace.write("2024/.meta.yml", "client: acme")
        daemon.finds("text tag:client=acme", "/2024/a.txt")
        workspace.write("2024/a.txt.meta.yml", "client: zeta")
        daemon.finds("text tag:client=zeta", "/2024/a.txt")
        sidecar.with_name("a.txt.meta.yml").unlink()
        daemon.finds("text tag:client=acme", "/2024/a.txt")
        daemon.stop()
        assert sum(each["parsed"] for each in daemon.passes) == 0
    finally:
        daemon.close()
    workspace.write("2024/b.txt", "more")
    del workspace.settings["sources"]
    workspace.index(workspace.docs)
    assert tags(workspace)["/2024/b.txt"] == ["client=acme", "year=2024"]


@pytest.mark.parametrize(("pattern", "cause"), [("^/clients/([^/]+)", "no named group"), ("(?P<a>", "not a regular")])
def test_a_pattern_that_can_give_no_tag_is_refused(workspace, pattern, cause):
    workspace.source["path_tags"] = [pattern]
    with pytest.raises(ConfigError, match=cause):
        workspace.open()
