"""OCR and paging by LibreOffice come after the text, and end in what a parse in one go gives."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import closing

import pymupdf
import pytest

from connector import parse_documents
from connector.execution.tasks import Examine, Parse
from tests.support import needs
from tests.support.daemon import Running, until
from tests.support.pdfs import make_scan
from tests.support.syncing import archive, changes, parses, rule  # noqa: F401
from tests.support.workspace import COMMAND, environment

WORDS = ["harbour", "lantern", "meadow"]


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    """A typed page, and then three scanned ones."""
    needs.program("tesseract", "tesseract-ocr")
    path = make_scan(tmp_path_factory.mktemp("scan") / "scan.pdf", [f"The {word} report is here" for word in WORDS])
    with pymupdf.open(path) as document:
        document.new_page(0).insert_text((72, 72), "A typed cover letter")
        return document.tobytes()


@pytest.fixture
def attempts(parses):  # noqa: F811
    """The name of each parser that is run."""
    names = []
    parses.before = lambda task: isinstance(task, Parse) and names.append(task.attempt.parser.name)
    return names


def pending(workspace):
    return json.loads(workspace.run("status", "--json").stdout)["pending"]


def what_the_bytes_say(documents):
    return [{key: each.get(key) for key in ("content", "page", "meta", "parse")} for each in documents]


def test_typed_text_is_found_first_and_each_page_is_read_once_for_all_copies(any_workspace, scan, attempts):
    workspace = any_workspace
    path = workspace.write("scan.pdf", scan)
    workspace.write("box.zip", archive({"note.txt": "a note", "inside.pdf": scan}))
    assert changes(workspace.index(text_only=True)) == {"added": 2, "parsed": 2}
    assert ("ocr" in attempts, workspace.find("harbour"), len(workspace.find("typed"))) == (False, [], 2)
    assert pending(workspace) == {"ocr": 2}
    attempts.clear()
    path = path.rename(workspace.docs / "renamed.pdf")
    shutil.copy(path, workspace.docs / "same.pdf")
    assert workspace.index().exit_code == 0
    assert workspace.find("lantern") == [("/box.zip!/inside.pdf", 3), ("/renamed.pdf", 3), ("/same.pdf", 3)]
    assert (attempts.count("ocr"), pending(workspace), list(workspace.data.glob("*/attempts*"))) == (3, {}, [])
    stored = [each for each in workspace.export() if each["path"]["virtual"] == "/same.pdf"]
    assert what_the_bytes_say(stored) == what_the_bytes_say(parse_documents(path))


def test_a_kill_costs_only_the_page_in_hand(workspace, scan):
    workspace.write("scan.pdf", scan)
    workspace.settings["workers"] = 1
    (programs := workspace.folder / "bin").mkdir()
    (calls := workspace.folder / "calls").touch()
    (programs / "tesseract").write_text(
        f"""#!/bin/sh
        case "$*" in *tess_*) echo >> {calls}; [ $(wc -l < {calls}) = 3 ] && sleep 3600;; esac
        exec {shutil.which("tesseract")} "$@"
        """
    )
    (programs / "tesseract").chmod(0o755)
    path = {"PATH": f"{programs}:{os.environ['PATH']}"}
    with subprocess.Popen([*COMMAND, "index", "-c", workspace.config], env=environment(**path)) as run:
        until(lambda: calls.stat().st_size == 3)
        run.send_signal(signal.SIGKILL)
    assert workspace.run("index", env=path).returncode == 0
    assert (calls.stat().st_size, len(workspace.find(" OR ".join(WORDS)))) == (4, 3)


def test_a_rebuild_never_shows_a_scan_without_the_text_that_it_had(workspace, monkeypatch):
    workspace.settings["parsing"] = {"rules": [rule("InPlaceOfOcr")]}
    workspace.write("a.txt", "alpha")
    workspace.index()
    monkeypatch.setattr("connector.ingest.indexer.Indexer.run_stages", lambda *_: None)
    workspace.index(rebuild=True)
    assert workspace.find("alpha") == [("/a.txt", 1)]


def test_a_failure_in_a_later_stage_is_reported_once(workspace):
    workspace.settings["parsing"] = {"rules": [rule("InPlaceOfOcr")]}
    workspace.settings["limits"] = {"max_characters": 2}
    workspace.write("a.txt", "alpha")
    assert [problem.status for problem in workspace.index().problems] == ["too_large"]
    assert (workspace.index().problems, pending(workspace)) == ([], {})


def test_a_document_has_its_text_before_libreoffice_has_paged_it(workspace, attempts):
    needs.program("soffice", "libreoffice-writer")
    workspace.write("long.rtf", "{\\rtf1 " + "\\par ".join(f"Line word{n}" for n in range(120)) + "}")
    workspace.index(text_only=True)
    assert (attempts, pending(workspace), len(workspace.find("word119"))) == (["rtf"], {"paging": 1}, 1)
    workspace.index()
    assert attempts == ["rtf", "libreoffice"]
    assert {each["page"]["basis"] for each in workspace.export()} == {"rendered"}


def test_the_daemon_shows_what_is_pending_and_lets_a_change_to_that_very_file_through(workspace, scan):
    workspace.write("scan.pdf", scan)
    (programs := workspace.folder / "bin").mkdir()
    real = shutil.which("tesseract")
    (programs / "tesseract").write_text(f'#!/bin/sh\ncase "$*" in *tess_*) sleep 3600;; esac\nexec {real} "$@"\n')
    (programs / "tesseract").chmod(0o755)
    with closing(Running(workspace, env={"PATH": f"{programs}:{os.environ['PATH']}"})) as daemon:
        daemon.hangs()
        assert daemon.find("typed") == ["/scan.pdf"]
        assert daemon.metric("pagedex_pending_pages", stage="ocr") == 3
        workspace.write("scan.pdf", "plain text now")
        daemon.finds("plain", "/scan.pdf")
        daemon.until(lambda: daemon.status()["stages"] == [])
        daemon.stop()


@pytest.fixture
def waiting(workspace):
    """Three files and three members that wait for the stage."""
    workspace.settings["parsing"] = {"rules": [rule("InPlaceOfOcr")]}
    for name in "abc":
        workspace.write(f"{name}.txt", f"file {name}")
    workspace.write("box.zip", archive({f"{name}.txt": f"member {name}" for name in "def"}))
    workspace.index(text_only=True)
    return workspace


def test_a_source_that_is_away_is_not_tried_for_each_pending_file(waiting):
    away = waiting.docs.rename(waiting.folder / "away")
    assert [problem.status for problem in waiting.index().problems] == ["unlisted"]
    away.rename(waiting.docs)
    assert (waiting.index().problems, pending(waiting), len(waiting.find("file OR member"))) == ([], {}, 6)


def test_a_file_that_cannot_be_read_is_not_tried_for_each_pending_member(waiting, parses):  # noqa: F811
    def refuse(task):
        if isinstance(task, Examine) and task.name == "box.zip":
            raise PermissionError(13, "Permission denied")

    parses.before = refuse
    report = waiting.index()
    assert (report.failed, len(report.problems), pending(waiting)) == (1, 1, {"ocr": 3})


def test_a_file_that_had_no_text_to_lose_leaves_its_slow_work_for_later(workspace, monkeypatch):
    workspace.settings |= {"parsing": {"rules": [rule("InPlaceOfOcr")]}, "limits": {"max_characters": 2}}
    workspace.write("a.txt", "alpha")
    workspace.index()
    del workspace.settings["limits"]
    monkeypatch.setattr("connector.ingest.indexer.Indexer.run_stages", lambda *_: None)
    workspace.index()
    assert pending(workspace) == {"ocr": 1}


def test_pending_files_whose_deletion_is_held_are_left_alone(waiting):
    for path in list(waiting.docs.iterdir()):
        path.unlink()
    assert [problem.status for problem in waiting.index().problems] == ["held"]
    assert (waiting.index(allow_mass_delete=True).deleted, pending(waiting)) == (4, {})
