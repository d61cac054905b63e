"""The seam for later stages, with a stage that only records what it is given."""

import pytest

from connector import PagedexError
from connector.api import assembly
from connector.ingest.stages.base import Stage
from tests.support.syncing import archive, pages, parses  # noqa: F401


class Recording(Stage):
    name = "recording"

    def __init__(self):
        self.done, self.error = [], None

    def pages_to_do(self, found):
        return found.content.page_count

    def run(self, rows, token, advance):
        if self.error:
            raise self.error
        self.done += [row.path.decode() + row.member for row in rows]
        advance(sum(row.high for row in rows))


@pytest.fixture
def stage(monkeypatch, workspace):
    recording = Recording()
    monkeypatch.setattr(assembly, "stages_of", lambda *_: [recording])
    workspace.write("a.txt", pages("one", "two"))
    workspace.write("box.zip", archive({"b.txt": "three"}))
    return recording


def pending(workspace):
    with workspace.open() as opened:
        return [(each["name"], each["files"], each["pages"], each["delayed"]) for each in opened.status()["stages"]]


def test_pending_work_outlasts_its_pass_and_is_done_once(workspace, stage):
    workspace.index(text_only=True)
    assert (stage.done, pending(workspace)) == ([], [("recording", 2, 3, None)])
    workspace.index()
    (workspace.docs / "a.txt").chmod(0o600)
    workspace.index()
    assert (stage.done, pending(workspace)) == (["a.txt", "box.zip!/b.txt"], [])


def test_a_stage_that_cannot_go_on_is_delayed_and_says_why(workspace, stage):
    stage.error = PagedexError("the model is away")
    assert workspace.index().added == 2
    assert pending(workspace) == [("recording", 2, 3, "the model is away")]
    stage.error = None
    workspace.index()
    assert (len(stage.done), pending(workspace)) == (2, [])


def test_a_new_setting_makes_every_file_pending_without_parsing(workspace, stage):
    workspace.index()
    stage.setting, stage.done = "another model", []
    assert (workspace.index().parsed, stage.done) == (0, ["a.txt", "box.zip!/b.txt"])
