"""The guides work as they are written, and the manual's links lead somewhere.

A block whose first line is a comment with a file name is saved as that file. Each command of a `console` block is run,
and must print the lines under it, in which `…` stands for any text.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

import pytest
from mcp import StdioServerParameters

from connector.config import load
from tests.support.assistant import connected
from tests.support.daemon import PATIENCE_SECONDS, until
from tests.support.pdfs import make_pdf
from tests.support.workspace import COMMAND, ROOT, environment

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


class Shell:
    """A reader's terminal. `places` maps the guides' paths and addresses to those of the test."""

    def __init__(self, home, cleanup):
        self.home = home
        self.places = {"/home/ann": str(home)}
        self._cleanup = cleanup
        self.program = home / "bin" / "pagedex"
        self.program.parent.mkdir()
        self.program.write_text(f'#!/bin/sh\nexec {shlex.join(COMMAND)} "$@"\n')
        self.program.chmod(0o755)
        self.env = environment(
            HOME=str(home),
            XDG_DATA_HOME=str(home / ".local/share"),
            PATH=os.pathsep.join([str(self.program.parent), os.path.dirname(sys.executable), os.environ["PATH"]]),
            PAGEDEX_LISTEN="127.0.0.1:0",
            no_proxy="*",
        )

    def follow(self, guide):
        for language, block in blocks(guide):
            if named := re.match(r"# (\S+\.\w+)\n", block):
                (self.home / named[1]).write_text(self.localized(block))
            elif language == "console":
                for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                    command, *expected = step.splitlines()
                    printed = self._run(self.localized(command))
                    for line in expected:
                        assert re.search(_pattern(self.localized(line)), printed, re.MULTILINE), (command, printed)

    def localized(self, text):
        for written, actual in self.places.items():
            text = text.replace(written, actual)
        return text

    def _run(self, command):
        if command.startswith("pagedex run"):
            return self._start_daemon(command)
        if exported := re.match(r"export (\w+)=(.*)", command):
            self.env[exported[1]] = self._run(f"printf %s {exported[2]}")
            return ""
        with self._start(command, subprocess.PIPE) as process:
            printed, _ = process.communicate(timeout=PATIENCE_SECONDS)
        assert process.returncode == 0, (command, printed)
        return printed

    def _start_daemon(self, command):
        log = self.home / "daemon.log"
        with log.open("w") as output:
            process = self._cleanup.enter_context(self._start(f"exec {command}", output))
        self._cleanup.callback(process.terminate)
        serving = until(lambda: re.search(r"serving http://(\S+)/\n", log.read_text()), log.read_text)
        self.places["127.0.0.1:8480"] = serving[1]
        return log.read_text()

    def _start(self, command, output):
        return subprocess.Popen(
            command, shell=True, cwd=self.home, env=self.env, stdout=output, stderr=subprocess.STDOUT, text=True
        )


def blocks(guide):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / guide).read_text(encoding="utf-8"), re.DOTALL)


def _pattern(line):
    parts = re.split(r"…|(?<= in )[\d.]+(?= s\.)", line)
    return "^" + ".*".join(map(re.escape, parts)) + "$"


@pytest.fixture
def shell(tmp_path):
    (documents := tmp_path / "Documents").mkdir()
    make_pdf(documents / "lease.pdf", ["Lease", "The rent is due monthly.", "The notice period is three months."])
    (documents / "shopping.txt").write_text("Plums and sugar")
    with ExitStack() as cleanup:
        yield Shell(tmp_path, cleanup)


def make_share(shell, folder):
    folder.mkdir(exist_ok=True)
    for name, text, mode in (
        ("handbook.txt", "Salaries are paid monthly.", 0o644),
        ("salaries.txt", "The salaries of all staff", 0o600),
    ):
        (folder / name).write_text(text)
        (folder / name).chmod(mode)
    shell.places["/srv/docs"] = str(folder)
    return folder


def test_the_first_search_of_the_readme(shell):
    shell.places["scripts/run"] = "pagedex"  # the script installs Pagedex and then runs it
    shell.follow("../README.md")
    assert (shell.home / ".local/share/pagedex").exists(), "the README has no sample that was run"


def test_search_my_folder(shell):
    shell.follow("quickstart.md")


def test_serve_a_share_to_a_team(shell, top, monkeypatch):
    make_share(shell, top)
    shell.follow("team.md")
    (shell.home / "ldap.yaml").write_text(blocks("team.md")[-1][1])
    monkeypatch.setenv("LDAP_PASSWORD", "secret")
    assert load(shell.home / "ldap.yaml").access.ldap.password == "secret"


def test_feed_elasticsearch(shell, server):
    make_share(shell, shell.home / "docs")
    shell.places |= {
        "/pages/": f"/{server.settings.index}/",
        "index: pages": f"index: {server.settings.index}",
        "http://localhost:9200": server.settings.url,
    }
    shell.follow("feeding.md")


def test_connect_an_assistant(shell):
    shell.follow("assistants.md")
    desktop = next(json.loads(block) for language, block in blocks("assistants.md") if language == "json")
    arguments = desktop["mcpServers"]["pagedex"]["args"]
    with connected(StdioServerParameters(command=str(shell.program), args=arguments, env=shell.env)) as assistant:
        answer = assistant.ask("search", query="How long is the notice period?")
    assert answer["results"][0]["title"] == "lease.pdf, page 3"


def test_move_from_fscrawler(shell, server):
    job = {
        "name": "docs",
        "fs": {"url": str(make_share(shell, shell.home / "docs"))},
        "elasticsearch": {"urls": [server.settings.url], "index": server.settings.index.removeprefix("pagedex-")},
    }
    (folder := shell.home / ".fscrawler/docs").mkdir(parents=True)
    (folder / "_settings.yaml").write_text(json.dumps(job))
    shell.follow("migrating.md")
    assert server.indices()


def test_write_a_parser(shell):
    shell.follow("parsers.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http|\{)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], path
