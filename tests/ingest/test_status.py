"""The status is true, and its advice works when pasted."""

import json
import re
import shlex
import shutil

import pytest

from connector import ConfigError
from connector.advice import with_flags
from connector.index.embedded import EmbeddedIndex
from tests.support.syncing import parses  # noqa: F401
from tests.support.workspace import pagedex


def paste(text, **options):
    (command,) = re.findall(r"run: pagedex (.*)\)$", text, flags=re.MULTILINE)
    return pagedex(*shlex.split(command), **options)


@pytest.mark.parametrize("way", ["config", "both", "server"])
def test_the_advice_for_a_held_deletion_works_from_elsewhere_and_spares_other_sources(tmp_path, request, way):
    home, elsewhere = tmp_path / "my home", tmp_path / "elsewhere"
    for folder in (home / "it's docs", home / "away", elsewhere):
        folder.mkdir(parents=True)
        (folder / "a.txt").write_text(folder.name)
    (home / "c.yaml").write_text("data: from-config\nworkers: 1")
    flags = {"config": ["-c", "c.yaml"], "both": ["-c", "c.yaml", "--data", "my data"]}.get(way, ["--data", "my data"])
    if way == "server":
        server = request.getfixturevalue("server_settings")
        flags += ["--url", server.url, "--index", server.index]
    pagedex("index", "it's docs", "away", *flags, cwd=home)
    shutil.rmtree(home / "away")
    (home / "it's docs/a.txt").unlink()
    assert paste(pagedex("index", *flags, cwd=home).stderr, cwd=elsewhere).returncode == 0
    assert [json.loads(line)["source"] for line in pagedex("export", *flags, cwd=home).stdout.splitlines()] == ["away"]


def test_status_and_the_python_api_give_the_same_advice(workspace):
    workspace.write("a.txt", "alpha")
    workspace.index()
    (workspace.docs / "a.txt").unlink()
    advice = f"if they are meant to go, run: pagedex index --allow-mass-delete -c {workspace.config} {workspace.docs}"
    assert workspace.index().problems[0].remedy == advice
    assert f"({advice})" in workspace.run("status").stdout


@pytest.mark.parametrize(
    ("advice", "expected"),
    [
        ("run: pagedex index", "run: pagedex index --data 'a b'"),
        ("pagedex index FOLDER creates it", "pagedex index FOLDER --data 'a b' creates it"),
        ("run: pagedex index --rebuild --data c docs", "run: pagedex index --rebuild --data c docs"),
        ("run: pagedex remove DOCS-2024", "run: pagedex remove --data 'a b' DOCS-2024"),
        ("(run: pagedex index FOLDER)", "(run: pagedex index FOLDER --data 'a b')"),
        ("/notes/pagedex index.txt: damaged", "/notes/pagedex index.txt: damaged"),
    ],
)
def test_flags_go_into_commands_once_and_into_nothing_else(advice, expected):
    assert with_flags(advice, ["--data", "a b"]) == expected


def test_unsupported_and_empty_files_can_be_listed(workspace):
    workspace.write("empty.txt", "")
    workspace.write("odd.bin", bytes(range(256)) * 4)
    workspace.write("fine.txt", "fine")
    workspace.index()
    with workspace.open() as opened:
        assert list(opened.failures()) == []
        assert [problem.path for problem in opened.failures(status="Unsupported")] == ["/odd.bin"]
        with pytest.raises(ConfigError, match="unsupported, empty"):
            list(opened.failures(status="odd"))
    assert "docs:/empty.txt [empty]: it has no text" in workspace.run("status", "--files", "empty").stdout


def test_pages_that_were_never_written_are_not_counted(workspace, monkeypatch):
    workspace.write("a.txt", "one\ftwo")
    monkeypatch.setattr(EmbeddedIndex, "write", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        workspace.index()
    with workspace.open() as opened:
        assert (opened.status()["pages"], opened.status()["pending"]) == (0, 1)
