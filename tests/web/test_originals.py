import os
from urllib.parse import unquote

import pymupdf
import pytest

from connector.originals import files
from tests.support import needs
from tests.support.pdfs import make_pdf, make_scan
from tests.support.web import serving


def test_a_pdf_opens_in_the_browser_at_the_page(site, library):
    link, answer = site.link_of("walnuts"), site.original_of("walnuts")
    assert (link["url"].rpartition(".")[2], link["download"]) == ("pdf#page=3", False)
    assert answer.content == (library.docs / "report.pdf").read_bytes()
    assert answer.headers["content-type"] == "application/pdf"
    assert answer.headers["content-disposition"].startswith("inline;")


@pytest.mark.parametrize("word", ["hypertext", "vectors", "syndication", "masquerade"])
def test_what_a_browser_could_run_is_only_saved(site, word):
    answer = site.original_of(word)
    assert word in answer.text
    assert answer.headers["content-type"] == "application/octet-stream"
    assert answer.headers["content-disposition"].startswith("attachment;")
    assert "sandbox" in answer.headers["content-security-policy"]


def test_any_name_is_safe_in_the_header(site):
    plain, _, encoded = site.original_of("oddity").headers["content-disposition"].partition("; filename*=UTF-8''")
    assert plain == 'attachment; filename="_ber _uns__ 100___X-Added_ 1_.txt"'
    assert unquote(encoded) == 'Über "uns"; 100%__X-Added: 1_.txt'


def test_the_name_in_the_address_does_not_choose_the_file(site):
    address = site.link_of("oddity")["url"].rpartition("/")[0]
    assert site.get(f"/{address}/notes.txt").text == "oddity"


def test_a_member_is_unpacked_through_every_level(site):
    assert site.link_of("nested note")["filename"] == "first.txt"
    assert site.original_of("nested note").text == "nested note"


def test_a_member_of_a_large_file_is_shown_as_text_and_links_to_that_file(site, monkeypatch):
    monkeypatch.setattr(files, "_CONTAINER_BYTES", 10)
    page = site.get(site.page_of("easement")).json()
    assert (page["text"], page["has_picture"], page["original"]["filename"]) == ("Nested easement", False, "mail.eml")
    assert page["original"]["is_container"]


def test_only_a_file_that_is_still_in_the_source_is_served(workspace, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "b.txt").write_text("not for readers")
    names = {"linked": "a.txt", "moved": "folder/b.txt", "gone": "c.txt", "piped": "d.txt", "excluded": "e.txt"}
    paths = {word: workspace.write(name, word) for word, name in names.items()}
    workspace.write(os.fsdecode(b"caf\xe9.txt"), "undecodable")
    workspace.index()
    for word in ("linked", "moved", "gone", "piped"):
        paths[word].unlink()
    paths["linked"].symlink_to(outside / "b.txt")
    paths["moved"].parent.rmdir()
    paths["moved"].parent.symlink_to(outside)
    os.mkfifo(paths["piped"])
    workspace.source["exclude"] = ["e.txt"]
    with serving(workspace) as site:
        assert {word: site.original_of(word).status_code for word in names} == dict.fromkeys(names, 404)
        assert site.original_of("undecodable").text == "undecodable"


@pytest.mark.parametrize(
    ("prefix", "start"),
    [("https://files.example.org/", "https://files.example.org/a%20b"), ("smb://nas/", "api/files")],
)
def test_a_link_prefix_is_used_if_it_is_a_web_address(workspace, prefix, start):
    workspace.source["link_prefix"] = prefix
    make_pdf(workspace.docs / "a b.pdf", ["One", "Two"])
    workspace.index()
    with serving(workspace) as site:
        url = site.link_of("two")["url"]
    assert url.startswith(start)
    assert url.endswith("/a%20b.pdf#page=2")


def test_downloading_an_attachment_runs_no_ocr(workspace, tmp_path, monkeypatch):
    tesseract, log = needs.program("tesseract", "tesseract-ocr"), tmp_path / "ocr.log"
    with pymupdf.open(make_scan(tmp_path / "scan.pdf", ["The tenant pays the deposit"])) as document:
        document.embfile_add("note.txt", b"a short attached remark")
        document.save(workspace.docs / "scan.pdf")
    (spy := tmp_path / "bin/tesseract").parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> {log}\nexec {tesseract} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}:{os.environ['PATH']}")
    workspace.index()
    log.write_text("")
    with serving(workspace) as site:
        assert site.search("tenant")["total_pages"] == 1
        assert site.original_of("remark").text == "a short attached remark"
    assert [line for line in log.read_text().splitlines() if not line.startswith("--")] == []
