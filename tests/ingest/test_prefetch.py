import os
import shutil

from connector import parse_documents
from connector.execution.base import WorkerLostError
from connector.execution.local.pool import WorkerPool
from connector.execution.tasks import Parse, ParseAhead, Several
from tests.support.syncing import archive
from tests.support.workspace import comparable


def watch_calls(monkeypatch, after=lambda task: None):
    calls, call = [], WorkerPool.call

    def watched(pool, task, limits, token):
        value = call(pool, task, limits, token)
        calls.append(task)
        after(task)
        return value

    monkeypatch.setattr(WorkerPool, "call", watched)
    return calls


def parses(calls):
    return [
        task
        for call in calls
        for task in (call.tasks if isinstance(call, Several) else [call])
        if isinstance(task, Parse | ParseAhead)
    ]


def test_files_read_ahead_get_the_documents_that_they_get_alone(workspace, monkeypatch):
    odd = {
        "0.html": "<h1>Title</h1>text",
        "1.zip": archive({"in.txt": "inner"}),
        "2.xml": "<a>broken",
        "3.txt": "",
        "4.pdf": b"%PDF-1.4 \0",
    }
    for name, content in {**odd, **{f"n{number}.txt": f"note {number}" for number in range(300)}}.items():
        workspace.write(name, content)
    calls = watch_calls(monkeypatch)
    assert workspace.index().added == 305
    assert any(isinstance(call, Several) for call in calls)
    stored = workspace.export()
    for name in [*odd, "n7.txt"]:
        alone = comparable(parse_documents(workspace.docs / name))
        assert [document for document in alone if document not in stored] == []


def test_known_bytes_are_not_parsed_ahead(workspace, monkeypatch):
    for number in range(200):
        workspace.write(f"old/{number}.txt", f"note {number}")
    workspace.index()
    shutil.move(workspace.docs / "old", workspace.docs / "new")
    calls = watch_calls(monkeypatch)
    assert workspace.index().renamed == 200
    assert parses(calls) == []


def test_files_that_change_after_they_were_read_ahead_are_read_again(workspace, monkeypatch):
    for number in range(200):
        workspace.write(f"{number}.txt", f"first {number}")
    edited = []

    def edit(call):
        if isinstance(call, Several) and parses([call]) and not edited:
            changed, deleted = (task.attempt.source.path for task in call.tasks[:2])
            edited.append(changed.name)
            changed.write_text("second version")
            os.unlink(deleted)

    watch_calls(monkeypatch, edit)
    workspace.index()
    assert workspace.find("second") == sorted((f"/{name}", 1) for name in edited) != []
    workspace.assert_fresh()


def many_members(**others):
    return archive({**{f"n{number}.txt": f"note {number}" for number in range(100)}, **others})


def test_members_read_together_get_the_documents_that_they_get_alone(workspace, monkeypatch):
    odd = {
        "0.html": "<h1>Title</h1>text",
        "1.zip": archive({"in.txt": "inner"}),
        "2.xml": "<a>broken",
        "3.txt": "",
        "4.pdf": b"%PDF-1.4 \0",
        "5.txt": "large " * 10_000,
        "6.eml": "From: a@b.org\nTo: c@d.org\nContent-Disposition: attachment; filename=a.txt\n\nattached",
        "7.txt": "note 7",
        "8.txt": "Der Bericht ist nicht fertig, und die Zahlen sind auch noch nicht da.",
    }
    path = workspace.write("box.zip", many_members(**odd))
    calls = watch_calls(monkeypatch)
    together = comparable(parse_documents(path))
    assert len(calls) < 50
    assert "de" in [document.get("meta", {}).get("language") for document in together]
    monkeypatch.setattr(WorkerPool, "is_local", False)
    assert comparable(parse_documents(path)) == together
    assert len(calls) > 200


def test_members_that_are_unchanged_or_known_are_not_parsed_ahead(workspace, monkeypatch):
    workspace.write("box.zip", many_members())
    workspace.write("loose.txt", "known elsewhere")
    workspace.index()
    workspace.write("box.zip", many_members(**{"n5.txt": "edited", "copy.txt": "known elsewhere"}))
    calls = watch_calls(monkeypatch)
    workspace.index()
    assert [task.attempt.source.name for task in parses(calls)] == ["box.zip", "n5.txt"]
    workspace.assert_fresh()


def test_members_are_read_alone_after_their_worker_is_lost(workspace, monkeypatch):
    def lose(call):
        if isinstance(call, Several):
            raise WorkerLostError("the parser crashed", "run again", [])

    workspace.write("box.zip", many_members())
    watch_calls(monkeypatch, lose)
    report = workspace.index()
    assert (report.failed, report.pages) == (0, 100)
