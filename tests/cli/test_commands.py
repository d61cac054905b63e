import json
import os
import pty
import socket
import subprocess
import xml.sax
from contextlib import suppress

import pytest

from connector import PageContentHandler
from tests.support.pdfs import make_pdf
from tests.support.workspace import COMMAND, Workspace, comparable, environment, json_lines, pagedex


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("indexed"))
    make_pdf(workspace.docs / "report.pdf", ["The budget was approved.", "Cats were running home."])
    workspace.write("notes.txt", "cats and cows")
    workspace.write("odd\x1b[31m\n.txt", "zebra \x1b]0;title\x07 \u202egnirts")
    workspace.write("broken.pdf", b"%PDF-1.4\n" + bytes(300))
    workspace.first_run = workspace.run("index", "--json")
    return workspace


def test_a_bad_file_is_recorded_and_the_run_goes_on(indexed):
    done = indexed.first_run
    counts = json.loads(done.stdout)
    assert list(counts) == [
        "added",
        "changed",
        "renamed",
        "deleted",
        "unchanged",
        "failed",
        "parsed",
        "pages",
        "seconds",
    ]
    assert (done.returncode, counts["added"], counts["failed"], counts["pages"]) == (3, 4, 1, 4)
    assert "broken.pdf" in done.stderr
    (failure,) = json.loads(indexed.run("status", "--failed", "--json").stdout)["failures"]
    assert (failure["path"], failure["status"]) == ("/broken.pdf", "failed")
    assert failure["remedy"] in indexed.run("status", "--failed").stdout


def test_a_second_run_parses_nothing(indexed):
    done = indexed.run("index")
    assert done.returncode == 0
    assert done.stdout.startswith("Files: 4 unchanged. Parsed 0 files")


def test_a_search_answers_with_the_file_and_the_page(indexed):
    (hit,) = json_lines(indexed.run("search", "cat runs", "--json"))
    assert hit["url"] == (indexed.docs / "report.pdf").as_uri() + "#page=2"
    assert {"score", "snippet", "page", "file", "path"} <= hit.keys()
    assert "\x1b[1;31mrunning\x1b[0m" in indexed.run("search", "run", env={"FORCE_COLOR": "1", "NO_COLOR": ""}).stdout


@pytest.mark.parametrize("query", [["cats", "-cows"], ["cats -cows"], ["-cows", "cats"], ["--all", "cats", "-and"]])
def test_an_excluded_word_is_not_an_option(indexed, query):
    assert [hit["file"]["filename"] for hit in json_lines(indexed.run("search", *query, "--json"))] == ["report.pdf"]


def test_search_exits_as_grep_does(indexed, tmp_path):
    assert indexed.run("search", "unicorn").returncode == 1
    assert indexed.run("search", "cats", "--lmit", "3").returncode == 2
    done = pagedex("search", "cats", "--data", tmp_path / "none")
    assert (done.returncode, "pagedex index" in done.stderr) == (2, True)
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize(
    ("offset", "ending"), [("0", "; --offset 1 shows the next"), ("1", ""), ("2", "; --offset 2 is past the last")]
)
def test_paging_says_where_it_stands(indexed, offset, ending):
    assert indexed.run("search", "cats", "--limit", "1", "--offset", offset).stderr == f"2 pages in 2 files{ending}.\n"


def test_names_and_text_cannot_steer_the_terminal(indexed):
    for arguments in (["search", "zebra"], ["search", "zebra", "--json"], ["export"]):
        output = indexed.run(*arguments).stdout
        assert "zebra" in output
        assert not {"\x1b", "\x07", "\u202e"} & set(output)


def test_parse_prints_what_index_stores(indexed):
    stored = [each for each in json_lines(indexed.run("export")) if each["file"]["filename"] == "report.pdf"]
    assert comparable(json_lines(indexed.run("parse", indexed.docs / "report.pdf"))) == comparable(stored)
    assert len(stored) == 2


def test_parse_also_prints_text_xhtml_and_its_reasons(indexed):
    report = indexed.docs / "report.pdf"
    assert pagedex("parse", report, "--text").stdout == "The budget was approved.\n\fCats were running home.\n\f"
    handler = PageContentHandler()
    xml.sax.parseString(pagedex("parse", report, "--xhtml").stdout.encode(), handler)
    assert handler.page_map == {1: "The budget was approved.", 2: "Cats were running home."}
    explanation = pagedex("parse", report, "--explain", "--strategy", "best").stdout
    for part in ("application/pdf", "application/octet-stream", "asked for: best", "pdfium: ok", "score", "winner"):
        assert part in explanation


def test_parse_prints_markdown(tmp_path):
    (path := tmp_path / "ledger.csv").write_text("Name,Debit,Credit\n*Zebra*,,700\n")
    table = "| Name | Debit | Credit |\n| --- | --- | --- |\n| \\*Zebra\\* |  | 700 |"
    assert pagedex("parse", path, "--markdown").stdout == f"{table}\n\n\f\n"


