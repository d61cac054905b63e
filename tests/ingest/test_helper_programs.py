"""Tesseract and LibreOffice are killed, and every process is stopped, from outside."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import docx
import psutil
import pytest

from tests.support import needs
from tests.support.pdfs import make_scan
from tests.support.workspace import COMMAND, environment


def index_while_killing(workspace, program, number):
    with ThreadPoolExecutor(1) as thread:
        indexing = thread.submit(workspace.index)
        while not indexing.done():
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    if child.name() == program:
                        child.send_signal(number)
            time.sleep(0.02)
        return indexing.result()


@pytest.mark.parametrize("spared", ["--list-langs", "--list-langs|--version"])
def test_a_file_whose_tesseract_was_killed_is_read_by_the_next_pass(workspace, tmp_path, monkeypatch, spared):
    """It can end too soon to be caught running, so it is killed as it starts."""
    tesseract = needs.program("tesseract", "tesseract-ocr")
    (doomed := tmp_path / "bin/tesseract").parent.mkdir()
    doomed.write_text(f'#!/bin/sh\ncase $1 in {spared}) exec {tesseract} "$@";; *) kill -9 $$;; esac\n')
    doomed.chmod(0o755)
    make_scan(workspace.docs / "scan.pdf", ["The tenant pays the deposit"])
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{doomed.parent}:{os.environ['PATH']}")
        (problem,) = workspace.index().problems
    assert "killed by signal 9" in problem.error
    assert workspace.index().exit_code == 0
    assert workspace.find("tenant") == [("/scan.pdf", 1)]


@pytest.mark.parametrize(("name", "number"), [("a.rtf", signal.SIGKILL), ("a.docx", signal.SIGTERM)])
def test_a_file_whose_libreoffice_was_killed_is_paged_by_the_next_pass(workspace, name, number):
    needs.program("soffice", "libreoffice-writer")
    workspace.settings["parsing"] = {"docx_pages": "accurate"}
    if name == "a.rtf":
        workspace.write(name, r"{\rtf1 " + r"A line of words\par " * 300 + "}")
    else:
        (document := docx.Document()).add_paragraph("A line of words\n" * 300)
        document.save(workspace.docs / name)
    assert "LibreOffice was killed" in index_while_killing(workspace, "soffice.bin", number).problems[0].error
    assert workspace.index().exit_code == 0
    first = workspace.export()[0]
    assert first["page"]["basis"] != "synthetic"
    assert "rendering_error" not in first.get("meta", {}).get("raw", {})


def test_the_time_for_which_every_process_is_stopped_does_not_count(workspace, tmp_path):
    began, go = tmp_path / "began", tmp_path / "go"
    command = ["sh", "-c", f"touch {began}; until [ -e {go} ]; do sleep .1; done; cat"]
    workspace.settings["parsing"] = {"rules": [{"parser": {"command": {"command": command}}, "mime": ["text/plain"]}]}
    workspace.settings["limits"] = {"parse_seconds": 6}
    workspace.write("a.txt", "patience")
    with subprocess.Popen([*COMMAND, "index", "-c", workspace.config], env=environment()) as run:
        while not began.exists():
            assert run.poll() is None
            time.sleep(0.02)
        stopped = [run.pid, *(child.pid for child in psutil.Process(run.pid).children(recursive=True))]
        for number, seconds in ((signal.SIGSTOP, 7), (signal.SIGCONT, 0.5)):
            for pid in stopped:
                with suppress(ProcessLookupError):
                    os.kill(pid, number)
            time.sleep(seconds)
        go.touch()
    assert (run.returncode, workspace.find("patience")) == (0, [("/a.txt", 1)])
