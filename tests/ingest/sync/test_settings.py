"""A change of settings parses the files that it affects, and no others."""

import io
import os

import pytest
import pyzipper

from connector.parsers import registry
from tests.support import needs, word
from tests.support.pdfs import make_pdf, make_scan, picture_of, png
from tests.support.syncing import archive, changes, pages, rule


@pytest.fixture
def indexed(workspace, parses):
    workspace.write("short.txt", "alpha")
    workspace.write("notes/long.txt", pages("beta", "gamma", "delta " * 900))
    workspace.write("page.html", "<html><p>epsilon</p></html>")
    workspace.write(
        "box.zip", archive({"m.html": "<html><p>zeta</p></html>", "in.zip": archive({"d.xml": "<a>eta</a>"})})
    )
    workspace.index()
    parses.clear()
    return workspace


@pytest.mark.parametrize(
    ("settings", "affected"),
    [
        ({"parsing": {"options": {"text": {"charset": "latin-1"}}}}, ["notes/long.txt", "short.txt"]),
        ({"parsing": {"rules": [rule("Writes", path="notes/**", pages=["ruled"])]}}, ["notes/long.txt"]),
        (
            {"parsing": {"rules": [{"parser": "text", "mime": ["text/html"]}]}},
            ["box.zip", "box.zip!/in.zip", "box.zip!/m.html", "page.html"],
        ),
        ({"parsing": {"passwords": ["unused"], "ocr": "never", "docx_pages": "markers"}}, []),
        ({"limits": {"max_pages": 2}}, ["notes/long.txt"]),
        ({"limits": {"max_characters": 5000}}, ["notes/long.txt"]),
        ({"limits": {"max_depth": 1}}, ["box.zip", "box.zip!/in.zip"]),
        ({"limits": {"max_file_bytes": 1000}}, []),
        ({"limits": {"parse_seconds": 500, "max_pages": 300_000, "max_members": 300_000}}, []),
    ],
)
def test_a_setting_and_its_undoing(indexed, parses, settings, affected):
    original = indexed.export()
    indexed.settings |= settings
    indexed.index()
    assert parses.take() == affected
    indexed.assert_fresh()
    for key in settings:
        del indexed.settings[key]
    indexed.index()
    assert indexed.export() == original


def test_tags_and_links_change_without_parsing(indexed):
    indexed.source |= {"tags": {"team": "legal"}, "link_prefix": "https://files.example.org/"}
    assert changes(indexed.index()) == {"changed": 4}
    indexed.assert_fresh()


def test_a_name_that_selects_another_recipe_is_parsed(indexed, parses):
    indexed.settings["parsing"] = {"rules": [rule("Writes", path="ruled/**", pages=["ruled"])]}
    for number in range(12):
        indexed.write(f"copy-{number}.txt", "alpha")
    indexed.write("ruled/first.txt", "alpha")
    indexed.index()
    assert parses.take() == ["ruled/first.txt"]
    indexed.write("ruled/second.txt", "alpha")
    assert changes(indexed.index()) == {"added": 1, "unchanged": 17}
    indexed.assert_fresh()


def test_a_parser_that_shows_the_name_is_run_again_after_a_rename(workspace):
    command = {"command": {"command": ["echo", "{input}"]}}
    workspace.settings["parsing"] = {"rules": [{"parser": command, "mime": ["text/plain"]}]}
    path = workspace.write("first.txt", "alpha")
    assert workspace.index().exit_code == 0
    path.rename(workspace.docs / "second.txt")
    workspace.index()
    assert [each["content"] for each in workspace.export()] == ["second.txt"]


def test_a_source_remembers_its_strategy(workspace):
    workspace.write("a.txt", "alpha")
    workspace.index()
    for strategy, parsed, used in [("best", 1, "best"), (None, 0, "best"), ("default", 1, "classic")]:
        assert workspace.index(strategy=strategy).parsed == parsed
        assert workspace.export()[0]["parse"]["strategy"] == used


def test_a_new_password_opens_what_was_locked(indexed, parses):
    data = io.BytesIO()
    with pyzipper.AESZipFile(data, "w", encryption=pyzipper.WZ_AES) as locked:
        locked.setpassword(b"open sesame")
        locked.writestr("secret.txt", "treasure")
    indexed.write("locked.zip", data.getvalue())
    indexed.index()
    parses.clear()
    indexed.settings["parsing"] = {"passwords": ["open sesame"]}
    indexed.index()
    assert parses.take() == ["locked.zip", "locked.zip!/secret.txt"]
    assert not any(b"sesame" in path.read_bytes() for path in indexed.data.rglob("*") if path.is_file())
    indexed.settings["parsing"] = {}
    indexed.index()
    assert indexed.find("treasure") == []


def test_installing_tesseract_parses_the_scans_only(workspace, parses, monkeypatch):
    needs.program("tesseract", "tesseract-ocr")
    make_scan(workspace.docs / "scan.pdf", ["Harbour pilots wanted"])
    make_pdf(workspace.docs / "typed.pdf", ["These words were typed"])
    with monkeypatch.context() as patch:
        patch.setenv("PATH", os.fspath(workspace.folder))
        assert workspace.index().failures == {"needs_ocr": 1}
    parses.clear()
    workspace.index()
    assert parses.take() == ["scan.pdf"]
    assert workspace.find("harbour") == [("/scan.pdf", 1)]


def test_turning_ocr_on_parses_only_the_word_files_with_scans(workspace, parses):
    needs.program("tesseract", "tesseract-ocr")
    scan = word.p(word.picture('r:embed="scan"', 400, 560), props="<w:pageBreakBefore/>")
    files = [("scan", "image", "media/scan.png", png(picture_of("Harbour pilots wanted")))]
    word.docx(workspace.docs / "scan.docx", word.lines(1, 25) + scan, files=files)
    word.docx(workspace.docs / "typed.docx", word.lines(1, 25))
    workspace.settings["parsing"] = {"ocr": "never"}
    workspace.index()
    parses.clear()
    del workspace.settings["parsing"]
    workspace.index()
    assert set(parses.take()) == {"scan.docx"}
    assert workspace.find("harbour") == [("/scan.docx", 2)]


def test_a_newer_parser_only_marks_files_outdated(indexed, parses, monkeypatch):
    parser = registry.built_in()["html"]
    monkeypatch.setattr(parser, "version", parser.version + 1)
    assert changes(indexed.index()) == {"unchanged": 4}
    with indexed.open() as opened:
        assert opened.status()["outdated"] == 2
        opened.index(reparse_outdated=True)
        assert parses.take() == ["box.zip", "box.zip!/in.zip", "box.zip!/m.html", "page.html"]
        assert opened.status()["outdated"] == 0