def test_parse_goes_on_after_a_bad_or_missing_file(indexed):
    notes = indexed.docs / "notes.txt"
    broken, missing = pagedex("parse", indexed.docs / "broken.pdf", notes), pagedex("parse", "nowhere.pdf", notes)
    assert (broken.returncode, missing.returncode) == (3, 2)
    assert json_lines(broken)[-1]["content"] == json_lines(missing)[-1]["content"] == "cats and cows"


def test_a_closed_pipe_is_no_traceback(indexed):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*COMMAND, "export", "-c", indexed.config], stdout=writer, stderr=subprocess.PIPE, env=environment()
    )
    os.close(writer)
    assert done.stderr == b""


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["index"], "no source"),
        (["index", "nowhere"], "no such folder"),
        (["index", ".", "--strategy", "bset"], "best"),
        (["index", ".", "--url", "localhost:9200"], "https://host:9200"),
        (["index", ".", "-c", "nowhere.yaml"], "nowhere.yaml"),
        (["index", ".", "--shard", "1/2"], "--url"),
        (["remove", "nothing"], "not a source"),
        (["parse", "."], "pagedex index"),
    ],
)
def test_wrong_usage_gets_one_line(tmp_path, arguments, words):
    done = pagedex(*arguments, "--data", tmp_path / "data", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert words in line


def test_an_unreachable_server_gets_one_line_without_its_password(workspace):
    workspace.settings["elasticsearch"] = {"retry_seconds": 0}
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}"
        done, doctor = workspace.run("index", "--url", url), workspace.run("doctor", "--url", url)
    assert (done.returncode, doctor.returncode) == (1, 1)
    assert len(done.stderr.splitlines()) == 1
    assert "hunter2" not in done.stderr + doctor.stdout


def test_a_source_is_remembered_until_it_is_removed(workspace):
    workspace.write("a.txt", "apple")
    variables = {"PAGEDEX_DATA": str(workspace.data)}
    assert pagedex("index", "docs", cwd=workspace.folder, env=variables).returncode == 0
    assert workspace.data.stat().st_mode & 0o777 == 0o700
    workspace.write("b.txt", "banana")
    assert json.loads(pagedex("index", "--json", env=variables).stdout)["added"] == 1
    assert pagedex("remove", "docs", env=variables).stdout == "Removed 2 files from the index.\n"
    assert pagedex("export", env=variables).stdout == ""
    assert json.loads(pagedex("status", "--json", env=variables).stdout)["sources"] == []


def test_a_configuration_in_the_current_folder_is_not_picked_up(workspace):
    assert workspace.config.exists()
    assert "no source" in pagedex("index", "--data", workspace.data, cwd=workspace.folder).stderr


def test_on_a_terminal_there_is_a_progress_bar(workspace):
    workspace.write("a.txt", "apple")
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, "index", "-c", workspace.config],
        stderr=terminal,
        stdout=subprocess.PIPE,
        env=environment(TERM="xterm"),
    ) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        assert process.stdout.read().startswith(b"Files: 1 added.")
    os.close(screen)
    assert b"1 of 1 file" in shown


def test_doctor_says_how_to_get_what_is_missing(tmp_path):
    done = pagedex("doctor", "--json", "--data", tmp_path, env={"PATH": str(tmp_path)})
    checks = {check["name"]: check for check in json_lines(done)}
    assert done.returncode == 0
    assert checks["Tesseract"]["state"] == "missing"
    assert "tesseract-ocr" in checks["Tesseract"]["detail"]
    assert "parser tika" not in checks


def test_words_that_typesetting_has_changed_are_found(any_workspace):
    make_pdf(any_workspace.docs / "a.pdf", ["The mainte-\nnance of a well-\nknown command-\nline tool."])
    any_workspace.index()
    for query in ("maintenance", "well-known", '"command-line"'):
        assert any_workspace.find(query) == [("/a.pdf", 1)]


def test_search_prints_its_help_and_still_excludes_words_with_an_h(indexed):
    assert indexed.run("search", "-h").stdout.startswith("Usage: pagedex search")
    assert len(json_lines(indexed.run("search", "cats", "-hens", "-the_h", "--all", "--json"))) == 2


@pytest.mark.parametrize("options", [[], ["--all", "--json"]])
def test_notes_and_a_suggestion_go_to_standard_error(indexed, options):
    done = indexed.run("search", "(budgit approved", *options)
    assert (done.returncode, done.stdout) == (1, "")
    assert "A bracket was not closed" in done.stderr
    assert "Did you mean: (budget approved\n" in done.stderr


def test_synonyms_apply_without_indexing_again(indexed, tmp_path):
    (tmp_path / "synonyms.txt").write_text("cow, cattle\n")
    (tmp_path / "config.yaml").write_text(indexed.config.read_text() + "\nsearch: {synonyms: synonyms.txt}\n")
    (hit,) = json_lines(pagedex("search", "cattle", "--json", "-c", tmp_path / "config.yaml"))
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == ["cows"]
