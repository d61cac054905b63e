"""A server's ingest pipeline meets each page once, and a rebuild keeps what the owner added to the index."""

import os

import pytest

from connector.errors import StoreError

COUNT = {"script": {"source": "ctx.passes = (ctx.passes ?: 0) + 1; ctx.seen = ctx.file.last_modified"}}
APPEND = {"script": {"source": "if (ctx.content != null) { ctx.content += ' checked' }"}}


@pytest.fixture
def pipeline(workspace, server):
    """A function that gives the pipeline its processors. The workspace's index has the owner's fields."""
    name = server.settings.index
    workspace.use(server.settings)
    workspace.settings["elasticsearch"]["pipeline"] = name
    with workspace.open() as opened:
        opened._index.prepare()
    server.request("PUT", f"/{name}/_mapping", {"properties": {"passes": {"type": "long"}, "seen": {"type": "date"}}})
    yield lambda *processors: server.request("PUT", f"/_ingest/pipeline/{name}", {"processors": processors})
    server.request("DELETE", f"/_ingest/pipeline/{name}")


@pytest.mark.parametrize(("processors", "text", "parsed"), [([COUNT], "", 0), ([COUNT, APPEND], " checked", 2)])
def test_moved_and_touched_pages_are_as_in_a_fresh_index(workspace, pipeline, processors, text, parsed):
    pipeline(*processors)
    moved, touched = workspace.write("a.txt", "alpha"), workspace.write("b.txt", "beta")
    workspace.index()
    moved.rename(workspace.docs / "c.txt")
    os.utime(touched, (1e9, 1e9))
    assert workspace.index().parsed == parsed
    pages = workspace.export()
    assert sorted(page["content"] for page in pages) == [f"alpha{text}", f"beta{text}"]
    assert {(page["passes"], page["seen"] == page["file"]["last_modified"]) for page in pages} == {(1, True)}


def test_a_rebuild_keeps_the_owner_s_fields_settings_and_aliases(workspace, pipeline, server, tmp_path):
    name = server.settings.index
    pipeline(COUNT, APPEND)
    workspace.write("a.txt", "alpha")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/b.txt").write_text("beta")
    workspace.settings["sources"].append({"name": "other", "url": str(tmp_path / "other")})
    workspace.index()
    (old,) = server.indices()
    server.request("PUT", f"/{old}/_alias/{name}-theirs")
    server.request("PUT", f"/{old}/_settings", {"max_result_window": 20_000})
    before = workspace.export()

    assert workspace.index(workspace.docs, rebuild=True).failed == 0
    ((new, index),) = server.request("GET", f"/{name}*").items()
    assert (new != old, set(index["aliases"])) == (True, {name, f"{name}-theirs"})
    assert index["settings"]["index"]["max_result_window"] == "20000"
    assert workspace.export() == before


def test_an_index_that_refuses_what_the_old_one_held_is_not_swapped_in(workspace, pipeline):
    pipeline(COUNT)
    workspace.write("a.txt", "alpha")
    workspace.index()
    before = workspace.export()
    pipeline({"set": {"field": "unmapped", "value": 1, "if": "ctx.content == 'alpha'"}})  # no simulated page shows it
    with pytest.raises(StoreError, match=r"old index is kept.*a\.txt.*unmapped"):
        workspace.index(rebuild=True)
    assert workspace.export() == before
    pipeline(COUNT)
    assert workspace.index().parsed == 0
